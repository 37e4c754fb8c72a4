// One execution of a loop, from the moment that it is known to be parallel.
#pragma once

#include "execute/host_task.hpp"
#include "execute/short_plans.hpp"
#include "inspect/footprint.hpp"
#include "inspect/host_frame.hpp"
#include "inspect/inspection.hpp"
#include "memory/plain_memory.hpp"
#include "memory/reservation.hpp"

namespace pcc::runtime {

/// Throws pcc::error unless the runtime can serve code that was generated for this PCC_ABI_VERSION.
void check_version(int version);

// Flags that the runtime adds to a kernel which loads pointers.
inline constexpr int stays_on_host = 1 << 16;    ///< It uses them as they are.
inline constexpr int has_unknown_rows = 1 << 17; ///< Nobody has looked where they lead.

/// Whether the program has promised that iterations do not meet, so that gathering rows only to test them would cost
/// time. A program that has one thread may share more among them.
bool is_vouched_for(const pcc_kernel& kernel);

struct loop {
  pcc_call call{};
  footprint touched;
  bool aliased = false;
  bool packed = false; ///< Its packable arrays stand for packed copies.
  int independent_loops = 1;
  bool demands_specialization = false;
  bool has_inspector_values = true; ///< They follow the kernel's scalars in the caller's frame, and are not kept.
  const inspection* inspected_blocks = nullptr; ///< If not null, parts of the loop get narrower ranges from it.

  [[nodiscard]] const pcc_kernel& kernel() const { return *call.kernel; }
  /// What the kernel's planner must know, less the description of the device.
  [[nodiscard]] pcc_target target() const;
  [[nodiscard]] std::int64_t bytes_touched() const;
};

/// A loop that owns its arguments, and so outlives the call or stands for a part of it.
struct kept_loop : loop {
  explicit kept_loop(const loop& original);
  kept_loop(const kept_loop&) = delete;
  kept_loop& operator=(const kept_loop&) = delete;
  ~kept_loop() = default;

protected:
  std::vector<pcc_array> arrays_;

private:
  std::vector<pcc_slot> scalars_;
  std::vector<pcc_access> accesses_;
};

/// The memory that running a loop needs. Threads keep theirs, so that a launch allocates nothing.
struct workspace {
  loop current;
  host_frame frame;
  std::vector<address> addresses;
  std::vector<access_region> regions;
  std::vector<storage*> owners;
  std::vector<pcc_slot> partials;
  std::unique_ptr<char[]> scratch; ///< Not cleared, since a task may touch little of its share.
  std::size_t scratch_bytes = 0;
  host_task_table host_tasks;
  short_plans host_plans;
  plain_memory plain;
  reservation reserved;
};

/// Borrows one of the calling thread's workspaces. A loop on the CPU may start others.
class borrowed_workspace {
public:
  borrowed_workspace();
  borrowed_workspace(const borrowed_workspace&) = delete;
  borrowed_workspace& operator=(const borrowed_workspace&) = delete;
  ~borrowed_workspace();

  workspace& operator*() const { return *space_; }
  workspace* operator->() const { return space_.get(); }

private:
  std::unique_ptr<workspace> space_;
};

} // namespace pcc::runtime
