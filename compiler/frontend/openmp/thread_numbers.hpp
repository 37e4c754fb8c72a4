// Where the number of a thread goes in a file, as far as names show it.
#pragma once

#include "frontend/source/openmp_directives.hpp"

namespace pcc::frontend {

class thread_numbers {
public:
  explicit thread_numbers(const std::set<const clang::FunctionDecl*>& functions);

  /// Whether the value of the variable may come from the number.
  bool reach(const clang::ValueDecl* variable) const { return derived_.contains(variable); }
  /// Whether `code` asks for the number, or names such a variable.
  bool reach(const clang::Stmt* code) const;

  /// Whether a loop with no directive takes its range from the number.
  bool divide_work() const;

  /// Whether `function` prints a thread's `variable`, or goes through an array that the number indexes and prints that.
  bool are_shown(const clang::ValueDecl* variable, const clang::FunctionDecl* function) const;

private:
  void note_flow(const clang::Stmt* s, const clang::FunctionDecl* function);

  const std::set<const clang::FunctionDecl*>& functions_;
  std::set<const clang::ValueDecl*> derived_; ///< variables, and functions that return such a value
};

} // namespace pcc::frontend
