// The facts about devices that schedules are made for. What only a launch knows is in pcc_target instead.
#pragma once

#include <bit>
#include <cstdint>

namespace pcc::schedule {

/// The defaults suit large GPUs of every vendor: a device that cannot run the tuned
/// schedules takes the fallback ones, and one with other sub-groups only loses speed.
struct target {
  int sub_group_size = 32;        ///< work-items that run in lockstep, as a warp does
  int group_size = 256;           ///< of the tuned schedules
  int fallback_group_size = 64;   ///< at most: it shrinks to what the device allows
  int resident_work_items = 2048; ///< in one multiprocessor
  /// About what a large GPU holds at once, for choices that an entry makes by itself.
  std::int64_t many_work_items = 1 << 18;

  std::int64_t local_bytes = 32 << 10; ///< for a work-group
  /// For a work-item's own arrays. A driver sets this much aside for every thread that the device could hold.
  std::int64_t private_bytes = 4 << 10;

  /// Whether the schedules can work with these sizes. Their tiles take up to 128 bytes for each work-item.
  bool is_supported() const {
    const auto is_power_of_two = [](int size) { return std::has_single_bit(static_cast<unsigned>(size)); };
    return is_power_of_two(sub_group_size) && sub_group_size >= 8 && sub_group_size <= 64 &&
           is_power_of_two(group_size) && group_size >= 64 && group_size <= local_bytes / 128;
  }

  int sub_group_levels() const { return std::countr_zero(static_cast<unsigned>(sub_group_size)); }
  int group_levels() const { return std::countr_zero(static_cast<unsigned>(group_size)); }
};

} // namespace pcc::schedule
