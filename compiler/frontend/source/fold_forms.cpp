#include "frontend/source/fold_forms.hpp"

namespace pcc::frontend {
namespace {

/// A built-in or an overloaded operator with two operands.
struct operation_parts {
  clang::OverloadedOperatorKind symbol = clang::OO_None;
  const clang::Expr *left = nullptr, *right = nullptr;

  explicit operation_parts(const clang::Stmt* s) {
    if (const auto* binary = dyn_cast<clang::BinaryOperator>(s)) {
      symbol = clang::BinaryOperator::getOverloadedOperator(binary->getOpcode());
      left = binary->getLHS(), right = binary->getRHS();
    } else if (const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(s);
               call && call->getNumArgs() == 2 && call->getDirectCallee() && is_library(call->getDirectCallee())) {
      symbol = call->getOperator(), left = call->getArg(0), right = call->getArg(1);
    }
  }

  bool is(std::initializer_list<clang::OverloadedOperatorKind> symbols) const {
    return llvm::is_contained(symbols, symbol);
  }
  bool compares() const { return is({clang::OO_Less, clang::OO_LessEqual, clang::OO_Greater, clang::OO_GreaterEqual}); }

  /// Whether it is the fold's operator, or its compound assignment.
  bool applies(fold operation, bool assigns) const {
    using namespace clang;
    switch (operation) {
    case fold::sum: return assigns ? is({OO_PlusEqual, OO_MinusEqual}) : is({OO_Plus, OO_Minus});
    case fold::product: return is({assigns ? OO_StarEqual : OO_Star});
    case fold::bit_and: return is({assigns ? OO_AmpEqual : OO_Amp});
    case fold::bit_or: return is({assigns ? OO_PipeEqual : OO_Pipe});
    case fold::bit_xor: return is({assigns ? OO_CaretEqual : OO_Caret});
    case fold::all: return assigns ? is({OO_AmpEqual}) && left->getType()->isBooleanType() : is({OO_AmpAmp});
    case fold::any: return assigns ? is({OO_PipeEqual}) && left->getType()->isBooleanType() : is({OO_PipePipe});
    default: return false;
    }
  }
};

bool picks(fold operation) { return operation == fold::least || operation == fold::greatest; }

const clang::Expr* bare(const clang::Expr* e) { return e->IgnoreUnlessSpelledInSource()->IgnoreParenCasts(); }

/// Adds what the operator joins to make `e`. What is subtracted is left out.
void add_terms(const clang::Expr* e, fold operation, std::vector<const clang::Expr*>& terms) {
  e = bare(e);
  const operation_parts parts(e);
  const auto* choice = dyn_cast<clang::ConditionalOperator>(e);
  const clang::FunctionDecl* callee = isa<clang::CallExpr>(e) ? callee_of(e) : nullptr;
  const llvm::StringRef name = callee ? identifier_of(callee) : "";
  if (parts.applies(operation, false) || (picks(operation) && parts.compares())) {
    add_terms(parts.left, operation, terms);
    if (parts.symbol != clang::OO_Minus) add_terms(parts.right, operation, terms);
  } else if (picks(operation) && choice) {
    for (const clang::Stmt* part : choice->children()) add_terms(cast<clang::Expr>(part), operation, terms);
  } else if (picks(operation) && callee && is_library(callee) &&
             name.contains(operation == fold::least ? "min" : "max")) {
    for (const clang::Expr* argument : cast<clang::CallExpr>(e)->arguments()) add_terms(argument, operation, terms);
  } else {
    terms.push_back(e);
  }
}

/// As `found = true` does under `||`.
bool settles(const clang::Expr* value, fold operation) {
  const auto* truth = dyn_cast<clang::CXXBoolLiteralExpr>(bare(value));
  const auto* number = dyn_cast<clang::IntegerLiteral>(bare(value));
  if (!truth && !number) return false;
  return operation == ((truth ? truth->getValue() : number->getValue() != 0) ? fold::any : fold::all);
}

} // namespace

fold_forms::fold_forms(const clang::Stmt* code, fold operation) {
  const auto note = [&](const clang::Expr* target, std::initializer_list<const clang::Expr*> values, bool is_update) {
    std::vector<const clang::Expr*> terms;
    for (const clang::Expr* each : values) add_terms(each, operation, terms);
    const auto is_target = [&](const clang::Expr* term) {
      return clang::Expr::isSameComparisonOperand(term, bare(target)) ||
             (entity_of(base_name(term)) && entity_of(base_name(term)) == entity_of(base_name(target)));
    };
    const auto repeats = llvm::count_if(terms, is_target) + (is_update ? 1 : 0);
    if (repeats == 0 || (repeats > 1 && !picks(operation))) return;
    targets.insert(base_name(target));
    for (const clang::Expr* term : terms) (is_target(term) ? targets : operands).insert(base_name(term));
  };
  for_each_stmt(code, [&](const clang::Stmt* s) {
    const operation_parts parts(s);
    if (parts.applies(operation, true)) note(parts.left, {parts.right}, true);
    if (parts.symbol == clang::OO_Equal) note(parts.left, {parts.right}, settles(parts.right, operation));
    if (operation == fold::sum && isa<clang::UnaryOperator>(s) && target_of(s)) note(target_of(s), {}, true);
    if (const auto* test = dyn_cast<clang::IfStmt>(s); test && test->getCond() && picks(operation))
      for_each_stmt(test->getThen(), [&](const clang::Stmt* inner) {
        if (const operation_parts update(inner); update.symbol == clang::OO_Equal)
          note(update.left, {test->getCond(), update.right}, false);
      });
  });
}

const clang::Expr* base_name(const clang::Expr* e) {
  for (e = bare(e); !entity_of(e); e = bare(e)) {
    const auto* unary = dyn_cast<clang::UnaryOperator>(e);
    const auto* call = dyn_cast<clang::CXXOperatorCallExpr>(e);
    if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(e)) e = element->getBase();
    else if (const auto* member = dyn_cast<clang::MemberExpr>(e)) e = member->getBase();
    else if (unary && unary->getOpcode() == clang::UO_Deref) e = unary->getSubExpr();
    else if (call && call->getOperator() == clang::OO_Subscript) e = call->getArg(0);
    else break;
  }
  return e;
}

bool is_only_folded(const clang::ValueDecl* variable, const clang::Stmt* code, fold operation) {
  const fold_forms forms(code, operation);
  return !contains(code, [&](const clang::Stmt* s) { return entity_of(s) == variable && !forms.targets.contains(s); });
}

} // namespace pcc::frontend
