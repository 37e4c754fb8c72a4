// Which variables hold a value that is still needed.
#pragma once

#include "analysis/effects.hpp"

namespace pcc::analysis {

struct liveness {
  std::set<const ir::variable*> at_start;
  std::set<const ir::stmt*> useless; ///< statements on which no memory and no variable in `at_end` depends
};

/// A loop that is never useless: the label of the scope around it, or its index once it has one.
struct marked_loop {
  int label = 0;
  const ir::variable* index = nullptr;
};

liveness find_liveness(const ir::block& body, const std::set<const ir::variable*>& at_end,
                       const marked_loop& kept = {});

/// The variables that `body` may read before it writes them.
std::set<const ir::variable*> read_before_written(const ir::block& body);

/// The same where any loop may be empty, as a thread's share of one may. With `at_end`, it adds those of them that
/// `body` may leave as they are.
variable_set inputs_of(const ir::block& body, const variable_set& at_end = {});

} // namespace pcc::analysis
