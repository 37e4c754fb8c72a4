// The marks with which a dependence test records who touches each element.
//
// A mark is a u32 that is only ever raised: a rank, and below it the number of a class of accesses that may share. For
// a loop of n iterations, the ranks rise from the launch's `epoch`:
//
//   epoch + i            only iteration i has touched it, in that class
//   epoch + n            several iterations have, all in that class
//   epoch + n + 1 + i    iteration i has it to itself
//
// The quick form takes two passes. In the first, each write claims its mark with a plain store of epoch + i. In the
// second, each access makes sure that no other iteration's claim is there.
//
// The first word belongs to no element. An iteration that does not end sets it to the epoch, which stops the others.
//
// What is lower was left by an earlier test, so the shadow array is seldom cleared.
#pragma once

#include "parallelise/inspect/dependence_test.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::parallelise {

inline constexpr std::size_t last_result_bit = table::dependence_test::last_bit;

struct mark_site {
  std::size_t array = 0; ///< among those of the test
  int size = 0;
  bool claims = false; ///< in the quick form
  std::optional<int> sharing_class;
};

/// Makes the test's kernel of its slices. Those have `note(unused, site, offset)` where an access is, with its mask or
/// the value for the buffer as a fourth argument.
void write_test_kernel(ir::region& r, dependence_test& test, const std::vector<mark_site>& sites, ir::block quick,
                       ir::block exact);

/// Where the test finds that stores to an array which keeps the last one repeat, `k` leaves out all but that one.
void keep_last_stores(ir::region& r, const dependence_test& test, ir::kernel& k);

} // namespace pcc::parallelise
