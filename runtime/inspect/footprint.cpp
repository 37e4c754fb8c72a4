#include "inspect/footprint.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/programs.hpp"
#include "inspect/host_frame.hpp"
#include "inspect/inspection.hpp"
#include "inspect/overlap.hpp"
#include "memory/host_access.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "memory/tracking.hpp"
#include "support/messages.hpp"

#include <limits>

namespace pcc::runtime {
namespace {

constexpr int unsure = PCC_GUARDED | PCC_UNBOUNDED;
constexpr std::int64_t far = std::int64_t{1} << 56;

std::span<pcc_access> accesses_of(const pcc_call& call) { return {call.accesses, std::size_t(call.access_count)}; }

range offsets_of(const pcc_access& access) {
  return (access.flags & PCC_UNBOUNDED) != 0 ? range{-far, far} : range{access.low, access.high}.clipped({-far, far});
}

void set_offsets(pcc_access& access, range offsets) {
  access.low = offsets.empty() ? 0 : offsets.low;
  access.high = offsets.empty() ? 0 : offsets.high;
}

void check_container(const pcc_call& call, const pcc_access& access) {
  const pcc_array& array = call.arrays[access.array];
  if (array.extent < 0 || access.low >= access.high || (access.low >= 0 && access.high <= array.extent)) return;
  throw_outside(location(*call.kernel, access.line), array, access.low < 0 ? access.low : access.high - 1, "");
}

/// What the accesses that are sure to happen span in one array.
range sure_offsets(const pcc_call& call, int array) {
  range all;
  for (const pcc_access& each : accesses_of(call))
    if (each.array == array && (each.flags & unsure) == 0) all = all.joined({each.low, each.high});
  return all;
}

/// The addresses of a loop that must run in order may rest on assumptions that have failed.
bool can_inspect(const pcc_call& call, const pcc_access& access) {
  return call.kernel->inspect != nullptr && call.independent_loops > 0 && (access.flags & PCC_INSPECTABLE) != 0 &&
         (access.flags & unsure) != 0;
}

/// Pointers into the middle of an allocation, from which a loop has been seen to reach that allocation.
class confirmed_pointers {
public:
  static void add(const pcc_call& call, int array, const storage& data) {
    const std::uint64_t key = key_of(call, array, data);
    keys_[key % keys_.size()] = key;
  }
  static bool has(const pcc_call& call, int array, const storage& data) {
    const std::uint64_t key = key_of(call, array, data);
    return keys_[key % keys_.size()] == key;
  }

private:
  static std::uint64_t key_of(const pcc_call& call, int array, const storage& data) {
    return mix(mix(mix(mix(call.kernel->id, array), address_of(call.arrays[array].base)), data.bytes().low),
               data.bytes().high);
  }
  static inline constinit std::array<std::atomic<std::uint64_t>, 4096> keys_{};
};

/// The allocation that holds a bare pointer's array, unless that is not tracked or an inspector should look first.
std::shared_ptr<storage> allocation_of(const pcc_call& call, const pcc_access& access) {
  const std::int64_t base = address_of(call.arrays[access.array].base);
  if (const range sure = sure_offsets(call, access.array); !sure.empty())
    return find_storage(range{sure.low, sure.low + 1}.shifted(base));
  std::shared_ptr<storage> data = allocation_around(base);
  const bool is_in_doubt = data && !is_sure_of(*data, base) && can_inspect(call, access) &&
                           !confirmed_pointers::has(call, access.array, *data);
  return is_in_doubt ? nullptr : data;
}

/// A guarded read needs no inspector if copying all of its range is cheap and harmless.
bool can_read_all(const pcc_call& call, const pcc_access& access, range sure) {
  constexpr std::int64_t cheap = 64 << 10;
  const std::int64_t base = address_of(call.arrays[access.array].base);
  const range bytes = offsets_of(access).shifted(base);
  if ((access.flags & (PCC_WRITES | PCC_UNBOUNDED)) != 0 ||
      bytes.joined(sure.shifted(base)).size() > sure.size() + cheap || has_guard_zones() || find_storage(bytes))
    return false;
  return outer_pages(sure.shifted(base)).contains(bytes) ||
         (call.operations > operations_of_a_call && !has_hole(bytes));
}

/// What is left of `bytes` between the heap blocks and static arrays that `base` cannot point into.
range without_other_allocations(range bytes, std::int64_t base) {
  range left = bytes;
  for_each_storage(bytes, [&](const std::shared_ptr<storage>& data, range /*inside*/) {
    if (data->kind() != ownership::program) return;
    if (data->bytes().high < base) left.low = data->bytes().high;
    if (data->bytes().low > base) left.high = std::min(left.high, data->bytes().low);
  });
  return left;
}

/// The part of `bytes` that the loop can touch, since it can be read. Nothing if that may have holes.
std::optional<range> readable_part(range bytes) {
  constexpr std::int64_t longest_hole = 16 << 20;
  range found;
  for (std::int64_t page = bytes.low & -page_size, hole = 0; page < bytes.high; page += page_size) {
    char byte = 0;
    const bool is_readable = find_storage({page, page + page_size}) || try_to_read(&byte, pointer_to(page), 1);
    if (is_readable ? hole > 0 && !found.empty() : hole >= longest_hole) return std::nullopt;
    if (is_readable) found = found.joined({page, page + page_size});
    hole = is_readable ? 0 : hole + page_size;
  }
  return found.clipped(bytes);
}

void adapt_to_use(storage& data, range used) {
  if (data.kind() != ownership::program) return;
  // A coroutine's stack cannot take a fault.
  if (data.bytes().contains(range_at(__builtin_frame_address(0), 1))) stop_tracking(data.bytes());
  if (data.wants_huge_pages && used.size() >= data.bytes().size() / 2 && data.wants_huge_pages.exchange(false))
    prefer_huge_pages(data.bytes());
}

/// Guarded accesses often reach the ends of an array within a few iterations from each end of the loop. Then the rest
/// need no inspector. Returns offsets that hold those of each inspectable access, and that lie between bytes it
/// touches.
std::optional<std::vector<range>> probe_ends(const pcc_call& call) {
  const std::span accesses = accesses_of(call);
  const auto is_irregular = [](const pcc_access& each) {
    return (each.flags & PCC_INSPECTABLE) != 0 && ((each.flags & PCC_STRIDED) == 0 || each.rank == 0);
  };
  if (std::ranges::any_of(accesses, is_irregular)) return std::nullopt;
  host_frame arguments;
  const pcc_frame frame = arguments.of(call);
  std::vector<pcc_range> found(call.access_count);
  const auto count = static_cast<std::int64_t>(call.scalars[1]);
  for (std::int64_t done = 0, next = 1; next <= count / 16; done = std::exchange(next, 2 * next)) {
    call.kernel->inspect(&frame, done, next, found.data());
    call.kernel->inspect(&frame, count - next, count - done, found.data());
    std::vector<range> hulls(call.array_count), offsets(call.access_count);
    for (int k = 0; k < call.access_count; ++k)
      hulls[accesses[k].array] = hulls[accesses[k].array].joined({found[k].low, found[k].high});
    bool is_settled = true;
    for (int k = 0; k < call.access_count; ++k) {
      pcc_access rest = accesses[k];
      if ((rest.flags & PCC_INSPECTABLE) == 0) continue;
      rest.dimensions[0].first = std::max<pcc_i64>(rest.dimensions[0].first, next);
      rest.dimensions[0].last = std::min<pcc_i64>(rest.dimensions[0].last, count - next - 1);
      const range box = box_of(rest);
      is_settled = is_settled && box.low <= box.high && (box.empty() || hulls[rest.array].contains(box));
      offsets[k] = box.joined({found[k].low, found[k].high});
    }
    if (is_settled) return offsets;
  }
  return std::nullopt;
}

/// The offsets of each inspectable access.
std::vector<range> inspect_all(const pcc_call& call) {
  constexpr double least_operations = 32768;
  const auto first = static_cast<std::int64_t>(call.scalars[0]), end = static_cast<std::int64_t>(call.scalars[1]);
  const double shares = std::clamp<double>(call.operations / least_operations, 1, cpu::threads());
  const inspection found(call, static_cast<std::int64_t>(shares));
  std::vector<range> offsets(call.access_count);
  for (int k = 0; k < call.access_count; ++k) offsets[k] = found.offsets(k, first, end);
  return offsets;
}

} // namespace

void throw_outside(const std::string& place, const pcc_array& array, std::int64_t offset, const char* when) {
  const std::int64_t element = std::max(array.element, 1);
  const std::int64_t index = offset < 0 ? (offset + 1) / element - 1 : offset / element;
  throw error(concat(place, "index ", index, " is out of bounds", when, ": '", array.name, "' has ",
                     array.extent / element, " elements"));
}

void footprint::resolve(pcc_call& call, device_inspector on_device) {
  unknown.clear();
  anywhere.clear();
  inspected = is_probed_ = false;
  open_.assign(call.access_count, 0);
  bool needs_inspector = false;
  for (int k = 0; k < call.access_count; ++k) {
    pcc_access& access = call.accesses[k];
    if ((access.flags & unsure) == 0) check_container(call, access);
    else bound(call, access, k);
    needs_inspector = needs_inspector || (open_[k] != 0 && can_inspect(call, access));
  }
  if (needs_inspector) inspect(call, false, on_device);
  for (int k = 0; k < call.access_count; ++k)
    if (open_[k] != 0) give_up(call, call.accesses[k]);

  int crossing = find_owners(call);
  if (crossing >= 0 && !inspected &&
      std::ranges::any_of(accesses_of(call), [&](auto& a) { return can_inspect(call, a); })) {
    inspect(call, true);
    crossing = find_owners(call);
  }
  if (crossing < 0) return;
  array& found = arrays[crossing];
  if (found.owner->kind() == ownership::program) {
    unknown = concat("its range of '", call.arrays[crossing].name, "' crosses the edge of an allocation");
    find_owners(call);
    return;
  }
  throw error(concat(location(*call.kernel), "the loop's range of '", call.arrays[crossing].name,
                     "' crosses the edge of ", found.owner->kind() == ownership::buffer ? "a buffer" : "wrapped memory",
                     ": ", found.hull.clipped(found.owner->bytes()).size(), " of its ", found.hull.size(),
                     " bytes are inside"));
}

bool footprint::sharpen(pcc_call& call) {
  if (inspected && !is_probed_) return false;
  for (pcc_access& each : accesses_of(call))
    if (is_probed_ && (each.flags & PCC_INSPECTABLE) != 0) each.flags |= PCC_GUARDED;
  if (std::ranges::none_of(accesses_of(call), [&](auto& each) { return can_inspect(call, each); })) return false;
  inspect(call, true);
  // Their stand-ins look like ranges.
  for (const int k : anywhere)
    if (pcc_access& lost = call.accesses[k]; (lost.flags & unsure) != 0) lost.flags |= PCC_UNBOUNDED;
  resolve(call);
  return inspected = true;
}

void footprint::bound(const pcc_call& call, pcc_access& access, int index) {
  const pcc_array& array = call.arrays[access.array];
  const std::int64_t base = address_of(array.base);
  const range offsets = offsets_of(access);
  if (offsets.empty() || array.extent >= 0) return set_offsets(access, offsets.clipped({0, array.extent}));
  if (array.base == nullptr) return set_offsets(access, {});
  if (const auto data = allocation_of(call, access))
    if (const range inside = offsets.clipped(data->bytes().shifted(-base)); !inside.empty())
      return set_offsets(access, inside);
  const range sure = sure_offsets(call, access.array);
  open_[index] = sure.contains(offsets) || can_read_all(call, access, sure) ? 0 : 1;
}

std::vector<range> footprint::inspect_on_host(const pcc_call& call, bool is_exact) {
  for (int k = 0; k < call.access_count; ++k) {
    const pcc_access& access = call.accesses[k];
    const pcc_array& array = call.arrays[access.array];
    if ((array.flags & PCC_ARRAY_INSPECTED) != 0 && open_[k] == 0 && access.low < access.high)
      acquire_bytes_on_host(range{access.low, access.high}.shifted(address_of(array.base)), PCC_READS);
  }
  auto probed = is_exact ? std::nullopt : probe_ends(call);
  return probed ? std::move(*probed) : inspect_all(call);
}

std::vector<range> footprint::run_inspector(const pcc_call& call, bool is_exact, device_inspector on_device) {
  auto found = on_device != nullptr ? on_device(call, open_) : std::nullopt;
  inspections.push_back(
      {PCC_ARRAY_INSPECTED, is_exact ? 1 : 0, found ? std::move(*found) : inspect_on_host(call, is_exact)});
  return inspections.back().answer;
}

void footprint::inspect(pcc_call& call, bool is_exact, device_inspector on_device) {
  if (!admit_inspection(call, PCC_ARRAY_STEERS)) return;
  auto known = recall(call, PCC_ARRAY_INSPECTED, is_exact ? 1 : 0);
  const std::vector<range> offsets = known ? std::move(*known) : run_inspector(call, is_exact, on_device);
  for (int k = 0; k < call.access_count; ++k) {
    pcc_access& access = call.accesses[k];
    if (!can_inspect(call, access)) continue;
    set_offsets(access, offsets[k]);
    access.flags &= ~(unsure | PCC_DENSE);
    const std::int64_t base = address_of(call.arrays[access.array].base);
    if (const auto data = std::exchange(open_[k], 0) != 0 && !offsets[k].empty() ? allocation_around(base) : nullptr;
        data && data->bytes().contains(offsets[k].shifted(base)))
      confirmed_pointers::add(call, access.array, *data);
    check_container(call, access);
  }
  inspected = true;
  is_probed_ = !is_exact;
}

void footprint::give_up(pcc_call& call, pcc_access& access) {
  const pcc_array& array = call.arrays[access.array];
  const std::int64_t base = address_of(array.base);
  if ((access.flags & PCC_UNBOUNDED) == 0) {
    const std::optional<range> bytes = readable_part(without_other_allocations(offsets_of(access).shifted(base), base));
    // The loop may well stop at the edge of a buffer, from either side.
    if (const auto data = find_storage(bytes.value_or(range{})); bytes && (!data || data->bytes().contains(*bytes)))
      return set_offsets(access, bytes->shifted(-base));
    if (!bytes) limit_independence(call, 0, "a guarded access may reach both sides of memory that cannot be read");
  }
  unknown = concat("nothing shows which elements of '", array.name, "' line ", access.line,
                   " touches; pass a std::span, or give the memory to pcc::wrap");
  anywhere.push_back(static_cast<int>(&access - call.accesses));
  set_offsets(access, {0, std::max(array.element, 1)});
  access.flags &= ~PCC_STRIDED;
}

void footprint::describe_as_plain(const pcc_call& call) {
  find_regions(call, regions);
  arrays.assign(call.array_count, {});
  for (const access_region& each : regions) arrays[each.array].hull = arrays[each.array].hull.joined(each.where.hull());
}

int footprint::find_owners(const pcc_call& call) {
  describe_as_plain(call);
  for (int k = 0; k < call.array_count; ++k) {
    array& each = arrays[k];
    each.owner = find_storage(each.hull);
    if (each.owner) adapt_to_use(*each.owner, each.hull);
    if (!each.owner || each.owner->bytes().contains(each.hull)) continue;
    if (unknown.empty()) return k;
    // The hull may be a guess. Only the host runs such a loop, and with all that it might reach.
    each.owner = nullptr;
  }
  for (access_region& each : regions) each.owner = arrays[each.array].owner.get();
  return -1;
}

void footprint::clear() noexcept {
  arrays.clear();
  inspections.clear();
}

std::string footprint::find_hole(const pcc_call& call) const {
  const auto may_skip_pages = [](const pcc_access& access) {
    if ((access.flags & PCC_DENSE) == 0 || (access.flags & unsure) != 0) return true;
    auto touched = static_cast<double>(access.width);
    for (const pcc_dimension& loop : std::span(access.dimensions, access.rank))
      touched *= loop.stride != 0 ? double(loop.last - loop.first + 1) : 1;
    return touched + page_size <= double(access.high - access.low);
  };
  for (int k = 0; k < call.array_count; ++k) {
    if (arrays[k].owner || call.arrays[k].extent >= 0 || arrays[k].hull.size() <= page_size) continue;
    const auto skips = [&](const pcc_access& each) { return each.array == k && may_skip_pages(each); };
    if (std::ranges::none_of(accesses_of(call), skips)) continue;
    for (const access_region& each : regions)
      for (const range& row : each.array == k ? each.where.rows() : range_set())
        if (row.size() > page_size && has_hole(row))
          return concat("'", call.arrays[k].name, "' reaches both sides of memory that cannot be read");
  }
  return {};
}

bool footprint::is_narrow(const pcc_call& call) const {
  constexpr std::int64_t limit = std::numeric_limits<std::int32_t>::max();
  for (int k = 0; k < call.array_count; ++k)
    if (const range hull = arrays[k].hull;
        !hull.empty() && !range{-limit, limit}.contains(hull.shifted(-address_of(call.arrays[k].base))))
      return false;
  return unknown.empty();
}

} // namespace pcc::runtime
