// _Complex, on which std::complex is built.
#include "frontend/lower/lowering.hpp"

namespace pcc::frontend {
namespace {

clang::QualType part_type(clang::QualType type) {
  const auto* complex = type->getAs<clang::ComplexType>();
  return complex ? complex->getElementType() : type;
}

ir::expr negated(const ir::expr& e) { return e ? ir::unary(ir::op::negate, e) : nullptr; }

} // namespace

complex_value lowering::complex(const clang::Expr* e) {
  e = unwrap(e);
  const clang::QualType type = e->getType();
  if (!type->isAnyComplexType()) return {scalar(e)};
  if (has_place(e)) return read_complex(lvalue(e), type);
  const expr zero = ir::zero(required_type(part_type(type)));
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e))
    return convert_complex(complex(conversion->getSubExpr()), type);
  if (const auto* literal = dyn_cast<clang::ImaginaryLiteral>(e)) return {zero, scalar(literal->getSubExpr())};
  if (const auto* list = dyn_cast<clang::InitListExpr>(e)) {
    if (list->getNumInits() == 0) return {zero, zero};
    const complex_value first = complex(list->getInit(0));
    return {first.real, list->getNumInits() > 1 ? scalar(list->getInit(1)) : first.imaginary_or_zero()};
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(e); unary && unary->isArithmeticOp()) {
    complex_value z = complex(unary->getSubExpr());
    if (unary->getOpcode() == clang::UO_Plus) return z;
    return {unary->getOpcode() == clang::UO_Minus ? negated(z.real) : z.real, negated(z.imaginary)};
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(e)) {
    if (binary->isCommaOp()) return discard(binary->getLHS()), complex(binary->getRHS());
    const complex_value left = complex(binary->getLHS());
    return complex_arithmetic(binary->getOpcode(), left, complex(binary->getRHS()));
  }
  if (!isa<clang::CallExpr, clang::AbstractConditionalOperator, clang::ImplicitValueInitExpr, clang::StmtExpr>(e))
    unsupported(e);
  return read_complex(materialize(e), type);
}

complex_value lowering::complex_arithmetic(clang::BinaryOperatorKind kind, const complex_value& a,
                                           const complex_value& b) {
  if (kind == clang::BO_Add || kind == clang::BO_Sub) {
    const auto apply = [&](const expr& x, const expr& y) { return kind == clang::BO_Add ? x + y : x - y; };
    if (!a.imaginary) return {apply(a.real, b.real), kind == clang::BO_Add ? b.imaginary : negated(b.imaginary)};
    return {apply(a.real, b.real), b.imaginary ? apply(a.imaginary, b.imaginary) : a.imaginary};
  }
  const bool multiplies = kind == clang::BO_Mul;
  if (!b.imaginary)
    return multiplies ? complex_value{a.real * b.real, a.imaginary * b.real}
                      : complex_value{a.real / b.real, a.imaginary / b.real};
  if (multiplies && !a.imaginary) return {a.real * b.real, a.real * b.imaginary};
  const clang::QualType part = a.real->type == ir::type::f32 ? context().FloatTy : context().DoubleTy;
  std::vector<place> arguments;
  for (const expr& value : {a.real, a.imaginary_or_zero(), b.real, b.imaginary})
    write(arguments.emplace_back(new_object("", part)), value);
  const clang::QualType type = context().getComplexType(part);
  const place result = new_object("", type);
  inline_call(prelude_function(multiplies ? "multiply" : "divide", part), std::nullopt, arguments, &result);
  return read_complex(result, type);
}

complex_value lowering::read_complex(const place& from, clang::QualType type) {
  const clang::QualType part = part_type(type);
  return {read(from, part), read(from.at(size_of(part)), part)};
}

void lowering::write_complex(const place& to, const complex_value& value) {
  write(to, value.real);
  write(to.at(ir::size_of(value.real->type)), value.imaginary_or_zero());
}

complex_value lowering::convert_complex(const complex_value& value, clang::QualType type) const {
  const ir::type part = required_type(part_type(type));
  if (part != ir::type::f32 && part != ir::type::f64)
    refuse("compute with complex numbers other than float and double");
  return {ir::convert(part, value.real), ir::convert(part, value.imaginary_or_zero())};
}

} // namespace pcc::frontend
