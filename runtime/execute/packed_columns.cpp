#include "execute/packed_columns.hpp"

#include "memory/transfer.hpp"
#include "support/wide.hpp"

#include <cstring>
#include <utility>

namespace pcc::runtime {
namespace {

/// Every byte keeps the remainder of its address by this.
constexpr std::int64_t kept_alignment = 16;
static_assert(sizeof(pcc_packing) % kept_alignment == 0 && sizeof(pcc_columns) % kept_alignment == 0 &&
              __STDCPP_DEFAULT_NEW_ALIGNMENT__ >= kept_alignment);

std::int64_t multiple_below(std::int64_t value, std::int64_t step) {
  return static_cast<std::int64_t>(floor_divide(value, step)) * step;
}

/// The first number from `least` on that has the remainder of `model`.
std::int64_t aligned_like(std::int64_t model, std::int64_t least) {
  return least + ((model - least) & (kept_alignment - 1));
}

/// The offsets that an access touches, give or take whole multiples of `pitch`.
range columns_of(pcc_access access, std::int64_t pitch) {
  const range all{access.low, access.high};
  if ((access.flags & PCC_STRIDED) == 0) return all;
  for (pcc_dimension& loop : std::span(access.dimensions, access.rank)) {
    loop.stride -= multiple_below(loop.stride + pitch / 2, pitch);
    if (loop.stride != 0 && loop.last - loop.first >= pitch) return all;
  }
  const range columns = box_of(access);
  return !columns.empty() && columns.size() < all.size() ? columns : all;
}

} // namespace

std::int64_t packed_columns::layout::bytes() const { return rows * stored_width + kept_alignment; }

template <class Visit> void packed_columns::layout::for_each_piece(const range_set& wanted, const Visit& visit) const {
  for (const auto& [columns, place] : windows) {
    const std::int64_t first = origin + columns.low;
    for (const range& piece : pattern{first, columns.size(), {rows, pitch}}.rows() & wanted)
      visit(piece, place + (piece.low - first) / pitch * stored_width + (piece.low - first) % pitch);
  }
}

packed_columns::packed_columns(const pcc_call& call, const footprint& touched, std::vector<int> arrays)
    : arrays_(std::move(arrays)) {
  for (const int array : arrays_) hull_ = hull_.joined(touched.arrays[array].hull);
  // Folded strides may fill a short row, which the accesses as they are never do.
  if (const std::int64_t row = hull_.size() + 1; !hull_.empty())
    for (const bool folds : {true, false})
      if (auto found = layout_.windows.empty() ? lay_out(call, row, folds) : std::nullopt) layout_ = std::move(*found);
  for (const pcc_access& access : std::span(call.accesses, call.access_count))
    for (int d = 1; holds(access.array) && access.low < access.high && d < access.rank; ++d)
      if (const std::int64_t pitch = std::abs(access.dimensions[d].stride); pitch >= PCC_SHORTEST_PITCH)
        if (auto other = lay_out(call, pitch, true); other && other->bytes() < layout_.bytes())
          layout_ = std::move(*other);
  std::ranges::copy_if(touched.regions, std::back_inserter(writes_),
                       [&](const access_region& each) { return holds(each.array) && each.writes; });
}

/// Nothing if the columns fill a row.
std::optional<packed_columns::layout> packed_columns::lay_out(const pcc_call& call, std::int64_t pitch,
                                                              bool folds) const {
  // Three rows' worth, around the one that starts with the hull.
  range_set columns;
  for (const pcc_access& access : std::span(call.accesses, call.access_count)) {
    if (!holds(access.array) || access.low >= access.high) continue;
    const range own = folds ? columns_of(access, pitch) : range{access.low, access.high};
    const std::int64_t start = address_of(call.arrays[access.array].base) + own.low - hull_.low;
    for (const std::int64_t row : {-pitch, std::int64_t{0}, pitch}) {
      const std::int64_t low = start - multiple_below(start, pitch) + row;
      columns |= range{low, low + own.size()};
    }
  }
  // Rows are cut where a window starts, so that no element is cut in two.
  const range* cut = std::ranges::find_if(columns, [](const range& each) { return each.low >= 0; });
  if (cut == columns.end() || cut->low >= pitch || cut->size() >= pitch) return std::nullopt;

  layout made{.origin = hull_.low + cut->low - (cut->low == 0 ? 0 : pitch), .pitch = pitch};
  made.rows = (hull_.high - made.origin + pitch - 1) / pitch;
  std::int64_t end = made.origin & (kept_alignment - 1);
  for (const range& each : columns& range{cut->low, cut->low + pitch}) {
    const range own{each.low - cut->low, each.high - cut->low};
    end = made.windows.emplace_back(own, aligned_like(made.origin + own.low, end)).place + own.size();
  }
  made.stored_width = aligned_like(pitch, end - made.windows.front().place);
  return made;
}

void packed_columns::fill(std::span<pcc_array> arrays, std::span<pcc_access> accesses) {
  copy_.resize(bytes());
  const std::int64_t start = bytes() - layout_.bytes();
  layout_.for_each_piece(hull_, [&](range piece, std::int64_t place) {
    std::memcpy(&copy_[start + place], pointer_to(piece.low), piece.size());
  });
  if (!std::ranges::all_of(writes_, &access_region::exact)) before_ = copy_;

  const int flags = PCC_STRIDED | PCC_DENSE | PCC_READS | (writes_.empty() ? 0 : PCC_WRITES);
  for (std::int64_t at = 0; const int array : arrays_) {
    const pcc_packing head{layout_.origin - address_of(arrays[array].base), layout_.pitch, layout_.stored_width,
                           std::ssize(layout_.windows)};
    auto* next = static_cast<char*>(mempcpy(&copy_[at], &head, sizeof head));
    for (const auto& [columns, place] : layout_.windows) {
      const pcc_columns described{columns.low, start - at + place - columns.low};
      next = static_cast<char*>(mempcpy(next, &described, sizeof described));
    }
    arrays[array].base = &copy_[at];
    arrays[array].extent = -1;
    // The first access to the array stands for all of them.
    pcc_access whole{.array = array, .flags = flags, .low = -at, .high = bytes() - at, .offset = -at, .width = bytes()};
    for (pcc_access& access : accesses)
      if (access.array == array) access = std::exchange(whole, {.array = array});
    at += head_bytes();
  }
}

void packed_columns::put_back() const {
  const std::int64_t start = bytes() - layout_.bytes();
  for (const access_region& written : writes_)
    layout_.for_each_piece(written.where.rows(), [&](range piece, std::int64_t place) {
      if (written.exact) std::memcpy(pointer_to(piece.low), &copy_[start + place], piece.size());
      else store_changes(pointer_to(piece.low), &copy_[start + place], &before_[start + place], piece.size());
    });
}

} // namespace pcc::runtime
