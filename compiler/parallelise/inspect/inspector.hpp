// The part of a loop that computes one access's addresses.
#pragma once

#include "analysis/accesses.hpp"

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

/// Like `inspect`, for a dependence test of `targets`, which are places in `all`. A fourth argument of `note` is the
/// kind that pcc_touch takes, and no offsets are noted that it does not touch. A test that reads the iteration's own
/// stores counts as passed, and an address that does is left out.
struct dependence_test {
  ir::block quick; ///< takes a read for the write that may follow it, and so needs less data
  ir::block exact;
};
dependence_test make_dependence_test(const ir::region& r, const ir::counted_loop& loop,
                                     const std::set<std::size_t>& targets, const std::vector<analysis::access>& all,
                                     const std::vector<ir::accumulator>& accumulators);

} // namespace pcc::parallelise
