// A copy of the memory in which a loop has been seen to follow pointers, for one that no inspector can go ahead of.
#pragma once

#include "memory/witness.hpp"

#include <optional>

namespace pcc::runtime {

class fetched_memory {
public:
  /// As table::fetched_segment describes it.
  [[nodiscard]] std::span<const std::int64_t> words() const { return words_; }

  /// Brings the copy up to date, and leaves out what the launch writes. Returns false if it has moved or grown.
  bool refresh(const range_set& written);

  /// Adds what surrounds an address that an iteration has missed: more with each `round`. Returns false if that
  /// cannot help.
  bool fetch(std::int64_t address, int round);

private:
  /// A tracked allocation, which need not be compared to see that it is unchanged.
  struct block {
    range bytes;
    const void* origin; ///< The code that allocated it.
    std::optional<witness> sources;
  };

  void lay_out();
  /// Returns false if they can no longer be read.
  bool update(range bytes);
  [[nodiscard]] range_set blocks_in(range bytes) const;

  range_set wanted_, laid_out_, written_;
  std::vector<block> blocks_;
  std::vector<std::int64_t> words_ = std::vector<std::int64_t>(4);
};

} // namespace pcc::runtime
