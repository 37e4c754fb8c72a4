// The passes over the loop, and statements other than loops.
#include "frontend/sharing/interpreter.hpp"

namespace pcc::frontend::sharing {
namespace {

constexpr int most_passes = 40;

} // namespace

interpreter::interpreter(const marked_loop& loop, const thread_copies& copies, symbols& unknowns, memory& store)
    : loop_(loop), copies_(copies), symbols_(unknowns), memory_(store),
      has_threadprivate_(may_have_threadprivate(loop.function->getASTContext().getSourceManager())) {
  frames_.push_back({.function = loop.function});
}

void interpreter::run() {
  for (int pass = 0; !in_order && memory_.start_pass(); ++pass) {
    steps_ = 0, lost_.reset();
    marked_loop_pass();
    if (pass == most_passes) must_run_in_order("it is too complex to analyse");
  }
  if (lost_) memory_.current = *lost_, unseen("pcc cannot tell where this pointer leads");
  // Scratch may be per thread, but a value that the loop only reads is the calling thread's.
  for (const auto& [object, use] : thread_locals_)
    if (!in_order && !memory_.has_escaped(object) &&
        llvm::none_of(memory_.changes, [&](const change& each) { return each.cell.object == object; }))
      in_order = use;
  for (const variable_list* list : {&copies_.counters, &copies_.others})
    for (const clang::VarDecl* each : *list)
      if (memory_.has_escaped(own(each, {}).object)) escaped_copies.push_back(each);
}

void interpreter::must_run_in_order(const std::string& why, bool can_be_vouched_for) {
  const clang::Stmt* where = memory_.current.shown();
  if (!in_order) in_order = {where ? where : loop_.loop, why, can_be_vouched_for};
}

void interpreter::unseen(const std::string& what) {
  if (!memory_.current.statement) must_run_in_order(what + ", in the loop's header");
  else if (!loop_.is_vouched_for) must_run_in_order(what, true);
}

llvm::SaveAndRestore<site> interpreter::at(const clang::Expr* e) {
  return {memory_.current, is_written_ ? site{e, memory_.current.statement} : memory_.current};
}

void interpreter::execute(const clang::Stmt* s) {
  if (!s || in_order || isa<clang::NullStmt, clang::BreakStmt, clang::ContinueStmt>(s)) return;
  if (const auto* e = dyn_cast<clang::Expr>(s)) return discard(e);
  if (const auto* block = dyn_cast<clang::CompoundStmt>(s)) return execute_block(block);
  if (const auto* choice = dyn_cast<clang::IfStmt>(s)) return choose(choice);
  if (isa<clang::ForStmt, clang::CXXForRangeStmt>(s)) return inner_loop(s);
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(s)) {
    for (const clang::Decl* each : declaration->decls())
      if (const auto* variable = dyn_cast<clang::VarDecl>(each)) declare(variable);
  } else if (const auto* exit = dyn_cast<clang::ReturnStmt>(s)) {
    const clang::Expr* result = exit->getRetValue();
    const locations object = top().result_object;
    if (result) memory_.put({own(top().function->getBody(), {})}, evaluate(result, &object), lifetime::initial);
  } else if (const auto* handler = dyn_cast<clang::CXXCatchStmt>(s)) {
    if (const clang::VarDecl* caught = handler->getExceptionDecl()) {
      const location thrown = own(handler, caught->getType().getNonReferenceType());
      top().locals.insert(caught);
      memory_.put({own(caught, caught->getType())}, {{}, {thrown}}, lifetime::initial);
      memory_.escape({caught->getType()->isReferenceType() ? thrown : own(caught, caught->getType())});
    }
    execute(handler->getHandlerBlock());
  } else if (isa<clang::WhileStmt, clang::DoStmt, clang::SwitchStmt, clang::SwitchCase, clang::LabelStmt,
                 clang::GotoStmt, clang::CXXTryStmt, clang::AttributedStmt>(s)) {
    ++branches_;
    for (const clang::Stmt* child : s->children())
      if (const auto* test = dyn_cast_or_null<clang::Expr>(child);
          test && test->getType()->isIntegralOrEnumerationType())
        evaluate(test);
      else execute(child);
  } else {
    unseen(isa<clang::AsmStmt>(s) ? "pcc cannot see what inline assembly does"
                                  : fmt::format("pcc cannot analyse a {}", s->getStmtClassName()));
  }
}

void interpreter::execute_block(const clang::CompoundStmt* block) {
  for (const clang::Stmt* s : block->body()) {
    while (const auto* label = dyn_cast<clang::SwitchCase>(s)) s = label->getSubStmt();
    const llvm::SaveAndRestore here(memory_.current,
                                    is_written_ && memory_.current.statement ? site{nullptr, s} : memory_.current);
    execute(s);
  }
}

bool interpreter::can_be_jumped_into(const clang::Stmt* s) {
  int labels = 0;
  for_each_stmt(s, [&](const clang::Stmt* part) {
    if (isa<clang::LabelStmt, clang::SwitchCase>(part)) ++labels;
    if (const auto* choice = dyn_cast<clang::SwitchStmt>(part))
      for (const clang::SwitchCase* each = choice->getSwitchCaseList(); each; each = each->getNextSwitchCase())
        --labels;
  });
  return labels > 0;
}

void interpreter::choose(const clang::IfStmt* choice) {
  if (choice->isConsteval()) return execute(choice->isNegatedConsteval() ? choice->getThen() : choice->getElse());
  execute(choice->getInit());
  execute(choice->getConditionVariableDeclStmt());
  if (const auto known = decided(choice->getCond()); known && !can_be_jumped_into(choice))
    return execute(*known ? choice->getThen() : choice->getElse());
  evaluate(choice->getCond());
  ++branches_;
  execute(choice->getThen());
  execute(choice->getElse());
}

void interpreter::declare(const clang::VarDecl* variable) {
  if (!variable->hasLocalStorage()) return declare_static(variable);
  top().locals.insert(variable);
  const clang::QualType type = variable->getType();
  for (auto* array = context().getAsVariableArrayType(type); array;
       array = context().getAsVariableArrayType(array->getElementType()))
    evaluate(array->getSizeExpr());
  if (variable->hasAttr<clang::CleanupAttr>()) unseen("pcc cannot analyse the cleanup attribute");
  const locations object{own(variable, type)};
  if (variable->getInit()) initialise(object, type, variable->getInit());
  const auto hidden = unwritten();
  destroy(object, type);
  if (const auto* whole = dyn_cast<clang::DecompositionDecl>(variable))
    for (const clang::BindingDecl* part : whole->flat_bindings())
      if (part->getHoldingVar()) declare(part->getHoldingVar());
}

void interpreter::declare_static(const clang::VarDecl* variable) {
  const clang::Expr* init = variable->getInit();
  if (!init || variable->hasConstantInitialization()) return;
  const locations first{own(variable, variable->getType())};
  initialise(first, variable->getType(), init);
  if (variable->getTLSKind() != clang::VarDecl::TLS_None) return;
  memory_.escape(memory_.pointees(first, variable->getType()));
  // It matters which iteration comes first, unless each would give the variable the same value.
  if (contains(init, [&](const clang::Stmt* s) {
        const auto* named = dyn_cast_or_null<clang::VarDecl>(named_by(s));
        const bool is_outer =
            named && named->hasLocalStorage() && named->getDeclContext()->Encloses(variable->getDeclContext());
        return is_outer || isa<clang::CXXThisExpr>(s) || isa_and_nonnull<clang::BindingDecl>(named_by(s));
      }))
    memory_.record(shared_variable(variable), mode::write);
}

void interpreter::initialise(const locations& object, clang::QualType type, const clang::Expr* init) {
  if (type->isRecordType() || type->isArrayType()) return void(evaluate(init, &object));
  memory_.store(object, evaluate(init), lifetime::initial);
}

} // namespace pcc::frontend::sharing
