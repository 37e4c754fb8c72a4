#include "schedule/loops/square_tiles.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {

std::optional<crossing> as_crossing(const context& c, const nest& n) {
  if (!is_rectangular(n) || has_loop(n.body) || writes_thread_arrays(n.body) || order_of(c, n) != ir::order::any)
    return std::nullopt;
  const std::vector<axis> axes = in_memory_order(c, n);
  const variable_set assigned = assigned_in(n.body);
  const array_set written = written_in(n.body);
  for (std::size_t k = axes.size() - 1; k-- > 0;) {
    crossing found{axes.back(), axes[k], without(without(axes, axes.size() - 1), k)};
    for (const stmt& s : n.body)
      visit_certain(s, [&](const expr& e) {
        if (e->op == op::load && e->array->space == ir::space::global && !mentions_any(e, assigned) &&
            !reads_any(e, written) && pace_of(e->operands[0], e->type, found.along.index) == pace::far &&
            is_close(pace_of(e->operands[0], e->type, found.across.index)) && found.bytes + size_of(e->type) <= 16 &&
            found.loads.insert(e).second)
          found.bytes += size_of(e->type);
      });
    if (!found.loads.empty()) return found;
  }
  return std::nullopt;
}

square_tiles::square_tiles(context& c, const nest& n, const crossing& cross, int side, ir::space where)
    : grid(cross.others), x(c.new_index("x")), y(c.new_index("y")),
      x_first(c.new_index(cross.along.index->name + "_first")),
      y_first(c.new_index(cross.across.index->name + "_first")), use_tile(n.body) {
  for (const auto& [a, first] : {std::pair(cross.across, y_first), std::pair(cross.along, x_first)}) {
    grid.push_back(
        {c.new_index(a.index->name + "_tile"), c.derive(a.index->name + "_tiles", divide_up(a.extent, side))});
    corner.push_back(set(first, use(grid.back().index) * side));
  }
  for (const expr& load : cross.loads) {
    // Padded, so that a column is spread over the banks.
    array* tile = c.new_array(load->array->name + "_tile", where, load->type, side * (side + 1));
    const expr place = use(x) * (side + 1) + use(y);
    fill.push_back(set_element(tile, place, load));
    replace(use_tile, load, element(load->type, tile, place));
  }
  made.condition =
      both(at_least(cross.along.extent, 16), both(at_least(cross.across.extent, 16), at_least(volume(grid), 1)));
  made.summary = "tiles of " + std::to_string(side) + " by " + std::to_string(side) + " iterations, read along " +
                 names_of({cross.across}) + " and written along " + names_of({cross.along});
}

} // namespace pcc::schedule
