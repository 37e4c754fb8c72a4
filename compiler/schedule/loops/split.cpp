#include "schedule/loops/split.hpp"

#include "schedule/loops/inner_loops.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {

std::optional<single_loop> as_single_loop(const context& c, const nest& n) {
  const auto place = std::ranges::find_if(n.body, [](const stmt& s) { return has_loop({s}); });
  if (place == n.body.end() || !place->as<ir::counted_loop>() || writes_thread_arrays(n.body)) return std::nullopt;
  single_loop parts{{n.body.begin(), place}, *place->as<ir::counted_loop>(), {place + 1, n.body.end()}};
  const block head(n.body.begin(), place + 1);
  if (has_loop(parts.after) || !written_in(head).empty() || !c.is_launch_constant(parts.loop.count) ||
      intersects(c.accumulators(), assigned_in(head)) || intersects(c.accumulators(), inputs_of(head)))
    return std::nullopt;
  return parts;
}

std::optional<split_nest> split_reduction(context& c, const nest& n, chunking for_columns, chunking for_rows) {
  const auto parts = as_single_loop(c, n);
  const auto reduction = parts ? as_spreadable(c, parts->loop, inputs_of(parts->after)) : std::nullopt;
  if (!reduction || reduction->state.empty() || !is_rectangular(n)) return std::nullopt;
  const ir::counted_loop& loop = parts->loop;

  const std::vector<axis> axes = in_memory_order(c, n);
  const bool by_columns = !runs_along_rows(c, n) && locality(loop.body, axes.back().index) > 0;
  const auto [wanted, shortest] = by_columns ? for_columns : for_rows;
  if (constant_of(loop.count).value_or(4 * shortest) < 4 * shortest) return std::nullopt;
  const expr items = volume(n.axes), count = maximum(loop.count, integer(1));
  const expr most = clamp(count / shortest, 1, integer(wanted) / maximum(items, integer(1)));
  const expr length = c.derive("chunk_length", divide_up(count, most));
  const expr chunks = c.derive("chunks", divide_up(count, length));

  variable *chunk = c.new_index("chunk"), *step = c.new_index(loop.index->name);
  const expr steps = minimum(length, loop.count - use(chunk) * length);
  c.set_count(chunk, chunks);
  c.set_count(step, length);
  expr place = use(chunk);
  for (const axis& a : axes) place = place * a.extent + use(a.index);

  block start, keep, fetch;
  expr bytes = integer(0);
  for (const ir::accumulator& a : reduction->state) {
    const expr offset = bytes + place * size_of(a.value->type);
    start.push_back(set(a.value, a.identity));
    keep.push_back({ir::store{c.scratch, offset, use(a.value)}});
    fetch.push_back(set(a.other, load(a.value->type, c.scratch, offset)));
    bytes = bytes + chunks * items * 8;
  }
  const stmt part = repeat(step, steps, substitute(loop.body, loop.index, use(chunk) * length + use(step)));
  split_nest result{
      {n.axes, sequence(parts->before, start, part, keep)},
      {n.axes, sequence(parts->before, repeat(chunk, chunks, sequence(fetch, reduction->combine)), parts->after)},
      chunks,
      bytes,
      by_columns};
  result.chunks.axes.insert(result.chunks.axes.begin(), {chunk, chunks});
  return result;
}

} // namespace pcc::schedule
