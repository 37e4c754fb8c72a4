#include "frontend/host/indices.hpp"

#include "frontend/variable_uses.hpp"

#include <llvm/Support/SaveAndRestore.h>

namespace pcc::frontend {
namespace {

bool names_counter(const clang::Expr* e, const clang::VarDecl* counter) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(e->IgnoreParenImpCasts());
  return name && name->getDecl() == counter;
}

/// 1 if `increment` only raises the counter, -1 if it only lowers it, and otherwise 0.
int direction_of(const clang::Expr* increment, const clang::VarDecl* counter, const clang::ASTContext& ast) {
  if (const auto* e = dyn_cast_or_null<clang::UnaryOperator>(increment); e && names_counter(e->getSubExpr(), counter))
    return e->isIncrementOp() ? 1 : e->isDecrementOp() ? -1 : 0;
  const auto* e = dyn_cast_or_null<clang::CompoundAssignOperator>(increment);
  if (!e || !names_counter(e->getLHS(), counter) ||
      !e->getRHS()->getIntegerConstantExpr(ast).value_or(llvm::APSInt::get(0)).isStrictlyPositive())
    return 0;
  return e->getOpcode() == clang::BO_AddAssign ? 1 : e->getOpcode() == clang::BO_SubAssign ? -1 : 0;
}

} // namespace

void index_ranges::hide_names_of(const clang::Stmt* code) {
  const std::function<void(const clang::Decl*)> hide = [&](const clang::Decl* d) {
    hides_any_name_ |= isa<clang::UsingDirectiveDecl, clang::UsingEnumDecl>(d);
    if (const auto* named = dyn_cast<clang::NamedDecl>(d)) hidden_.insert(named->getNameAsString());
    if (const auto* choices = dyn_cast<clang::EnumDecl>(d)) llvm::for_each(choices->enumerators(), hide);
    if (const auto* whole = dyn_cast<clang::DecompositionDecl>(d)) llvm::for_each(whole->bindings(), hide);
  };
  for_each_stmt(code, [&](const clang::Stmt* s) {
    if (const auto* declaration = dyn_cast<clang::DeclStmt>(s)) llvm::for_each(declaration->decls(), hide);
  });
}

bool index_ranges::means_the_same_before(const clang::Expr* e) const {
  const std::string text = editor_.copy(e);
  llvm::StringRef previous;
  for (const llvm::StringRef token : llvm::split(text, ' '))
    if (const auto before = std::exchange(previous, token);
        before != "." && before != "->" && hidden_.contains(token.str()))
      return false;
  return !hides_any_name_;
}

bool index_ranges::is_known_before(const clang::Expr* e) const {
  bool known = e->getType()->isIntegerType();
  for_each_stmt(e, [&](const clang::Stmt* s) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(s);
    const auto* v = name ? dyn_cast<clang::VarDecl>(name->getDecl()) : nullptr;
    const auto* operation = dyn_cast<clang::BinaryOperator>(s);
    if (v) known &= v->getType()->isIntegerType() && keeps_its_value_(v);
    else if (operation && (operation->getOpcode() == clang::BO_Div || operation->getOpcode() == clang::BO_Rem))
      known &= operation->getRHS()->getIntegerConstantExpr(ast_).value_or(llvm::APSInt::get(0)).isStrictlyPositive();
    else
      known &=
          isa<clang::DeclRefExpr, clang::IntegerLiteral, clang::ParenExpr, clang::CastExpr, clang::BinaryOperator>(s);
  });
  return known && means_the_same_before(e);
}

std::optional<std::string> index_ranges::interval_of(const clang::Expr* e) const {
  e = e->IgnoreParens();
  if (!e->getType()->isIntegerType() || e->getType()->isBooleanType()) return std::nullopt;
  if (is_known_before(e)) return fitted(fmt::format("::pcc::detail::just(+({}), 0)", editor_.copy(e)), e->getType());
  if (const auto* name = dyn_cast<clang::DeclRefExpr>(e))
    return ranges_.contains(name->getDecl()) ? std::optional(ranges_.at(name->getDecl())) : std::nullopt;
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) {
    const auto inner = interval_of(conversion->getSubExpr());
    return inner && conversion->getCastKind() == clang::CK_IntegralCast ? fitted(*inner, e->getType()) : inner;
  }
  const auto* operation = dyn_cast<clang::BinaryOperator>(e);
  if (!operation || (!operation->isAdditiveOp() && operation->getOpcode() != clang::BO_Mul)) return std::nullopt;
  const auto left = interval_of(operation->getLHS()), right = interval_of(operation->getRHS());
  if (!left || !right) return std::nullopt;
  return fitted(fmt::format("({} {} {})", *left, operation->getOpcodeStr().str(), *right), e->getType());
}

/// A value that does not fit its type wraps around. Addresses wrap as 64-bit values do.
std::string index_ranges::fitted(const std::string& interval, clang::QualType type) const {
  const unsigned bits = ast_.getIntWidth(type);
  return bits >= 64 ? interval : fmt::format("{}.in_bits({}, {})", interval, bits, type->isSignedIntegerType());
}

std::optional<std::string> index_ranges::counter_range(const clang::ForStmt* loop,
                                                       const clang::VarDecl* counter) const {
  const auto* test = dyn_cast_or_null<clang::BinaryOperator>(loop->getCond());
  if (!counter->getInit() || !counter->getType()->isIntegerType() || !test || !test->isRelationalOp() ||
      !names_counter(test->getLHS(), counter) || !is_only_read(counter, loop->getBody()))
    return std::nullopt;
  const bool rises = test->getOpcode() == clang::BO_LT || test->getOpcode() == clang::BO_LE;
  const auto first = interval_of(counter->getInit()), limit = interval_of(test->getRHS());
  if (!first || !limit || direction_of(loop->getInc(), counter, ast_) != (rises ? 1 : -1)) return std::nullopt;
  const int beyond = test->getOpcode() == clang::BO_LT ? 1 : test->getOpcode() == clang::BO_GT ? -1 : 0;
  return fitted(fmt::format("{}.and_up_to({} - ::pcc::detail::just({}, 0))", *first, *limit, beyond),
                counter->getType());
}

void index_ranges::in_body_of(const clang::ForStmt* loop, const std::function<void()>& visit_body) {
  const auto* init = dyn_cast_or_null<clang::DeclStmt>(loop->getInit());
  const auto* counter = init && init->isSingleDecl() ? dyn_cast<clang::VarDecl>(init->getSingleDecl()) : nullptr;
  if (const auto range = counter ? counter_range(loop, counter) : std::nullopt) ranges_[counter] = *range;
  const llvm::SaveAndRestore<const clang::Stmt*> inside(body_, loop->getBody());
  visit_body();
  ranges_.erase(counter);
}

void index_ranges::declare(const clang::VarDecl* v) {
  if (!body_ || !v->getInit() || !v->getType()->isIntegerType() || !is_only_read(v, body_)) return;
  if (const auto range = interval_of(v->getInit())) ranges_[v] = *range;
}

} // namespace pcc::frontend
