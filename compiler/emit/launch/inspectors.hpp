// The host functions that run a loop's address computations ahead of it.
#pragma once

#include "emit/launch/access_table.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

struct inspectors {
  std::string text;                ///< defines those of `inspect` and `gather` that the loop needs
  std::set<std::string> functions; ///< their names
  std::vector<ir::variable*>
      scalars; ///< the host values that they and the dependence test take, in the slots after the kernel's
  std::set<const ir::array*> inspected, gathering; ///< what `inspect` and `gather` read
  /// The arrays that steer `inspect`, each with the condition under which what steers it is suspect.
  std::map<const ir::array*, ir::expr> steering;
};
inspectors write_inspectors(const ir::region& r, const parallelise::parallel_loop& loop, const access_table& listed);

/// For a loop that has such a kernel. Leaves `kernel` empty.
table::inspector describe_device_inspector(const parallelise::parallel_loop& loop, const access_table& listed,
                                           const inspectors& on_host);

/// Likewise.
table::dependence_test describe_dependence_test(const parallelise::parallel_loop& loop, const inspectors& on_host);

/// The place of an array among the call's.
std::size_t number_of(const ir::array* a, const parallelise::parallel_loop& loop);

} // namespace pcc::emit
