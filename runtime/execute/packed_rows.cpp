#include "execute/packed_rows.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "inspect/rows.hpp"
#include "memory/host_access.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "memory/reservation.hpp"
#include "support/process.hpp"

#include <cstring>

namespace pcc::runtime {
namespace {

/// Returns false if the host keeps the part. A device that fails here fails the launch too, which reports it.
bool hand_over(range whole, range part, device& keeper) try {
  const std::shared_ptr<storage> data = find_storage(whole);
  if (!data) return false;
  const device_visit visit;
  keeper.open();
  const access_region all = region_of(whole, PCC_READS, data.get());
  reservation room;
  return room.acquire(keeper, {&all, 1}, false) && data->hand_over(*data->replica_on(keeper), part);
} catch (const error&) {
  return false;
}

} // namespace

template <class Visit>
void packed_rows::for_each_part(const range_set& parts, range offsets, const Visit& visit) const {
  constexpr std::int64_t task_bytes = 2 << 20;
  const auto address_at = [&](std::int64_t task) {
    const std::int64_t offset = std::min(offsets.low + task * task_bytes, offsets.high);
    const auto segment =
        std::ranges::upper_bound(segments_, offset, {}, [&](const range& each) { return each.high + shift_of(each); });
    return segment == segments_.end() ? PCC_NO_LIMIT : std::max(segment->low, offset - shift_of(*segment));
  };
  cpu::for_each((offsets.size() + task_bytes - 1) / task_bytes, [&](std::int64_t task) {
    for (const range& each : parts& range{address_at(task), address_at(task + 1)})
      visit(each, bytes.get() + each.low + shift_of(*std::ranges::upper_bound(segments_, each.low, {}, &range::high)));
  });
}

packed_rows::packed_rows(const range_set& rows, device* keeper) : table(1) {
  // Parts this close together share a segment. Each keeps its remainder modulo `alignment`.
  constexpr std::int64_t widest_gap = 4096, alignment = 64, slice_bytes = 64 << 20;
  for (const range* next = rows.begin(); next != rows.end(); ++table[0]) {
    range segment = *next;
    for (; next != rows.end() && next->low <= segment.high + widest_gap; ++next) segment.high = next->high;
    size += (segment.low - size) & (alignment - 1);
    table.insert(table.end(), {segment.low, size - segment.low});
    segments_.push_back(segment);
    size += segment.size();
  }
  table.resize(std::max<std::size_t>(table.size(), 3));
  bytes.reset(static_cast<char*>(std::calloc(++size, 1)));
  if (!bytes) throw error("the host has no room to pack the rows of a loop");
  const range whole = range_at(bytes.get(), size);
  prefer_huge_pages(whole);
  acquire_rows_on_host(rows, PCC_READS);
  bool hands_over = keeper != nullptr && size > slice_bytes && size < keeper->memory.capacity() / 2;
  // Slices start on whole huge pages.
  for (std::int64_t start = whole.low & -slice_bytes; start < whole.high; start += slice_bytes) {
    const range slice = whole.clipped({start, start + slice_bytes});
    for_each_part(rows, slice.shifted(-whole.low),
                  [](range part, char* packed) { std::memcpy(packed, pointer_to(part.low), part.size()); });
    hands_over = hands_over && hand_over(whole, slice, *keeper);
  }
}

void packed_rows::put_back(const range_set& written, const char* before) const {
  acquire_bytes_on_host(range_at(bytes.get(), size), PCC_READS);
  acquire_rows_on_host(written, PCC_UPDATES);
  for_each_part(written, {0, size}, [&](range part, const char* packed) {
    store_changes(pointer_to(part.low), packed, before + (packed - bytes.get()), part.size());
  });
}

} // namespace pcc::runtime
