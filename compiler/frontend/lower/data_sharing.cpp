// The copies that OpenMP's data-sharing clauses make, for the one thread that runs all iterations.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/fold_forms.hpp"
#include "frontend/source/openmp_loop.hpp"
#include "frontend/source/variable_uses.hpp"
#include "parallelise/reduce/fold.hpp"

namespace pcc::frontend {
namespace {

/// The built-in operator that folds two copies. For a minimum or a maximum, it says that the second is better.
std::pair<clang::BinaryOperatorKind, ir::op> operators_of(fold operation) {
  switch (operation) {
  case fold::product: return {clang::BO_Mul, ir::op::multiply};
  case fold::bit_and: return {clang::BO_And, ir::op::bit_and};
  case fold::bit_or: return {clang::BO_Or, ir::op::bit_or};
  case fold::bit_xor: return {clang::BO_Xor, ir::op::bit_xor};
  case fold::all: return {clang::BO_LAnd, ir::op::multiply};
  case fold::any: return {clang::BO_LOr, ir::op::add};
  case fold::least: return {clang::BO_GT, ir::op::minimum};
  case fold::greatest: return {clang::BO_LT, ir::op::maximum};
  default: return {clang::BO_Add, ir::op::add};
  }
}

} // namespace

void lowering::with_loop_copies(const std::function<void()>& lower) {
  if (!loop_.openmp) return lower();
  std::function<void()> inside = [&] { with_copies(loop_.openmp->scratch, loop_.loop, true, lower); };
  for (const openmp_directive* each : llvm::reverse(loop_.openmp->directives))
    inside = [this, each, inner = std::move(inside)] { with_copies(each->items, loop_.loop, true, inner); };
  inside();
}

void lowering::with_copies(llvm::ArrayRef<openmp_item> items, const clang::Stmt* code, bool is_marked,
                           const std::function<void()>& lower) {
  std::function<void()> inside = lower;
  for (const openmp_item& item : items) {
    const auto is_last = [&](const openmp_item& other) {
      return other.variable == item.variable && other.clause != omp::OMPC_firstprivate;
    };
    if (item.is_scanned || !names(code, item.variable) || is_declared_in(item.variable, code) ||
        item.clause == omp::OMPC_lastprivate ||
        (item.clause == omp::OMPC_firstprivate && (llvm::any_of(items, is_last) || is_only_read(item.variable, code) ||
                                                   item.original->getType().isConstant(context()))))
      continue;
    inside = [this, &item, code, is_marked, inner = std::move(inside)] {
      const clang::QualType type = item.original->getType();
      if (item.clause == omp::OMPC_linear) return item.is_counter ? inner() : with_linear(item, code, is_marked, inner);
      if (item.clause == omp::OMPC_reduction) {
        // Arrays and complex numbers are only folded, or the loop would not have come here.
        const bool needs_copy = !item.is_part && (item.declared || type->isRealType()) &&
                                (is_marked || !is_only_folded(item.variable, code, item.operation));
        return needs_copy ? with_reduction(item, code, inner) : inner();
      }
      const openmp_trust trust = loop_.openmp->trust;
      if (!item.buffer.isNull() && trust == openmp_trust::none) return inner();
      const bool is_scalar = item.buffer.isNull() && (scalar_type(type) || type->isAnyComplexType());
      const bool is_private = item.clause == omp::OMPC_private && !item.is_counter;
      if (is_marked && is_private && trust >= (is_scalar ? openmp_trust::everything : openmp_trust::memory) &&
          type.isTrivialType(context())) {
        result_.trusts_private_copies = true;
        iteration_copies_.push_back(&item);
        return inner();
      }
      if (is_marked && !item.is_counter && (type->isConstantArrayType() || is_std(type, {"array", "vector"})) &&
          !(is_private && is_std(type, {"vector"}))) {
        result_.borrowed.insert(item.variable);
        return inner();
      }
      const place own = private_copy(item);
      // With a value from the start, what one iteration leaves for the next shows as a dependence.
      if (item.clause == omp::OMPC_firstprivate) copy(own, lvalue(item.original), type);
      else if (is_marked) zero_fill(own, type);
      with_binding(item.variable, own, code, inner);
    };
  }
  inside();
}

place lowering::private_copy(const openmp_item& item) {
  const clang::QualType type = item.original->getType();
  const bool is_set_first = item.clause != omp::OMPC_private || item.is_counter;
  if (type->isVariablyModifiedType() ||
      !(is_set_first ? type.isTriviallyCopyableType(context()) : type.isTrivialType(context())))
    refuse(fmt::format("construct a private copy of '{}'", identifier_of(item.variable)));
  return new_object(item.variable->getNameAsString(), type);
}

void lowering::with_iteration_copies(const clang::Stmt* body, const std::function<void()>& lower) {
  std::function<void()> inside = lower;
  for (const openmp_item* item : iteration_copies_)
    inside = [this, item, body, inner = std::move(inside)] {
      const place own = private_copy(*item);
      if (!item->buffer.isNull()) write(own, new_object(own.name, item->buffer).pointer);
      with_binding(item->variable, own, body, inner);
    };
  inside();
}

void lowering::with_binding(const clang::ValueDecl* entity, const place& copy, const clang::Stmt* code,
                            const std::function<void()>& lower) {
  std::map<const clang::ValueDecl*, std::optional<place>> outside;
  auto& variables = frames_.back().variables;
  const auto bind = [&](const clang::ValueDecl* d) {
    outside.try_emplace(d, variables.contains(d) ? std::optional(variables.at(d)) : std::nullopt);
    variables[d] = copy;
  };
  bind(entity);
  for_each_stmt(code, [&](const clang::Stmt* s) {
    if (named_by(s) && entity_of(s) == entity) bind(named_by(s));
  });
  lower();
  for (const auto& [d, before] : outside) {
    if (before) variables[d] = *before;
    else variables.erase(d);
  }
}

void lowering::with_reduction(const openmp_item& item, const clang::Stmt* code, const std::function<void()>& lower) {
  if (item.declared) return with_declared_reduction(item, code, lower);
  const clang::QualType type = item.original->getType();
  const ir::type t = required_type(type);
  const auto [symbol, operation] = operators_of(item.operation);
  const place own = private_copy(item);
  const bool starts_true = item.operation == fold::product || item.operation == fold::all ||
                           item.operation == fold::bit_and || item.operation == fold::least;
  write(own, t == ir::type::boolean     ? ir::boolean(starts_true)
             : operation == ir::op::add ? ir::zero(t)
                                        : parallelise::neutral(operation, t));
  with_binding(item.variable, own, code, lower);

  const place original = lvalue(item.original);
  const expr a = read(original, type), b = read(own, type);
  const auto truth = [&](const expr& value) { return ir::convert(ir::type::boolean, value); };
  const expr both = symbol == clang::BO_LAnd  ? ir::both(truth(a), truth(b))
                    : symbol == clang::BO_LOr ? ir::either(truth(a), truth(b))
                                              : arithmetic(symbol, a, type, b, type);
  write(original, clang::BinaryOperator::isRelationalOp(symbol) ? ir::select(both, b, a) : ir::convert(t, both));
}

void lowering::with_declared_reduction(const openmp_item& item, const clang::Stmt* code,
                                       const std::function<void()>& lower) {
  const clang::OMPDeclareReductionDecl& declared = *item.declared;
  const clang::QualType type = item.original->getType();
  if (!context().hasSameUnqualifiedType(type, declared.getType()))
    refuse(fmt::format("reduce '{}' as its base class", identifier_of(item.variable)));
  const place own = private_copy(item);
  const auto evaluate_with = [&](const clang::Expr* for_own, const clang::Expr* for_original,
                                 const std::function<void()>& evaluation) {
    with_binding(entity_of(for_original), lvalue(item.original), nullptr,
                 [&] { with_binding(entity_of(for_own), own, nullptr, [&] { with_cleanups(evaluation); }); });
  };
  zero_fill(own, type);
  if (const clang::Expr* first = declared.getInitializer()) {
    evaluate_with(declared.getInitPriv(), declared.getInitOrig(), [&] {
      if (declared.getInitializerKind() == clang::OMPDeclareReductionInitKind::Call) discard(first);
      else initialize(own, type, cast<clang::VarDecl>(named_by(declared.getInitPriv()))->getInit());
    });
  } else if (!type.isTrivialType(context())) {
    refuse(fmt::format("construct a private copy of '{}'", identifier_of(item.variable)),
           "give the declared reduction an initializer");
  }
  with_binding(item.variable, own, code, lower);
  evaluate_with(declared.getCombinerIn(), declared.getCombinerOut(), [&] { discard(declared.getCombiner()); });
}

// Each iteration starts from a value that only its number decides, and the last one's stays.
void lowering::with_linear(const openmp_item& item, const clang::Stmt* code, bool is_marked,
                           const std::function<void()>& lower) {
  const clang::QualType type = item.original->getType();
  const expr step = item.step ? evaluate(item.step) : ir::integer(1);
  const openmp_directive* innermost = is_marked ? loop_.openmp->directives.back() : nullptr;
  if (!step || !isa<clang::ForStmt>(code) || (innermost && innermost->has(omp::OMPC_collapse)))
    refuse(fmt::format("step the linear variable '{}' in this way", identifier_of(item.variable)));
  const place own = lvalue(item.original), next = private_copy(item);
  copy(next, own, type);
  ir::append(iteration_starts_[body_of(code)], collect([&] {
               copy(own, next, type);
               const expr value = read(next, type);
               write(next, type->isPointerType() ? ir::advance(value, scaled(step, type))
                                                 : value + ir::convert(value->type, step));
             }));
  lower();
  iteration_starts_.erase(body_of(code));
}

} // namespace pcc::frontend
