// Several iterations for each work-item, so that loads are wide, shared between neighbours, or in flight together.
#include "schedule/gpu/schedules.hpp"

#include "ir/polynomial.hpp"
#include "schedule/gpu/accesses_together.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

/// Copies of a larger body would cost more in compile time and registers than they could gain.
constexpr int most_bundled_operations = 200;

/// `count` iterations of one axis, `spacing` apart.
struct bundle {
  variable* index = nullptr;
  int count = 1;
  int spacing = 1;
};

/// How many elements past the start of a cache line the first store along `index` probably is.
int misalignment(const context& c, const block& body, variable* index) {
  for (const ir::touch& t : touches_of(body))
    if (t.writes && pace_of(t, index) == pace::unit)
      return static_cast<int>(ir::polynomial::of(t.offset).constant_term() / size_of(t.type) &
                              (c.gpu.sub_group_size - 1));
  return 0;
}

std::optional<option> bundled(context& c, const nest& n, const std::vector<bundle>& bundles, bool wide) {
  std::vector<axis> grid = in_memory_order(c, n);
  std::vector<lane_axis> lane_axes;
  block firsts, at_edge = n.border ? n.border->body : n.body;
  expr whole = ir::boolean(true);
  for (const auto& [index, count, spacing] : bundles) {
    axis& a = *std::ranges::find(grid, index, &axis::index);
    variable *place = c.new_index(index->name + "_place"), *first = c.new_index(index->name + "_first");
    variable* lane = c.new_index("lane");
    firsts.push_back(set(first, use(place) / spacing * (spacing * count) + use(place) % spacing));
    lane_axes.push_back({index, lane, use(first) + use(lane) * spacing, count});
    whole = both(whole, less(use(first) + (count - 1) * spacing, a.extent));
    at_edge = {range(index, use(first), minimum(use(first) + count * spacing, a.extent), integer(spacing),
                     std::move(at_edge), loop_hint::keep_rolled)};
    a = {place, c.derive(index->name + "_places", divide_up(a.extent, count * spacing) * spacing)};
  }

  // Sub-groups start on cache lines, at the price of a few idle work-items at the ends of each row.
  expr in_row = ir::boolean(true);
  if (const axis row = grid.back(); bundles.back().index != in_memory_order(c, n).back().index) {
    const int shift = misalignment(c, n.body, row.index);
    const int width = c.gpu.sub_group_size;
    const expr padded =
        select(at_least(row.extent, 3 * width), divide_up(row.extent + shift, width) * width, row.extent + shift);
    grid.back() = {c.new_index(row.index->name + "_place"), c.derive(row.index->name + "_places", padded)};
    firsts.push_back(set(row.index, use(grid.back().index) - shift));
    in_row = both(at_least(use(row.index), 0), less(use(row.index), row.extent));
  }

  lanes group(c, lane_axes);
  if (n.border)
    for (const auto& [along, first, end] : n.border->inside)
      whole = both(whole, both(less_equal(first, group.in_lane(use(along.index), 0)),
                               less(group.in_lane(use(along.index), group.size() - 1), end)));
  accesses_together accesses(c, group, wide ? bundles.back().index : nullptr);
  const auto together = in_lockstep(c, group, n.body, accesses.rules());
  if (!together || (wide && !accesses.alignment())) return std::nullopt;

  variable* item = c.new_index("item");
  block body = sequence(locate(c, grid, use(item)), firsts, when(in_row, when(whole, *together, at_edge)));
  // Fewer work-items must still fill the device, unless each has next to nothing to do.
  const bool brief = wide && !has_loop(n.body);
  const expr enough = brief ? ir::boolean(true) : less_equal(c.capacity() / 4, volume(grid));
  const expr ready = wide ? accesses.alignment() : less_equal(volume(grid), maximum(volume(n.axes), integer(1 << 30)));
  return option{
      .condition = both(enough, ready),
      .summary = "a thread for each " + std::to_string(group.size()) + " iterations of " + names_of(n.axes),
      .step = for_each_item(c, n, wide ? "wide" : "bundled", item, volume(grid), std::move(body), c.gpu.group_size)};
}

/// Whether two loads from one array are `distance` apart, for some distance that passes the test.
bool has_pair(const block& body, const std::function<bool(const ir::touch&, const ir::polynomial& distance)>& test) {
  const std::vector<ir::touch> touches = touches_of(body);
  for (const ir::touch& a : touches)
    for (const ir::touch& b : touches)
      if (a.array == b.array && !same(a.offset, b.offset) &&
          test(a, ir::polynomial::of(a.offset) - ir::polynomial::of(b.offset)))
        return true;
  return false;
}

/// How many iterations fill a wide access, or 1 if the accesses along `index` cannot all be aligned.
int wide_lanes(const block& body, variable* index) {
  int least = widest_access, greatest = 1;
  for (const ir::touch& t : touches_of(body))
    if (t.array->space <= ir::space::scratch && !t.atomic && pace_of(t, index) == pace::unit) {
      least = std::min(least, size_of(t.type));
      greatest = std::max(greatest, size_of(t.type));
    }
  const int count = std::min(widest_access / least, 2 * widest_access / greatest);
  const bool staggered = has_pair(body, [&](const ir::touch& t, const ir::polynomial& distance) {
    return pace_of(t, index) == pace::unit && distance.constant().value_or(0) % widest_access != 0;
  });
  return staggered ? 1 : count;
}

/// Bundles along the axes where one iteration loads what one of the next two loads, as in a stencil.
std::vector<bundle> sharing_bundles(const nest& n, const axis& fastest) {
  std::vector<variable*> shared;
  for (const axis& a : n.axes)
    if (a.index != fastest.index && has_pair(n.body, [&](const ir::touch& t, const ir::polynomial& distance) {
          const auto stride = ir::polynomial::of(t.offset).stride_of(a.index);
          return stride && stride->constant() != 0 && (*stride == distance || *stride + *stride == distance);
        }))
      shared.push_back(a.index);
  if (shared.empty()) return {};
  if (shared.size() == 1) return {{shared[0], 8}};
  return {{shared.end()[-2], 2}, {shared.back(), 4}};
}

} // namespace

choice several_iterations_each(context& c, const nest& n) {
  if (!is_rectangular(n) || writes_thread_arrays(n.body) || !has_only_steady_loops(c, n.body) ||
      operations_in(n.body) > most_bundled_operations)
    return {};
  const axis fastest = in_memory_order(c, n).back();
  choice options;
  const auto offer = [&](const std::vector<bundle>& bundles, bool wide, const std::string& why, int least_extent) {
    std::optional<option> made = bundled(c, n, bundles, wide);
    if (!made) return;
    made->summary += why;
    if (n.axes.size() > 1) made->condition = both(at_least(fastest.extent, least_extent), made->condition);
    options.push_back(std::move(*made));
  };

  if (const auto sharing = sharing_bundles(n, fastest); !sharing.empty() && order_of(c, n) == ir::order::any) {
    offer(sharing, false, ", which share their loads", 0);
    return options;
  }
  if (const int count = wide_lanes(n.body, fastest.index); count > 1)
    offer({{fastest.index, count}}, true, ", with 16-byte accesses where the arrays are aligned", 4 * count);
  if (order_of(c, n) != ir::order::contiguous && !calls_costly_functions(n.body))
    offer({{fastest.index, 4, c.gpu.sub_group_size}}, false, ", with their loads in flight together",
          16 * c.gpu.sub_group_size);
  return options;
}

} // namespace pcc::schedule
