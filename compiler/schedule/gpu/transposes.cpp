// Transposing through a tile of local memory.
#include "schedule/gpu/schedules.hpp"
#include "schedule/loops/square_tiles.hpp"

namespace pcc::schedule {

std::optional<option> transposing_groups(context& c, const nest& n) {
  const auto cross = as_crossing(c, n);
  if (!cross) return std::nullopt;
  const int side = cross->bytes <= 4 ? 64 : 32, rows_at_once = c.gpu.group_size / side;
  square_tiles tiles(c, n, *cross, side, ir::space::local);
  const axis &along = cross->along, &across = cross->across;
  const expr x = use(tiles.x_first) + use(tiles.x), y = use(tiles.y_first) + use(tiles.y);

  variable *iteration = c.new_index("iteration"), *tile = c.new_index("tile");
  const auto for_points = [&](variable* fast, variable* slow, const block& body, loop_hint hint) {
    const expr self = built_in(intrinsic::local_id);
    return block{repeat(iteration, integer(side / rows_at_once),
                        sequence(set(fast, self % side), set(slow, self / side + use(iteration) * rows_at_once),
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
  tiles.made.step =
      with_reduction(c, n,
                     {.name = "transposing",
                      .body = {range(tile, built_in(intrinsic::group_x), count, built_in(intrinsic::groups_x), each,
                                     loop_hint::keep_rolled)},
                      .groups = minimum(count, reduces(c, n) ? c.capacity() / c.gpu.group_size : integer(most_groups)),
                      .group_size = c.gpu.group_size});
  return tiles.made;
}

} // namespace pcc::schedule
