#include "core/loop_part.hpp"

#include "core/inspection.hpp"

#include <bit>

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
  for (pcc_u64 rest = packed ? kernel().packable : 0; rest != 0; rest &= rest - 1)
    columns_.emplace_back(call, touched, std::countr_zero(rest));
}

void loop_part::pack() {
  for (packed_columns& each : columns_) {
    // The first access to the array stands for all of them.
    pcc_access whole = each.fill(arrays_[each.array()]);
    for (pcc_access& access : std::span(call.accesses, call.access_count))
      if (access.array == each.array()) access = std::exchange(whole, {.array = each.array()});
  }
  touched.describe_as_plain(call);
}

void loop_part::unpack() const {
  for (const packed_columns& each : columns_) each.put_back();
}

void loop_part::use_buffers_of(const loop& whole) {
  for (use& each : touched.uses) {
    touched.arrays[each.array].buffer = whole.touched.arrays[each.array].buffer;
    each.owner = touched.arrays[each.array].buffer.get();
  }
}

std::int64_t loop_part::bytes() const {
  range_set all;
  std::int64_t in_copies = 0;
  for (int k = 0; k < call.array_count; ++k) {
    const auto copy = std::ranges::find(columns_, k, &packed_columns::array);
    if (copy == columns_.end()) all |= touched.arrays[k].hull;
    else in_copies += copy->bytes();
  }
  return all.bytes() + in_copies;
}

bool loop_part::disturbs(const loop_part& other) const {
  for (const use& mine : touched.uses)
    for (const use& theirs : other.touched.uses)
      if (mine.writes && mine.where.hull().overlaps(theirs.where.hull())) return true;
  return false;
}

} // namespace pcc::runtime
