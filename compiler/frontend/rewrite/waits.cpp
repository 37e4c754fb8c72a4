#include "frontend/rewrite/waits.hpp"

#include "frontend/source/effects.hpp"

namespace pcc::frontend {
namespace {

/// `e`, or an operand that is evaluated before it, that means the same after a comma. Null if there is none.
const clang::Expr* comma_operand(const clang::Expr* e) {
  while (e) {
    e = e->IgnoreUnlessSpelledInSource();
    const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(e);
    if (!call) break;
    // An assignment evaluates its right side first, which is then not kept waiting.
    e = call->getArg(0);
  }
  const auto* member = dyn_cast_or_null<clang::MemberExpr>(e);
  const clang::ValueDecl* named = member ? member->getMemberDecl() : named_by(e);
  // GCC does not assign to a bit-field through a comma.
  if (member && member->refersToBitField()) return comma_operand(member->getBase());
  // The name in `if (T name = ...)` is no expression, though it is tested.
  if (named)
    return named->isImplicit() || isa<clang::FunctionDecl>(named) || named->getLocation() == e->getExprLoc() ? nullptr
                                                                                                             : e;
  return isa_and_nonnull<clang::ArraySubscriptExpr, clang::UnaryOperator, clang::CallExpr>(e) ? e : nullptr;
}

} // namespace

void insert_waits(const std::set<sharing::site>& places, const std::vector<marked_loop>& instances,
                  source_editor& editor, const std::string& prologue) {
  const clang::Stmt* body = body_of(instances[0].loop);
  const token_log& tokens = editor.tokens;
  const auto number_of = [&](clang::SourceLocation place) { return tokens.number_at(place).value_or(0); };
  const auto after_previous = [&](std::size_t token) { return editor.after(tokens[token - 1].start()); };
  const std::size_t first = number_of(body->getBeginLoc());

  // A jump could pass a statement's wait. A pragma may take a lock, or prescribe the form of a statement.
  bool has_pragma = false, has_jump = contains(body, [](const clang::Stmt* s) { return isa<clang::LabelStmt>(s); });
  for (std::size_t k = first; k <= number_of(body->getEndLoc()); ++k) has_pragma |= tokens[k].follows_pragma;
  std::set<const clang::Stmt*> plain_cases;
  for_each_stmt(body, [&](const clang::Stmt* s) {
    const auto* choice = dyn_cast<clang::SwitchStmt>(s);
    if (choice) plain_cases.insert(choice->getBody()->child_begin(), choice->getBody()->child_end());
    if (const auto* label = dyn_cast<clang::SwitchCase>(s))
      has_jump |= !plain_cases.contains(s), plain_cases.insert(label->getSubStmt());
  });

  std::set<std::size_t> statements;
  std::set<std::pair<clang::SourceLocation, clang::SourceLocation>> expressions;
  for (const sharing::site& each : places) {
    const clang::Expr* e = has_pragma ? nullptr : comma_operand(each.expression);
    if (e && editor.before(e->getBeginLoc()).isValid() && editor.after(e->getEndLoc()).isValid()) {
      expressions.emplace(editor.before(e->getBeginLoc()), editor.after(e->getEndLoc()));
      continue;
    }
    std::size_t start = has_jump ? first : number_of(each.statement->getBeginLoc());
    if (has_pragma) {
      std::size_t outermost = first;
      if (isa<clang::CompoundStmt>(body) && !tokens[first].follows_pragma)
        for (const clang::Stmt* s : body->children())
          if (number_of(s->getBeginLoc()) <= start) outermost = number_of(s->getBeginLoc());
      start = outermost;
    }
    statements.insert(start > first && after_previous(start).isValid() ? start : first);
  }

  const bool waits_at_once = statements.contains(first);
  editor.insert(after_previous(first), (waits_at_once ? "pcc_wait_ordered(); " : "") + prologue);
  if (waits_at_once) return;
  for (const std::size_t start : statements) editor.insert(after_previous(start), " pcc_wait_ordered(); ");
  for (const auto& [from, to] : expressions) {
    editor.insert(from, "(pcc_wait_ordered(), ");
    editor.insert(to, ")", true);
  }
}

} // namespace pcc::frontend
