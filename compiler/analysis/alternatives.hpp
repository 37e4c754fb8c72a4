// Offsets that conditions pick from a few affine ones, as in `a[flux < 0 ? i + 1 : i]` and `a[std::min(i + 1, last)]`.
#pragma once

#include "analysis/accesses.hpp"

#include <map>

namespace pcc::analysis {

/// Whenever the access happens, it is one of `cases`, if the `assumptions` hold.
struct alternatives {
  struct affine_case {
    ir::polynomial offset;
    analysis::domain domain; ///< the access's own, with what is known of the conditions that pick this offset
  };
  std::vector<affine_case> cases;
  std::vector<assumption> assumptions;
};

/// By their places in `all`, for those accesses of `loop` that are not affine and have alternatives which are.
std::map<std::size_t, alternatives> find_alternatives(const ir::region& r, const ir::counted_loop& loop,
                                                      const std::vector<access>& all);

} // namespace pcc::analysis
