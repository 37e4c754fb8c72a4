#include "memory/access_region.hpp"

#include <cstdlib>

namespace pcc::runtime {
namespace {

/// Adds a repetition whose pitch is no smaller than any so far. Fails if the rows would interleave.
bool repeat(pattern& rows, pattern::level next) {
  if (next.count == 1 || next.pitch == 0) return true;
  if (rows.inner.count == 1) {
    if (next.pitch <= rows.width) rows.width += next.reach();
    else rows.inner = next;
    return true;
  }
  pattern::level& last = rows.outer.count == 1 ? rows.inner : rows.outer;
  if (next.pitch % last.pitch == 0 && next.pitch / last.pitch <= last.count) last.count += next.reach() / last.pitch;
  else if (rows.outer.count == 1 && next.pitch >= rows.hull().size()) rows.outer = next;
  else return false;
  return true;
}

/// Narrows `rows`, which hold all from the access's `low` to its `high`, to what it touches. False if no pattern says
/// that.
bool narrow_to_box(pattern& rows, const pcc_access& access) {
  if ((access.flags & PCC_STRIDED) == 0 || box_of(access) != range{access.low, access.high}) return false;
  if (access.rank == 1 && std::abs(access.dimensions[0].stride) <= access.width) return true;
  std::array<pattern::level, PCC_MAX_RANK> levels;
  for (int d = 0; d < access.rank; ++d) {
    const pcc_dimension& loop = access.dimensions[d];
    levels[d] = {loop.last - loop.first + 1, std::abs(loop.stride)};
    for (int k = d; k > 0 && levels[k].pitch < levels[k - 1].pitch; --k) std::swap(levels[k], levels[k - 1]);
  }
  pattern found{rows.first, access.width};
  for (int d = 0; d < access.rank; ++d)
    if (!repeat(found, levels[d])) return false;
  rows = found;
  return true;
}

/// Joins regions of the same bytes, and like ones whose rows touch, such as those of the fields of a structure.
bool absorb(access_region& into, const access_region& other) {
  const pattern &a = into.where, &b = other.where;
  if (a == b) {
    into = {a, into.reads || other.reads, into.writes || other.writes, into.exact || other.exact, into.array};
    return true;
  }
  if (into.reads != other.reads || into.writes != other.writes || into.exact != other.exact || a.inner != b.inner ||
      a.outer != b.outer)
    return false;
  const range row = range{a.first, a.first + a.width}.joined({b.first, b.first + b.width});
  pattern joined = pattern::of(row);
  if (row.size() > a.width + b.width || !repeat(joined, a.inner) || !repeat(joined, a.outer)) return false;
  into.where = joined;
  return true;
}

/// Copy engines are slow on many short rows, and skipping small gaps gains nothing where they may be read.
bool is_worth_its_rows(const access_region& one) {
  constexpr std::int64_t few_rows = 16, long_pitch = 256;
  const pattern& rows = one.where;
  if (rows.inner.count * rows.outer.count > few_rows && rows.inner.pitch < long_pitch) return false;
  return one.exact || rows.bytes() < rows.hull().size() / 8 * 7;
}

} // namespace

range_set pattern::rows() const {
  range_set all;
  for (std::int64_t plane = 0; plane < outer.count; ++plane)
    for (std::int64_t row = 0; row < inner.count; ++row) {
      const std::int64_t low = first + plane * outer.pitch + row * inner.pitch;
      all.append({low, low + width});
    }
  return all;
}

range box_of(const pcc_access& access) {
  // The box of a guarded access may be absurd. Unsigned arithmetic lets it wrap.
  auto low = static_cast<std::uint64_t>(access.offset);
  std::uint64_t high = low + access.width;
  for (const pcc_dimension& loop : std::span(access.dimensions, access.rank)) {
    if (loop.first > loop.last) return {};
    low += static_cast<std::uint64_t>(loop.stride) * (loop.stride < 0 ? loop.last : loop.first);
    high += static_cast<std::uint64_t>(loop.stride) * (loop.stride < 0 ? loop.first : loop.last);
  }
  return {static_cast<std::int64_t>(low), static_cast<std::int64_t>(high)};
}

void find_regions(const pcc_call& call, std::vector<access_region>& regions) {
  regions.clear();
  for (const pcc_access& access : std::span(call.accesses, call.access_count)) {
    if (access.low >= access.high) continue;
    // Built in place: copying what was just stored in parts would stall, for a tenth of a short launch's time.
    access_region& next = regions.emplace_back();
    next.where.first = address_of(call.arrays[access.array].base) + access.low;
    next.where.width = access.high - access.low;
    next.array = access.array;
    next.writes = (access.flags & PCC_WRITES) != 0;
    next.exact = narrow_to_box(next.where, access) && next.writes &&
                 (access.flags & (PCC_DENSE | PCC_GUARDED | PCC_UNBOUNDED)) == PCC_DENSE;
    next.reads = (access.flags & PCC_READS) != 0 || !next.exact;
    for (std::size_t k = regions.size() - 1; k-- > 0;)
      if (regions[k].array == access.array && absorb(regions.back(), regions[k])) regions.erase(regions.begin() + k);
  }
  for (access_region& one : regions)
    if (one.where.inner.count > 1 && !is_worth_its_rows(one))
      one = {pattern::of(one.where.hull()), true, one.writes, false, one.array};
}

} // namespace pcc::runtime
