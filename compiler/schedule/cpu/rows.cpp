#include "schedule/cpu/rows.hpp"

#include "schedule/cpu/vector_math.hpp"
#include "schedule/loops/inner_loops.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

struct blocking {
  int width = 0;
  int least_count = 0;
  loop_hint hint = loop_hint::none;
};

/// Several vectors, to hide the latency of an addition.
constexpr blocking in_vectors{32, 32, loop_hint::vectorise};
/// The same for a sum of scattered values, such as a row of a sparse product. Gathering them into vectors is slower.
/// The processor overlaps shorter rows by itself, and would only mispredict the further branches.
constexpr blocking in_pairs{2, 64, loop_hint::unroll};

/// Whole blocks of lanes, each lane with state of its own, and then the rest of the loop as it was.
std::optional<block> in_blocks(context& c, const ir::counted_loop& loop, const parallelise::reducer& reduction,
                               const blocking& shape) {
  const int width = shape.width;
  variable *first = c.new_index(loop.index->name + "_first"), *lane = c.new_index("lane");
  variable *count = c.new_variable("count", type::i64), *whole = c.new_variable("whole", type::i64);
  lanes group(c, {{loop.index, lane, use(first) + use(lane), width, nullptr, shape.hint}});
  block start, fetch;
  for (const ir::accumulator& a : reduction.state) {
    start.push_back(set_element(group.keep(a.value), use(lane), select(is_zero(use(lane)), use(a.value), a.identity)));
    fetch.push_back(set(a.value, element(a.value->type, group.keep(a.value), integer(0))));
  }
  const auto together = in_lockstep(c, group, loop.body, vector_math(c, group));
  if (!together) return std::nullopt;

  block blocks{range(first, integer(0), use(whole), integer(width), *together)};
  if (!reduction.state.empty()) blocks.insert(blocks.begin(), repeat(lane, integer(width), start));
  for (int half = width / 2; half > 0 && !reduction.state.empty(); half /= 2) {
    block load, store;
    for (const ir::accumulator& a : reduction.state) {
      array* values = group.keep(a.value);
      append(load, {set(a.value, element(a.value->type, values, use(lane))),
                    set(a.other, element(a.value->type, values, use(lane) + half))});
      store.push_back(set_element(values, use(lane), use(a.value)));
    }
    blocks.push_back(repeat(lane, integer(half), sequence(load, reduction.combine, store)));
  }
  return sequence(set(count, loop.count),
                  set(whole, select(at_least(use(count), shape.least_count), use(count) / width * width, integer(0))),
                  when(less(integer(0), use(whole)), sequence(blocks, fetch)),
                  range(loop.index, use(whole), use(count), nullptr, loop.body, loop_hint::keep_rolled));
}

bool streams(const ir::counted_loop& loop) {
  const variable_set assigned = assigned_in(loop.body);
  return std::ranges::all_of(touches_of(loop.body), [&](const ir::touch& t) {
    const pace p = pace_of(t, loop.index);
    return !t.atomic && !mentions_any(t.offset, assigned) && (p == pace::still || is_close(p));
  });
}

/// Whether each iteration may have to wait for the sum of the one before.
bool only_adds_up(const ir::counted_loop& loop) {
  constexpr int most_operations = 8;
  const variable_set inputs = inputs_of(loop.body);
  const auto is_sum = [&](variable* v) { return is_float(v->type) && inputs.contains(v); };
  return ir::only_assigns(loop.body) && operations_in(loop.body) <= most_operations &&
         std::ranges::count_if(assigned_in(loop.body), is_sum) == 1;
}

} // namespace

bool vectorise_inner_loops(context& c, block& body, const variable_set& live_at_end) {
  bool changed = false;
  const block original = std::exchange(body, {});
  std::vector<variable_set> lives = live_after_each(original, live_at_end);
  for (std::size_t k = 0; k < original.size(); ++k) {
    stmt s = original[k];
    variable_set& live = lives[k];
    auto* loop = s.as<ir::counted_loop>();
    const bool math = loop && has_vector_math(c, loop->body);
    const bool has_vectors = math || (loop && streams(*loop));
    const blocking& shape = has_vectors ? in_vectors : in_pairs;
    const bool suits = loop && !has_loop(loop->body) && !has_atomics(loop->body) &&
                       (has_vectors || only_adds_up(*loop)) &&
                       constant_of(loop->count).value_or(shape.least_count) >= shape.least_count &&
                       (c.kernel.order == ir::order::any || !intersects(assigned_in(loop->body), c.accumulators()));
    if (const auto reduction = suits ? as_spreadable(c, *loop, live) : std::nullopt) {
      changed = changed || has_vectors;
      if (auto blocks = math || !reduction->state.empty() ? in_blocks(c, *loop, *reduction, shape) : std::nullopt) {
        append(body, std::move(*blocks));
        continue;
      }
      if (reduction->state.empty()) loop->hint = loop_hint::vectorise;
    } else {
      // A loop hands variables to its next iteration, and a `leave` to whatever follows any scope.
      for (const block* inner : blocks_of(s))
        if (loop || s.as<ir::endless_loop>()) live.merge(inputs_of(*inner));
      if (ir::escapes({s})) live.insert(live_at_end.begin(), live_at_end.end());
      for (block* inner : blocks_of(s)) changed = vectorise_inner_loops(c, *inner, live) || changed;
    }
    body.push_back(std::move(s));
  }
  return changed;
}

} // namespace pcc::schedule
