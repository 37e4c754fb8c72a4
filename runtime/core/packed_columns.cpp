#include "core/packed_columns.hpp"

#include "core/transfer.hpp"
#include "core/wide.hpp"

#include <cstring>

namespace pcc::runtime {
namespace {

/// Every byte keeps the remainder of its address by this.
constexpr std::int64_t kept_alignment = 16;
static_assert(sizeof(pcc_packing) % kept_alignment == 0 && __STDCPP_DEFAULT_NEW_ALIGNMENT__ >= kept_alignment);

std::int64_t multiple_below(std::int64_t value, std::int64_t step) {
  return static_cast<std::int64_t>(floor_divide(value, step)) * step;
}

/// The offsets that a strided access touches, less whole multiples of `pitch`. Empty if a loop alone fills a row.
range columns_of(pcc_access access, std::int64_t pitch) {
  for (pcc_dimension& loop : std::span(access.dimensions, access.rank)) {
    loop.stride -= multiple_below(loop.stride + pitch / 2, pitch);
    if (loop.stride != 0 && loop.last - loop.first >= pitch) return {};
  }
  return box_of(access);
}

} // namespace

packed_columns::packed_columns(const pcc_call& call, const footprint& touched, int array)
    : array_(array), base_(address_of(call.arrays[array].base)), hull_(touched.arrays[array].hull) {
  rows_ = {hull_.low, hull_.size(), {1, std::max<std::int64_t>(hull_.size(), 1)}};
  for (const pcc_access& access : std::span(call.accesses, call.access_count))
    for (int d = 1; access.array == array && d < access.rank; ++d)
      if (const std::int64_t pitch = std::abs(access.dimensions[d].stride); pitch >= PCC_SHORTEST_PITCH)
        narrow_to(call, pitch);
  start_ = std::int64_t{sizeof(pcc_packing)} + (rows_.first & (kept_alignment - 1));
  stored_width_ = rows_.width + ((rows_.inner.pitch - rows_.width) & (kept_alignment - 1));
  std::ranges::copy_if(touched.uses, std::back_inserter(writes_),
                       [&](const use& each) { return each.array == array && each.writes; });
}

void packed_columns::narrow_to(const pcc_call& call, std::int64_t pitch) {
  range window;
  for (const pcc_access& access : std::span(call.accesses, call.access_count)) {
    if (access.array != array_ || access.low >= access.high) continue;
    if ((access.flags & PCC_STRIDED) == 0) return;
    const range own = columns_of(access, pitch);
    if (own.empty()) return;
    const std::int64_t rows_away = window.empty() ? 0 : multiple_below(own.low - window.low + pitch / 2, pitch);
    window = window.joined({own.low - rows_away, own.high - rows_away});
  }
  if (window.empty() || window.size() >= pitch) return;
  const std::int64_t first = base_ + window.low + multiple_below(hull_.low - base_ - window.low, pitch);
  const pattern rows{first, window.size(), {(hull_.high - first + pitch - 1) / pitch, pitch}};
  if (rows.bytes() < rows_.bytes()) rows_ = rows;
}

std::int64_t packed_columns::place_of(std::int64_t address) const {
  const std::int64_t offset = address - rows_.first;
  return start_ + offset / rows_.inner.pitch * stored_width_ + offset % rows_.inner.pitch;
}

pcc_access packed_columns::fill(pcc_array& described) {
  copy_.resize(bytes());
  const std::int64_t origin = rows_.first - base_;
  const pcc_packing head{origin, rows_.inner.pitch, rows_.inner.pitch - stored_width_, start_ - origin};
  std::memcpy(copy_.data(), &head, sizeof head);
  for (const range& row : rows_.rows() & hull_) std::memcpy(&copy_[place_of(row.low)], pointer_to(row.low), row.size());
  if (!std::ranges::all_of(writes_, &use::exact)) before_ = copy_;

  described.base = copy_.data();
  described.extent = bytes();
  const int flags = PCC_STRIDED | PCC_DENSE | PCC_READS | (writes_.empty() ? 0 : PCC_WRITES);
  return {.array = array_, .flags = flags, .high = bytes(), .width = bytes()};
}

void packed_columns::put_back() const {
  for (const use& written : writes_)
    for (const range& row : written.where.rows() & rows_.rows()) {
      const std::int64_t place = place_of(row.low);
      if (written.exact) std::memcpy(pointer_to(row.low), &copy_[place], row.size());
      else store_changes(pointer_to(row.low), &copy_[place], &before_[place], row.size());
    }
}

} // namespace pcc::runtime
