// Bins that keep their best candidate, or their first: `if (x[i] > best[k]) best[k] = x[i], at[k] = i`.
#pragma once

#include "analysis/dependences.hpp"

namespace pcc::parallelise {

/// No atomic operation changes several words, so such a loop runs in passes, as pcc_passes describes. The early ones
/// reduce the iteration numbers of each bin to one. In the last, the whole loop runs, and only that one sees the bin.
struct bin_arg_reduction {
  struct bins {
    ir::array* array = nullptr;
    std::int64_t period = 0; ///< the offsets of different bins are multiples of this apart
  };
  std::vector<bins> arrays; ///< as pcc_passes lists them
  bool needs_first_pass = false, may_be_spoilt = false;
  ir::expr is_open;               ///< the passes have selected nothing, so every iteration looks at its bin
  std::vector<ir::touch> decided; ///< the members that only the selected iteration stores to
  std::vector<std::string> explanation;

  bool decides(const analysis::access& a) const;
  /// Those members need a dependence test only while `is_open` holds.
  void spare_dependence_tests(analysis::dependences& found, const std::vector<analysis::access>& all) const;
};

/// Rewrites `loop` to run in passes, if it has such bins.
bin_arg_reduction arg_reduce_bins(ir::region& r, ir::counted_loop& loop);

} // namespace pcc::parallelise
