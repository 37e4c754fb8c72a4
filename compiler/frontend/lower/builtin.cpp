// Functions that have no body to inline: the C library's mathematics, and the compiler's builtins.
#include "frontend/lower/lowering.hpp"
#include "ir/polynomial.hpp"

#include <cmath>

namespace pcc::frontend {
namespace {

constexpr std::string_view prelude_prefix = "__pcc_";

bool is_one_of(std::string_view name, std::initializer_list<std::string_view> names) {
  return std::ranges::find(names, name) != names.end();
}

/// The name, and the name without the suffix that C gives the float version.
std::vector<std::string_view> stems_of(std::string_view name) {
  if (name.ends_with('f') || name == "logl") return {name, name.substr(0, name.size() - 1)};
  return {name};
}

} // namespace

std::optional<lowering::returned> lowering::builtin(const clang::CallExpr* e, const clang::FunctionDecl* callee,
                                                    const place* to) {
  std::string_view name = identifier_of(callee);
  const auto same_object = [&](const clang::Expr* argument) {
    place object = lvalue(argument);
    return returned{std::move(object.pointer), std::move(object.name)};
  };
  if (auto result = container_call(e, callee, to)) return result;
  // Clang knows these, and so never instantiates them.
  if (callee->isInStdNamespace() && callee->getBuiltinID() != 0) return same_object(e->getArg(0));
  const bool from_c = callee->isExternC() && is_library(callee);
  // The body that _FORTIFY_SOURCE gives a function of the C library only adds a check.
  const bool has_own_body = callee->hasBody() && !callee->isInlineBuiltinDeclaration();
  if (has_own_body ||
      (callee->getBuiltinID() == 0 && !from_c && !name.starts_with(prelude_prefix) && !name.starts_with("__builtin_")))
    return std::nullopt;
  for (const std::string_view prefix : {std::string_view("__builtin_"), prelude_prefix})
    if (name.starts_with(prefix)) name.remove_prefix(prefix.size());

  if (name == "addressof") return same_object(e->getArg(0));
  if (is_one_of(name, {"is_constant_evaluated", "constant_p"})) return {{ir::zero(required_type(e->getType()))}};
  if (is_one_of(name, {"expect", "expect_with_probability", "launder", "assume_aligned"}))
    return {{scalar(e->getArg(0))}};
  if (is_one_of(name, {"unreachable", "assume", "prefetch"})) return returned{};
  if (name == "complex" && to) {
    const expr real = scalar(e->getArg(0));
    write_complex(*to, {real, scalar(e->getArg(1))});
    return returned{};
  }
  if (auto result = vector_builtin(name, e, to)) return result;
  if (expr value = bit_call(name, e)) return {{value}};
  if (expr value = memory_call(name, e)) return {{value}};
  std::vector<const clang::Expr*> arguments(e->arg_begin(), e->arg_end());
  if (name.ends_with("_overflow") && arguments.size() == 3 &&
      !(context().hasSameUnqualifiedType(arguments[0]->getType(), arguments[1]->getType()) &&
        context().hasSameUnqualifiedType(arguments[0]->getType(), arguments[2]->getType()->getPointeeType())))
    refuse("test for overflow with operands of different types", "convert them to the type of the result");
  // The prelude's overloads are told apart by their first parameter.
  if (name == "fpclassify") std::ranges::rotate(arguments, std::prev(arguments.end()));
  for (const std::string_view stem : stems_of(name)) {
    if (expr value = math_call(stem, e)) return {{value}};
    if (const auto* written = arguments.empty() ? nullptr : prelude_function(stem, arguments[0]->getType())) {
      returned result = inline_call(written, std::nullopt, arguments_for(written, arguments), to);
      if (result.value) result.value = ir::convert(required_type(e->getType()), result.value);
      return result;
    }
  }
  if (expr value = e->getType()->isVoidType() ? nullptr : evaluate(e)) return {{value}};
  if (is_one_of(name, {"nan", "nanf"}))
    return {{ir::real(std::numeric_limits<double>::quiet_NaN(), required_type(e->getType()))}};
  return std::nullopt;
}

// The library's own code for these picks among pointers, which would hide a reduction or a histogram.
std::optional<lowering::returned> lowering::container_call(const clang::CallExpr* e, const clang::FunctionDecl* callee,
                                                           const place* to) {
  if (!is_in_namespace(callee, "std")) return std::nullopt;
  if (to && callee->getOverloadedOperator() == clang::OO_Subscript && is_std(e->getType(), {"_Bit_reference"}) &&
      isa<clang::CXXOperatorCallExpr>(e) && is_std(e->getArg(0)->getType(), {"vector"})) {
    const place bits = lvalue(e->getArg(0));
    const clang::CXXRecordDecl* record = e->getArg(0)->getType()->getAsCXXRecordDecl();
    const expr start = read(bits.at(member_offset(record, {"_M_start", "_M_p"})), ir::type::pointer);
    const expr end = read(bits.at(member_offset(record, {"_M_end_of_storage"})), ir::type::pointer);
    const expr words =
        ir::bounded(start, ir::convert(ir::type::i64, end) - ir::convert(ir::type::i64, start), bits.name);
    const place index = new_object("", context().getSizeType());
    write(index, scalar(e->getArg(1)));
    check_subscript(e, e->getArg(0), bits, index);
    const expr bit = read(index, ir::type::u64), width = ir::integer(64, ir::type::u64);
    write(*to, ir::advance(words, ir::convert(ir::type::i64, bit / width) * ir::integer(8)));
    write(to->at(8), ir::binary(ir::op::shift_left, ir::integer(1, ir::type::u64), bit % width));
    return returned{};
  }
  const auto* list =
      e->getNumArgs() == 1 ? dyn_cast<clang::CXXStdInitializerListExpr>(e->getArg(0)->IgnoreImplicit()) : nullptr;
  const bool is_min = identifier_of(callee) == "min";
  if (!list || !(is_min || identifier_of(callee) == "max") || !e->getType()->isArithmeticType()) return std::nullopt;
  expr best;
  for (const clang::Expr* each : cast<clang::InitListExpr>(list->getSubExpr()->IgnoreImplicit())->inits()) {
    const expr next = keep(scalar(each));
    best =
        !best
            ? next
            : keep(ir::select(arithmetic(is_min ? clang::BO_LT : clang::BO_GT, next, e->getType(), best, e->getType()),
                              next, best));
  }
  return returned{best};
}

ir::expr lowering::math_call(std::string_view name, const clang::CallExpr* e) {
  if (name == "nearbyint") name = "rint";
  if (name == "scalbn") name = "ldexp";
  const ir::intrinsic callee = ir::find_intrinsic(name).value_or(ir::intrinsic::none);
  const std::string_view signature = facts_of(callee).signature;
  if (!is_math(callee) || signature.size() != e->getNumArgs() + 1 || signature[1] != 'f') return nullptr;
  std::vector<expr> arguments;
  for (const clang::Expr* argument : e->arguments()) arguments.push_back(scalar(argument));
  if (arguments[0]->type == ir::type::f16) arguments[0] = ir::convert(ir::type::f32, arguments[0]);
  const char result = signature[0];
  const ir::type type = result == 'f' ? arguments[0]->type : result == 'b' ? ir::type::boolean : ir::type::i32;
  expr value = ir::call(type, callee, arguments);
  if (const expr& x = arguments[0]; name == "ilogb") // Each library picks its own results for these two.
    value = ir::select(ir::call(ir::type::boolean, ir::intrinsic::isnan, {x}), ir::integer(FP_ILOGBNAN, type),
                       ir::select(ir::equal(x, ir::zero(x->type)), ir::integer(FP_ILOGB0, type), value));
  return ir::convert(required_type(e->getType()), value);
}

ir::expr lowering::bit_call(std::string_view name, const clang::CallExpr* e) {
  static const std::map<std::string_view, ir::intrinsic> counts{
      {"popcount", ir::intrinsic::popcount}, {"clz", ir::intrinsic::countl_zero}, {"ctz", ir::intrinsic::countr_zero}};
  while (name.ends_with('l')) name.remove_suffix(1);
  const auto found = counts.find(name);
  return found == counts.end() ? nullptr : ir::call(ir::type::i32, found->second, {scalar(e->getArg(0))});
}

// Copies and fills go element by element, so that small objects can still live in registers.
ir::expr lowering::memory_call(std::string_view name, const clang::CallExpr* e) {
  if (!is_one_of(name, {"memcpy", "memmove", "memset"})) return nullptr;
  const bool fills = name == "memset";
  const place to = pointee(e->getArg(0));
  const place from = fills ? place{} : pointee(e->getArg(1));
  const expr byte = fills ? ir::convert(ir::type::u8, scalar(e->getArg(1))) : nullptr;
  const expr bytes = ir::convert(ir::type::i64, scalar(e->getArg(2)));

  const auto element_of = [&](const clang::Expr* pointer) {
    const clang::QualType type = pointer->IgnoreParenImpCasts()->getType();
    return context().getBaseElementType(type->isPointerType() ? type->getPointeeType() : type);
  };
  clang::QualType element = element_of(e->getArg(0));
  const ir::polynomial length = ir::polynomial::of(bytes);
  if (element->isVoidType() || !length.divided_by(size_of(element)) || (fills && ir::constant_of(byte) != 0))
    element = context().UnsignedCharTy;
  const expr size = ir::integer(size_of(element));
  const expr count = keep(length.divided_by(size_of(element)).value_or(length).to_expr());
  if (ir::constant_of(count) != 1) note_type_punning();
  place source = from;
  if (!fills) {
    const clang::QualType other = element_of(e->getArg(1));
    source.unaligned |= other->isVoidType() || context().getTypeAlign(other) < context().getTypeAlign(element);
  }
  const expr backwards =
      name == "memmove"
          ? keep(ir::less(ir::convert(ir::type::i64, from.pointer), ir::convert(ir::type::i64, to.pointer)))
          : ir::boolean(false);
  const auto move = [&](const expr& k) {
    const expr offset = ir::select(backwards, count - ir::integer(1) - k, k) * size;
    if (!fills) copy(to.at(offset), source.at(offset), element);
    else if (ir::constant_of(byte) == 0) zero_fill(to.at(offset), element);
    else write(to.at(offset), byte);
  };
  repeat(count, move);
  return to.pointer;
}

const clang::FunctionDecl* lowering::prelude_function(std::string_view name, clang::QualType first_parameter) const {
  const clang::IdentifierInfo& reserved = context().Idents.get(fmt::format("{}{}", prelude_prefix, name));
  for (const clang::NamedDecl* found : context().getTranslationUnitDecl()->lookup(&reserved)) {
    const auto* function = cast<clang::FunctionDecl>(found);
    if (function->hasBody() && context().hasSameUnqualifiedType(function->getParamDecl(0)->getType(), first_parameter))
      return function;
  }
  return nullptr;
}

} // namespace pcc::frontend
