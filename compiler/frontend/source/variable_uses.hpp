// What the function around a marked loop does with its variables.
#pragma once

#include "frontend/source/effects.hpp"
#include "frontend/source/marked_loop.hpp"

namespace pcc::frontend {

/// Whether nothing in `code` can change the variable, or a part of it.
bool is_only_read(const clang::ValueDecl* variable, const clang::Stmt* code);

/// Whether it is a static variable of a function, which only ever loads from it.
bool is_effectively_constant(const clang::VarDecl* variable);

/// Whether nothing that `function` calls can change the variable.
bool is_changed_only_by_name(const clang::VarDecl* variable, const clang::FunctionDecl* function);

/// Whether it is an element of a parameter pack, and so has no name of its own.
bool is_from_pack(const clang::ValueDecl* variable);

class variable_uses {
public:
  /// Fills in all of the root but its name.
  void describe(const marked_loop& loop, const clang::ValueDecl* variable, ir::root& root);

  /// Whether, as the loop runs, a pointer or a reference that was made outside its iterations may lead into the local
  /// variable. A lambda's capture does not count.
  bool may_be_pointed_at(const marked_loop& loop, const clang::VarDecl* variable);

private:
  struct function_facts;
  function_facts& facts_of(const clang::FunctionDecl* function);

  std::map<const clang::FunctionDecl*, std::shared_ptr<function_facts>> functions_;
};

} // namespace pcc::frontend
