// Iterations that cannot go on, so that the launch is undone. <pcc/detail/aborts.hpp> has the reasons.
#pragma once

#include "analysis/aborts.hpp"
#include "analysis/dependences.hpp"

namespace pcc::parallelise {

using table::abort_reason;

/// One of region::failure, made if it is new.
ir::variable* failure_variable(ir::region& r, std::size_t number);

/// Records the error path `number`, unless the thread has taken one already, and leaves the scope `iteration`.
ir::block take_error_path(ir::region& r, std::int64_t number, const std::vector<ir::expr>& arguments, int iteration,
                          const ir::location& where);

ir::block abort_iteration(ir::region& r, abort_reason reason, const ir::expr& argument, int iteration,
                          const ir::location& where);

/// Where host values alone decide that an iteration aborts, the loop runs in order instead, and the kernel has no test.
bool hoist_aborts(ir::region& r, analysis::dependences& out);

/// Gives each iteration of the perfectly nested loops an exit of its own, so that aborts do not keep them from being
/// collapsed. Returns the scope that an abort leaves.
ir::scope& innermost_iteration(ir::region& r);

/// Does that where it helps.
bool sink_aborts(ir::region& r);

} // namespace pcc::parallelise
