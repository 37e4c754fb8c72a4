// A team of work-items for each iteration, which shares out its inner loops: rows of a matrix, dense or sparse, and
// loops with few and heavy iterations.
#include "schedule/gpu/schedules.hpp"

#include "schedule/gpu/wide_iterations.hpp"
#include "schedule/loops/exchange.hpp"
#include "schedule/loops/inner_loops.hpp"
#include "schedule/loops/strides.hpp"
#include "simplify/passes.hpp"

namespace pcc::schedule {
namespace {

constexpr int shortest_loop = 8;
constexpr int most_unrolled_operations = 40;

class team_builder {
public:
  team_builder(context& c, team_loads loads)
      : levels(c.new_index("team_levels")), size(c.new_index("team_size")), member(c.new_index("member")),
        active(c.new_variable("active", type::boolean)), c_(&c), depth_(loads.depth), wide_(loads.wide) {}

  variable *const levels, *const size, *const member, *const active;
  std::vector<expr> counts; ///< of the loops that were shared out
  expr alignment;           ///< what the plan must check for wide loads, or null if there are none

  /// Every work-item of the group must run the result, whether it is `active` or not.
  std::optional<block> share(const block& body, const variable_set& live_at_end, bool outermost) {
    block out, pending;
    const auto flush = [&] { append(out, when(use(active), std::exchange(pending, {}))); };
    const auto emit = [&](const block& part) {
      if (intersects(written_, touched_in(part)) || intersects(touched_, written_in(part))) {
        flush();
        out.push_back(barrier());
      }
      written_.merge(written_in(part));
      touched_.merge(touched_in(part));
    };
    const expr leads = is_zero(use(member));
    const std::vector<variable_set> lives = live_after_each(body, live_at_end);
    const std::size_t shared = outermost ? end_of_work_to_share(body, lives) : body.size();
    for (std::size_t k = 0; k < body.size(); ++k) {
      const stmt& s = body[k];
      const variable_set& live = lives[k];
      if (k == shared) {
        const block rest(body.begin() + static_cast<std::ptrdiff_t>(k), body.end());
        emit(rest);
        append(pending, when(leads, rest));
        break;
      }
      const auto* loop = s.as<ir::counted_loop>();
      if (const auto reduction = loop ? worth_spreading(*loop, live) : std::nullopt) {
        emit({s});
        append(pending, spread(*loop, *reduction));
        flush();
        append(out, collect(*reduction));
      } else if (loop && shares_inside(*loop, live)) {
        flush();
        const bool writes = !written_in(body).empty();
        if (writes) out.push_back(barrier());
        auto inner = share(loop->body, live_in(*loop, live), false);
        if (!inner) return std::nullopt;
        if (writes) inner->push_back(barrier());
        out.push_back(repeat(loop->index, loop->count, std::move(*inner)));
      } else {
        const variable_set accumulators = c_->accumulators(), assigned = assigned_in({s});
        const bool once =
            !written_in({s}).empty() || intersects(assigned, accumulators) || intersects(inputs_of({s}), accumulators);
        if (once &&
            std::ranges::any_of(assigned, [&](variable* v) { return live.contains(v) && !accumulators.contains(v); }))
          return std::nullopt;
        emit({s});
        append(pending, once ? when(leads, {s}) : block{s});
      }
    }
    flush();
    return out;
  }

private:
  stmt barrier() {
    written_.clear();
    touched_.clear();
    return {ir::barrier{}};
  }

  static variable_set live_in(const ir::counted_loop& loop, variable_set after) {
    after.merge(inputs_of(loop.body));
    return after;
  }

  std::optional<parallelise::reducer> worth_spreading(const ir::counted_loop& loop, const variable_set& live) const {
    if (constant_of(loop.count).value_or(shortest_loop) < shortest_loop) return std::nullopt;
    // In a nest of reductions, the loop that walks through memory is the one to share.
    for (const stmt& s : loop.body)
      if (const auto* inner = s.as<ir::counted_loop>();
          inner && locality(inner->body, inner->index) > std::max(0.0, locality(inner->body, loop.index)) &&
          shares_inside(loop, live))
        return std::nullopt;
    auto reduction = as_spreadable(*c_, loop, live);
    const bool in_order = c_->kernel.order != ir::order::any && intersects(assigned_in(loop.body), c_->accumulators());
    return in_order ? std::nullopt : reduction;
  }

  /// All teams of a group must run such a loop equally often.
  bool shares_inside(const ir::counted_loop& loop, const variable_set& live) const {
    return c_->is_launch_constant(loop.count) && !escapes(loop.body) &&
           end_of_work_to_share(loop.body, live_after_each(loop.body, live_in(loop, live))) > 0;
  }

  /// The position after the last statement that has any, or 0.
  std::size_t end_of_work_to_share(const block& body, const std::vector<variable_set>& lives) const {
    for (std::size_t k = body.size(); k-- > 0;)
      if (const auto* loop = body[k].as<ir::counted_loop>();
          loop && (shares_inside(*loop, lives[k]) || worth_spreading(*loop, lives[k])))
        return k + 1;
    return 0;
  }

  /// The kernel's accumulators stay spread over the work-items until the end.
  bool is_own(const ir::accumulator& a) const { return !c_->accumulators().contains(a.value); }

  block spread(const ir::counted_loop& loop, const parallelise::reducer& reduction) {
    counts.push_back(loop.count);
    variable *count = c_->new_variable("count", type::i64), *index = loop.index;
    block out{set(count, maximum(loop.count, integer(0)))};
    for (const ir::accumulator& a : reduction.state)
      if (is_own(a) && !same(a.identity, use(a.value)))
        out.push_back(set(a.value, select(is_zero(use(member)), use(a.value), a.identity)));
    if (has_loop(loop.body) || operations_in(loop.body) > most_unrolled_operations)
      return sequence(out, range(index, use(member), use(count), use(size), loop.body));

    const expr round = use(size) * depth_;
    const bool writes = !written_in(loop.body).empty();
    if (const auto wide = wide_ ? in_wide_iterations(*c_, loop, use(count), use(member), use(size)) : std::nullopt) {
      alignment = alignment ? both(alignment, wide->condition) : wide->condition;
      return sequence(out, wide->body);
    }

    variable *whole = c_->new_variable("whole", type::i64), *iteration = c_->new_index("iteration");
    const block each = substitute(loop.body, index, use(index) + use(iteration) * use(size));
    out.push_back(set(whole, binary(op::bit_and, use(count), integer(0) - round)));
    out.push_back(range(index, use(member), use(whole), round,
                        {repeat(iteration, integer(depth_), each, loop_hint::unroll)}, loop_hint::keep_rolled));
    return sequence(out,
                    range(index, use(whole) + use(member), use(count), writes ? use(size) : round,
                          writes ? loop.body : partial_round(loop, reduction, use(count)), loop_hint::keep_rolled));
  }

  /// Where the loop runs out, this repeats its last iteration and drops the result: branches would keep the loads
  /// apart.
  block partial_round(const ir::counted_loop& loop, const parallelise::reducer& reduction, const expr& count) const {
    variable *last = c_->new_index("last"), *iteration = c_->new_index("iteration");
    variable *wanted = c_->new_index("wanted"), *taken = c_->new_index("taken");
    block before{set(wanted, use(iteration) * use(size)), set(taken, minimum(use(wanted), use(last)))}, after;
    for (const ir::accumulator& a : reduction.state) {
      before.push_back(set(a.other, use(a.value)));
      after.push_back(set(a.value, select(less_equal(use(wanted), use(last)), use(a.value), use(a.other))));
    }
    const block each = sequence(before, substitute(loop.body, loop.index, use(loop.index) + use(taken)), after);
    return {set(last, minimum(count - use(loop.index), use(size) * depth_) - 1),
            repeat(iteration, integer(depth_), each, loop_hint::unroll)};
  }

  block collect(parallelise::reducer reduction) const {
    std::erase_if(reduction.state, [&](const ir::accumulator& a) { return !is_own(a); });
    std::erase_if(reduction.combine, [&](const stmt& s) { return !is_own({s.as<ir::assign>()->target}); });
    return reduction.state.empty()
               ? block()
               : combine_team(*c_, reduction.state, reduction.combine, use(levels), c_->gpu.group_size);
  }

  context* c_;
  int depth_;
  bool wide_;
  array_set written_, touched_; ///< since the last barrier
};

/// The logarithm of a team's size, for inner loops of about `count` iterations.
expr levels_for(const context& c, const expr& count, const expr& items, bool along_rows, int depth, int passes) {
  const auto log_of = [](const expr& e) { return log2_of(maximum(e, integer(1))); };
  // Past a sub-group, a team pays for barriers. But fewer teams have fewer rows in flight, which stay in the cache for
  // a second pass.
  const expr for_rows =
      along_rows ? maximum(log_of(count / (passes > 1 ? 16 : 32)), integer(c.gpu.sub_group_levels())) : integer(0);
  const expr to_fill = log_of(integer(c.gpu.many_work_items) / maximum(items, integer(1)));
  return minimum(minimum(log_of(count / depth), maximum(for_rows, to_fill)), integer(c.gpu.group_levels()));
}

/// Finds the mean count of the first loop over a sample of iterations, which is the same in every group.
std::optional<block> sample_count(context& c, const nest& n, variable* mean) {
  const auto loop = std::ranges::find_if(n.body, [](const stmt& s) { return s.as<ir::counted_loop>() != nullptr; });
  block before(n.body.begin(), loop);
  std::erase_if(before, [](const stmt& s) { return s.as<ir::store>() || s.as<ir::atomic_update>(); });
  const expr count = loop->as<ir::counted_loop>()->count;
  block all = sequence(before, set(mean, clamp(count, 0, integer(1 << 20))));
  simplify::remove_dead_code(all, {mean});
  if (intersects(touched_in(all), written_in(n.body)) || reduces(c, {{}, all})) return std::nullopt;
  variable *other = c.new_variable("other", type::i64), *place = c.new_variable("sample", type::i64);
  const expr items = volume(n.axes);
  return sequence(set(mean, integer(0)), set(place, items * built_in(intrinsic::local_id) / c.gpu.group_size),
                  when(less(use(place), items), sequence(locate(c, n.axes, use(place)), when(in_nest(n.axes), all))),
                  combine_team(c, {{mean, nullptr, other}}, {set(mean, use(mean) + use(other))},
                               integer(c.gpu.group_levels()), c.gpu.group_size),
                  set(mean, use(mean) / c.gpu.group_size));
}

} // namespace

std::optional<option> team_for_each(context& c, const nest& n, team_loads loads) {
  if (writes_thread_arrays(n.body) || order_of(c, n) == ir::order::contiguous) return std::nullopt;
  team_builder team(c, loads);
  const std::optional<block> shared = team.share(n.body, {}, true);
  if (!shared || team.counts.empty() || (loads.wide && !team.alignment)) return std::nullopt;

  const expr items = volume(n.axes);
  const bool along_rows = runs_along_rows(c, n);
  const auto passes = static_cast<int>(team.counts.size());
  expr longest = integer(0);
  for (const expr& count : team.counts)
    longest = longest && c.estimate(count) ? maximum(longest, c.estimate(count)) : nullptr;

  option made{.condition = along_rows ? ir::boolean(true) : less(items, c.capacity() / 2),
              .summary =
                  "a team of threads for each iteration of " + names_of(n.axes) + ", which shares its inner loops"};
  if (loads.wide) made.condition = both(made.condition, team.alignment);
  made.summary += loads.wide ? " in 16-byte loads" : " in rounds of " + std::to_string(loads.depth);
  step s{.name = "teams", .group_size = c.gpu.group_size};
  const expr resident = c.capacity() / c.gpu.group_size;
  if (longest) {
    const expr levels = c.derive("levels", levels_for(c, longest, items, along_rows, loads.depth, passes));
    made.condition = both(made.condition, at_least(levels, 1));
    s.body = {set(team.levels, levels)};
    s.groups = clamp(divide_up(items * power_of_two(levels), c.gpu.group_size), 1,
                     reduces(c, n) ? resident : integer(most_groups));
  } else {
    variable* mean = c.new_variable("mean_count", type::i64);
    const auto sampling = sample_count(c, n, mean);
    if (!sampling) return std::nullopt;
    made.summary += "; their mean length sets its size";
    s.body =
        sequence(*sampling, set(team.levels, levels_for(c, use(mean) * 3 / 2, items, along_rows, loads.depth, passes)));
    s.groups = clamp(items, 1, reduces(c, n) ? resident : resident * 4);
  }

  variable *teams = c.new_index("teams"), *base = c.new_index("first_item"), *item = c.new_index("item");
  const expr self = built_in(intrinsic::local_id);
  const block each =
      sequence(set(item, use(base) + binary(op::shift_right, self, use(team.levels))), locate(c, n.axes, use(item)),
               set(team.active, both(less(use(item), items), in_nest(n.axes))), *shared);
  append(s.body, {set(team.size, power_of_two(use(team.levels))),
                  set(team.member, binary(op::bit_and, self, use(team.size) - 1)),
                  set(teams, binary(op::shift_right, integer(c.gpu.group_size), use(team.levels)))});
  // A group takes consecutive iterations, since those tend to look up the same places.
  variable* share = c.new_index("share");
  const expr start = built_in(intrinsic::group_x) * use(share);
  append(s.body, {set(share, divide_up(divide_up(items, use(teams)), built_in(intrinsic::groups_x)) * use(teams)),
                  range(base, start, minimum(start + use(share), items), use(teams), each, loop_hint::keep_rolled)});
  made.step = with_reduction(c, n, std::move(s));
  return made;
}

} // namespace pcc::schedule
