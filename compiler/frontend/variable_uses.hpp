// What the function around a marked loop does with its variables.
#pragma once

#include "frontend/marked_loop.hpp"

namespace pcc::frontend {

class variable_uses {
public:
  /// Fills in all of the root but its name.
  void describe(const marked_loop& loop, const clang::ValueDecl* variable, ir::root& root);

private:
  struct function_facts;
  std::map<const clang::FunctionDecl*, std::shared_ptr<function_facts>> functions_;
};

} // namespace pcc::frontend
