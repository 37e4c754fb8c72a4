// The host functions that run a loop's address computations ahead of it.
#pragma once

#include "emit/launch/access_table.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::emit {

struct inspectors {
  std::string text;                ///< defines those of `inspect`, `gather` and `test_dependences` that the loop needs
  std::set<std::string> functions; ///< their names
  std::vector<ir::variable*> scalars; ///< the host values that they take, in the slots after the kernel's
  std::set<const ir::array*> inspected, gathering,
      tested; ///< what `inspect`, `gather` and a quick `test_dependences` read
};
inspectors write_inspectors(const ir::region& r, const parallelise::parallel_loop& loop, const access_table& listed);

/// For a loop that has such a kernel. Leaves `kernel` empty.
table::inspector describe_device_inspector(const parallelise::parallel_loop& loop, const access_table& listed,
                                           const inspectors& on_host);

/// The place of an array among the call's.
std::size_t number_of(const ir::array* a, const parallelise::parallel_loop& loop);

} // namespace pcc::emit
