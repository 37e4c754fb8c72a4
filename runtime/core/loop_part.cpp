#include "core/loop_part.hpp"

#include "core/inspection.hpp"

namespace pcc::runtime {

loop_part::loop_part(const loop& whole, std::int64_t first, std::int64_t end) : kept_loop(whole) {
  call.operations *= double(end - first) / double(call.scalars[1] - call.scalars[0]);
  call.scalars[0] = first;
  call.scalars[1] = end;
  for (pcc_access& access : std::span(call.accesses, call.access_count)) {
    if (inspected_blocks != nullptr && (access.flags & PCC_INSPECTABLE) != 0) {
      const range found = inspected_blocks->offsets(int(&access - call.accesses), first, end);
      access.low = std::max<pcc_i64>(access.low, found.empty() ? access.high : found.low);
      access.high = std::min<pcc_i64>(access.high, found.empty() ? access.high : found.high);
    }
    if ((access.flags & PCC_STRIDED) == 0 || access.rank == 0) continue;
    pcc_dimension& marked = access.dimensions[0];
    marked.first = std::max<pcc_i64>(marked.first, first);
    marked.last = std::min<pcc_i64>(marked.last, end - 1);
    const range offsets = box_of(access).clipped({access.low, access.high});
    access.low = offsets.low;
    access.high = offsets.high;
  }
  touched.describe_as_plain(call);
}

void loop_part::use_buffers_of(const loop& whole) {
  for (use& each : touched.uses) {
    touched.arrays[each.array].buffer = whole.touched.arrays[each.array].buffer;
    each.owner = touched.arrays[each.array].buffer.get();
  }
}

std::int64_t loop_part::bytes() const {
  range_set all;
  for (const footprint::array& each : touched.arrays) all |= each.hull;
  return all.bytes();
}

bool loop_part::disturbs(const loop_part& other) const {
  for (const use& mine : touched.uses)
    for (const use& theirs : other.touched.uses)
      if (mine.writes && mine.where.hull().overlaps(theirs.where.hull())) return true;
  return false;
}

} // namespace pcc::runtime
