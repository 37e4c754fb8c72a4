// A sub-group for each iteration whose inner loop is a scan, such as a running sum along each row of a matrix.
#include "schedule/gpu/schedules.hpp"

#include "schedule/gpu/group_scan.hpp"
#include "schedule/loops/inner_loops.hpp"
#include "simplify/passes.hpp"

namespace pcc::schedule {
namespace {

/// Each work-item has the loads of so many iterations in flight.
constexpr int scans_at_once = 4;
constexpr int most_scanned_operations = 40;

struct inner_scan {
  block before, after;
  ir::counted_loop loop;
  block update;         ///< the part of the loop's body that the state needs
  ir::scan_level level; ///< its identities do not change with the state
};

std::optional<inner_scan> as_inner_scan(const context& c, const nest& n) {
  const auto place = std::ranges::find_if(n.body, [](const stmt& s) { return has_loop({s}); });
  if (place == n.body.end() || !place->as<ir::counted_loop>()) return std::nullopt;
  inner_scan found{{n.body.begin(), place}, {place + 1, n.body.end()}, *place->as<ir::counted_loop>()};
  const block& body = found.loop.body;
  const expr apart = touches_apart(c, found.loop.index, body);
  if (!only_assigns(found.before) || has_loop(body) || escapes(body) || has_atomics(body) || !apart ||
      constant_of(apart) != 1 || !c.is_launch_constant(found.loop.count) ||
      operations_in(body) > most_scanned_operations || intersects(touched_in(found.before), written_in(n.body)) ||
      intersects(touched_in(found.after), touched_in(body)))
    return std::nullopt;

  variable_set state = inputs_of(body), live = inputs_of(found.after);
  state.merge(live);
  std::erase_if(state, [&](variable* v) { return !assigns(body, v); });
  found.update = body;
  while (!found.update.empty() && !intersects(state, assigned_in({found.update.back()}))) found.update.pop_back();
  if (found.update.empty() || written_in(body).empty() || !written_in(found.update).empty()) return std::nullopt;
  simplify::remove_dead_code(found.update, {state.begin(), state.end()});
  const auto reduction = as_spreadable(c, {found.loop.index, found.loop.count, found.update}, state);
  if (!reduction) return std::nullopt;
  found.level = {reduction->state, reduction->combine};
  for (ir::accumulator& a : found.level.state) {
    variable* identity = c.new_variable(a.value->name + "_identity", a.value->type);
    found.before.push_back(set(identity, std::exchange(a.identity, use(identity))));
  }
  return found;
}

} // namespace

std::optional<option> scan_for_each(context& c, const nest& n) {
  const auto found = is_rectangular(n) && !reduces(c, n) && !writes_thread_arrays(n.body) && !escapes(n.body)
                         ? as_inner_scan(c, n)
                         : std::nullopt;
  if (!found) return std::nullopt;
  const scan_state state(c, found->level);
  const int width = c.gpu.sub_group_size, size = c.gpu.group_size / 2, teams = size / width;
  const expr self = built_in(intrinsic::local_id), items = volume(n.axes);
  const expr count = c.derive("row_length", maximum(found->loop.count, integer(0)));
  variable *item = c.new_index("item"), *first = c.new_index("first"), *index = c.new_index("place");
  const block update = substitute(found->update, found->loop.index, use(index));
  const block iteration = substitute(found->loop.body, found->loop.index, use(index));
  const state_values carry = state.new_copy("carry"), before = state.new_copy("before"), all = state.new_copy("all");

  // A whole round has no test for each iteration, so that all its loads are in flight together.
  const auto is_wanted = [&](const expr& place) { return both(less(use(item), items), less(place, count)); };
  const expr is_whole = is_wanted(use(first) + (scans_at_once * width - 1));
  block totals, whole_totals, runs;
  for (int k = 0; k < scans_at_once; ++k) {
    const expr own = use(first) + k * width + self % width;
    const state_values total = state.new_copy("total");
    append(totals, sequence(state.set_to(state.identity()), when(is_wanted(own), sequence(set(index, own), update)),
                            scan_state::copy(total, state.current())));
    append(whole_totals,
           sequence(state.set_to(state.identity()), set(index, own), update, scan_state::copy(total, state.current())));
    append(runs, sequence(state.set_to(total), scan_sub_group(c, state, before, size),
                          scan_state::copy(all, state.current()), state.set_to(carry), state.absorb(before),
                          when(is_wanted(own), sequence(set(index, own), iteration)), state.merge(carry, carry, all)));
  }
  step s{.name = "row_scans", .groups = divide_up(items, teams), .group_size = size};
  s.body = sequence(set(item, built_in(intrinsic::group_x) * teams + self / width),
                    locate(c, n.axes, minimum(use(item), items - 1)), found->before,
                    scan_state::copy(carry, state.current()),
                    range(first, integer(0), count, integer(scans_at_once * width),
                          sequence(when(is_whole, whole_totals, totals), runs), loop_hint::keep_rolled),
                    state.set_to(carry), when(both(less(use(item), items), is_zero(self % width)), found->after));
  return option{.condition = both(at_least(count, 2 * width),
                                  both(at_least(items, 1), less_equal(s.groups, integer(most_groups)))),
                .summary = "a sub-group for each iteration of " + names_of(n.axes) + ", which scans its inner loop",
                .step = std::move(s)};
}

} // namespace pcc::schedule
