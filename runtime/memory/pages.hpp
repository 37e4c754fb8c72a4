// The unit in which the system protects memory.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/storage.hpp>

namespace pcc::runtime {

inline constexpr std::int64_t page_size = detail::page_bytes, huge_page_size = 2 << 20;

/// Smaller heap blocks and static arrays are not worth pages of their own.
inline constexpr std::int64_t smallest_tracked = 32 << 10;

inline std::int64_t round_up_to_page(std::int64_t bytes) { return (bytes + page_size - 1) & -page_size; }

/// The pages that hold any of `bytes`.
inline range outer_pages(range bytes) {
  return bytes.empty() ? range{} : range{bytes.low & -page_size, round_up_to_page(bytes.high)};
}
/// The pages that hold nothing else.
inline range inner_pages(range bytes) { return {round_up_to_page(bytes.low), bytes.high & -page_size}; }
inline range inner_huge_pages(range bytes) {
  return {(bytes.low + huge_page_size - 1) & -huge_page_size, bytes.high & -huge_page_size};
}

inline range_set outer_pages(const range_set& bytes) {
  range_set pages;
  for (const range& each : bytes) pages.append(outer_pages(each));
  return pages;
}
inline range_set inner_pages(const range_set& bytes) {
  range_set pages;
  for (const range& each : bytes) pages.append(inner_pages(each));
  return pages;
}

} // namespace pcc::runtime
