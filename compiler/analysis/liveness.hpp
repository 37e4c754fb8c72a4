// Which variables hold a value that is still needed.
#pragma once

#include "ir/stmt.hpp"

#include <set>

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

} // namespace pcc::analysis
