// Every thread steps through the whole loop, and runs the body for the iterations that it takes. What touches state
// that iterations share waits for all earlier iterations, which gives it its serial meaning whatever it does.
#include "frontend/rewrite/cpu_loop.hpp"

#include "frontend/lower/lower.hpp"
#include "frontend/source/shared_state.hpp"

namespace pcc::frontend {
namespace {

/// What becomes of a scalar of the function around the loop, of which each thread has a copy.
enum class copy_kind : std::uint8_t { counter, last_value, sum };
using copies = std::map<std::string, copy_kind>;

bool is_name_of(const clang::Expr* e, const clang::VarDecl* v) {
  const auto* name = dyn_cast<clang::DeclRefExpr>(e->IgnoreParens());
  return name && name->getDecl() == v;
}

/// Whether each use of `v` is a statement that adds to it.
bool is_sum(const clang::VarDecl* v, const clang::Stmt* body) {
  int additions = 0;
  const auto count = [&](const clang::Stmt* s) {
    const auto* e = dyn_cast_or_null<clang::Expr>(s);
    const auto* step = e ? dyn_cast<clang::UnaryOperator>(e->IgnoreImplicit()) : nullptr;
    const auto* update = e ? dyn_cast<clang::CompoundAssignOperator>(e->IgnoreImplicit()) : nullptr;
    const bool adds = update &&
                      (update->getOpcode() == clang::BO_AddAssign || update->getOpcode() == clang::BO_SubAssign) &&
                      update->getComputationResultType()->isIntegerType() == v->getType()->isIntegerType();
    additions += (adds && is_name_of(update->getLHS(), v)) ||
                         (step && step->isIncrementDecrementOp() && is_name_of(step->getSubExpr(), v))
                     ? 1
                     : 0;
  };
  count(body);
  for_each_stmt(body, [&](const clang::Stmt* s) {
    if (const auto* choice = dyn_cast<clang::IfStmt>(s)) count(choice->getThen()), count(choice->getElse());
    if (isa<clang::ForStmt, clang::CXXForRangeStmt>(s)) count(body_of(s));
    if (isa<clang::CompoundStmt>(s)) std::ranges::for_each(s->children(), count);
  });
  return v->getType()->isArithmeticType() && !v->getType()->isBooleanType() && additions == mentions_of(v, body);
}

/// Whether each iteration sets `v` before it does anything else with it.
bool is_set_first(const clang::VarDecl* v, const clang::Stmt* s) {
  if (const auto* loop = dyn_cast<clang::ForStmt>(s)) return loop->getInit() && is_set_first(v, loop->getInit());
  if (const auto* e = dyn_cast<clang::Expr>(s)) {
    const auto* assignment = dyn_cast<clang::BinaryOperator>(e->IgnoreImplicit());
    return assignment && assignment->getOpcode() == clang::BO_Assign && is_name_of(assignment->getLHS(), v) &&
           mentions_of(v, e) == 1;
  }
  bool may_skip = !isa<clang::CompoundStmt>(s);
  for (const clang::Stmt* inner : s->children()) {
    if (mentions_of(v, inner) > 0) return !may_skip && is_set_first(v, inner);
    for_each_stmt(inner, [&](const clang::Stmt* part) { may_skip |= isa<clang::ContinueStmt, clang::GotoStmt>(part); });
  }
  return false;
}

/// Lowering stops at what it refuses, and so may not have seen these.
void refuse_exits(const clang::Stmt* s, const marked_loop& loop, bool can_break, sites& places) {
  if (!s || isa<clang::LambdaExpr>(s)) return;
  const auto* jump = dyn_cast<clang::GotoStmt>(s);
  const clang::SourceManager& sources = loop.function->getASTContext().getSourceManager();
  const char* keyword = isa<clang::ReturnStmt>(s)                ? "return"
                        : isa<clang::BreakStmt>(s) && !can_break ? "break"
                                                                 : nullptr;
  if (jump && !sources.isPointWithin(jump->getLabel()->getLocation(), loop.loop->getBeginLoc(), loop.loop->getEndLoc()))
    keyword = "goto";
  if (keyword) throw early_exit(keyword, places.add(s), places.add(loop.marked));
  can_break |= is_loop(s) || isa<clang::SwitchStmt>(s);
  for (const clang::Stmt* child : s->children()) refuse_exits(child, loop, can_break, places);
}

variable_list counters_of(const marked_loop& loop, sites& places) {
  const auto* counted = dyn_cast<clang::ForStmt>(loop.loop);
  if (!counted) return {cast<clang::CXXForRangeStmt>(loop.loop)->getLoopVariable()};
  variable_list counters;
  for (const clang::Expr* clause : {counted->getCond(), counted->getInc()})
    for (const clang::VarDecl* v : outer_variables(clause)) {
      const bool steps = !v->getType().isConstQualified() && !is_only_read(v, clause) &&
                         (v->getType()->isScalarType() || clause == counted->getInc());
      if (steps && !llvm::is_contained(counters, v)) counters.push_back(v);
      if (v->getType()->isScalarType() && !is_only_read(v, counted->getBody()))
        throw ir::refusal(
            {places.add(loop.marked),
             fmt::format("the body changes '{}', on which the parallel loop's condition depends", identifier_of(v))});
    }
  if (counters.empty() || !llvm::all_of(counters, [](const clang::VarDecl* v) { return v->hasLocalStorage(); }))
    throw ir::refusal({places.add(loop.marked), "this parallel loop must step a local variable"});
  return counters;
}

copies copies_for(const marked_loop& loop, site_context& context) {
  copies found;
  const clang::Stmt* body = body_of(loop.loop);
  const variable_list counters = counters_of(loop, context.places);
  for (const clang::VarDecl* v : isa<clang::ForStmt>(loop.loop) ? counters : variable_list()) {
    if (v->getType()->isScalarType() && context.uses.has_other_names(loop, v))
      throw ir::refusal(
          {context.places.add(loop.marked),
           fmt::format(
               "each thread needs its own '{}', but a reference or a lambda from outside the loop may lead to it",
               identifier_of(v))},
          {{context.places.add(loop.marked), "declare the counter in the loop, and pass it as an argument"}});
    found[v->getNameAsString()] = copy_kind::counter;
  }
  for (const clang::VarDecl* v : outer_variables(body)) {
    if (!v->getType()->isScalarType() || is_only_read(v, body) || !is_changed_only_by_name(v, loop.function) ||
        mentions_of(v, loop.loop) > mentions_of(v, body) || llvm::is_contained(counters, v) ||
        context.uses.has_other_names(loop, v))
      continue;
    if (is_sum(v, body)) found[v->getNameAsString()] = copy_kind::sum;
    else if (is_set_first(v, body)) found[v->getNameAsString()] = copy_kind::last_value;
  }
  return found;
}

/// Returns the first place that waits, if any.
const clang::Stmt* add_waits(const std::vector<marked_loop>& instances, const copies& copied, site_context& context) {
  std::map<clang::SourceLocation, const clang::Expr*> waits;
  for (const marked_loop& loop : instances) {
    const clang::Stmt* body = body_of(loop.loop);
    variable_list own = outer_variables(body);
    std::erase_if(own, [&](const clang::VarDecl* v) { return !copied.contains(v->getNameAsString()); });
    const auto uses = uses_of_shared_state(body, counters_of(loop, context.places), own);
    // A construction need not be written as an expression.
    const auto is_written = [&](const clang::Expr* e) {
      return !isa<clang::CXXConstructExpr>(e) && context.editor.before(e->getBeginLoc()).isValid();
    };
    if (!uses || !llvm::all_of(*uses, is_written)) {
      context.editor.insert(context.editor.before(body->getBeginLoc()), "pcc_wait_ordered(); ");
      return body;
    }
    for (const clang::Expr* e : *uses) waits.emplace(e->getBeginLoc(), e);
  }
  for (const auto& [start, e] : waits) {
    context.editor.insert(context.editor.before(start), "(pcc_wait_ordered(), ");
    context.editor.insert(context.editor.after(e->getEndLoc()), ")", true);
  }
  return waits.empty() ? nullptr : waits.begin()->second;
}

} // namespace

void translate_host_loop(const std::vector<marked_loop>& instances, site_context& context) {
  const marked_loop& first = instances[0];
  const ir::location where = context.places.add(first.marked);
  refuse_exits(body_of(first.loop), first, false, context.places);
  copies copied = copies_for(first, context);
  for (const marked_loop& other : llvm::drop_begin(instances)) {
    const copies theirs = copies_for(other, context);
    std::erase_if(copied, [&](const auto& entry) { return !llvm::is_contained(theirs, entry); });
  }
  if (context.settings.only_diagnose) return;
  source_editor& editor = context.editor;
  const clang::SourceLocation start = editor.before(first.marked->getBeginLoc()), end = editor.after(first.loop);
  if (start.isInvalid() || end.isInvalid() || !editor.tokens.number_at(start))
    throw ir::refusal(
        {where, "pcc cannot rewrite this parallel loop, which is in a system header or in a macro with a _Pragma"});

  std::string before, element;
  clang::SourceLocation close;
  if (const auto* counted = dyn_cast<clang::ForStmt>(first.loop)) {
    if (counted->getInit()) {
      before = editor.cut(editor.after(counted->getLParenLoc()), editor.after(counted->getInit()));
      editor.insert(editor.after(counted->getLParenLoc()), ";");
    }
    close = counted->getRParenLoc();
  } else {
    const auto* range = cast<clang::CXXForRangeStmt>(first.loop);
    close = range->getRParenLoc();
    const clang::SourceLocation open = editor.tokens[editor.tokens.number_at(range->getForLoc()).value() + 1].start();
    const clang::SourceLocation declaration = range->getInit() ? editor.after(range->getInit()) : editor.after(open);
    before = editor.cut(editor.after(open), declaration);
    element = editor.cut(declaration, editor.before(range->getColonLoc())) +
              " = static_cast<decltype(pcc_element)&&>(pcc_element);";
    before +=
        fmt::format(" auto&& pcc_range = {};", editor.cut(editor.after(range->getColonLoc()), editor.before(close)));
    editor.insert(editor.before(range->getColonLoc()), "auto&& pcc_element ");
    editor.insert(editor.before(close), "pcc_range");
  }
  editor.insert(editor.after(close), fmt::format(" if (pcc_worker.takes_next()) {{ {} ", element));
  const clang::Stmt* waits = add_waits(instances, copied, context);

  std::string captures, merges;
  for (const auto& [name, kind] : copied) {
    before += fmt::format(" auto& pcc_outer_{0} = {0};", name);
    captures +=
        fmt::format(fmt::runtime(kind == copy_kind::counter ? ", {0}" : ", {0} = ::pcc::detail::zero_like({0})"), name);
    merges +=
        fmt::format(fmt::runtime(kind == copy_kind::sum          ? " pcc_outer_{0} += {0};"
                                 : kind == copy_kind::last_value ? " if (pcc_worker.took_last()) pcc_outer_{0} = {0};"
                                                                 : " pcc_outer_{0} = {0};"),
                    name);
  }
  const bool sums = llvm::any_of(copied, [](const auto& entry) { return entry.second == copy_kind::sum; });
  editor.insert(start, fmt::format("{{ {} ::pcc::detail::run_on_threads({{PCC_ABI_VERSION, {}, {}}}, "
                                   "[&{}](::pcc::detail::worker& pcc_worker) mutable {{ ",
                                   before, waits != nullptr, sums, captures));
  // The end goes in place of the loop's last token, so that whatever is put after the loop stays outside.
  const clang::SourceLocation last = editor.before(editor.tokens[editor.tokens.number_at(end).value() - 1].start());
  editor.insert(last, fmt::format("{} }} pcc_worker.finish();{} }}); }}", editor.cut(last, end), merges));
  context.code.headers.insert("host_loop");

  if (!context.settings.explain) return;
  context.result.explanation +=
      fmt::format("{}:{}: parallel loop in {}\n  its body stays C++, and runs on the CPU's threads\n", *where.file,
                  where.line, display_name(first.function));
  if (waits)
    context.result.explanation += fmt::format(
        "  at '{}' on line {}, an iteration waits for all earlier ones, since they share what that changes\n",
        context.places.text_at(context.places.add(waits)), context.places.add(waits).line);
}

} // namespace pcc::frontend
