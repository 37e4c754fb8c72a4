// The OpenMP directives on and inside a loop. The serial order is one that they all allow, so little is left to do.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/effects.hpp"
#include "frontend/source/openmp_directives.hpp"

namespace pcc::frontend {
namespace {

const clang::Stmt* body_of_loop(const clang::Stmt* loop) {
  const auto* counted = dyn_cast<clang::ForStmt>(loop);
  return counted ? counted->getBody() : cast<clang::CXXForRangeStmt>(loop)->getBody();
}

} // namespace

void lowering::openmp_statement(const clang::Stmt* s) {
  std::vector<const clang::VarDecl*> bound;
  const auto make_private = [&](const openmp_directive& directive, const clang::Stmt* counting) {
    for (const clang::VarDecl* variable : outer_variables(s)) {
      if (!directive.lists("private", variable) || llvm::is_contained(outer_variables(counting), variable)) continue;
      const clang::QualType type = variable->getType().getNonReferenceType();
      const auto* record = context().getBaseElementType(type)->getAsCXXRecordDecl();
      if (type->isVariablyModifiedType() || (record && !record->isTrivial()))
        refuse(fmt::format("construct a private copy of '{}'", identifier_of(variable)));
      frames_.back().variables[variable] = new_object(variable->getNameAsString(), type);
      bound.push_back(variable);
    }
  };
  const llvm::ArrayRef<openmp_directive> inner = loop_.openmp->before(s);
  const bool is_body = s == body_of_loop(loop_.loop);
  if (inner.empty() && !is_body) return dispatch_statement(s);

  const auto outside = frames_.back().variables;
  if (is_body) {
    const auto* counted = dyn_cast<clang::ForStmt>(loop_.loop);
    make_private(loop_.openmp->before(loop_.loop).back(), counted ? counted->getInc() : nullptr);
  }
  bool exclusive = false;
  for (const openmp_directive& directive : inner) {
    if (directive.is({"atomic", "critical"})) exclusive = true;
    else if (!directive.is({"simd", "parallel for", "parallel for simd", "unroll", "loop"}))
      refuse(fmt::format("run 'omp {}'", directive.name));
    make_private(directive, nullptr);
  }
  const int first = sites_.next_site() - 1;
  dispatch_statement(s);
  if (exclusive) result_.exclusive_sites.emplace_back(first, sites_.next_site());
  for (const clang::VarDecl* variable : bound) {
    frames_.back().variables.erase(variable);
    if (outside.contains(variable)) frames_.back().variables[variable] = outside.at(variable);
  }
}

} // namespace pcc::frontend
