// Recovers rows and columns from flat offsets such as `i * n + j`, which are not affine while `n` is unknown.
#pragma once

#include "analysis/accesses.hpp"

#include <array>

namespace pcc::analysis {

/// One subscript of each of two accesses. Subscripts meet if [first, first + widths[0]) and its counterpart overlap.
struct subscript_pair {
  ir::polynomial first, second;
  std::array<std::int64_t, 2> widths;
};

/// Two offsets meet if all their subscripts do. They meet only then if each `within` pair, of what remains of them
/// in a row, is less than its `pitch` apart.
struct subscripts {
  struct row {
    subscript_pair within;
    ir::polynomial pitch;
  };
  std::vector<subscript_pair> pairs;
  std::vector<row> rows;
};

/// Whether it is in an inner loop whose count is not a constant.
bool has_unknown_count(const access& a);

/// In the result, nothing that varies is multiplied by an unknown.
std::optional<subscripts> split_offsets(const access& a, const access& b, const ir::region& r);

} // namespace pcc::analysis
