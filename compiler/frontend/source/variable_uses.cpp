#include "frontend/source/variable_uses.hpp"

#include <clang/Analysis/Analyses/LiveVariables.h>
#include <clang/Analysis/CFG.h>

namespace pcc::frontend {
namespace {

/// The operand of which `e` is a part or an element, if it is such.
const clang::Stmt* whole_of(const clang::Stmt* e) {
  const auto* conversion = dyn_cast<clang::CastExpr>(e);
  const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(e);
  if (call && call->getOperator() == clang::OO_Subscript) return call->getArg(0);
  if (const auto* subscript = dyn_cast<clang::ArraySubscriptExpr>(e)) return subscript->getBase();
  if (const auto* member = dyn_cast<clang::MemberExpr>(e)) return member->getBase();
  if (const auto* parentheses = dyn_cast<clang::ParenExpr>(e)) return parentheses->getSubExpr();
  return conversion && conversion->getCastKind() == clang::CK_ArrayToPointerDecay ? conversion->getSubExpr() : nullptr;
}

/// `also_harmless` gives the operand of a statement whose use counts as a read too, or null.
bool is_only_read(const clang::ValueDecl* variable, const clang::Stmt* code,
                  const std::function<const clang::Stmt*(const clang::Stmt*)>& also_harmless) {
  std::set<const clang::Stmt*> read;
  bool only_read = true;
  for_each_stmt(code, [&](const clang::Stmt* s) {
    if (const auto* conversion = dyn_cast<clang::CastExpr>(s)) {
      const clang::QualType to = conversion->getType();
      const bool adds_const = conversion->getCastKind() == clang::CK_NoOp &&
                              (to->isPointerType() ? to->getPointeeType() : to).isConstQualified();
      if (adds_const || conversion->getCastKind() == clang::CK_LValueToRValue) read.insert(conversion->getSubExpr());
    }
    // What a lambda does with a reference shows in its body.
    if (const auto* lambda = dyn_cast<clang::LambdaExpr>(s))
      for (const auto& [capture, source] : llvm::zip(lambda->captures(), lambda->capture_inits()))
        if (capture.getCaptureKind() == clang::LCK_ByRef && !lambda->isInitCapture(&capture)) read.insert(source);
    read.insert(also_harmless(s));
    if (read.contains(s)) return void(read.insert(whole_of(s)));
    only_read &= entity_of(s) != variable->getCanonicalDecl();
  });
  return only_read;
}

/// The container or array whose size or one of whose numbers `e` gives or changes, if it does nothing else with it.
const clang::Expr* indexed_by(const clang::Expr* e) {
  const auto* call = dyn_cast<clang::CXXMemberCallExpr>(e);
  if (!call)
    return e->getType()->isArithmeticType() && isa<clang::ArraySubscriptExpr, clang::CXXOperatorCallExpr>(e)
               ? dyn_cast_or_null<clang::Expr>(whole_of(e))
               : nullptr;
  const bool is_plain =
      call->getMethodDecl() && is_library(call->getMethodDecl()) &&
      llvm::is_contained({"size", "empty", "resize", "reserve", "clear", "assign", "push_back"},
                         identifier_of(call->getMethodDecl())) &&
      llvm::all_of(call->arguments(), [](const auto* each) { return each->getType()->isArithmeticType(); });
  return is_plain ? call->getImplicitObjectArgument() : nullptr;
}

} // namespace

bool is_only_read(const clang::ValueDecl* variable, const clang::Stmt* code) {
  return is_only_read(variable, code, [](const clang::Stmt*) { return nullptr; });
}

bool is_effectively_constant(const clang::VarDecl* variable) {
  const auto* owner = variable->isStaticLocal() ? dyn_cast<clang::FunctionDecl>(variable->getDeclContext()) : nullptr;
  if (!owner || variable->hasAttrs() || llvm::any_of(owner->decls(), llvm::IsaPred<clang::CXXRecordDecl>)) return false;
  std::set<const clang::Stmt*> loaded;
  bool is_only_loaded = true;
  for_each_stmt(owner->getBody(), [&](const clang::Stmt* s) {
    const auto* conversion = dyn_cast<clang::CastExpr>(s);
    if (conversion && conversion->getCastKind() == clang::CK_LValueToRValue) loaded.insert(conversion->getSubExpr());
    if (!loaded.contains(s)) is_only_loaded &= named_by(s) != variable;
    else if (!isa<clang::CallExpr>(s)) loaded.insert(whole_of(s));
  });
  return is_only_loaded;
}

bool is_changed_only_by_name(const clang::VarDecl* variable, const clang::FunctionDecl* function) {
  if (variable->getType().isConstQualified()) return true;
  const auto changed_here = [](const clang::Stmt* s) -> const clang::Stmt* {
    const auto* name = dyn_cast_or_null<clang::DeclRefExpr>(target_of(s));
    return name && !name->refersToEnclosingVariableOrCapture() ? name : nullptr;
  };
  return variable->hasLocalStorage() && variable->getDeclContext() == function &&
         !variable->getType()->isReferenceType() && is_only_read(variable, function->getBody(), changed_here);
}

bool is_from_pack(const clang::ValueDecl* variable) {
  const auto* owner =
      isa<clang::ParmVarDecl>(variable) ? dyn_cast<clang::FunctionDecl>(variable->getDeclContext()) : nullptr;
  const clang::FunctionDecl* pattern = owner ? owner->getTemplateInstantiationPattern() : nullptr;
  return pattern && llvm::any_of(pattern->parameters(), [&](const clang::ParmVarDecl* p) {
           return p->isParameterPack() && p->getDeclName() == variable->getDeclName();
         });
}

struct variable_uses::function_facts {
  clang::AnalysisDeclContext context;
  std::map<const clang::ValueDecl*, int> mentions;
  std::vector<const clang::DeclRefExpr*> escapes;   ///< names to which a pointer or a reference may be kept
  std::vector<const clang::DeclRefExpr*> addressed; ///< the same, but for captures, and for a container's elements too
  bool catches = false;

  explicit function_facts(const clang::FunctionDecl* function) : context(nullptr, function) {
    std::set<const clang::Stmt*> plain, captured, indexed;
    for_each_stmt(function->getBody(), [&](const clang::Stmt* s) {
      catches |= isa<clang::CXXTryStmt>(s);
      ++mentions[named_by(s)];
      note_plain_uses(s, plain);
      if (const auto* lambda = dyn_cast<clang::LambdaExpr>(s))
        for (const auto& [capture, source] : llvm::zip(lambda->captures(), lambda->capture_inits()))
          if (!lambda->isInitCapture(&capture)) captured.insert(source);
      if (const auto* e = dyn_cast<clang::Expr>(s); e && indexed_by(e) && (e->isPRValue() || plain.contains(e)))
        indexed.insert(indexed_by(e)->IgnoreParenImpCasts());
      const auto* name = dyn_cast<clang::DeclRefExpr>(s);
      if (name && (!plain.contains(name) || name->refersToEnclosingVariableOrCapture())) escapes.push_back(name);
      if (name && !captured.contains(name) && !(name->getType()->isScalarType() ? plain : indexed).contains(name))
        addressed.push_back(name);
    });
    context.getCFGBuildOptions().setAllAlwaysAdd().PruneTriviallyFalseEdges = false;
  }

  /// With a comparison or a projection, even these could hand their arguments to anything.
  static bool keeps_no_address(const clang::CallExpr* call) {
    const clang::FunctionDecl* callee = call->getDirectCallee();
    if (!callee || !callee->isInStdNamespace()) return false;
    const std::string_view name = identifier_of(callee);
    return call->getNumArgs() <= (name == "clamp" ? 3 : 2) &&
           llvm::is_contained({"min", "max", "clamp", "swap", "exchange", "move", "size", "ssize"},
                              llvm::StringRef(name));
  }

  /// Adds the operands of `s` that it only reads or changes. Parents come first, so `plain` already says whether the
  /// result of `s`, which may be one of them, goes any further.
  static void note_plain_uses(const clang::Stmt* s, std::set<const clang::Stmt*>& plain) {
    const auto add = [&](const clang::Stmt* part) {
      const auto* e = dyn_cast_or_null<clang::Expr>(part);
      if (e) plain.insert(e->IgnoreParens());
    };
    const auto* e = dyn_cast<clang::Expr>(s);
    const bool ends_here =
        !e || plain.contains(e) || (e->isPRValue() && (e->getType()->isArithmeticType() || e->getType()->isVoidType()));
    const auto* conversion = dyn_cast<clang::CastExpr>(s);
    const auto* unary = dyn_cast<clang::UnaryOperator>(s);
    const auto* call = dyn_cast<clang::CallExpr>(s);
    if (conversion && conversion->getCastKind() == clang::CK_LValueToRValue) add(conversion->getSubExpr());
    if (unary && unary->isPostfix()) add(unary->getSubExpr());
    if (!ends_here) return;
    const bool passes_on =
        isa<clang::CompoundStmt, clang::ForStmt, clang::WhileStmt, clang::DoStmt, clang::IfStmt, clang::SwitchCase,
            clang::CXXForRangeStmt, clang::ExprWithCleanups, clang::ConditionalOperator>(s) ||
        isa<clang::BinaryOperator>(s) || target_of(s) || (conversion && conversion->getCastKind() == clang::CK_NoOp) ||
        (call && keeps_no_address(call));
    if (passes_on) std::ranges::for_each(s->children(), add);
  }

  bool is_read_after(const clang::Stmt* loop, const clang::VarDecl* variable) {
    auto* liveness = context.getAnalysis<clang::LiveVariables>();
    if (!liveness) return true;
    const clang::CFG& graph = *context.getCFG();
    const auto test = llvm::find_if(graph, [&](const auto* block) { return block->getTerminatorStmt() == loop; });
    const clang::CFGBlock* after = test == graph.end() ? nullptr : (*test)->succ_rbegin()->getReachableBlock();
    if (!after) return true;
    for (const clang::CFGElement& element : *after)
      if (const auto first = element.getAs<clang::CFGStmt>()) return liveness->isLive(first->getStmt(), variable);
    return liveness->isLive(after, variable);
  }
};

bool variable_uses::may_be_pointed_at(const marked_loop& loop, const clang::VarDecl* variable) {
  const clang::SourceManager& sources = variable->getASTContext().getSourceManager();
  const auto* owner = dyn_cast<clang::FunctionDecl>(variable->getDeclContext());
  if (!owner || !owner->getBody() || &owner->getASTContext() != &loop.function->getASTContext() ||
      isa<clang::DecompositionDecl>(variable) || variable->isInitCapture() ||
      llvm::any_of(llvm::drop_end(code_of(owner)),
                   [&](const clang::Stmt* s) { return mentions_of(variable, s) > 0 && !is_only_read(variable, s); }))
    return true;
  // A pointer that is made after the loop counts only if the loop can come again.
  bool may_repeat = owner != loop.function;
  for_each_stmt(owner->getBody(), [&](const clang::Stmt* s) {
    may_repeat |=
        isa<clang::LabelStmt>(s) || (s != loop.loop && is_loop(s) &&
                                     sources.isPointWithin(loop.loop->getBeginLoc(), s->getBeginLoc(), s->getEndLoc()));
  });
  const auto* counted = dyn_cast<clang::ForStmt>(loop.loop);
  const clang::Stmt* init = counted ? counted->getInit() : cast<clang::CXXForRangeStmt>(loop.loop)->getInit();
  const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop.loop);
  std::set<const clang::Stmt*> in_iterations;
  for (const clang::Stmt* part : loop.loop->children())
    if (part != init && !(ranged && part == ranged->getRangeStmt() && !named_by(ranged->getRangeInit())))
      for_each_stmt(part, [&](const clang::Stmt* s) { in_iterations.insert(s); });
  return llvm::any_of(facts_of(owner).addressed, [&](const clang::DeclRefExpr* name) {
    return name->getDecl() == variable && !in_iterations.contains(name) &&
           (may_repeat || sources.isBeforeInTranslationUnit(name->getBeginLoc(), body_of(loop.loop)->getBeginLoc()));
  });
}

variable_uses::function_facts& variable_uses::facts_of(const clang::FunctionDecl* function) {
  auto& facts = functions_[function];
  if (!facts) facts = std::make_shared<function_facts>(function);
  return *facts;
}

void variable_uses::describe(const marked_loop& loop, const clang::ValueDecl* variable, ir::root& root) {
  const auto* local = dyn_cast_or_null<clang::VarDecl>(variable);
  if (!local || !local->hasLocalStorage() || local->getDeclContext() != loop.function ||
      local->hasAttr<clang::CleanupAttr>())
    return;
  function_facts& facts = facts_of(loop.function);
  if (!local->getType()->isScalarType()) {
    const bool owns_elements = local->getType()->isArrayType() || is_std(local->getType(), {"array", "vector"});
    root.only_here = owns_elements && facts.mentions[local] == mentions_of(local, loop.loop);
    return;
  }
  root.may_alias =
      llvm::any_of(facts.escapes, [&](const clang::DeclRefExpr* name) { return name->getDecl() == local; });
  root.read_later = root.may_alias || facts.catches || facts.is_read_after(loop.loop, local);
}

} // namespace pcc::frontend
