// Every thread steps through the whole loop, and runs the body for the iterations that it takes. Before it touches what
// iterations may share, an iteration waits for all earlier ones. Where that is not enough, the loop stays as it is.
#include "frontend/rewrite/cpu_loop.hpp"

#include "emit/printer.hpp"
#include "frontend/lower/lower.hpp"
#include "frontend/rewrite/other_files.hpp"
#include "frontend/rewrite/waits.hpp"
#include "frontend/sharing/ordering.hpp"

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
  if (!counted) return {};
  variable_list counters;
  for (const clang::Expr* clause : {counted->getCond(), counted->getInc()})
    for (const clang::VarDecl* v : outer_variables(clause)) {
      const bool steps = !v->getType().isConstQualified() && !is_only_read(v, clause) &&
                         (v->getType()->isScalarType() || clause == counted->getInc());
      if (steps && !llvm::is_contained(counters, v)) counters.push_back(v);
      if (contains(counted->getBody(),
                   [&](const clang::Stmt* s) { return target_of(s) && is_name_of(target_of(s), v); }))
        throw ir::refusal(
            {places.add(loop.marked),
             fmt::format("the body changes '{}', on which the parallel loop's condition depends", identifier_of(v))});
    }
  if (counters.empty() || !llvm::all_of(counters, [](const clang::VarDecl* v) { return v->hasLocalStorage(); }))
    throw ir::refusal({places.add(loop.marked), "this parallel loop must step a local variable"});
  return counters;
}

/// The scalars that are private if nothing else leads to them.
copies copies_for(const marked_loop& loop, sites& places) {
  copies found;
  const clang::Stmt* body = body_of(loop.loop);
  for (const clang::VarDecl* v : counters_of(loop, places)) found[v->getNameAsString()] = copy_kind::counter;
  for (const clang::VarDecl* v : outer_variables(body)) {
    if (!v->getType()->isScalarType() || v->getType().isVolatileQualified() || is_only_read(v, body) ||
        !is_changed_only_by_name(v, loop.function) || mentions_of(v, loop.loop) > mentions_of(v, body))
      continue;
    if (is_sum(v, body)) found.emplace(v->getNameAsString(), copy_kind::sum);
    else if (is_set_first(v, body)) found.emplace(v->getNameAsString(), copy_kind::last_value);
  }
  return found;
}

/// Takes the variables that turn out to be shared out of `copied`.
sharing::ordering order_instance(const marked_loop& loop, copies& copied, bool may_test, site_context& context) {
  sharing::thread_copies own{counters_of(loop, context.places)};
  for (const clang::VarDecl* v : outer_variables(body_of(loop.loop)))
    if (v->hasLocalStorage() && copied.contains(v->getNameAsString()) && !llvm::is_contained(own.counters, v))
      own.others.push_back(v);
  sharing::ordering found =
      sharing::order_iterations(loop, own, {context.settings.strict_aliasing, may_test}, context.uses, context.places);
  for (const clang::VarDecl* v : found.exposed)
    if (!llvm::is_contained(own.counters, v)) copied.erase(v->getNameAsString());
    else if (!found.in_order)
      found.in_order = {
          loop.loop,
          fmt::format("each thread needs its own '{}', which is also used from outside the loop", identifier_of(v))};
  return found;
}

/// One text serves all instantiations, so they must agree on its copies and tests.
sharing::ordering order_instances(const std::vector<marked_loop>& instances, copies& copied, bool may_test,
                                  site_context& context) {
  const std::size_t count = copied.size();
  sharing::ordering all;
  for (const marked_loop& loop : instances) {
    sharing::ordering found = order_instance(loop, copied, may_test, context);
    if (copied.size() < count) return order_instances(instances, copied, may_test, context);
    if (found.in_order) return found;
    if (&loop != instances.data() && found.tests != all.tests)
      return order_instances(instances, copied, false, context);
    all.tests = found.tests;
    all.waits.merge(found.waits);
    llvm::append_range(all.unproved, found.unproved);
  }
  return all;
}

void warn_of(const sharing::obstacle& cause, const std::string& effect, const marked_loop& loop, sites& places) {
  std::vector<ir::remark> notes;
  if (cause.can_be_vouched_for)
    notes.push_back(
        {places.add(loop.marked),
         R"(if the iterations do not depend on each other through that, write [[parallel("cpu", "independent")]])"});
  places.warn({places.add(cause.where), fmt::format("{}: {}", effect, cause.text)}, notes);
}

void explain(const marked_loop& loop, const sharing::ordering& order, site_context& context) {
  const ir::location where = context.places.add(loop.marked);
  std::string& text = context.result.explanation;
  text += fmt::format("{}:{}: parallel loop in {}\n  its body stays C++, and runs {}\n", *where.file, where.line,
                      display_name(loop.function),
                      order.in_order ? "in order: " + order.in_order->text : "on the CPU's threads");
  std::set<std::pair<int, std::string>> waits;
  for (const sharing::site& each : order.waits)
    waits.emplace(context.places.add(each.shown()).line, context.places.excerpt(each.shown()));
  for (const auto& [line, excerpt] : waits)
    text += fmt::format("  at '{}' on line {}, an iteration waits for all earlier ones\n", excerpt, line);
  if (!order.tests.empty())
    text += "  it runs in order if a test before the loop finds that iterations may use the same memory\n";
}

void leave_unfinished(const marked_loop& loop, site_context& context) {
  const clang::SourceLocation start = context.editor.before(loop.marked->getBeginLoc());
  if (context.settings.only_diagnose || start.isInvalid()) return;
  context.editor.insert(start,
                        fmt::format("switch ({}{}) case 0: ",
                                    loop.function->isConstexpr() ? "__builtin_is_constant_evaluated() ? 0 : " : "",
                                    unfinished_launch(loop, context)));
}

/// C has no lambda in which to hand a body to other threads.
void keep_in_order(const marked_loop& loop, site_context& context) {
  context.places.warn({context.places.add(loop.marked),
                       "this loop runs in order: in C, only a body that could be a kernel runs on the CPU's threads"},
                      {{context.places.add(loop.marked), "remove \"cpu\" to see what a kernel cannot do"}});
  const clang::SourceLocation start = context.editor.before(loop.marked->getBeginLoc());
  if (context.settings.only_diagnose || start.isInvalid()) return;
  context.code.headers.insert("site");
  context.editor.insert(start, "switch (pcc_count_loop_in_order(), 0) case 0: ");
}

} // namespace

void translate_host_loop(const std::vector<marked_loop>& instances, bool needs_other_files, site_context& context) {
  const marked_loop& first = instances[0];
  const ir::location where = context.places.add(first.marked);
  refuse_exits(body_of(first.loop), first, false, context.places);
  const bool may_wait = context.settings.link.is_to_come;
  if (is_c(first.function) && may_wait && needs_other_files) return leave_unfinished(first, context);
  if (is_c(first.function)) return keep_in_order(first, context);
  copies copied = copies_for(first, context.places);
  for (const marked_loop& other : llvm::drop_begin(instances)) {
    const copies theirs = copies_for(other, context.places);
    std::erase_if(copied, [&](const auto& entry) { return !llvm::is_contained(theirs, entry); });
  }
  const int questions = whole_program().questions;
  const sharing::ordering order = order_instances(instances, copied, true, context);
  if (order.in_order && may_wait && (needs_other_files || whole_program().questions > questions))
    return leave_unfinished(first, context);
  if (order.in_order) warn_of(*order.in_order, "this loop runs in order", first, context.places);
  else
    for (const sharing::obstacle& each : order.unproved)
      warn_of(each, "iterations run in order from here", first, context.places);
  if (context.settings.only_diagnose) return;
  source_editor& editor = context.editor;
  const clang::SourceLocation start = editor.before(first.marked->getBeginLoc()), end = editor.after(first.loop);
  if (start.isInvalid() || end.isInvalid() || !editor.tokens.number_at(start))
    throw ir::refusal(
        {where, "pcc cannot rewrite this parallel loop, which is in a system header or in a macro with a _Pragma"});
  context.code.headers.insert("host_loop");
  if (context.settings.explain) explain(first, order, context);
  if (order.in_order)
    return editor.insert(start,
                         fmt::format("switch ({}::pcc::detail::count_loop_in_order()) case 0: ",
                                     first.function->isConstexpr() ? "__builtin_is_constant_evaluated() ? 0 : " : ""));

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
  editor.insert(editor.after(close), " if (pcc_worker.takes_next()) { ");
  insert_waits(order.waits, instances, editor, element);

  std::string captures, merges;
  for (const auto& [name, kind] : copied) {
    before += fmt::format(" auto& pcc_outer_{0} = {0};", name);
    if (kind == copy_kind::sum) {
      before += fmt::format(" auto pcc_total_{0} = ::pcc::detail::as_sum({0});", name);
      captures += fmt::format(", {0} = ::pcc::detail::zero_like(pcc_total_{0})", name);
      merges += fmt::format(" ::pcc::detail::merge_sum(pcc_outer_{0}, pcc_total_{0}, {0});", name);
    } else if (kind == copy_kind::last_value) {
      captures += fmt::format(", {0} = ::pcc::detail::zero_like({0})", name);
      merges += fmt::format(" if (pcc_worker.took_last()) pcc_outer_{0} = {0};", name);
    } else {
      captures += ", " + name;
      merges += fmt::format(" pcc_outer_{0} = {0};", name);
    }
  }
  const bool sums = llvm::any_of(copied, [](const auto& entry) { return entry.second == copy_kind::sum; });
  const std::string may_overlap = order.tests.empty() ? "0" : fmt::format("!({})", fmt::join(order.tests, " && "));
  editor.insert(start, fmt::format("{{ {} ::pcc::detail::run_on_threads({{PCC_ABI_VERSION, {}, {}, {}, {}}}, "
                                   "[&{}](::pcc::detail::worker& pcc_worker) mutable {{ ",
                                   before, sums, may_overlap, emit::quote(*where.file), where.line, captures));
  // The end goes in place of the loop's last token, so that whatever is put after the loop stays outside.
  const clang::SourceLocation last = editor.before(editor.tokens[editor.tokens.number_at(end).value() - 1].start());
  editor.insert(last, fmt::format("{} }} pcc_worker.finish();{} }}); }}", editor.cut(last, end), merges));
}

} // namespace pcc::frontend
