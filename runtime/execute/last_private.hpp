// What the serial loop would leave in a scratch array of which each iteration fills a part.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

#include <span>

namespace pcc::runtime {

/// Reads the record that a launch has left, whose words have `size` bytes each.
class last_private {
public:
  last_private(const void* record, pcc_i64 bytes, int size);

  /// Whether an iteration has read what an earlier one may have left.
  [[nodiscard]] bool has_dependence() const;
  void copy_out(std::int64_t to) const;

private:
  std::span<const pcc_last_private> words_;
  int size_;
};

} // namespace pcc::runtime
