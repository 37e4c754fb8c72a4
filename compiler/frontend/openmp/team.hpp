// The team that reaches a loop: what each of its threads has for itself, and what it does with that afterwards.
#pragma once

#include "frontend/openmp/construct.hpp"

namespace pcc::frontend {

class openmp_team {
public:
  explicit openmp_team(const loop_construct& construct);

  /// Whether each thread may have its own `variable`. Null stands for the object that `this` points to.
  bool may_own(const clang::ValueDecl* variable) const;
  /// Whether it is sure to, so that the variable is no other name for something that they share.
  bool owns(const clang::ValueDecl* variable) const;

  /// The threads' variables that have a value only while an iteration runs. `functions` are those of the file.
  std::vector<openmp_item> scratch(const std::set<const clang::FunctionDecl*>& functions) const;

  /// Whether the loop folds into each thread's `variable`, and the threads then fold those together in the same way.
  bool merges(const clang::ValueDecl* variable) const;

  /// Whether a thread may wait for another by means of the program's own, which a barrier before the loop could block.
  bool may_wait_by_hand(const std::set<const clang::FunctionDecl*>& functions) const;

private:
  bool declares(const clang::ValueDecl* variable) const;
  bool is_scratch(const clang::VarDecl* variable) const;

  const loop_construct& construct_;
  const openmp_directive* region_ = nullptr; ///< null if it is in another function
  const clang::Stmt* scope_;                 ///< what each thread runs
};

} // namespace pcc::frontend
