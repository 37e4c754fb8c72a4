// A copy of just the columns that a part of a loop touches in an array. A kernel finds them by its pcc_packing.
#pragma once

#include "core/footprint.hpp"

namespace pcc::runtime {

class packed_columns {
public:
  /// Finds the layout, and copies nothing yet. `touched` describes `call` as plain memory.
  packed_columns(const pcc_call& call, const footprint& touched, int array);

  [[nodiscard]] int array() const { return array_; }
  [[nodiscard]] std::int64_t bytes() const { return start_ + rows_.inner.count * stored_width_; }

  /// Makes the copy, and an access to all of it. `described` then stands for the copy.
  pcc_access fill(pcc_array& described);
  /// Stores what the loop wrote in the copy.
  void put_back() const;

private:
  void narrow_to(const pcc_call& call, std::int64_t pitch);
  [[nodiscard]] std::int64_t place_of(std::int64_t address) const;

  int array_;
  std::int64_t base_;
  range hull_;
  pattern rows_; ///< They may stick out of the hull at both ends.
  std::int64_t start_ = 0, stored_width_ = 0;
  std::vector<use> writes_;
  std::vector<char> copy_, before_;
};

} // namespace pcc::runtime
