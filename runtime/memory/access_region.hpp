// What a loop or a task does to memory, in the terms in which data moves.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

namespace pcc::runtime {

class storage;

/// Rows of `width` bytes, repeated at up to two pitches.
struct pattern {
  struct level {
    std::int64_t count = 1, pitch = 0;
    [[nodiscard]] std::int64_t reach() const { return (count - 1) * pitch; }
    bool operator==(const level&) const = default;
  };
  std::int64_t first = 0, width = 0;
  level inner, outer;

  static pattern of(range bytes) { return {bytes.low, bytes.size()}; }
  [[nodiscard]] range hull() const { return {first, first + width + inner.reach() + outer.reach()}; }
  [[nodiscard]] std::int64_t bytes() const { return width * inner.count * outer.count; }
  [[nodiscard]] range_set rows() const;
  bool operator==(const pattern&) const = default;
};

struct access_region {
  pattern where;
  bool reads = false;  ///< The old values are needed, if only because some of them may stay.
  bool writes = false; ///< Any of the bytes may change.
  bool exact = false;  ///< Every one of the bytes is written.
  int array = 0;
  storage* owner = nullptr; ///< Null for plain memory.

  bool operator==(const access_region&) const = default;
};

/// The region of all of `bytes`. `flags` holds PCC_READS, PCC_WRITES or both.
inline access_region region_of(range bytes, int flags, storage* owner = nullptr) {
  const bool writes = (flags & PCC_WRITES) != 0;
  return {pattern::of(bytes), (flags & PCC_READS) != 0, writes, writes, 0, owner};
}

/// The bytes from an array's base between which the box of a strided access lies.
range box_of(const pcc_access& access);

/// Replaces `regions` by those of a call whose accesses all have their final `low` and `high`.
void find_regions(const pcc_call& call, std::vector<access_region>& regions);

} // namespace pcc::runtime
