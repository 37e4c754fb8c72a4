// The part of a loop that computes one access's addresses.
#pragma once

#include "analysis/row_origins.hpp"

namespace pcc::parallelise {

/// One iteration of `loop`, reduced to calls of `note(unused, low, high)` for byte offsets that hold all that `target`
/// touches. Nothing if the host could get other addresses than the kernel: where they depend on memory that the loop
/// writes, on `accumulators`, or on rounding.
std::optional<ir::block> inspect(const ir::region& r, const ir::counted_loop& loop, const analysis::access& target,
                                 const std::vector<analysis::access>& all,
                                 const std::vector<ir::accumulator>& accumulators);

/// The reads of `rows` from which the `slices` have addresses, and which the loop is only guessed not to change.
std::set<std::size_t> find_steering_reads(const ir::region& r, const ir::counted_loop& loop,
                                          const std::vector<analysis::access>& all, const ir::array* rows,
                                          const std::vector<const ir::block*>& slices);

/// Whether `a` stands for the memory behind pointers that the loop loads.
bool is_gathered(const ir::region& r, const ir::array* a);

/// Whether the load `e` may see what its own iteration has stored.
bool may_follow_store(const ir::expr& e, const std::vector<analysis::access>& all, const ir::region& r,
                      const analysis::row_origins& origins);

/// Whether two compilers may round `body` differently: by fusing, by reordering a sum, or inside a math function.
bool depends_on_rounding(const ir::block& body, bool strict);

} // namespace pcc::parallelise
