// Expressions of scalar type, and assignments.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {
namespace {

/// Arithmetic is never narrower than 32 bits.
ir::expr promoted(ir::expr e) {
  if (e->type == ir::type::f16) return ir::convert(ir::type::f32, std::move(e));
  if (e->type == ir::type::pointer) return ir::convert(ir::type::i64, std::move(e));
  return ir::size_of(e->type) < 4 ? ir::convert(ir::type::i32, std::move(e)) : e;
}

ir::op op_of(clang::BinaryOperatorKind kind) {
  using ir::op;
  static const std::map<clang::BinaryOperatorKind, op> ops{
      {clang::BO_Add, op::add},         {clang::BO_Sub, op::subtract},  {clang::BO_Mul, op::multiply},
      {clang::BO_Div, op::divide},      {clang::BO_Rem, op::remainder}, {clang::BO_Shl, op::shift_left},
      {clang::BO_Shr, op::shift_right}, {clang::BO_And, op::bit_and},   {clang::BO_Or, op::bit_or},
      {clang::BO_Xor, op::bit_xor},     {clang::BO_EQ, op::equal},      {clang::BO_NE, op::not_equal},
      {clang::BO_LT, op::less},         {clang::BO_LE, op::less_equal}, {clang::BO_GT, op::less},
      {clang::BO_GE, op::less_equal}};
  return ops.at(kind);
}

/// As `int line = __builtin_LINE()` does, whose value is lost without the call around it.
bool names_its_use(const clang::CXXDefaultArgExpr* argument) {
  return argument->hasRewrittenInit() && argument->isPRValue() && argument->getType()->isScalarType() &&
         argument->isEvaluatable(argument->getParam()->getASTContext());
}

} // namespace

const clang::Expr* lowering::unwrap(const clang::Expr* e) const {
  for (;;) {
    e = e->IgnoreParens();
    if (const auto* full = dyn_cast<clang::ExprWithCleanups>(e)) e = full->getSubExpr();
    else if (const auto* fixed = dyn_cast<clang::ConstantExpr>(e); fixed && !evaluate(fixed)) e = fixed->getSubExpr();
    else if (const auto* bound = dyn_cast<clang::CXXBindTemporaryExpr>(e)) e = bound->getSubExpr();
    else if (const auto* parameter = dyn_cast<clang::SubstNonTypeTemplateParmExpr>(e)) e = parameter->getReplacement();
    else if (const auto* argument = dyn_cast<clang::CXXDefaultArgExpr>(e); argument && !names_its_use(argument))
      e = argument->getExpr();
    else if (const auto* rewritten = dyn_cast<clang::CXXRewrittenBinaryOperator>(e)) e = rewritten->getSemanticForm();
    else if (const auto* list = dyn_cast<clang::InitListExpr>(e); list && list->isTransparent()) e = list->getInit(0);
    else return e;
  }
}

ir::expr lowering::scalar(const clang::Expr* e) {
  using clang::Stmt;
  e = unwrap(e);
  const auto located = at(e);
  if (expr value = atomic_operator(e)) return value;
  if (has_place(e)) return read(lvalue(e), e->getType());
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) return cast_value(conversion);
  if (const auto* invocation = dyn_cast<clang::CallExpr>(e)) return call(invocation).value;
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(e)) return unary_value(unary);
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(e))
    return ir::convert(required_type(e->getType()), binary_value(binary));
  if (isa<clang::AbstractConditionalOperator, clang::CXXDefaultInitExpr, clang::StmtExpr>(e))
    return read(materialize(e), e->getType());
  switch (e->getStmtClass()) {
  case Stmt::CXXThisExprClass: return this_place().pointer;
  case Stmt::AtomicExprClass: return atomic(cast<clang::AtomicExpr>(e));
  case Stmt::ArrayInitIndexExprClass: return ir::convert(ir::type::u64, array_init_index_);
  case Stmt::OpaqueValueExprClass: return read(opaque_.at(cast<clang::OpaqueValueExpr>(e)), e->getType());
  case Stmt::UnaryExprOrTypeTraitExprClass: {
    const auto* size = cast<clang::UnaryExprOrTypeTraitExpr>(e);
    if (size->getKind() == clang::UETT_SizeOf && size->getTypeOfArgument()->isVariableArrayType())
      return size_expression(size);
    break;
  }
  case Stmt::CXXScalarValueInitExprClass:
  case Stmt::ImplicitValueInitExprClass:
  case Stmt::GNUNullExprClass: return ir::zero(required_type(e->getType()));
  case Stmt::InitListExprClass: {
    const auto* list = cast<clang::InitListExpr>(e);
    return list->getNumInits() == 0 ? ir::zero(required_type(e->getType())) : scalar(list->getInit(0));
  }
  case Stmt::CXXNewExprClass: return new_expression(cast<clang::CXXNewExpr>(e));
  default: break;
  }
  required_type(e->getType());
  if (expr value = evaluate(e)) return value;
  if (expr text = evaluate_text(e)) return text;
  unsupported(e);
}

ir::expr lowering::truth(const clang::Expr* e) {
  if (is_wide(e->getType())) return from_wide(wide(e), false, ir::type::boolean);
  if (e->getType()->isAnyComplexType()) {
    const complex_value z = complex(e);
    const expr zero = ir::zero(z.real->type);
    return ir::either(ir::not_equal(z.real, zero), ir::not_equal(z.imaginary_or_zero(), zero));
  }
  expr value = scalar(e);
  if (value->type == ir::type::boolean) return value;
  value = promoted(value);
  if (value->op == ir::op::convert && value->operands[0]->type == ir::type::boolean) return value->operands[0];
  return ir::not_equal(value, ir::zero(value->type));
}

ir::expr lowering::cast_value(const clang::CastExpr* e) {
  const clang::Expr* inner = e->getSubExpr();
  const ir::type type = required_type(e->getType());
  if (const auto* written = dyn_cast<clang::ExplicitCastExpr>(e)) evaluate_lengths(written->getTypeAsWritten());
  if (inner->getType()->isVectorType()) return regrouped(lanes(inner), type)[0];
  if (is_wide(inner->getType())) return from_wide(wide(inner), inner->getType()->isSignedIntegerType(), type);
  switch (e->getCastKind()) {
  case clang::CK_LValueToRValue:
    // A constant need not be captured, or even have an address.
    if (const auto* name = dyn_cast<clang::DeclRefExpr>(inner->IgnoreParens()); name && name->isNonOdrUse())
      if (expr value = evaluate(e)) return value;
    return read(lvalue(inner), type);
  case clang::CK_LValueToRValueBitCast: return read(lvalue(inner).at(0), type);
  case clang::CK_NoOp:
  case clang::CK_AtomicToNonAtomic:
  case clang::CK_NonAtomicToAtomic:
  case clang::CK_UserDefinedConversion: return scalar(inner);
  case clang::CK_BitCast: return ir::convert(type, scalar(inner));
  case clang::CK_NullToPointer: return ir::zero(type);
  case clang::CK_ArrayToPointerDecay:
  case clang::CK_DerivedToBase:
  case clang::CK_UncheckedDerivedToBase:
  case clang::CK_BaseToDerived: return pointee(e).pointer;
  case clang::CK_IntegralToBoolean:
  case clang::CK_FloatingToBoolean:
  case clang::CK_FloatingComplexToBoolean:
  case clang::CK_PointerToBoolean: return truth(inner);
  case clang::CK_FloatingCast:
  case clang::CK_FloatingToIntegral:
    // A long double constant, such as M_PIl, is fine once it is converted.
    if (expr value = scalar_type(inner->getType()) ? nullptr : evaluate(e)) return value;
    [[fallthrough]];
  case clang::CK_IntegralCast:
  case clang::CK_IntegralToFloating: return ir::convert(type, scalar(inner));
  case clang::CK_PointerToIntegral:
  case clang::CK_IntegralToPointer: return ir::convert(type, ir::convert(ir::type::i64, scalar(inner)));
  case clang::CK_FloatingComplexToReal: return complex(inner).real;
  case clang::CK_FunctionToPointerDecay: return lvalue(inner).pointer;
  case clang::CK_Dynamic: refuse("use dynamic_cast");
  default: unsupported(e);
  }
}

place lowering::decay(const clang::Expr* array) {
  place whole = lvalue(array);
  note_element(whole.name, array->getType());
  const auto* type = context().getAsConstantArrayType(array->getType());
  // A row belongs to its matrix, and a last member of one element may be the start of more.
  if (type && type->getZExtSize() > 1 && isa<clang::DeclRefExpr, clang::MemberExpr>(array->IgnoreParenImpCasts()))
    whole.pointer = ir::bounded(whole.pointer, ir::integer(size_of(array->getType())), whole.name);
  if (array->getType()->isVariableArrayType() && isa<clang::DeclRefExpr>(array->IgnoreParens()) &&
      result_.region.find_host(whole.pointer->variable))
    whole.pointer = ir::bounded(whole.pointer, bytes_of(array->getType()), whole.name);
  return whole;
}

// In C, GCC computes with the width of a bit-field that is wider than an int, and Clang with that of its type.
void lowering::check_bit_field_arithmetic(const clang::Expr* operand, const clang::Expr* other) const {
  const auto width_of = [&](const clang::Expr* e) {
    e = e->IgnoreParenImpCasts();
    if (const clang::FieldDecl* field = e->getSourceBitField()) return field->getBitWidthValue();
    return e->getType()->isIntegerType() ? context().getIntWidth(e->getType()) : 64;
  };
  if (is_c(context()) && width_of(operand) > 32 && width_of(operand) < 64 && (!other || width_of(other) < 64))
    refuse("compute with a bit-field of 33 to 63 bits, which GCC and Clang do differently",
           "cast it to its declared type first");
}

ir::expr lowering::unary_value(const clang::UnaryOperator* e) {
  const clang::Expr* inner = e->getSubExpr();
  if (e->getOpcode() == clang::UO_Minus || e->getOpcode() == clang::UO_Not) check_bit_field_arithmetic(inner, nullptr);
  const ir::type type = required_type(e->getType());
  switch (e->getOpcode()) {
  case clang::UO_Plus: return scalar(inner);
  case clang::UO_Minus:
    if (is_signed(type) && context().getLangOpts().isSignedOverflowDefined())
      return arithmetic(clang::BO_Sub, ir::zero(type), e->getType(), scalar(inner), e->getType());
    return ir::convert(type, ir::unary(ir::op::negate, promoted(scalar(inner))));
  case clang::UO_Not: return ir::unary(ir::op::bit_not, scalar(inner));
  case clang::UO_LNot: return ir::convert(type, ir::negation(truth(inner)));
  case clang::UO_Real: return complex(inner).real;
  case clang::UO_Imag: return complex(inner).imaginary_or_zero();
  case clang::UO_AddrOf: {
    if (e->getType()->isMemberDataPointerType())
      if (expr offset = evaluate(e)) return offset;
    const llvm::SaveAndRestore taken(only_addressed_, inner->IgnoreParens());
    return lvalue(inner).pointer;
  }
  case clang::UO_PostInc:
  case clang::UO_PostDec: {
    expr old_value;
    increment(e, &old_value);
    return old_value;
  }
  default: unsupported(e);
  }
}

ir::expr lowering::binary_value(const clang::BinaryOperator* e) {
  const clang::Expr *left = e->getLHS(), *right = e->getRHS();
  if (e->isCommaOp()) {
    discard(left);
    return scalar(right);
  }
  if (e->isLogicalOp()) {
    const bool is_and = e->getOpcode() == clang::BO_LAnd;
    const expr first = truth(left);
    if (const auto known = ir::constant_of(first)) return (*known != 0) == is_and ? truth(right) : first;
    ir::variable* result = symbols_.new_variable("t", ir::type::boolean, true);
    const std::function<void()> second = [&] { emit(ir::assign{result, truth(right)}); };
    const std::function<void()> settled = [&] { emit(ir::assign{result, ir::boolean(!is_and)}); };
    choose(first, is_and ? second : settled, is_and ? settled : second);
    return ir::use(result);
  }
  if (e->isComparisonOp() && is_wide(left->getType())) return wide_comparison(e);
  if (left->getType()->isAnyComplexType() || right->getType()->isAnyComplexType()) {
    const complex_value a = complex(left), b = complex(right);
    const expr equal = ir::both(ir::equal(a.real, b.real), ir::equal(a.imaginary_or_zero(), b.imaginary_or_zero()));
    return e->getOpcode() == clang::BO_EQ ? equal : ir::negation(equal);
  }
  check_bit_field_arithmetic(left, e->isShiftOp() ? nullptr : right);
  if (!e->isShiftOp()) check_bit_field_arithmetic(right, left);
  expr a = scalar(left);
  return arithmetic(e->getOpcode(), std::move(a), left->getType(), scalar(right), right->getType());
}

ir::expr lowering::arithmetic(clang::BinaryOperatorKind kind, expr a, clang::QualType a_type, expr b,
                              clang::QualType b_type) {
  const bool a_points = a_type->isPointerType(), b_points = b_type->isPointerType();
  if (kind == clang::BO_Add && b_points) return ir::advance(b, scaled(a, b_type));
  if (kind == clang::BO_Add && a_points) return ir::advance(a, scaled(b, a_type));
  if (kind == clang::BO_Sub && a_points && !b_points) return ir::advance(a, ir::integer(0) - scaled(b, a_type));
  if (kind == clang::BO_Sub && a_points) return (promoted(a) - promoted(b)) / scaled(ir::integer(1), a_type);
  if (kind == clang::BO_GT || kind == clang::BO_GE) std::swap(a, b);
  const ir::type type = promoted(a)->type;
  // Under -fwrapv a signed overflow has a meaning, which the IR gives only to unsigned types.
  const bool wraps = context().getLangOpts().isSignedOverflowDefined() && is_signed(type) &&
                     (kind == clang::BO_Add || kind == clang::BO_Sub || kind == clang::BO_Mul);
  const auto operand = [&](const expr& e) { return wraps ? ir::convert(unsigned_of(type), e) : promoted(e); };
  expr result = ir::binary(op_of(kind), operand(a), operand(b));
  if (wraps) result = ir::convert(type, result);
  // Long expressions are cut up, so that no pass recurses too deeply.
  constexpr int largest_expression = 200;
  return ir::node_count(result) > largest_expression ? keep(result) : result;
}

ir::expr lowering::scaled(expr index, clang::QualType pointer_type) {
  return ir::convert(ir::type::i64, std::move(index)) * bytes_of(pointer_type->getPointeeType());
}

place lowering::increment(const clang::UnaryOperator* e, expr* old_value) {
  const clang::QualType type = e->getSubExpr()->getType();
  place target = lvalue(e->getSubExpr());
  const auto located = at(e->getSubExpr());
  if (is_wide(type)) {
    update_wide(target, type, e->isIncrementOp() ? clang::BO_Add : clang::BO_Sub, widen(ir::integer(1)), false);
    return target;
  }
  const expr before = read(target, type);
  const expr one = type->isPointerType() ? ir::integer(1) : ir::convert(promoted(before)->type, ir::integer(1));
  const auto kind = e->isIncrementOp() ? clang::BO_Add : clang::BO_Sub;
  write(target, ir::convert(before->type, arithmetic(kind, before, type, one, context().IntTy)));
  if (old_value) *old_value = before;
  return target;
}

// The right side runs first, as C++17 demands.
place lowering::assignment(const clang::BinaryOperator* e) {
  const clang::Expr *left = e->getLHS(), *right = e->getRHS();
  const clang::QualType type = left->getType();
  const auto* compound = dyn_cast<clang::CompoundAssignOperator>(e);
  const auto kind = compound ? clang::BinaryOperator::getOpForCompoundAssignment(e->getOpcode()) : e->getOpcode();
  if (const clang::QualType computed = compound ? compound->getComputationResultType() : type; is_wide(computed)) {
    const wide_value value = wide(right);
    place target = lvalue(left);
    const auto located = at(left);
    if (compound) update_wide(target, type, kind, value, computed->isSignedIntegerType());
    else write_wide(target, value);
    return target;
  }
  if (type->isVectorType()) return vector_assignment(e);
  if (type->isRecordType()) {
    const place from = lvalue(right->IgnoreImpCasts());
    place target = lvalue(left);
    const auto located = at(left);
    copy(target, from, type);
    return target;
  }
  const bool is_complex = type->isAnyComplexType();
  complex_value value = is_complex ? complex(right) : complex_value{scalar(right)};
  place target = lvalue(left);
  const auto located = at(left);
  if (is_complex) {
    if (compound)
      value = complex_arithmetic(
          kind, convert_complex(read_complex(target, type), compound->getComputationResultType()), value);
    write_complex(target, convert_complex(value, type));
    return target;
  }
  if (compound) {
    const expr before = ir::convert(required_type(compound->getComputationLHSType()), read(target, type));
    value.real = arithmetic(kind, before, compound->getComputationLHSType(), value.real, right->getType());
  }
  write(target, ir::convert(required_type(type), value.real));
  return target;
}

void lowering::bind_common(const clang::AbstractConditionalOperator* e) {
  if (const auto* elvis = dyn_cast<clang::BinaryConditionalOperator>(e))
    opaque_[elvis->getOpaqueValue()] = lvalue(elvis->getCommon());
}

void lowering::discard(const clang::Expr* e) {
  e = unwrap(e);
  const auto located = at(e);
  const auto* conversion = dyn_cast<clang::CastExpr>(e);
  const auto* binary = dyn_cast<clang::BinaryOperator>(e);
  if (!e->getType()->isVoidType()) {
    // A name alone does nothing, and need not be captured.
    if (isa<clang::DeclRefExpr>(e) || atomic_operator(e)) return;
    if (!has_place(e) && scalar_type(e->getType())) scalar(e);
    else lvalue(e);
  } else if (conversion) {
    discard(conversion->getSubExpr());
  } else if (const auto* invocation = dyn_cast<clang::CallExpr>(e)) {
    call(invocation);
  } else if (const auto* choice = dyn_cast<clang::ConditionalOperator>(e)) {
    choose(truth(choice->getCond()), [&] { discard(choice->getTrueExpr()); }, [&] { discard(choice->getFalseExpr()); });
  } else if (binary && binary->isCommaOp()) {
    const bool starts_error_path = !error_path_ && ends_program(binary);
    if (starts_error_path) error_path_ = {.conditional_depth = conditional_depth_};
    discard(binary->getLHS());
    discard(binary->getRHS());
    if (starts_error_path) error_path_.reset();
  } else if (const auto* deletion = dyn_cast<clang::CXXDeleteExpr>(e)) {
    delete_expression(deletion);
  } else if (const auto* operation = dyn_cast<clang::AtomicExpr>(e)) {
    atomic(operation);
  } else if (const auto* braces = dyn_cast<clang::StmtExpr>(e)) {
    statement_expression(braces, nullptr);
  } else if (isa<clang::CXXThrowExpr>(e) && can_throw()) {
    exit_loop();
  } else if (!isa<clang::CXXScalarValueInitExpr, clang::InitListExpr>(e)) {
    unsupported(e);
  }
}

void lowering::unsupported(const clang::Stmt* s) const {
  if (isa<clang::CXXThrowExpr>(s))
    refuse("throw an exception", "record the failure in a variable and throw after the loop, or use assert or exit");
  if (isa<clang::CXXTypeidExpr>(s)) refuse("use typeid");
  if (isa<clang::SwitchCase>(s))
    refuse("jump to a case label inside a nested block", "move the label out of the block");
  refuse(fmt::format("run this kind of {} yet ({})", isa<clang::Expr>(s) ? "expression" : "statement",
                     s->getStmtClassName()));
}

} // namespace pcc::frontend
