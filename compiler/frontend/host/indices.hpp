// What can be said about an index before the host code that uses it runs.
#pragma once

#include "frontend/source_editor.hpp"

namespace pcc::frontend {

class index_ranges {
public:
  /// `keeps_its_value` says whether a variable exists before the code, and stays the same all through it.
  index_ranges(const source_editor& editor, const clang::ASTContext& ast,
               std::function<bool(const clang::VarDecl*)> keeps_its_value)
      : editor_(editor), ast_(ast), keeps_its_value_(std::move(keeps_its_value)) {}

  /// Notes the names that the code declares, which mean something else before it, or nothing.
  void hide_names_of(const clang::Stmt* code);
  /// Whether the text of `e` has none of those names.
  bool means_the_same_before(const clang::Expr* e) const;

  /// Whether `e` can be evaluated before the code, and then has the value that it will have in it.
  bool is_known_before(const clang::Expr* e) const;

  /// The source of a pcc::detail::interval that holds all values of `e`.
  std::optional<std::string> interval_of(const clang::Expr* e) const;

  /// Calls `visit_body`, during which the counter of the loop has a range, if it simply counts.
  void in_body_of(const clang::ForStmt* loop, const std::function<void()>& visit_body);

  /// Follows the declaration of a variable in the code.
  void declare(const clang::VarDecl* v);

private:
  std::optional<std::string> counter_range(const clang::ForStmt* loop, const clang::VarDecl* counter) const;
  std::string fitted(const std::string& interval, clang::QualType type) const;

  const source_editor& editor_;
  const clang::ASTContext& ast_;
  std::function<bool(const clang::VarDecl*)> keeps_its_value_;
  std::set<std::string> hidden_;
  bool hides_any_name_ = false;
  std::map<const clang::Decl*, std::string> ranges_;
  const clang::Stmt* body_ = nullptr; ///< of the innermost loop
};

} // namespace pcc::frontend
