// The host functions that run a loop's address computations ahead of it.
#pragma once

#include "emit/launch/access_table.hpp"

namespace pcc::emit {

struct inspectors {
  std::string text; ///< defines those of `inspect`, `gather` and `test_dependences` that the loop needs, in that order
  std::vector<ir::variable*> scalars; ///< the host values that they take, in the slots after the kernel's
  std::set<const ir::array*> inspected, gathering,
      tested; ///< what `inspect`, `gather` and a quick `test_dependences` read
};
inspectors write_inspectors(const ir::region& r, const parallelise::parallel_loop& loop, const access_table& listed);

/// Defines `on_device::inspector`, if the loop has such a kernel. `id` is C++ for the loop's hash.
std::string describe_device_inspector(const parallelise::parallel_loop& loop, const access_table& listed,
                                      const inspectors& on_host, const std::string& id);

/// The place of an array among the call's.
std::size_t number_of(const ir::array* a, const parallelise::parallel_loop& loop);

} // namespace pcc::emit
