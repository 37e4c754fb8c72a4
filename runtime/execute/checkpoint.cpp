#include "execute/checkpoint.hpp"

#include "execute/device_inspection.hpp"
#include "execute/loop.hpp"
#include "memory/host_access.hpp"
#include "memory/jobs.hpp"
#include "support/process.hpp"

namespace pcc::runtime {

bool checkpoint::save(pcc_call& call) {
  const borrowed_workspace space;
  footprint& touched = space->current.touched;
  touched.resolve(call, inspect_on_device);
  if (!touched.unknown.empty() || !touched.find_hole(call).empty()) return false;
  await_jobs(touched.regions);
  for (const access_region& each : touched.regions)
    if (each.writes && (call.arrays[each.array].flags & PCC_ARRAY_OUTPUT) == 0) on_host_ |= each.where.rows();
  for (const footprint::array& each : touched.arrays)
    if (each.owner && !each.owner->is_at_home() && on_host_.overlaps(each.hull)) save_on_devices(each.owner);
  save_on_host();
  return true;
}

void checkpoint::save_on_devices(const std::shared_ptr<storage>& owner) {
  const device_visit visit;
  const std::lock_guard lock(owner->mutex);
  for (snapshot& each : owner->take_snapshots(on_host_ & owner->bytes())) {
    on_host_ -= each.bytes;
    on_devices_.emplace_back(owner, std::move(each));
  }
}

void checkpoint::save_on_host() {
  {
    const critical_scope untracked; // So it is no heap block of the program's, whose pages may be closed.
    bytes_ = std::make_unique_for_overwrite<char[]>(on_host_.bytes());
  }
  char* next = bytes_.get();
  for (const range& part : on_host_) {
    acquire_bytes_on_host(part, PCC_READS);
    copy_on_host(std::exchange(next, next + part.size()), pointer_to(part.low), part.size());
  }
}

void checkpoint::restore() const {
  for (const auto& [owner, saved] : on_devices_) {
    const std::lock_guard lock(owner->mutex);
    owner->roll_back(saved);
  }
  const char* saved = bytes_.get();
  for (const range& part : on_host_) {
    acquire_bytes_on_host(part, PCC_READS | PCC_WRITES);
    // What the loop has left alone may be read-only.
    store_changes(pointer_to(part.low), std::exchange(saved, saved + part.size()), pointer_to(part.low), part.size());
  }
}

} // namespace pcc::runtime
