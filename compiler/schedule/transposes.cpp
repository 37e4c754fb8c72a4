// Nests that read along one axis and write along another. A tile of what they read goes through fast memory.
#include "schedule/device.hpp"
#include "schedule/host.hpp"
#include "schedule/strides.hpp"

namespace pcc::schedule {
namespace {

struct crossing {
  axis along, across; ///< the nest runs best along the first, but `loads` along the second
  std::vector<axis> others;
  std::set<expr, ir::expr_order> loads;
  int bytes = 0;
};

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

/// The parts of a schedule in square tiles, for the point (`x`, `y`) of one: along and across.
struct square_tiles {
  std::vector<axis> grid;
  variable *x, *y, *x_first, *y_first;
  block corner, fill, use_tile;
  option made;

  square_tiles(context& c, const nest& n, const crossing& cross, int side, ir::space where)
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
};

} // namespace

std::optional<option> transposing_groups(context& c, const nest& n) {
  const auto cross = as_crossing(c, n);
  if (!cross) return std::nullopt;
  const int side = cross->bytes <= 4 ? 64 : 32, rows_at_once = group_size / side;
  square_tiles tiles(c, n, *cross, side, ir::space::local);
  const axis &along = cross->along, &across = cross->across;
  const expr x = use(tiles.x_first) + use(tiles.x), y = use(tiles.y_first) + use(tiles.y);

  variable *turn = c.new_index("turn"), *tile = c.new_index("tile");
  const auto for_points = [&](variable* fast, variable* slow, const block& body, loop_hint hint) {
    const expr self = built_in("local_id");
    return block{repeat(turn, integer(side / rows_at_once),
                        sequence(set(fast, self % side), set(slow, self / side + use(turn) * rows_at_once),
                                 set(along.index, x), set(across.index, y), body),
                        hint)};
  };
  const expr whole =
      both(less_equal(use(tiles.x_first) + side, along.extent), less_equal(use(tiles.y_first) + side, across.extent));
  const expr inside = both(less(use(along.index), along.extent), less(use(across.index), across.extent));
  const auto for_tile = [&](variable* fast, variable* slow, const block& body) {
    return when(whole, for_points(fast, slow, body, loop_hint::unroll),
                for_points(fast, slow, when(inside, body), loop_hint::keep_rolled));
  };
  const stmt barrier{ir::barrier{}};
  const block each = sequence(locate(c, tiles.grid, use(tile)), tiles.corner, for_tile(tiles.y, tiles.x, tiles.fill),
                              barrier, for_tile(tiles.x, tiles.y, tiles.use_tile), barrier);
  const expr count = volume(tiles.grid);
  tiles.made.step = with_reduction(
      c, n,
      {.name = "transposing",
       .body = {range(tile, built_in("group_x"), count, built_in("groups_x"), each, loop_hint::keep_rolled)},
       .groups = minimum(count, reduces(c, n) ? context::capacity() / group_size : integer(most_groups)),
       .group_size = group_size});
  return tiles.made;
}

std::optional<option> transposing_tasks(context& c, const nest& n) {
  const auto cross = as_crossing(c, n);
  if (!cross || calls_costly_functions(n.body)) return std::nullopt;
  const int side = cross->bytes <= 4 ? 64 : 32;
  square_tiles tiles(c, n, *cross, side, ir::space::thread);
  const auto over = [&](const axis& a, variable* first, variable* index, const block& body, loop_hint hint) {
    return block{repeat(index, minimum(a.extent - use(first), integer(side)),
                        sequence(set(a.index, use(first) + use(index)), body), hint)};
  };
  const auto along = [&](const block& body) {
    return over(cross->along, tiles.x_first, tiles.x, body, loop_hint::none);
  };
  const auto across = [&](const block& body) {
    return over(cross->across, tiles.y_first, tiles.y, body, loop_hint::none);
  };
  const block each = sequence(tiles.corner, along(across(tiles.fill)), across(along(tiles.use_tile)));
  block body =
      share_out(c, tiles.grid, [&](const stretch& s) { return block{range(s.index, s.first, s.end, nullptr, each)}; });
  tiles.made.step =
      host_step(c, n, "transposing", std::move(body), task_count(c, n, volume(tiles.grid), 8), instructions::vectors);
  return tiles.made;
}

} // namespace pcc::schedule
