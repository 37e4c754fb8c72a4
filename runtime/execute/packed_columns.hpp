// A copy of just the columns that a part of a loop touches in some memory. A kernel finds them by its pcc_packing.
// Places that lie far apart in a flat array are columns too, of a single row.
#pragma once

#include "inspect/footprint.hpp"

namespace pcc::runtime {

class packed_columns {
public:
  /// Finds the layout for `arrays`, whose memory is one piece, and copies nothing yet. `touched` describes `call` as
  /// plain memory.
  packed_columns(const pcc_call& call, const footprint& touched, std::vector<int> arrays);

  [[nodiscard]] bool holds(int array) const { return std::ranges::count(arrays_, array) != 0; }
  [[nodiscard]] std::int64_t bytes() const { return head_bytes() * std::ssize(arrays_) + layout_.bytes(); }

  /// Makes the copy, and lets its arrays and their accesses stand for that.
  void fill(std::span<pcc_array> arrays, std::span<pcc_access> accesses);
  /// Stores what the loop wrote in the copy.
  void put_back() const;

private:
  struct window {
    range columns;
    std::int64_t place = 0; ///< In the first row of the copy.
  };
  struct layout {
    std::int64_t origin = 0, pitch = 1, rows = 0, stored_width = 0;
    std::vector<window> windows;

    [[nodiscard]] std::int64_t bytes() const;
    /// Calls `visit(bytes, their place)` for each piece of `wanted` that is in a window.
    template <class Visit> void for_each_piece(const range_set& wanted, const Visit& visit) const;
  };

  [[nodiscard]] std::optional<layout> lay_out(const pcc_call& call, std::int64_t pitch, bool folds) const;
  [[nodiscard]] std::int64_t head_bytes() const {
    return std::int64_t{sizeof(pcc_packing)} + std::ssize(layout_.windows) * std::int64_t{sizeof(pcc_columns)};
  }

  std::vector<int> arrays_;
  range hull_;
  layout layout_;
  std::vector<access_region> writes_;
  std::vector<char> copy_, before_;
};

} // namespace pcc::runtime
