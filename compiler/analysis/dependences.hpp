// Which loops of a nest have independent iterations.
#pragma once

#include "analysis/accesses.hpp"

namespace pcc::analysis {

struct dependences {
  /// The marked loop, and the loops perfectly nested in it that may be independent too.
  std::size_t joined_loops = 1;

  /// While `condition` holds, only `independent_loops` of those are independent.
  struct limit {
    ir::expr condition;
    std::size_t independent_loops = 0;
    std::string reason;
  };
  std::vector<limit> limits;

  /// While `condition` holds, the launch must compare these two accesses itself.
  struct pair {
    ir::expr condition;
    std::size_t first = 0, second = 0;
  };
  std::vector<pair> pairs;

  std::vector<std::string> explanation;
};

/// Looks at no more than `levels` loops. Throws a refusal if it proves a dependence in the marked one.
dependences find_dependences(const ir::region& r, const std::vector<access>& accesses, std::size_t levels);

/// Makes atomic updates of `h[k] += x` and its like, where iterations may share `k`. Returns the arrays' names.
std::set<std::string> find_histograms(const ir::region& r, ir::counted_loop& loop);

/// The updates that remain, of elements that look like bins: their index is data that has been rounded or reduced.
std::vector<ir::remark> find_doubtful_updates(const ir::counted_loop& loop);

} // namespace pcc::analysis
