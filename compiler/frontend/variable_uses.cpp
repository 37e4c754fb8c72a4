#include "frontend/variable_uses.hpp"

#include <clang/Analysis/CFG.h>

namespace pcc::frontend {

struct variable_uses::function_facts {
  std::unique_ptr<clang::CFG> graph;
  std::set<const clang::Stmt*> overwritten;  ///< names that are only assigned to
  std::set<const clang::ValueDecl*> escaped; ///< variables to which a pointer or a reference may be kept
  bool catches = false;

  explicit function_facts(const clang::FunctionDecl* function) {
    std::set<const clang::Stmt*> plain;
    for_each_stmt(function->getBody(), [&](const clang::Stmt* s) {
      catches |= isa<clang::CXXTryStmt>(s);
      note_plain_uses(s, plain);
      const auto* name = dyn_cast<clang::DeclRefExpr>(s);
      if (name && (!plain.contains(name) || name->refersToEnclosingVariableOrCapture()))
        escaped.insert(name->getDecl());
    });
    clang::CFG::BuildOptions options;
    options.setAllAlwaysAdd();
    options.PruneTriviallyFalseEdges = false;
    graph = clang::CFG::buildCFG(function, function->getBody(), &function->getASTContext(), options);
  }

  /// Adds the operands of `s` that it only reads or changes. Parents come first, so `plain` already says whether the
  /// result of `s`, which may be one of them, goes any further.
  void note_plain_uses(const clang::Stmt* s, std::set<const clang::Stmt*>& plain) {
    const auto add = [&](const clang::Stmt* part) {
      const auto* e = dyn_cast_or_null<clang::Expr>(part);
      if (e) plain.insert(e->IgnoreParens());
    };
    const auto* e = dyn_cast<clang::Expr>(s);
    const bool ends_here =
        !e || plain.contains(e) || (e->isPRValue() && (e->getType()->isArithmeticType() || e->getType()->isVoidType()));
    const auto* conversion = dyn_cast<clang::CastExpr>(s);
    const auto* binary = dyn_cast<clang::BinaryOperator>(s);
    const auto* unary = dyn_cast<clang::UnaryOperator>(s);
    const auto* call = dyn_cast<clang::CallExpr>(s);
    if (conversion && conversion->getCastKind() == clang::CK_LValueToRValue) add(conversion->getSubExpr());
    if (unary && unary->isPostfix()) add(unary->getSubExpr());
    if (binary && binary->getOpcode() == clang::BO_Assign) overwritten.insert(binary->getLHS()->IgnoreParens());
    if (!ends_here) return;
    const bool passes_on =
        isa<clang::CompoundStmt, clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::IfStmt, clang::SwitchCase,
            clang::CXXForRangeStmt, clang::ExprWithCleanups, clang::ConditionalOperator>(s) ||
        binary || (unary && unary->isIncrementDecrementOp()) ||
        (conversion && conversion->getCastKind() == clang::CK_NoOp) ||
        (call && call->getDirectCallee() && call->getDirectCallee()->isInStdNamespace() &&
         !isa<clang::CXXOperatorCallExpr, clang::CXXMemberCallExpr>(call));
    if (passes_on) std::ranges::for_each(s->children(), add);
  }

  bool is_read_after(const clang::Stmt* loop, const clang::VarDecl* variable) const {
    std::vector<const clang::CFGBlock*> waiting;
    for (const clang::CFGBlock* block : *graph)
      if (block->getTerminatorStmt() == loop) waiting.push_back(*block->succ_rbegin());
    if (waiting.empty()) return true;
    for (std::set<const clang::CFGBlock*> seen{nullptr}; !waiting.empty();) {
      const clang::CFGBlock* block = waiting.back();
      waiting.pop_back();
      if (!seen.insert(block).second) continue;
      const auto first = first_use(*block, variable);
      if (first == true) return true;
      if (!first) waiting.insert(waiting.end(), block->succ_begin(), block->succ_end());
    }
    return false;
  }

  /// True for a read, false for a write.
  std::optional<bool> first_use(const clang::CFGBlock& block, const clang::VarDecl* variable) const {
    const auto names_it = [&](const clang::Stmt* s) {
      const auto* name = dyn_cast<clang::DeclRefExpr>(s);
      return name && name->getDecl() == variable;
    };
    for (const clang::CFGElement& element : block) {
      const auto statement = element.getAs<clang::CFGStmt>();
      if (!statement) continue;
      const clang::Stmt* s = statement->getStmt();
      const auto* assignment = dyn_cast<clang::BinaryOperator>(s);
      const auto* declaration = dyn_cast<clang::DeclStmt>(s);
      if (names_it(s) && !overwritten.contains(s)) return true;
      if (assignment && assignment->getOpcode() == clang::BO_Assign && names_it(assignment->getLHS()->IgnoreParens()))
        return false;
      if (declaration && llvm::is_contained(declaration->decls(), variable)) return false;
    }
    return std::nullopt;
  }
};

void variable_uses::describe(const marked_loop& loop, const clang::ValueDecl* variable, ir::root& root) {
  const auto* local = dyn_cast_or_null<clang::VarDecl>(variable);
  if (!local || !local->hasLocalStorage() || local->getDeclContext() != loop.function) return;
  if (!local->getType()->isScalarType()) {
    const bool owns_elements = local->getType()->isConstantArrayType() || is_std(local->getType(), {"array", "vector"});
    root.only_here = owns_elements && mentions_of(local, loop.function->getBody()) == mentions_of(local, loop.loop);
    return;
  }
  auto& facts = functions_[loop.function];
  if (!facts) facts = std::make_shared<function_facts>(loop.function);
  root.may_alias = facts->escaped.contains(local);
  root.read_later = root.may_alias || facts->catches || !facts->graph || facts->is_read_after(loop.loop, local);
}

} // namespace pcc::frontend
