// The run-time dependence test: a kernel that finds out whether a loop's iterations meet in its suspect accesses.
#pragma once

#include "analysis/available_values.hpp"
#include "ir/region.hpp"

#include <algorithm>

namespace pcc::parallelise {

/// Its kernel runs a slice of each iteration as if that came first: it sees memory as it is before the loop, and its
/// own stores. It changes none of the user's memory, and marks what it would touch in a shadow array. If no iteration
/// changes what another touches, that is just what each does in the serial loop, and in any other order.
///
/// table::dependence_test describes the kernel's arguments and its result.
struct dependence_test {
  struct tested_array {
    ir::array* array = nullptr;
    int mark_bits = 0;        ///< so many of its bits share a mark; 0 if it is only read
    bool is_buffered = false; ///< the slice reads its own stores to it, from a copy
    bool keeps_last = false;  ///< the loop only stores to it, so that of several stores the last can be picked
    bool is_source = false, is_exact_source = false;
  };

  ir::kernel kernel;
  std::vector<tested_array> arrays;  ///< those with marks come first
  std::vector<ir::touch> suspects;   ///< what may meet one of these is marked
  std::vector<ir::variable*> inputs; ///< the host values among the kernel's scalars
  int class_bits = 0;
  /// The quick form needs no atomic operations, and takes a read for the write that may follow it, which needs less
  /// data. Where it finds a conflict, the exact form decides.
  bool has_quick_form = false;
  bool depends_on_rounding = false;

  bool is_marked(const ir::touch& t) const {
    return std::ranges::any_of(suspects, [&](const ir::touch& suspect) { return analysis::may_meet(t, suspect); });
  }
};

} // namespace pcc::parallelise
