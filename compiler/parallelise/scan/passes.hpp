// The passes for loops whose iterations need something of all those before them. Each may throw a refusal.
#pragma once

#include "parallelise/parallel_loop.hpp"

namespace pcc::parallelise {

/// Takes what follows an early exit out of that exit's `else`, since no iteration that counts takes one.
bool flatten_exits(ir::region& r);

/// Carries the element of `s[i + 1] = s[i] + x[i]` in a variable, if that makes a scan. If each column of a nest
/// has such a scan, it interchanges the two loops instead.
bool carry_elements(ir::region& r, parallel_loop& out);

/// Adds a prepass that finds the first iteration to exit. The loop itself then runs only those before that one.
bool search_for_exit(ir::region& r, parallel_loop& out);

/// Adds prepasses that find the running values of bins, such as those of `sorted[next[key]++] = i`.
bool scan_bins(ir::region& r, parallel_loop& out);

/// Adds a prepass that measures the output which scans place, tests that no two iterations share any of it, and makes
/// room in vectors.
bool place_outputs(ir::region& r, parallel_loop& out);

/// A part of that, for an array which the loop both reads in order and fills at `counter`.
bool compact_in_place(ir::region& r, parallel_loop& out, ir::array* target, ir::variable* counter);

} // namespace pcc::parallelise
