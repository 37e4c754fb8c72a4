// The passes from a simplified region to a kernel. Each is one file, and may throw a refusal.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::parallelise {

/// Takes the statements before and after the marked loop out of the region.
void isolate_loop(ir::region& r, parallel_loop& out);

/// Makes accumulators of the variables that outlive an iteration.
void reduce_scalars(ir::region& r, parallel_loop& out);

/// Writes offsets and counts as polynomials where they are such, and keeps what that takes for granted.
void write_out_offsets(ir::region& r, parallel_loop& out);

/// Finds the accesses, how many of the nested loops are independent, and what a launch must test for that.
void find_independent_loops(ir::region& r, parallel_loop& out);

/// Slices the loop for the dependences that only its data can show. A loop that cannot be tested runs in order.
void make_dependence_test(ir::region& r, parallel_loop& out);

/// Slices it for the ranges that only its data can show.
void make_inspectors(ir::region& r, parallel_loop& out);

/// Collapses the independent loops, and gives the kernel its body and its arguments.
void outline_kernel(ir::region& r, parallel_loop& out);

} // namespace pcc::parallelise
