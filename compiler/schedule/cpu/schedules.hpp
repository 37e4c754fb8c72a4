// The schedules for the host's threads. Each gives the option that suits the shape of a nest, if it does.
#pragma once

#include "schedule/loops/nest.hpp"
#include "schedule/loops/option.hpp"
#include "schedule/loops/work_groups.hpp"

namespace pcc::schedule {

/// Each task runs consecutive iterations as they were written. It needs no more of the nest than independence.
option serial_tasks(context& c, const nest& n);

/// The same for an update in place, such as `out[i] = 2 * in[i]` where `out == in`. The host's compiler vectorises it
/// behind its own tests for overlap. Nothing if no two arrays are indexed alike, or if it would need too many tests.
std::optional<option> in_place_tasks(context& c, const nest& n);

/// Whether each iteration only loads neighbouring elements and then stores one. The vector tasks of such a nest gain
/// nothing from knowing that its arrays are apart, so they serve for updates in place too.
bool is_elementwise(const context& c, const nest& n);

/// Tasks with vector loops: along an axis of the nest, or along the inner loops where those walk through memory.
/// Code for the widest vectors is made only if this is the nest's `main` schedule. A nest with a border must not
/// reduce.
choice vector_tasks(context& c, const nest& n, bool main);

/// Packed tiles, for nests like a matrix product.
choice packed_tasks(context& c, const nest& n);

/// Tiles, for nests that read along one axis and write along another.
std::optional<option> transposing_tasks(context& c, const nest& n);

/// For a kernel with a scan. Unless it `may_share` the iterations out, it has one task.
option scan_tasks(context& c, const nest& n, const expr& may_share);

/// For a kernel that cooperates: tasks that run one group after another, cut at its barriers into loops.
option group_tasks(context& c, const nest& collapsed, const work_groups& w, instructions level);

/// The same on one work-item of a device, where the order of all that happens is fixed.
option one_group_after_another(context& c, const work_groups& w);

// What the schedules have in common.

/// One whole group, for a single thread.
struct serial_group {
  block body;          ///< it still has the barriers, which need do nothing
  sized_arrays arrays; ///< those that it has for each work-item, which have yet to find a place
};

serial_group split_at_barriers(context& c, const work_groups& w, bool vectorise);

inline expr has_wide_vectors() { return ir::call(type::boolean, intrinsic::target_has_wide_vectors); }

/// Consecutive iterations of one axis, all of them in the nest.
struct stretch {
  variable* index = nullptr;
  expr first, end;
};

/// Gives each task its share of the points of `axes`, as stretches of the last axis.
block share_out(context& c, const std::vector<axis>& axes, const std::function<block(const stretch&)>& run);

/// So many tasks that uneven ones even out, but none too short to be worth a thread.
expr task_count(const context& c, const nest& n, const expr& most, int for_each_thread);

/// Adds what the kernel's accumulators and large thread arrays need.
step host_step(context& c, const nest& n, std::string name, block body, expr tasks, instructions level);

} // namespace pcc::schedule
