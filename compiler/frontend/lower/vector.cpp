// GCC's vector types, on which SIMD intrinsics are built. Each lane becomes a scalar: a kernel's vectors run across its
// iterations.
#include "frontend/lower/lowering.hpp"
#include "frontend/lower/x86_builtins.hpp"

namespace pcc::frontend {
namespace {

std::size_t lane_count(clang::QualType type) { return type->castAs<clang::VectorType>()->getNumElements(); }

/// A scalar stands for itself in every lane.
const ir::expr& lane_of(const vector_value& value, std::size_t k) { return value[value.size() == 1 ? 0 : k]; }

ir::expr is_set(const ir::expr& lane) {
  const ir::expr wide = ir::size_of(lane->type) < 4 ? ir::convert(ir::type::i32, lane) : lane;
  return ir::not_equal(wide, ir::zero(wide->type));
}

/// One lane of __builtin_elementwise_`name`, or null.
ir::expr elementwise(std::string_view name, const std::vector<ir::expr>& x) {
  const ir::type t = x[0]->type;
  if (ir::is_float(t)) {
    const bool gets_f = name == "abs" || name == "min" || name == "max";
    const ir::intrinsic callee =
        ir::find_intrinsic(fmt::format("{}{}", gets_f ? "f" : "", name)).value_or(ir::intrinsic::none);
    return is_math(callee) && t != ir::type::f16 ? ir::call(t, callee, x) : nullptr;
  }
  const auto wide = [&](std::size_t k) { return ir::size_of(t) < 4 ? ir::convert(ir::type::i32, x[k]) : x[k]; };
  if (name == "min") return ir::convert(t, ir::minimum(wide(0), wide(1)));
  if (name == "max") return ir::convert(t, ir::maximum(wide(0), wide(1)));
  if (name != "abs") return nullptr;
  const ir::expr bits = ir::convert(ir::unsigned_of(wide(0)->type), x[0]);
  return ir::convert(t, ir::select(ir::less(wide(0), ir::zero(wide(0)->type)), ir::zero(bits->type) - bits, bits));
}

} // namespace

vector_value regrouped(const vector_value& lanes, ir::type to) {
  const ir::type from = lanes[0]->type;
  const int old_size = ir::size_of(from), size = ir::size_of(to);
  const ir::type word = std::max(old_size, size) == 8 ? ir::type::u64 : ir::type::u32;
  const auto bits = [&](std::size_t k) { return ir::convert(word, ir::bit_cast(ir::unsigned_of(from), lanes[k])); };
  vector_value result;
  for (int byte = 0; byte < old_size * std::ssize(lanes); byte += size) {
    if (size == old_size) {
      result.push_back(ir::bit_cast(to, lanes[byte / size]));
      continue;
    }
    ir::expr lane = ir::binary(ir::op::shift_right, bits(byte / old_size), ir::integer(8L * (byte % old_size)));
    for (int next = old_size; next < size; next += old_size)
      lane = ir::binary(ir::op::bit_or, lane,
                        ir::binary(ir::op::shift_left, bits((byte + next) / old_size), ir::integer(8L * next)));
    result.push_back(ir::bit_cast(to, ir::convert(ir::unsigned_of(to), lane)));
  }
  return result;
}

ir::type lowering::lane_type(clang::QualType type) const {
  const auto* vector = type->getAs<clang::VectorType>();
  if (vector && (vector->getElementType()->isBooleanType() || !std::has_single_bit(vector->getNumElements())))
    required_type(type);
  return required_type(vector ? vector->getElementType() : type);
}

vector_value lowering::lanes(const clang::Expr* e) {
  e = unwrap(e);
  const clang::QualType type = e->getType();
  if (!type->isVectorType()) return {keep(scalar(e))};
  const auto located = at(e);
  if (has_place(e)) return read_lanes(lvalue(e), type);
  const ir::type lane = lane_type(type);
  const auto each = [&](const std::function<expr(std::size_t)>& value_at) {
    vector_value result;
    for (std::size_t k = 0; k < lane_count(type); ++k) result.push_back(keep(ir::convert(lane, value_at(k))));
    return result;
  };
  if (const auto* conversion = dyn_cast<clang::CastExpr>(e)) {
    const clang::Expr* inner = conversion->getSubExpr();
    if (conversion->getCastKind() == clang::CK_LValueToRValueBitCast) return read_lanes(lvalue(inner), type);
    vector_value value = lanes(inner);
    if (conversion->getCastKind() != clang::CK_VectorSplat) value = regrouped(value, lane);
    return each([&](std::size_t k) { return lane_of(value, k); });
  }
  if (const auto* list = dyn_cast<clang::InitListExpr>(e)) {
    vector_value given;
    for (const clang::Expr* part : list->inits()) llvm::append_range(given, lanes(part));
    return each([&](std::size_t k) { return k < given.size() ? given[k] : ir::zero(lane); });
  }
  if (const auto* conversion = dyn_cast<clang::ConvertVectorExpr>(e)) {
    const vector_value value = lanes(conversion->getSrcExpr());
    return each([&](std::size_t k) { return value[k]; });
  }
  if (const auto* shuffle = dyn_cast<clang::ShuffleVectorExpr>(e); shuffle && shuffle->getNumSubExprs() > 2) {
    vector_value both = lanes(shuffle->getExpr(0));
    llvm::append_range(both, lanes(shuffle->getExpr(1)));
    return each([&](std::size_t k) {
      const std::uint64_t source = shuffle->getExpr(k + 2)->EvaluateKnownConstInt(context()).getZExtValue();
      return source < both.size() ? both[source] : ir::zero(lane);
    });
  }
  if (const auto* unary = dyn_cast<clang::UnaryOperator>(e); unary && unary->isArithmeticOp()) {
    const vector_value value = lanes(unary->getSubExpr()), zero{ir::zero(value[0]->type)};
    if (unary->getOpcode() == clang::UO_Plus) return each([&](std::size_t k) { return value[k]; });
    if (unary->getOpcode() == clang::UO_LNot) return lane_arithmetic(clang::BO_EQ, value, zero, type);
    if (unary->getOpcode() == clang::UO_Not)
      return lane_arithmetic(clang::BO_Xor, value, {ir::integer(-1, lane)}, type);
    if (!ir::is_float(lane)) return lane_arithmetic(clang::BO_Sub, zero, value, type);
    return each([&](std::size_t k) {
      return ir::unary(ir::op::negate, ir::size_of(lane) < 4 ? ir::convert(ir::type::f32, value[k]) : value[k]);
    });
  }
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(e)) {
    if (binary->isCommaOp()) return discard(binary->getLHS()), lanes(binary->getRHS());
    if (binary->isLogicalOp() && !binary->getLHS()->IgnoreImpCasts()->getType()->isVectorType() &&
        binary->getRHS()->HasSideEffects(context()))
      unsupported(e);
    const vector_value left = lanes(binary->getLHS());
    return lane_arithmetic(binary->getOpcode(), left, lanes(binary->getRHS()), type);
  }
  if (const auto* choice = dyn_cast<clang::ConditionalOperator>(e);
      choice && choice->getCond()->getType()->isVectorType()) {
    if (choice->getCond()->getType()->isExtVectorType()) unsupported(e);
    const vector_value mask = lanes(choice->getCond()), set = lanes(choice->getTrueExpr()),
                       clear = lanes(choice->getFalseExpr());
    return each([&](std::size_t k) { return ir::select(is_set(mask[k]), lane_of(set, k), lane_of(clear, k)); });
  }
  if (const auto* literal = dyn_cast<clang::CompoundLiteralExpr>(e)) return lanes(literal->getInitializer());
  if (!isa<clang::CallExpr, clang::ConditionalOperator, clang::StmtExpr, clang::ImplicitValueInitExpr,
           clang::CXXScalarValueInitExpr>(e))
    unsupported(e);
  return read_lanes(materialize(e), type);
}

vector_value lowering::lane_arithmetic(clang::BinaryOperatorKind kind, const vector_value& a, const vector_value& b,
                                       clang::QualType type) {
  const ir::type lane = lane_type(type);
  const bool tests = clang::BinaryOperator::isComparisonOp(kind), is_shift = clang::BinaryOperator::isShiftOp(kind);
  // Lanes wrap, and are not promoted.
  const bool wraps =
      ir::is_integer(lane) && llvm::is_contained({clang::BO_Add, clang::BO_Sub, clang::BO_Mul, clang::BO_Shl}, kind);
  const ir::type computed = !wraps ? a[0]->type : ir::size_of(lane) == 8 ? ir::type::u64 : ir::type::u32;
  vector_value result;
  for (std::size_t k = 0; k < lane_count(type); ++k) {
    const expr &x = lane_of(a, k), &y = lane_of(b, k);
    const expr value = kind == clang::BO_LAnd  ? ir::both(is_set(x), is_set(y))
                       : kind == clang::BO_LOr ? ir::either(is_set(x), is_set(y))
                                               : arithmetic(kind, ir::convert(computed, x), type,
                                                            is_shift ? y : ir::convert(computed, y), type);
    result.push_back(keep(tests || clang::BinaryOperator::isLogicalOp(kind)
                              ? ir::select(value, ir::integer(-1, lane), ir::zero(lane))
                              : ir::convert(lane, value)));
  }
  return result;
}

// GCC lets the types of the intrinsics overlay any other.
place lowering::vector_place(place whole, clang::QualType type) {
  note_type_punning();
  const clang::QualType lane = type->castAs<clang::VectorType>()->getElementType();
  const bool is_of_library =
      type->getAs<clang::TypedefType>() && is_library(type->getAs<clang::TypedefType>()->getDecl());
  whole.unaligned |=
      context().getTypeAlign(type) < context().getTypeAlign(lane) && !(is_of_library && lane->isFloatingType());
  return whole;
}

vector_value lowering::read_lanes(place from, clang::QualType type) {
  from = vector_place(from, type);
  const ir::type lane = lane_type(type);
  vector_value value;
  for (std::int64_t offset = 0; offset < size_of(type); offset += ir::size_of(lane))
    value.push_back(read(from.at(offset), lane));
  return value;
}

void lowering::write_lanes(place to, const vector_value& value, clang::QualType type) {
  to = vector_place(to, type);
  for (std::int64_t k = 0; k < std::ssize(value); ++k) write(to.at(k * ir::size_of(value[k]->type)), value[k]);
}

place lowering::vector_assignment(const clang::BinaryOperator* e) {
  const clang::QualType type = e->getLHS()->getType();
  vector_value value = lanes(e->getRHS());
  place target = lvalue(e->getLHS());
  const auto located = at(e->getLHS());
  if (e->isCompoundAssignmentOp())
    value = lane_arithmetic(clang::BinaryOperator::getOpForCompoundAssignment(e->getOpcode()), read_lanes(target, type),
                            value, type);
  write_lanes(target, value, type);
  return target;
}

std::optional<lowering::returned> lowering::vector_builtin(std::string_view name, const clang::CallExpr* e,
                                                           const place* to) {
  if (name == "shuffle" && e->getNumArgs() >= 2) return write_lanes(*to, shuffled(e), e->getType()), returned{};
  llvm::StringRef stem = name;
  const bool is_x86 = stem.consume_front("ia32_"), is_any = name == "nondeterministic_value";
  if ((!is_x86 && !is_any && !stem.consume_front("elementwise_")) || e->getType()->isVoidType()) return std::nullopt;
  std::vector<vector_value> operands;
  for (const clang::Expr* argument : e->arguments())
    if (!is_any) operands.push_back(lanes(argument));
  const ir::type lane = lane_type(e->getType());
  vector_value result(e->getType()->isVectorType() ? lane_count(e->getType()) : 1, ir::zero(lane));
  for (std::size_t k = 0; k < result.size() && !is_any; ++k) {
    std::vector<expr> in_lane;
    in_lane.reserve(operands.size());
    for (const vector_value& each : operands) in_lane.push_back(each[k % each.size()]);
    result[k] = is_x86 ? x86_lane(stem, operands, k, lane) : elementwise(stem, in_lane);
    if (!result[k]) refuse(fmt::format("run the vector instruction '{}'", stem.str()), "use plain arithmetic");
  }
  if (!e->getType()->isVectorType()) return returned{result[0]};
  write_lanes(*to, result, e->getType());
  return returned{};
}

vector_value lowering::shuffled(const clang::CallExpr* e) {
  const clang::QualType type = e->getType();
  const std::int64_t sources = e->getNumArgs() - 1, count = sources * static_cast<std::int64_t>(lane_count(type));
  const place both{ir::address(symbols_.new_array("", ir::space::thread, sources * size_of(type)))};
  for (std::int64_t k = 0; k < sources; ++k) write_lanes(both.at(k * size_of(type)), lanes(e->getArg(k)), type);
  vector_value result = lanes(e->getArg(sources));
  const ir::type lane = lane_type(type);
  for (expr& each : result) {
    const expr index = ir::binary(ir::op::bit_and, ir::convert(ir::type::i64, each), ir::integer(count - 1));
    each = read(both.at(index * ir::integer(ir::size_of(lane))), lane);
  }
  return result;
}

} // namespace pcc::frontend
