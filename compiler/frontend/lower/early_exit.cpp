// Leaving the marked loop early. The host runs the iteration that does, so the kernel need only know which that is.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/effects.hpp"

namespace pcc::frontend {
namespace {

bool is_throw(const clang::Stmt* s) {
  const auto* e = dyn_cast<clang::Expr>(s);
  return e && isa<clang::CXXThrowExpr>(e->IgnoreImplicit()->IgnoreParens());
}

/// Whether a test looks at a flag, or at an element that the loop's step picks.
bool tests_data(const clang::Expr* test, const clang::Expr* step) {
  const auto is_stepped = [&](const clang::Stmt* s) { return named_by(s) && mentions_of(named_by(s), step) > 0; };
  return contains(test, [&](const clang::Stmt* s) {
    const auto* unary = dyn_cast<clang::UnaryOperator>(s);
    const auto* member = dyn_cast<clang::MemberExpr>(s);
    const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(s);
    const bool loads = isa<clang::ArraySubscriptExpr>(s) || (unary && unary->getOpcode() == clang::UO_Deref) ||
                       (member && member->isArrow()) ||
                       (call && llvm::is_contained({clang::OO_Subscript, clang::OO_Star}, call->getOperator()));
    return loads ? contains(s, is_stepped) : named_by(s) && named_by(s)->getType()->isBooleanType();
  });
}

} // namespace

bool lowering::can_exit() const { return !loop_.launch() && !loop_.openmp && loop_.fused.empty(); }

bool lowering::can_throw() const {
  const auto [body_start, body_end] = result_.region.body_sites;
  // A "cpu" body that throws stays C++, which may catch as well.
  return can_exit() && iteration_label_ != 0 && body_start > body_end && loop_.attribute != ir::attribute::cpu;
}

void lowering::exit_loop() {
  // No prepass could follow an iteration there.
  if (is_in_target_ || !recursions_.empty()) return abort_if(ir::boolean(true), abort_reason::throws);
  ir::region& region = result_.region;
  if (!region.exits) region.exits = symbols_.new_variable("exits", ir::type::boolean);
  result_.has_exits = true;
  emit(ir::assign{region.exits, ir::boolean(true)});
  emit(ir::leave{iteration_label_});
}

bool lowering::is_sure_to_exit(const clang::CompoundStmt* s) const {
  if (s->body_empty() || !can_exit()) return false;
  const clang::Stmt* last = s->body_back();
  const bool jumps = frames_.size() == 1 && continue_.label != 0 &&
                     (isa<clang::ReturnStmt>(last) || (isa<clang::BreakStmt>(last) && break_.label == 0));
  const auto may_turn_away = [&](const clang::Stmt* inner) {
    return inner != last && isa<clang::ContinueStmt, clang::BreakStmt, clang::GotoStmt, clang::ReturnStmt,
                                clang::LabelStmt, clang::SwitchCase>(inner);
  };
  return (jumps || (is_throw(last) && can_throw())) && !contains(s, may_turn_away);
}

std::vector<const clang::Expr*> lowering::split_off_exits(const clang::Expr*& condition,
                                                          const clang::Expr* step) const {
  std::vector<const clang::Expr*> tests;
  while (const auto* both = dyn_cast<clang::BinaryOperator>(condition->IgnoreParens())) {
    if (both->getOpcode() != clang::BO_LAnd || !can_exit() || !step || !tests_data(both->getRHS(), step)) break;
    tests.insert(tests.begin(), both->getRHS());
    condition = both->getLHS();
  }
  return tests;
}

} // namespace pcc::frontend
