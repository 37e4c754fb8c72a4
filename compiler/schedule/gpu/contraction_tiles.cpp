// Contractions in tiles: operands go through local memory, and each work-item keeps a block of results in registers.
#include "schedule/gpu/schedules.hpp"

#include "schedule/loops/contraction.hpp"
#include "schedule/loops/inner_loops.hpp"
#include "schedule/loops/lanes.hpp"
#include "schedule/loops/strides.hpp"

#include <ranges>

namespace pcc::schedule {
namespace {

/// A sub-group is a block of work-items with so many columns, so that it reads few different operands.
constexpr int sub_group_columns = 8;
/// With a larger body, the loop over a tile's depth stays rolled and the blocks small.
constexpr int most_light_operations = 8;

constexpr int large_tile = 128;

struct side_shape {
  int workers = 16, each = 4;
  int tile() const { return workers * each; }
};

struct tile_shape {
  side_shape rows, columns;
  int depth = 8;
  int resident_groups = 0;
  int workers() const { return rows.workers * columns.workers; }
};

/// The rows or the columns of a tile. Its positions are in the order in which local memory holds them.
class tile_side {
public:
  tile_side(context& c, const contraction& whole, const contraction_side& side, const tile_shape& tile, bool is_columns)
      : first(c.new_index(side.along.index->name + "_first")), worker(c.new_index(side.along.index->name + "_worker")),
        lane(c.new_index("lane")), c_(&c), side_(&side), tile_(tile), shape_(is_columns ? tile.columns : tile.rows),
        k_(whole.loop.index), quotients_(whole.quotients), run_(widest_bytes / whole.widest_operand),
        is_columns_(is_columns) {
    for (const operand& o : side.operands) {
      const type t = o.name->type;
      stages_.push_back({&o, c.new_array(o.name->name + "_tile", ir::space::local, t, 2 * tile.depth * pitch()),
                         c.new_array(o.name->name + "_next", ir::space::thread, t, share()),
                         c.new_array(o.name->name + "_ahead", ir::space::thread, t, shape_.each),
                         c.new_array(o.name->name + "_own", ir::space::thread, t, shape_.each)});
    }
  }

  variable *const first, *const worker, *const lane;

  std::int64_t local_bytes() const {
    std::int64_t bytes = 0;
    for (const stage& s : stages_) bytes += s.tile->bytes;
    return bytes;
  }

  /// Past the edge of the nest, lanes repeat its last iteration unless they are `exact`.
  lane_axis own_lanes(bool exact) const {
    const expr position = use(lane) / run_ * (run_ * shape_.workers) + use(worker) * run_ + use(lane) % run_;
    return {side_->along.index, lane, exact ? index_at(position) : clamped_at(position), shape_.each};
  }

  /// Reads this work-item's share of the operands for k = `k_of(0)`, `k_of(1)`... into registers.
  block fetch(const std::function<expr(const expr&)>& k_of) const {
    return for_share([&](const stage& s, const expr& iteration, const expr& position, const expr& k) {
      block read{set_element(s.next, iteration, s.source->value)};
      // As indices, the quotients are found in 32 bits.
      for (const expr& quotient : std::views::reverse(quotients_)) {
        variable* named = c_->new_index("quotient");
        replace(read, quotient, use(named));
        if (mentions(read, named)) read.insert(read.begin(), set(named, quotient));
      }
      return substitute(substitute(read, side_->along.index, clamped_at(position)), k_, k_of(k));
    });
  }

  block put(const expr& buffer) const {
    return for_share([&](const stage& s, const expr& iteration, const expr& position, const expr& k) {
      return block{set_element(s.tile, (buffer * tile_.depth + k) * pitch() + position,
                               element(s.source->name->type, s.next, iteration))};
    });
  }

  /// Reads what this work-item needs for one k.
  block take(const expr& buffer, const expr& k) const {
    block out;
    for (const stage& s : stages_)
      for (int start = 0; start < shape_.each; start += run_) {
        const type t = s.source->name->type;
        const expr place = (buffer * tile_.depth + k) * pitch() + use(worker) * run_ + start * shape_.workers;
        ir::wide_load read{.source = s.tile, .offset = place * size_of(t)};
        block keep;
        for (int part = 0; part < run_; ++part) {
          read.targets.push_back(c_->new_variable("part", t));
          keep.push_back(set_element(s.ahead, integer(start + part), use(read.targets.back())));
        }
        append(out, sequence(stmt{std::move(read)}, keep));
      }
    return out;
  }

  /// Puts what was last taken to use.
  block advance() const {
    block out;
    for (const stage& s : stages_)
      out.push_back(set_element(s.own, use(lane), element(s.source->name->type, s.ahead, use(lane))));
    return {repeat(lane, integer(shape_.each), out, loop_hint::unroll)};
  }

  /// Gives the operands' names their values in the current lane.
  block name_operands() const {
    block out;
    for (const stage& s : stages_) out.push_back(set(s.source->name, element(s.source->name->type, s.own, use(lane))));
    return out;
  }

private:
  static constexpr int widest_bytes = 16;

  struct stage {
    const operand* source;
    array *tile, *next, *ahead, *own;
  };

  /// Padded, so that work-items with different k write to different banks.
  int pitch() const { return shape_.tile() + run_; }
  int share() const { return shape_.tile() * tile_.depth / tile_.workers(); }

  /// A work-item's columns are next to each other in local memory, but its neighbours' columns are next to them in the
  /// results.
  expr index_at(const expr& position) const {
    if (!is_columns_) return use(first) + position;
    const int span = sub_group_columns * run_;
    return use(first) + position / span * span + position % span / run_ + position % run_ * sub_group_columns;
  }

  expr clamped_at(const expr& position) const { return minimum(index_at(position), side_->along.extent - 1); }

  /// Neighbouring work-items go along whichever way is contiguous in the operand's array.
  block for_share(const std::function<block(const stage&, const expr&, const expr&, const expr&)>& make) const {
    block out;
    const expr self = built_in(intrinsic::local_id);
    for (const stage& s : stages_) {
      const block reads{set(s.source->name, s.source->value)};
      const bool along_k = locality(reads, k_) > locality(reads, side_->along.index);
      const int width = std::min(along_k ? std::min(tile_.depth, 8) : shape_.tile(), tile_.workers());
      const int pieces = (along_k ? tile_.depth : shape_.tile()) / width;
      variable* iteration = c_->new_index("iteration");
      const expr fast = self % width + use(iteration) % pieces * width;
      const expr slow = self / width + use(iteration) / pieces * (tile_.workers() / width);
      out.push_back(repeat(iteration, integer(share()),
                           make(s, use(iteration), along_k ? slow : fast, along_k ? fast : slow), loop_hint::unroll));
    }
    return out;
  }

  context* c_;
  const contraction_side* side_;
  tile_shape tile_;
  side_shape shape_;
  variable* k_;
  std::vector<expr> quotients_;
  int run_; ///< elements in one wide load
  bool is_columns_;
  std::vector<stage> stages_;
};

/// The loop over k, in rounds of `depth` iterations. While one buffer of local memory is in use, the operands for the
/// other are on their way from memory. They set out before the barrier, since a compiler would otherwise delay their
/// loads.
struct pipeline {
  const contraction* whole;
  const tile_side *rows, *columns;
  const lanes* group;
  int depth;
  expr count, steps; ///< the second is 0 for a tile outside the nest
  variable *round, *buffer, *k;

  block rolled() const {
    const expr first = use(round) * depth;
    const block each = sequence(some_iterations(first), flip(), fetch_up_to_end(first + 2 * depth), barrier());
    return sequence(start(), repeat(round, divide_up(steps, depth), each, loop_hint::keep_rolled));
  }

  /// Whole rounds are straight code that reads local memory an iteration ahead, which hides the wait after the barrier.
  block unrolled() const {
    const expr first = use(round) * depth, rounds = steps / depth;
    const block all_but_last = sequence(advance(), take(use(k) + 1), iteration(first + use(k)));
    const block each = sequence(repeat(k, integer(depth - 1), all_but_last, loop_hint::unroll), advance(), flip(),
                                fetch([&](const expr& e) { return minimum(use(round) + 2, rounds - 1) * depth + e; }),
                                barrier(), take(integer(0)), iteration(first + (depth - 1)));
    const block rest = sequence(fetch_up_to_end(rounds * depth), flip(), barrier(), some_iterations(rounds * depth));
    return sequence(start(), take(integer(0)), repeat(round, rounds, each, loop_hint::keep_rolled), rest);
  }

private:
  static stmt barrier() { return {ir::barrier{}}; }

  block fetch(const std::function<expr(const expr&)>& k_of) const {
    return sequence(rows->fetch(k_of), columns->fetch(k_of));
  }
  block fetch_up_to_end(const expr& first) const {
    return fetch([&](const expr& e) { return minimum(first + e, count - 1); });
  }
  block flip() const {
    return sequence(set(buffer, integer(1) - use(buffer)), rows->put(use(buffer)), columns->put(use(buffer)));
  }
  block start() const {
    return sequence(set(buffer, integer(0)), fetch_up_to_end(integer(0)), flip(), fetch_up_to_end(integer(depth)),
                    barrier());
  }
  block take(const expr& at) const { return sequence(rows->take(use(buffer), at), columns->take(use(buffer), at)); }
  block advance() const { return sequence(rows->advance(), columns->advance()); }
  block iteration(const expr& at) const {
    return group->for_each(
        sequence(rows->name_operands(), columns->name_operands(), substitute(whole->loop.body, whole->loop.index, at)));
  }
  stmt some_iterations(const expr& first) const {
    return repeat(k, minimum(steps - first, integer(depth)),
                  sequence(take(use(k)), advance(), iteration(first + use(k))), loop_hint::keep_rolled);
  }
};

bool is_light(const contraction& whole) { return operations_in(whole.loop.body) <= most_light_operations; }

bool only_multiplies_and_adds(const block& body) {
  const auto* update = body.size() == 1 ? body.front().as<ir::assign>() : nullptr;
  return update && operations_in(body) == 2 &&
         any_of(update->value, [](const expr& e) { return e->op == op::multiply; });
}

/// Runs `body` in each lane. A copy of it for each would take long to compile, so the rows take turns: their state
/// then passes through memory, which alone can be indexed.
block finish(const context& c, const lanes& group, const block& body) {
  std::vector<lane_axis> axes = group.axes();
  axes.front().hint = loop_hint::keep_rolled;
  lanes in_turn(c, axes);
  block spill;
  for (variable* v : group.kept()) spill.push_back(set_element(in_turn.keep(v), group.number(), use(v)));
  return sequence(group.for_each(spill), in_turn.for_each(body));
}

std::optional<option> tiled(context& c, const nest& n, const contraction& whole, const tile_shape& shape) {
  if (shape.workers() > c.gpu.group_size) return std::nullopt;
  const tile_side rows(c, whole, whole.rows, shape, false), columns(c, whole, whole.columns, shape, true);
  if (rows.local_bytes() + columns.local_bytes() >
      c.gpu.local_bytes - 8 * c.gpu.group_size * 4 * (reduces(c, n) ? 1 : 0))
    return std::nullopt;
  const axis &i = whole.rows.along, &j = whole.columns.along;

  std::vector<axis> grid = whole.batches;
  grid.push_back({c.new_index(i.index->name + "_tile"), c.derive("tile_rows", divide_up(i.extent, shape.rows.tile()))});
  grid.push_back(
      {c.new_index(j.index->name + "_tile"), c.derive("tile_columns", divide_up(j.extent, shape.columns.tile()))});
  const expr self = built_in(intrinsic::local_id), sub_group = self / c.gpu.sub_group_size;
  const int sub_group_rows = c.gpu.sub_group_size / sub_group_columns;
  const int across = shape.columns.workers / sub_group_columns;
  const block places = sequence(
      locate(c, grid, built_in(intrinsic::group_x)), set(rows.first, use(grid.end()[-2].index) * shape.rows.tile()),
      set(columns.first, use(grid.back().index) * shape.columns.tile()),
      set(rows.worker, sub_group / across * sub_group_rows + self / sub_group_columns % sub_group_rows),
      set(columns.worker, sub_group % across * sub_group_columns + self % sub_group_columns));

  lanes clamped(c, {rows.own_lanes(false), columns.own_lanes(false)});
  for (variable* v : whole.state) clamped.keep(v);
  const lanes exact = clamped.with_axes({rows.own_lanes(true), columns.own_lanes(true)});

  variable* steps = c.new_index("steps");
  const expr count = c.derive("depth", maximum(whole.loop.count, integer(0)));
  const expr needed = whole.meets(use(rows.first), use(rows.first) + (shape.rows.tile() - 1), use(columns.first),
                                  use(columns.first) + (shape.columns.tile() - 1));
  const pipeline loop{&whole,
                      &rows,
                      &columns,
                      &clamped,
                      shape.depth,
                      count,
                      use(steps),
                      c.new_index("round"),
                      c.new_index("buffer"),
                      c.new_index("k")};
  const expr inside = both(less(use(i.index), i.extent), less(use(j.index), j.extent));
  step s{
      .name = "tiles", .groups = volume(grid), .group_size = shape.workers(), .resident_groups = shape.resident_groups};
  s.body = sequence(places, set(steps, select(needed, count, integer(0))), clamped.for_each(whole.before),
                    is_light(whole) ? loop.unrolled() : loop.rolled(), finish(c, exact, when(inside, whole.after)));

  // Much of a tile should be real work, and enough of the multiprocessors should have one.
  const expr fills = both(at_least(i.extent, shape.rows.tile() / 3), at_least(j.extent, shape.columns.tile() / 3));
  const expr units = context::target(intrinsic::target_compute_units);
  // Only a GPU has the registers for large blocks.
  const expr busy = shape.rows.tile() < large_tile
                        ? less_equal(units, volume(grid) * 8)
                        : both(less_equal(units * shape.resident_groups * 3, volume(grid) * 4),
                               at_least(context::target(intrinsic::target_is_gpu), 1));
  const expr in_range =
      both(at_least(volume(grid), 1), less_equal(volume(grid), integer(reduces(c, n) ? 1 << 16 : most_groups)));
  return option{.condition = both(both(both(whole.condition, fills), busy), both(at_least(count, 4), in_range)),
                .summary = "a contraction over '" + whole.loop.index->name + "' in tiles of " +
                           std::to_string(shape.rows.tile()) + " by " + std::to_string(shape.columns.tile()) +
                           " iterations of " + names_of({i, j}),
                .outclasses = true,
                .step = with_reduction(c, n, std::move(s))};
}

/// Minima and maxima skip every NaN in the loop. One that they started with is put back, by computing the start again.
void use_hardware_extrema(const context& c, contraction& whole) {
  block keep, restore;
  bool changed = false;
  for (variable* v : assigned_in(whole.loop.body)) {
    if (!whole.state.contains(v)) continue;
    variable* found = c.new_variable(v->name + "_found", v->type);
    const bool as_numbers = !c.kernel.strict_fp && compare_as_numbers(whole.loop.body, v);
    keep.push_back(set(found, use(v)));
    restore.push_back(set(
        v, as_numbers ? select(ir::call(type::boolean, intrinsic::isnan, {use(v)}), use(v), use(found)) : use(found)));
    changed = changed || as_numbers;
  }
  if (changed) whole.after = sequence(keep, whole.before, restore, whole.after);
}

} // namespace

choice contraction_tiles(context& c, const nest& n) {
  auto whole = as_contraction(c, n);
  if (!whole) return {};
  use_hardware_extrema(c, *whole);
  choice options;
  const auto offer_first = [&](const std::vector<tile_shape>& shapes) {
    for (const tile_shape& shape : shapes)
      if (auto made = tiled(c, n, *whole, shape)) return options.push_back(std::move(*made));
  };
  // Blocks are as large as the registers allow, and tiles as deep as local memory does.
  const bool slim = is_light(*whole) && whole->state_bytes == 4 && whole->widest_operand == 4;
  if (slim) offer_first({{{8, 16}, {16, 8}, 8, 2}});
  // More sub-groups help where an iteration is more than a multiply-add.
  if (is_light(*whole) && whole->state_bytes <= 8 && !(slim && only_multiplies_and_adds(whole->loop.body)))
    offer_first({{{16, 8}, {16, 8}, 32 / whole->widest_operand, slim ? 2 : 1}});
  if (slim) offer_first({{{8, 8}, {16, 4}, 16, 3}, {{8, 8}, {16, 4}, 8, 3}});
  else offer_first({{.depth = 16}, {.depth = 8}, {.depth = 4}});
  return options;
}

} // namespace pcc::schedule
