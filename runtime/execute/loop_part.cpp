#include "execute/loop_part.hpp"

#include "inspect/inspection.hpp"

namespace pcc::runtime {

loop_part::loop_part(const loop& whole, std::int64_t first, std::int64_t end) : kept_loop(whole) {
  call.operations *= double(end - first) / double(call.scalars[1] - call.scalars[0]);
  call.scalars[0] = first;
  call.scalars[1] = end;
  const std::vector<range> inspected =
      inspected_blocks != nullptr ? inspected_blocks->offsets(first, end) : std::vector<range>();
  for (pcc_access& access : std::span(call.accesses, call.access_count)) {
    if (!inspected.empty() && (access.flags & PCC_INSPECTABLE) != 0) {
      const range found = inspected[&access - call.accesses];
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
  std::ranges::copy_if(touched.regions, std::back_inserter(writes_), &access_region::writes);
}

void loop_part::use_storages_of(const loop& whole) {
  for (access_region& each : touched.regions) {
    touched.arrays[each.array].owner = whole.touched.arrays[each.array].owner;
    each.owner = touched.arrays[each.array].owner.get();
  }
}

bool loop_part::plan_packing() {
  const auto is_packable = [&](int array) { return array < 64 && (kernel().packable >> array & 1) != 0; };
  std::vector<char> taken(call.array_count);
  for (int array = 0; array < call.array_count; ++array) {
    if (!is_packable(array) || std::exchange(taken[array], 1) != 0) continue;
    // An iteration may read through one pointer what it wrote through another.
    std::vector<int> group{array};
    for (std::size_t k = 0; aliased && k < group.size(); ++k)
      for (int other = 0; other < call.array_count; ++other)
        if (touched.arrays[other].hull.overlaps(touched.arrays[group[k]].hull) && std::exchange(taken[other], 1) == 0)
          group.push_back(other);
    if (!std::ranges::all_of(group, is_packable)) return false;
    copies_.emplace_back(call, touched, std::move(group));
  }
  return packed = !copies_.empty();
}

void loop_part::pack() {
  for (packed_columns& each : copies_) each.fill(arrays_, {call.accesses, std::size_t(call.access_count)});
  touched.describe_as_plain(call);
}

void loop_part::unpack() const {
  for (const packed_columns& each : copies_) each.put_back();
}

std::int64_t loop_part::bytes() const {
  range_set in_place;
  for (int k = 0; k < call.array_count; ++k)
    if (std::ranges::none_of(copies_, [&](const packed_columns& each) { return each.holds(k); }))
      in_place |= touched.arrays[k].hull;
  std::int64_t total = in_place.bytes();
  for (const packed_columns& each : copies_) total += each.bytes();
  return total;
}

bool loop_part::disturbs(const loop_part& other) const {
  for (const access_region& mine : writes_)
    for (const access_region& theirs : other.touched.regions)
      if (mine.where.hull().overlaps(theirs.where.hull()) && !(mine.where.rows() & theirs.where.rows()).empty())
        return true;
  return false;
}

} // namespace pcc::runtime
