// Contractions on the host: operands are packed for the caches, and a block of results stays in vector registers.
#include "schedule/cpu/schedules.hpp"

#include "schedule/loops/contraction.hpp"
#include "schedule/loops/lanes.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

/// A tile is at most this large. A panel of its columns stays in the first cache, and its rows in the second.
constexpr std::int64_t most_rows = 240, most_columns = 512, depth_bytes = 1024;

/// The rows or the columns of a tile, in panels as wide as the block of registers.
struct packed_side {
  const contraction_side* source;
  int width;
  variable *first, *count, *panel, *lane;
  std::vector<expr> starts; ///< of each operand, in the scratch memory

  /// Past the edge of the nest, lanes repeat its last iteration.
  expr index() const { return minimum(use(first) + use(panel) + use(lane), source->along.extent - 1); }

  stmt for_panels(block body) const { return range(panel, integer(0), use(count), integer(width), std::move(body)); }

  expr offset(std::size_t operand, const expr& depth, variable* k) const {
    return starts[operand] +
           (use(panel) * depth + use(k) * width + use(lane)) * size_of(source->operands[operand].name->type);
  }

  block pack(const context& c, variable* original_k, const expr& first_k, const expr& depth, variable* k) const {
    block out;
    variable* along = source->along.index;
    for (std::size_t n = 0; n < starts.size(); ++n) {
      const block copy = substitute({{ir::store{c.scratch, offset(n, depth, k), source->operands[n].value}}},
                                    original_k, first_k + use(k));
      const expr start = use(first) + use(panel), fits = less_equal(start + width, source->along.extent);
      const block whole{repeat(lane, integer(width), substitute(copy, along, start + use(lane)), loop_hint::unroll)};
      const block ragged{repeat(lane, integer(width), substitute(copy, along, index()), loop_hint::keep_rolled)};
      const auto for_depth = [&](const block& body) { return block{repeat(k, depth, body, loop_hint::keep_rolled)}; };
      // The operand's array is read in its own order.
      const block reads{set(source->operands[n].name, source->operands[n].value)};
      const auto divides = [&](const expr& e) { return e->op == op::divide && mentions(e, along); };
      if (any_of(source->operands[n].value, divides)) // Each lane then divides only once.
        out.push_back(for_panels(
            {repeat(lane, integer(width), for_depth(substitute(copy, along, index())), loop_hint::keep_rolled)}));
      else if (locality(reads, original_k) > locality(reads, along))
        out.push_back(for_panels(when(fits, for_depth(whole), for_depth(ragged))));
      else append(out, for_depth({for_panels(when(fits, whole, ragged))}));
    }
    return out;
  }

  block name_operands(const context& c, const expr& depth, variable* k) const {
    block out;
    for (std::size_t n = 0; n < starts.size(); ++n)
      out.push_back(
          set(source->operands[n].name, load(source->operands[n].name->type, c.scratch, offset(n, depth, k))));
    return out;
  }
};

option packed(context& c, const nest& n, const contraction& whole, instructions level) {
  const bool wide = level == instructions::wide_vectors;
  const int states = static_cast<int>(whole.state.size());
  const int element_bytes = std::max(whole.state_bytes / states, 4), most_depth = depth_bytes / whole.widest_operand;
  const int block_columns = (wide ? 128 : 64) / (element_bytes > 4 ? 8 : 4);
  const int block_rows = (wide ? 2 : 1) * (states == 1 && operations_in(whole.loop.body) <= 2 ? 6
                                           : states <= 2                                      ? 4 / states
                                                                                              : 1);

  variable* own = c.new_variable("own_scratch", type::i64);
  std::int64_t bytes = 0;
  const auto reserve = [&](std::int64_t elements, type t) {
    return use(own) * 64 + std::exchange(bytes, bytes + elements * size_of(t));
  };
  const auto side_of = [&](const contraction_side& source, int width, std::int64_t most) {
    const std::string& name = source.along.index->name;
    packed_side side{&source,
                     width,
                     c.new_index(name + "_first"),
                     c.new_index(name + "_here"),
                     c.new_index(name + "_panel"),
                     c.new_index("lane")};
    for (const operand& o : source.operands) side.starts.push_back(reserve(most * most_depth, o.name->type));
    return side;
  };
  const packed_side rows = side_of(whole.rows, block_rows, most_rows),
                    columns = side_of(whole.columns, block_columns, most_columns);
  const axis &i = whole.rows.along, &j = whole.columns.along;

  // Between the parts, and between blocks of k, the state waits in the scratch memory, a block at a time.
  lanes registers(c, {{i.index, rows.lane, rows.index(), block_rows},
                      {j.index, columns.lane, columns.index(), block_columns, nullptr, loop_hint::vectorise}});
  block save, restore;
  const expr place = use(columns.panel) * most_rows + use(rows.panel) * block_columns + registers.number();
  for (variable* v : whole.state) {
    const expr offset = reserve(most_rows * most_columns, v->type) + place * size_of(v->type);
    save.push_back({ir::store{c.scratch, offset, use(v)}});
    restore.push_back(set(v, load(v->type, c.scratch, offset)));
  }
  const auto for_blocks = [&](block body) { return columns.for_panels({rows.for_panels(std::move(body))}); };
  const auto for_points = [&](const expr& height, const expr& width, const block& body, loop_hint hint) {
    return block{repeat(rows.lane, height, {repeat(columns.lane, width, body, hint)}, loop_hint::keep_rolled)};
  };
  const block start =
      substitute(substitute(sequence(whole.before, save), i.index, rows.index()), j.index, columns.index());
  const block finish =
      sequence(set(i.index, use(rows.first) + use(rows.panel) + use(rows.lane)),
               set(j.index, use(columns.first) + use(columns.panel) + use(columns.lane)), restore, whole.after);
  const auto left = [](const packed_side& side) {
    return minimum(use(side.count) - use(side.panel), integer(side.width));
  };
  const bool plain_finish = !reduces(c, n) && !has_atomics(whole.after);

  for (variable* v : whole.state) registers.keep(v);
  variable *first_k = c.new_index("k_first"), *depth = c.new_index("depth"), *k = c.new_index("k");
  const block iteration = sequence(rows.name_operands(c, use(depth), k), columns.name_operands(c, use(depth), k),
                                   substitute(whole.loop.body, whole.loop.index, use(first_k) + use(k)));
  const block in_registers =
      sequence(registers.for_each(restore),
               repeat(k, use(depth), registers.for_each(iteration), loop_hint::keep_rolled), registers.for_each(save));
  const expr top = use(rows.first) + use(rows.panel), leftmost = use(columns.first) + use(columns.panel);
  const expr needed = whole.meets(top, top + (block_rows - 1), leftmost, leftmost + (block_columns - 1));
  const block each_depth =
      sequence(set(depth, minimum(whole.loop.count - use(first_k), integer(most_depth))),
               rows.pack(c, whole.loop.index, use(first_k), use(depth), k),
               columns.pack(c, whole.loop.index, use(first_k), use(depth), k), for_blocks(when(needed, in_registers)));

  // As many tiles as it takes, and then enough more to give each task the same number.
  variable *height = c.new_index("tile_height"), *width = c.new_index("tile_width"), *down = c.new_index("tiles_down"),
           *tile = c.new_index("tile");
  const expr across = c.derive("tiles_across", divide_up(j.extent, most_columns));
  const expr multiple = divide_up(built_in(intrinsic::groups_x), across * volume(whole.batches));
  std::vector<axis> grid = whole.batches;
  grid.push_back({c.new_index("tile_row"), use(down)});
  grid.push_back({c.new_index("tile_column"), across});
  const auto clip = [](const packed_side& side, variable* number, variable* size) {
    return block{set(side.first, use(number) * use(size)),
                 set(side.count, minimum(side.source->along.extent - use(side.first), use(size)))};
  };
  const block each_tile = sequence(
      locate(c, grid, use(tile)), clip(rows, grid.end()[-2].index, height), clip(columns, grid.back().index, width),
      for_blocks(for_points(integer(block_rows), integer(block_columns), start, loop_hint::vectorise)),
      range(first_k, integer(0), whole.loop.count, integer(most_depth), each_depth),
      rows.for_panels({columns.for_panels(
          for_points(left(rows), left(columns), finish, plain_finish ? loop_hint::vectorise : loop_hint::none))}));
  block body{set(own, built_in(intrinsic::group_x) * (bytes / 64)),
             set(down, divide_up(divide_up(i.extent, most_rows), multiple) * multiple),
             set(height, divide_up(divide_up(i.extent, use(down)), block_rows) * block_rows),
             set(width, divide_up(divide_up(j.extent, across), block_columns) * block_columns),
             range(tile, built_in(intrinsic::group_x), volume(grid), built_in(intrinsic::groups_x), each_tile)};

  const expr most_tasks = divide_up(i.extent, 4 * block_rows) * across * volume(whole.batches);
  step s =
      host_step(c, n, "packed", std::move(body), task_count(c, n, minimum(most_tasks, integer(1 << 10)), 1), level);
  s.scratch_bytes = s.groups * bytes;
  const expr fills =
      both(both(whole.condition, both(at_least(i.extent, block_rows), at_least(j.extent, block_columns))),
           both(at_least(whole.loop.count, 8), at_least(volume(whole.batches), 1)));
  return {.condition = wide ? both(fills, has_wide_vectors()) : fills,
          .summary =
              wide ? "" : "a contraction over '" + whole.loop.index->name + "' in packed tiles of " + names_of({i, j}),
          .outclasses = true,
          .step = std::move(s)};
}

} // namespace

choice packed_tasks(context& c, const nest& n) {
  const auto whole = as_contraction(c, n);
  // With costly functions, the time goes to them and not to memory.
  if (!whole || calls_costly_functions(whole->loop.body)) return {};
  return {packed(c, n, *whole, instructions::wide_vectors), packed(c, n, *whole, instructions::vectors)};
}

} // namespace pcc::schedule
