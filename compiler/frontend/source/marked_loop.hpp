// Finding the loops that carry the attribute.
#pragma once

#include "frontend/source/clang.hpp"
#include "ir/region.hpp"

namespace pcc::frontend {

/// The annotation that the attribute leaves on a statement starts with this, and ends with its sorted arguments.
inline constexpr std::string_view parallel_annotation = "pcc::parallel:";

struct openmp_loop;

struct follower {
  const clang::Stmt* loop = nullptr;
  std::vector<const clang::DeclStmt*> declarations; ///< of numbers, between it and the loop before
};

/// One marked loop or call of pcc::launch in one function, or in one instantiation of a template.
struct marked_loop {
  const clang::Stmt* marked = nullptr;
  const clang::Stmt* loop = nullptr;
  const clang::FunctionDecl* function = nullptr;
  ir::attribute attribute = ir::attribute::plain;
  const openmp_loop* openmp = nullptr; ///< set if a directive marks it, and not the attribute
  bool is_vouched_for = false;         ///< the attribute says "independent"
  std::vector<follower> fused;         ///< the loops after it whose bodies join its own

  /// Null for a loop.
  const clang::CallExpr* launch() const { return dyn_cast<clang::CallExpr>(loop); }
};

struct found_loops {
  std::vector<marked_loop> loops;                 ///< those that are inside no other, in order
  std::vector<clang::SourceRange> attributes;     ///< every use of the attribute, in templates that nothing uses too
  std::set<const clang::FunctionDecl*> functions; ///< the definitions that the traversal met, apart from templates
  /// Every lambda that the traversal met, by its closure type.
  std::map<const clang::CXXRecordDecl*, const clang::LambdaExpr*> lambdas;
};

found_loops find_marked_loops(clang::ASTContext& context);

/// Whether the attribute was used in the current translation unit, and whether a system header used it.
struct attribute_uses {
  bool any = false, in_system_header = false;
  unsigned errors = 0; ///< that the attribute itself gave
};
attribute_uses& uses_of_attribute();

/// Of a `for` loop of either kind.
const clang::Stmt* body_of(const clang::Stmt* loop);

} // namespace pcc::frontend
