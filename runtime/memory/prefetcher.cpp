#include "memory/prefetcher.hpp"

#include <cstdlib>
#include <utility>

namespace pcc::runtime {

range_set prefetcher::around(std::int64_t address, range array) {
  constexpr std::int64_t near = 4 * page_size, longest_fetch = 128 << 20;
  constexpr std::size_t most_scans = 256;
  const std::int64_t previous = std::exchange(last_, address);
  if (previous != 0 && address - previous == pitch_ && std::abs(pitch_) >= near) return rows_from(address, array);
  is_in_column_ = false;
  if (previous != 0 && std::exchange(pitch_, address - previous) != pitch_) rows_ = first_rows;

  range pages = outer_pages(range{address, address + 1});
  const auto scan =
      std::ranges::find_if(scans_, [&](range each) { return pages.overlaps({each.low - near, each.high + near}); });
  if (scan == scans_.end()) {
    if (scans_.size() == most_scans) scans_.erase(scans_.begin());
    return scans_.emplace_back(pages);
  }
  const std::int64_t ahead = std::min(scanned_, longest_fetch);
  pages = pages.low < scan->low ? range{pages.low - ahead, pages.high} : range{pages.low, pages.high + ahead};
  scanned_ += pages.size();
  return *scan = pages.clipped(outer_pages(array));
}

range_set prefetcher::rows_from(std::int64_t address, range array) {
  constexpr std::int64_t widest_column = 256;
  if (std::exchange(is_in_column_, true)) rows_ *= first_rows;
  const std::int64_t room = pitch_ > 0 ? array.high - 1 - address : address - array.low;
  const std::int64_t step = std::abs(pitch_), count = rows_ = std::min(rows_, room / step + 1);
  last_ = address + (count - 1) * pitch_;
  range_set rows;
  for (std::int64_t row = 0, at = std::min(address, last_); row < count; ++row, at += step)
    rows.append({at - page_size - widest_column, at + page_size + widest_column});
  return rows;
}

void prefetcher::restart() {
  scans_.clear();
  scanned_ = last_ = 0;
  is_in_column_ = false;
}

} // namespace pcc::runtime
