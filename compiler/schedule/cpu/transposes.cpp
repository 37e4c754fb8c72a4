// Transposing through a tile that stays in the cache.
#include "schedule/cpu/schedules.hpp"
#include "schedule/loops/square_tiles.hpp"

namespace pcc::schedule {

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
