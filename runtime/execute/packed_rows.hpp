// A copy, in one block, of what a loop reaches through the pointers that it loads.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

#include <cstdlib>
#include <memory>
#include <vector>

namespace pcc::runtime {

struct device;

class packed_rows {
public:
  /// With a `keeper`, a large copy goes to that device as it is made, so the host never holds all of it.
  packed_rows(const range_set& rows, device* keeper);

  /// Stores the bytes that differ from `before` in the rows themselves.
  void put_back(const range_set& written, const char* before) const;

  std::vector<pcc_i64> table;
  std::unique_ptr<char, void (*)(void*)> bytes{nullptr, std::free};
  std::int64_t size = 0;

private:
  /// Calls `visit(some of the parts, their place in the copy)` on several threads, for those at these offsets.
  template <class Visit> void for_each_part(const range_set& parts, range offsets, const Visit& visit) const;
  [[nodiscard]] std::int64_t shift_of(const range& segment) const {
    return table[2 + 2 * (&segment - segments_.data())];
  }

  std::vector<range> segments_;
};

} // namespace pcc::runtime
