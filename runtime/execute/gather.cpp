// Loops that load pointers and follow them: a vector of vectors, T**, a struct that points at arrays. What they reach
// is packed into one plain array, and the bytes that the kernel changes there are put back.
#include "check/checking.hpp"
#include "device/thread_state.hpp"
#include "execute/host_run.hpp"
#include "inspect/touches.hpp"
#include "memory/host_access.hpp"
#include "memory/registry.hpp"

#include <algorithm>
#include <array>
#include <cstdint>
#include <cstring>
#include <pcc/abi.h>
#include <pcc/site.hpp>
#include <span>
#include <vector>

namespace pcc::runtime {
namespace {

using detail::to_pointer;

/// Parts this close together share a segment. Each keeps its remainder modulo `alignment`.
constexpr pcc_i64 widest_gap = 4096, alignment = 64;

/// The union of the touches that `wanted` accepts, which must be sorted.
std::vector<pcc_range> joined(std::span<const reach> touches, int wanted, pcc_i64 gap = 0) {
  std::vector<pcc_range> parts;
  for (const reach& t : touches) {
    if ((t.kind & wanted) == 0) continue;
    if (!parts.empty() && t.low <= parts.back().high + gap) parts.back().high = std::max(parts.back().high, t.high);
    else parts.push_back({t.low, t.high});
  }
  return parts;
}

bool overlaps(std::span<const pcc_range> parts, pcc_i64 low, pcc_i64 high) {
  const auto next = std::ranges::upper_bound(parts, low, {}, &pcc_range::high);
  return low < high && next != parts.end() && next->low < high;
}

/// Whether the gathered memory and the loop's other arrays or scalars overlap, with a write on either side.
bool meets_other_data(const pcc_call& call, const pcc_frame& frame, std::span<const reach> touches) {
  const std::vector<pcc_range> all = joined(touches, PCC_UPDATES), written = joined(touches, PCC_WRITES);
  std::vector<pcc_range> inspected(call.access_count);
  for (const pcc_array& array : std::span(call.arrays, call.array_count)) {
    if ((array.flags & PCC_ARRAY_INSPECTED) == 0) continue;
    if (const auto data = find_storage(range_at(array.base, 1))) use_host_bytes(data->bytes(), PCC_READS);
  }
  if (call.kernel->inspect) call.kernel->inspect(&frame, 0, static_cast<pcc_i64>(call.scalars[1]), inspected.data());
  for (int k = 0; k < call.access_count - 2; ++k) {
    const pcc_access& access = call.accesses[k];
    const pcc_array& array = call.arrays[access.array];
    pcc_range range{access.low, access.high};
    if (access.flags & PCC_UNBOUNDED) range = {0, array.extent};
    if (access.flags & PCC_INSPECTABLE) range = inspected[k];
    if (array.extent >= 0) range = {std::max(range.low, 0LL), std::min(range.high, array.extent)};
    const pcc_i64 base = detail::to_integer(array.base);
    if (overlaps(access.flags & PCC_WRITES ? all : written, base + range.low, base + range.high)) return true;
  }
  return std::any_of(call.cells, call.cells + call.cell_count, [&](const pcc_cell& cell) {
    const pcc_i64 address = detail::to_integer(cell.address);
    return overlaps(cell.written ? all : written, address, address + cell.size);
  });
}

/// Packing takes the host about as long as this many operations for each byte.
bool stays_on_host(const pcc_call& call, std::span<const reach> touches) {
  constexpr double operations_to_pack = 50;
  double bytes = 0;
  for (const pcc_range& part : joined(touches, PCC_UPDATES)) bytes += static_cast<double>(part.high - part.low);
  const int placement = (call.kernel->flags & PCC_HOST_ONLY) != 0 ? detail::on_cpu : current_placement();
  return placement == detail::on_cpu ||
         (placement == detail::automatic && call.operations < operations_to_pack * bytes);
}

class packed_copy {
public:
  explicit packed_copy(std::span<const reach> touches) : segments_(joined(touches, PCC_UPDATES, widest_gap)) {
    table.push_back(std::ssize(segments_));
    pcc_i64 size = 0;
    for (const pcc_range& segment : segments_) {
      size += (segment.low - size) & (alignment - 1);
      table.insert(table.end(), {segment.low, size - segment.low});
      size += segment.high - segment.low;
    }
    table.resize(std::max<std::size_t>(table.size(), 3));
    bytes.resize(size + 1);
    for (const pcc_range& part : joined(touches, PCC_UPDATES)) {
      use_host_bytes({part.low, part.high}, PCC_READS);
      std::memcpy(&bytes[offset_of(part.low)], to_pointer(part.low), part.high - part.low);
    }
  }

  void put_back(std::span<const pcc_range> written, const std::vector<std::uint8_t>& before) const {
    for (const pcc_range& part : written) {
      const pcc_i64 shift = offset_of(part.low) - part.low;
      use_host_bytes({part.low, part.high}, PCC_UPDATES);
      for (pcc_i64 at = part.low; at < part.high; ++at)
        if (bytes[at + shift] != before[at + shift]) *static_cast<std::uint8_t*>(to_pointer(at)) = bytes[at + shift];
    }
  }

  std::vector<pcc_i64> table;
  std::vector<std::uint8_t> bytes;

private:
  pcc_i64 offset_of(pcc_i64 address) const {
    return address +
           table[2 + (2 * (std::ranges::upper_bound(segments_, address, {}, &pcc_range::high) - segments_.begin()))];
  }

  std::vector<pcc_range> segments_;
};

} // namespace
} // namespace pcc::runtime

int pcc_moves_addresses(pcc_touches* touches) {
  using namespace pcc::runtime;
  if (!touches->steering) return 0;
  touches->sort();
  const std::vector<pcc_range> written = joined(touches->list, PCC_WRITES);
  const auto is_written = [&](const reach& t) { return overlaps(written, t.low, t.high); };
  return std::ranges::any_of(touches->steering->list, is_written) ? 1 : 0;
}

int pcc_launch_gathered(pcc_call* call, void (*gather)(const pcc_frame*, pcc_i64, pcc_i64, pcc_touches*), int test) {
  using namespace pcc::runtime;
  check_version(call->kernel->version);
  const account_scope counted(&time_account::own);
  throw_row_report();
  std::vector<pcc_array> arrays(call->arrays, call->arrays + call->array_count);
  std::vector<void*> bases(arrays.size());
  std::ranges::transform(arrays, bases.begin(), &pcc_array::base);
  const pcc_frame frame{call->scalars, bases.data()};
  pcc_touches touches;
  // Where a loop must run in order, its addresses may rest on assumptions that have failed.
  bool in_order = call->independent_loops == 0;
  if (in_order) await_jobs_on_exposed_memory();
  else gather(&frame, 0, static_cast<pcc_i64>(call->scalars[1]), &touches);
  touches.sort();
  if (pcc_moves_addresses(&touches) != 0) {
    pcc::detail::limit(*call, 0, "it changes a row from which it reads indices");
    in_order = true, touches = {};
    await_jobs_on_exposed_memory();
  }
  if (test && iterations_meet(touches.list))
    pcc::detail::limit(*call, 0, "two iterations reach the same element through the pointers that they load");
  if (!in_order && meets_other_data(*call, frame, touches.list))
    pcc::detail::limit(*call, 0, "a pointer that it loads leads into other data that it uses");

  const auto launch = [&](const pcc_kernel& kernel, void* base, pcc_i64 size, int flags, std::span<pcc_i64> table) {
    const auto describe = [&](int from_end, void* start, pcc_i64 bytes, int how) {
      const int number = call->array_count - from_end;
      arrays[number].base = start;
      arrays[number].extent = bytes;
      call->accesses[call->access_count - from_end] = {number, how | PCC_UNBOUNDED, call->kernel->line, 0, 0, 0, 0, 1};
    };
    describe(2, base, size, flags);
    describe(1, table.data(), std::ssize(table) * 8, PCC_READS);
    pcc_call packed = *call;
    packed.kernel = &kernel;
    packed.arrays = arrays.data();
    return pcc_launch(&packed);
  };
  if (call->independent_loops == 0 || stays_on_host(*call, touches.list)) {
    for (const int kind : {int{PCC_UPDATES}, int{PCC_WRITES}})
      for (const pcc_range& part : joined(touches.list, kind))
        use_host_bytes({part.low, part.high}, kind == PCC_WRITES ? PCC_UPDATES : int{PCC_READS});
    // One segment, in which an address is its own offset.
    std::array<pcc_i64, 3> identity{1, 0, 0};
    pcc_kernel on_host = *call->kernel;
    on_host.flags |= PCC_HOST_ONLY;
    return launch(on_host, nullptr, PCC_ANYWHERE, PCC_READS, identity);
  }

  packed_copy copy(touches.list);
  const std::vector<pcc_range> written = joined(touches.list, PCC_WRITES);
  const std::vector<std::uint8_t> before = written.empty() ? std::vector<std::uint8_t>() : copy.bytes;
  if (launch(*call->kernel, copy.bytes.data(), std::ssize(copy.bytes),
             written.empty() ? int{PCC_READS} : int{PCC_UPDATES}, copy.table) == 0)
    return 0;
  use_host_bytes(range_at(copy.bytes.data(), std::ssize(copy.bytes)), PCC_READS);
  copy.put_back(written, before);
  return 1;
}
