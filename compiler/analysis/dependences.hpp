// Which loops of a nest have independent iterations.
#pragma once

#include "analysis/accesses.hpp"
#include "ir/memory.hpp"

namespace pcc::analysis {

struct dependences {
  /// The marked loop, and the loops perfectly nested in it that may be independent too.
  std::size_t collapsed_loops = 1;

  /// While `condition` holds, only `independent_loops` of those are independent.
  struct limit {
    ir::expr condition;
    std::size_t independent_loops = 0;
    std::string reason;
    bool voids_kernel = false; ///< the kernel is then not the loop, so its addresses mean nothing
  };
  std::vector<limit> limits;

  /// While `condition` holds, the launch must compare these two accesses itself.
  struct pair {
    ir::expr condition;
    std::size_t first = 0, second = 0;
  };
  std::vector<pair> pairs;

  /// There were too many pairs of these to solve. The launch must compare any two of them to one array that overlap.
  std::set<std::size_t> unsolved;

  /// While `condition` holds, the run-time dependence test must show that iterations do not meet in these accesses.
  struct suspect {
    ir::expr condition = ir::boolean(false);
    std::set<std::size_t> accesses;
  };
  std::map<const ir::array*, suspect, ir::by_id> suspects;

  bool rests_on_word = false; ///< some accesses would be suspect, had the program not vouched for the loop

  std::vector<std::string> explanation;
};

/// Set for an atomic update. Iterations may share an element if all their accesses to it have the same.
std::optional<ir::op> shared_operation(const ir::region& r, const access& a);

/// Looks at no more than `levels` loops. Throws a refusal if it proves a dependence in the marked one.
dependences find_dependences(const ir::region& r, const ir::counted_loop& loop, const std::vector<access>& accesses,
                             std::size_t levels);

} // namespace pcc::analysis
