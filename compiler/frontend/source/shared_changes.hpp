// What one iteration of a loop changes that others may use too.
#pragma once

#include "frontend/source/indirect_calls.hpp"

namespace pcc::frontend {

struct shared_changes {
  std::set<const clang::ValueDecl*> changed;        ///< variables, and fields of which only they change
  std::set<const clang::ValueDecl*> partly_changed; ///< those variables, and the ones that hold those fields
  function_list destructors;                        ///< those that an iteration may run
};

/// Nothing if the body calls too much code to follow.
std::optional<shared_changes> find_shared_changes(const clang::Stmt* body, const variable_list& counters,
                                                  const variable_list& copied, indirect_calls& indirect);

} // namespace pcc::frontend
