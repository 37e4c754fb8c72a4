// Sets of bytes, named by their addresses on the host.
#pragma once

#include <algorithm>
#include <array>
#include <cstdint>
#include <span>
#include <vector>

namespace pcc::runtime {

inline std::int64_t address_of(const void* pointer) { return reinterpret_cast<std::intptr_t>(pointer); }
inline char* pointer_to(std::int64_t address) { return reinterpret_cast<char*>(address); }

/// From `low` up to, but without, `high`.
struct range {
  std::int64_t low = 0, high = 0;

  [[nodiscard]] bool empty() const { return low >= high; }
  [[nodiscard]] std::int64_t size() const { return empty() ? 0 : high - low; }
  [[nodiscard]] bool contains(range other) const { return low <= other.low && other.high <= high; }
  [[nodiscard]] range clipped(range limit) const { return {std::max(low, limit.low), std::min(high, limit.high)}; }
  [[nodiscard]] range shifted(std::int64_t by) const { return {low + by, high + by}; }
  [[nodiscard]] bool overlaps(range other) const { return !clipped(other).empty(); }
  /// The smallest range that holds both.
  [[nodiscard]] range joined(range other) const {
    if (empty() || other.empty()) return empty() ? other : *this;
    return {std::min(low, other.low), std::max(high, other.high)};
  }
  bool operator==(const range&) const = default;
};

inline range range_at(const void* first, std::int64_t bytes) { return {address_of(first), address_of(first) + bytes}; }

/// Ranges in ascending order, with gaps between them. A set of a few ranges takes no memory from the heap.
class range_set {
public:
  range_set() = default;
  range_set(range only) { append(only); }

  /// `next` starts no lower than the last range does.
  void append(range next);

  [[nodiscard]] const range* begin() const { return many_.empty() ? few_.data() : many_.data(); }
  [[nodiscard]] const range* end() const { return begin() + (many_.empty() ? count_ : many_.size()); }
  [[nodiscard]] bool empty() const { return begin() == end(); }
  [[nodiscard]] std::int64_t count() const { return end() - begin(); }
  [[nodiscard]] range hull() const { return empty() ? range{} : range{begin()->low, (end() - 1)->high}; }
  [[nodiscard]] std::int64_t bytes() const;
  [[nodiscard]] bool contains(range other) const;
  [[nodiscard]] bool overlaps(range other) const;

  friend range_set operator|(const range_set& a, const range_set& b);
  friend range_set operator&(const range_set& a, const range_set& b);
  friend range_set operator-(const range_set& a, const range_set& b);
  /// With a single range, these work in place.
  void operator|=(const range_set& other);
  void operator-=(const range_set& other);

private:
  /// The first range that ends after `address`.
  [[nodiscard]] const range* seek(std::int64_t address) const;
  /// Puts `parts` in the place of the ranges from `first` up to `last`, in a set that is on the heap.
  void replace(const range* first, const range* last, const range_set& parts);

  std::array<range, 3> few_;
  std::size_t count_ = 0;
  std::vector<range> many_;
};

} // namespace pcc::runtime
