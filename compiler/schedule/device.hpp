// The schedules for OpenCL and CUDA. Each gives the options that suit the shape of a nest, if any do.
#pragma once

#include "schedule/nest.hpp"
#include "schedule/schedule.hpp"

namespace pcc::schedule {

/// Of the tuned schedules. The cautious ones have small groups, which every device can run.
constexpr int group_size = 256, small_group_size = 64;
constexpr std::int64_t most_local_bytes = 32 << 10;

/// A work-item for each iteration. It needs no more of the nest than independence.
option one_iteration_each(context& c, const nest& n, int size);

/// Several iterations for each work-item: 16-byte accesses, or neighbours that share their loads.
choice several_iterations_each(context& c, const nest& n);

// What the schedules have in common.

/// Runs `body` for each `item` below `items`, on a grid of one row.
step for_each_item(context& c, const nest& n, std::string name, variable* item, const expr& items, block body,
                   int size = group_size);

/// Adds what the kernel's accumulators need, if the nest updates them.
step with_reduction(context& c, const nest& n, step s);

/// The axes in the order that puts neighbouring work-items on neighbouring addresses.
std::vector<axis> in_memory_order(const context& c, const nest& n);

} // namespace pcc::schedule
