// Every iteration goes through the same items, as the bodies of an n-body step do. A group takes them through local
// memory, one tile at a time, and each work-item meets them with several iterations that it keeps in registers.
#include "schedule/gpu/schedules.hpp"

#include "schedule/loops/exchange.hpp"
#include "schedule/loops/inner_loops.hpp"
#include "schedule/loops/lanes.hpp"
#include "schedule/loops/operands.hpp"
#include "schedule/loops/split.hpp"

#include <bit>

namespace pcc::schedule {
namespace {

constexpr int most_item_bytes = 64, most_pair_operations = 400, record_bytes = 16;

struct all_pairs : single_loop {
  std::vector<operand> items; ///< what the inner loop loads, which is the same in every iteration of the nest
};

std::optional<all_pairs> as_all_pairs(const context& c, const nest& n) {
  const auto parts = as_single_loop(c, n);
  if (!parts || !is_rectangular(n) || escapes(parts->loop.body) || order_of(c, n) == ir::order::contiguous ||
      operations_in(n.body) > most_pair_operations)
    return std::nullopt;
  all_pairs found{*parts};
  ir::counted_loop& loop = found.loop;

  // What other iterations read, no iteration writes. So it does not matter if `after` stores to the same arrays.
  variable_set own = assigned_in(n.body);
  for (const axis& a : n.axes) own.insert(a.index);
  own.erase(loop.index);
  found.items = extract_operands(
      c, loop.body, loop.index->name, [&](const expr& e) { return !mentions_any(e, own); },
      [&](const expr& e) { return mentions(e, loop.index); });

  variable_set changing = assigned_in(loop.body);
  changing.insert(loop.index);
  int bytes = 0;
  for (const operand& o : found.items) changing.insert(o.name), bytes += size_of(o.name->type);
  const auto is_fixed = [&](const expr& e) { return !mentions_any(e, changing); };
  for (const operand& o : extract_operands(c, loop.body, "own", is_fixed, is_fixed))
    found.before.push_back(set(o.name, o.value));

  // Where each pair has data of its own, as in a matrix times a vector, that is what takes the time.
  const bool streams = std::ranges::any_of(touches_of(loop.body), [&](const ir::touch& t) {
    return mentions(t.offset, loop.index) && mentions_any(t.offset, own);
  });
  if (bytes == 0 || bytes > most_item_bytes || streams) return std::nullopt;
  return found;
}

/// A tile of items in local memory. Values of one type lie together, so that one wide load reads them.
struct item_tile {
  item_tile(const context& c, const std::vector<operand>& items) {
    for (const operand& o : items) {
      auto open = std::ranges::find_if(records, [&](const record& r) {
        return r.fields.front().name->type == o.name->type &&
               std::ssize(r.fields) * size_of(o.name->type) < record_bytes;
      });
      (open == records.end() ? records.emplace_back() : *open).fields.push_back(o);
    }
    for (record& r : records) {
      const type t = r.fields.front().name->type;
      while (!std::has_single_bit(r.fields.size())) r.fields.push_back({ir::zero(t), c.new_variable("padding", t)});
      r.memory = c.new_array("items", ir::space::local, t, std::ssize(r.fields) * c.gpu.group_size);
    }
  }

  block put(const expr& place) const {
    block out;
    for (const record& r : records) {
      ir::wide_store write{r.memory, place * r.bytes()};
      for (const operand& field : r.fields) write.values.push_back(field.value);
      out.push_back(r.fields.size() == 1 ? set_element(r.memory, place, write.values[0]) : stmt{std::move(write)});
    }
    return out;
  }

  block take(const expr& place) const {
    block out;
    for (const record& r : records) {
      ir::wide_load read{.source = r.memory, .offset = place * r.bytes()};
      for (const operand& field : r.fields) read.targets.push_back(field.name);
      variable* first = read.targets[0];
      out.push_back(r.fields.size() == 1 ? set(first, element(first->type, r.memory, place)) : stmt{std::move(read)});
    }
    return out;
  }

  struct record {
    std::vector<operand> fields;
    array* memory = nullptr;

    std::int64_t bytes() const { return std::ssize(fields) * size_of(fields.front().name->type); }
  };
  std::vector<record> records;
};

/// The lighter a pair's work, the more iterations must share an item's load.
int iterations_for_each_team(const block& inner_body, const variable_set& state) {
  constexpr int light = 16, moderate = 80;
  constexpr std::size_t most_registers = 48;
  const int operations = operations_in(inner_body);
  int count = calls_costly_functions(inner_body) || has_loop(inner_body) || operations > moderate ? 1
              : operations > light                                                                ? 2
                                                                                                  : 4;
  while (count > 1 && count * state.size() > most_registers) count /= 2;
  return count;
}

} // namespace

std::optional<option> all_pairs_tiles(context& c, const nest& n) {
  const auto pairs = as_all_pairs(c, n);
  if (!pairs) return std::nullopt;
  const ir::counted_loop& loop = pairs->loop;
  const expr iterations = volume(n.axes), count = c.derive("items", maximum(loop.count, integer(0)));
  variable *iteration = c.new_index("iteration"), *lane = c.new_index("lane"), *first = c.new_index("first");
  variable *member = c.new_index("member"), *base = c.new_index("first_item"), *place = c.new_index("place");

  // Past the end of the nest, lanes repeat its last iteration and drop the result.
  block start = sequence(locate(c, n.axes, minimum(use(iteration), iterations - 1)), pairs->before);
  variable_set state = assigned_in(sequence(start, loop.body));
  const variable_set needed = inputs_of(sequence(stmt{loop}, pairs->after));
  std::erase_if(state, [&](variable* v) { return !needed.contains(v); });
  const int each = iterations_for_each_team(loop.body, state);

  // Where the iterations alone would not fill the device, teams of up to a sub-group share out each tile.
  const auto reduction = as_spreadable(c, loop, inputs_of(pairs->after));
  const expr to_fill = integer(c.gpu.many_work_items * each) / maximum(iterations, integer(1));
  const expr levels =
      reduction ? c.derive("levels", log2_of(clamp(to_fill, 1, integer(c.gpu.sub_group_size)))) : integer(0);
  const expr size = c.derive("team_size", power_of_two(levels)),
             teams = c.derive("teams", integer(c.gpu.group_size) / size);
  block collect;
  if (reduction && !reduction->state.empty()) {
    for (const ir::accumulator& a : reduction->state)
      start.push_back(set(a.value, select(is_zero(use(member)), use(a.value), a.identity)));
    collect = combine_team(c, reduction->state, reduction->combine, levels, c.gpu.group_size);
  }

  lanes own(c, {{iteration, lane, use(first) + use(lane) * teams, each}});
  for (variable* v : state) own.keep(v);
  const item_tile tile(c, pairs->items);
  const expr self = built_in(intrinsic::local_id), filled = minimum(count - use(base), integer(c.gpu.group_size));
  const block inner_body =
      sequence(tile.take(use(place)), own.for_each(substitute(loop.body, loop.index, use(base) + use(place))));
  variable* step_in_tile = c.new_index("iteration");
  const block round =
      sequence(when(less(self, filled), substitute(tile.put(self), loop.index, use(base) + self)), stmt{ir::barrier{}},
               repeat(step_in_tile, binary(op::shift_right, filled - use(member) + (size - 1), levels),
                      sequence(set(place, use(member) + use(step_in_tile) * size), inner_body)),
               stmt{ir::barrier{}});

  step s{.name = "pairs", .groups = divide_up(iterations, teams * each), .group_size = c.gpu.group_size};
  s.body = sequence(set(member, binary(op::bit_and, self, size - 1)),
                    set(first, built_in(intrinsic::group_x) * teams * each + binary(op::shift_right, self, levels)),
                    own.for_each(start), range(base, integer(0), count, integer(c.gpu.group_size), round),
                    own.for_each(collect),
                    own.for_each(when(both(is_zero(use(member)), less(use(iteration), iterations)), pairs->after)));
  const expr busy = both(less_equal(context::target(intrinsic::target_compute_units), s.groups),
                         less_equal(s.groups, integer(reduces(c, n) ? 1 << 16 : most_groups)));
  return option{.condition = both(both(at_least(iterations, 2), at_least(count, c.gpu.group_size / 2)), busy),
                .summary = "all pairs of " + names_of(n.axes) + " with '" + loop.index->name +
                           "', whose data goes through local memory in tiles",
                .step = with_reduction(c, n, std::move(s))};
}

} // namespace pcc::schedule
