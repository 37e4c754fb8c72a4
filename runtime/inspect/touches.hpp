// The bytes that each iteration of a loop reaches, as generated code reports them to pcc_touch.
#pragma once

#include "support/ranges.hpp"

#include <pcc/detail/call.h>

#include <memory>
#include <span>
#include <vector>

namespace pcc::runtime {

struct reach {
  pcc_i64 low, high;
  pcc_i64 iteration; ///< Or `several_iterations`.
  int kind;
};
inline constexpr pcc_i64 several_iterations = -1;

/// The bytes of the sorted touches whose kind has a bit of `wanted`.
range_set union_of(std::span<const reach> touches, int wanted);

/// Whether two iterations touch one byte, unless both read it or both update it atomically. The touches are sorted.
bool iterations_meet(std::span<const reach> touches);

} // namespace pcc::runtime

struct pcc_touches {
  std::vector<pcc::runtime::reach> list;
  std::unique_ptr<pcc_touches> steering; ///< the reads of that kind again, if there are any
  std::size_t next_squeeze = 1 << 16;

  void absorb(const pcc_touches& other);
  void sort();
  /// Many iterations may read the same rows.
  void squeeze();
};
