// The schedules for devices. Each gives the options that suit the shape of a nest, if any do.
#pragma once

#include "schedule/loops/nest.hpp"
#include "schedule/loops/option.hpp"
#include "schedule/loops/work_groups.hpp"

namespace pcc::schedule {

/// Beyond this the work-items loop, and their stride still fits in 32 bits.
constexpr std::int64_t most_groups = 1 << 21;

/// A work-item for each iteration. It needs no more of the nest than independence.
option one_iteration_each(context& c, const nest& n, int size);

/// Several iterations for each work-item: 16-byte accesses, or neighbours that share their loads.
choice several_iterations_each(context& c, const nest& n);

struct team_loads {
  int depth = 4; ///< each member has the loads of so many iterations in flight
  bool wide = false;
};

/// Several work-items for each iteration, which share out its inner loops.
std::optional<option> team_for_each(context& c, const nest& n, team_loads loads = {});

/// A sub-group for each iteration whose inner loop reads a running sum or the like.
std::optional<option> scan_for_each(context& c, const nest& n);

/// Tiles in local memory and registers, for nests like a matrix product.
choice contraction_tiles(context& c, const nest& n);

/// The same on matrix units, for a sum of products of doubles, halves or bytes.
choice on_matrix_units(context& c, const nest& n);

/// Tiles in local memory, for an inner loop that reads the same data in every iteration.
std::optional<option> all_pairs_tiles(context& c, const nest& n);

/// Tiles in local memory, for nests that read along one axis and write along another.
std::optional<option> transposing_groups(context& c, const nest& n);

/// For a kernel with a scan: sub-groups that scan one row of iterations after another; work-items that each have a run
/// of them, in groups of this size; and a single work-item.
std::optional<option> scan_in_rows(context& c, const nest& n);
option scan_in_runs(context& c, const nest& n, int size);
option scan_in_order(context& c, const nest& n);

/// A work-group of the device for each of the grid's.
option as_placed(context& c, const work_groups& w);

// What the schedules have in common.

/// Runs `body` for each `item` below `items`, on a grid of one row.
step for_each_item(context& c, const nest& n, std::string name, variable* item, const expr& items, block body,
                   int size);

/// Adds what the kernel's accumulators need, if the nest updates them.
step with_reduction(context& c, const nest& n, step s);

} // namespace pcc::schedule
