#include "execute/checkpoint.hpp"

#include "execute/device_inspection.hpp"
#include "execute/loop.hpp"
#include "memory/host_access.hpp"

namespace pcc::runtime {

bool checkpoint::save(pcc_call& call) {
  const borrowed_workspace space;
  footprint& touched = space->current.touched;
  touched.resolve(call, inspect_on_device);
  if (!touched.unknown.empty() || !touched.find_hole(call).empty()) return false;
  for (const access_region& each : touched.regions)
    if (each.writes && (call.arrays[each.array].flags & PCC_ARRAY_OUTPUT) == 0) places_ |= each.where.rows();
  for (const range& part : places_) {
    acquire_bytes_on_host(part, PCC_READS);
    const char* first = static_cast<const char*>(pointer_to(part.low));
    bytes_.insert(bytes_.end(), first, first + part.size());
  }
  return true;
}

void checkpoint::restore() const {
  const char* saved = bytes_.data();
  for (const range& part : places_) {
    acquire_bytes_on_host(part, PCC_READS | PCC_WRITES);
    // What the loop has left alone may be read-only.
    for (char& now : std::span(static_cast<char*>(pointer_to(part.low)), part.size()))
      if (const char before = *saved++; now != before) now = before;
  }
}

} // namespace pcc::runtime
