// Values that are known at translation time.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// A larger table that the host can name is not worth a copy in each variant of the kernel, and is an ordinary array.
constexpr std::int64_t largest_table = 16384;

void put_bits(const llvm::APInt& bits, std::int64_t size, std::uint8_t* to) {
  const std::uint64_t value = bits.getZExtValue();
  std::memcpy(to, &value, size);
}

} // namespace

ir::expr lowering::evaluate(const clang::Expr* e) const {
  clang::Expr::EvalResult result;
  if (!scalar_type(e->getType()) || !e->EvaluateAsRValue(result, context()) || result.HasSideEffects) return nullptr;
  return constant(result.Val, e->getType());
}

/// For a pointer into a string that the compiler makes, such as `__builtin_FILE()`.
ir::expr lowering::evaluate_text(const clang::Expr* e) {
  clang::Expr::EvalResult result;
  if (!e->EvaluateAsRValue(result, context()) || result.HasSideEffects || !result.Val.isLValue()) return nullptr;
  const auto* text = dyn_cast_or_null<clang::StringLiteral>(result.Val.getLValueBase().dyn_cast<const clang::Expr*>());
  return text ? string_place(text).at(result.Val.getLValueOffset().getQuantity()).pointer : nullptr;
}

ir::expr lowering::constant(const clang::APValue& value, clang::QualType type) const {
  const ir::type t = required_type(type);
  if (value.isInt()) return ir::integer(static_cast<std::int64_t>(value.getInt().extOrTrunc(64).getZExtValue()), t);
  if (value.isFloat()) {
    // The canonical NaN is the only one that a constant can hold.
    llvm::APFloat real = value.getFloat();
    if (bool inexact = false; t == ir::type::f64)
      if (&real.getSemantics() != &llvm::APFloat::IEEEdouble())
        real.convert(llvm::APFloat::IEEEdouble(), llvm::RoundingMode::NearestTiesToEven, &inexact);
    const bool plain_nan = real.bitwiseIsEqual(llvm::APFloat::getQNaN(real.getSemantics()));
    if (t != ir::type::f16 && (!real.isNaN() || plain_nan)) return ir::real(real.convertToDouble(), t);
    return ir::bit_cast(t, ir::integer(real.bitcastToAPInt().getSExtValue(), ir::unsigned_of(t)));
  }
  if (value.isLValue() && value.isNullPointer()) return ir::zero(t);
  if (value.isMemberPointer() && value.getMemberPointerDecl() && value.getMemberPointerPath().empty())
    return ir::integer(static_cast<std::int64_t>(context().getFieldOffset(value.getMemberPointerDecl()) / 8));
  return nullptr;
}

bool lowering::initialize_constant(const place& to, const clang::Expr* e) {
  clang::Expr::EvalResult result;
  std::vector<std::uint8_t> bytes(size_of(e->getType()));
  if (!e->EvaluateAsRValue(result, context()) || result.HasSideEffects ||
      !put_bytes(result.Val, e->getType(), bytes.data()))
    return false;
  ir::array* table = symbols_.new_array("constant", ir::space::constant, std::ssize(bytes));
  table->data = std::move(bytes);
  copy(to, {ir::address(table)}, e->getType());
  return true;
}

std::optional<place> lowering::constant_place(const clang::VarDecl* variable) {
  const clang::VarDecl* initialized = nullptr;
  const clang::QualType type = variable->getType();
  if (isa<clang::ParmVarDecl>(variable) ||
      !(type.isConstant(context()) || (frames_.size() > 1 && is_effectively_constant(variable))) ||
      type.isVolatileQualified() || type->isReferenceType() || !variable->getAnyInitializer(initialized) ||
      initialized->getInit()->isValueDependent() || !initialized->getType()->isConstantSizeType())
    return std::nullopt;
  if (const auto known = outer_places_.find(initialized); known != outer_places_.end()) return known->second;
  const std::int64_t size = size_of(initialized->getType());
  const clang::APValue* value =
      size > largest_table && !variable->isLocalVarDecl() ? nullptr : initialized->evaluateValue();
  std::vector<std::uint8_t> bytes(value ? size : 0);
  if (!value || !put_bytes(*value, initialized->getType(), bytes.data())) return std::nullopt;
  ir::array* table = symbols_.new_array(variable->getNameAsString(), ir::space::constant, size);
  table->data = std::move(bytes);
  return outer_places_[initialized] = {ir::address(table), table->name};
}

/// False if the value holds an address, or anything else that only the host can give.
bool lowering::put_bytes(const clang::APValue& value, clang::QualType type, std::uint8_t* to) const {
  const auto put_field = [&](const clang::APValue& part, const clang::FieldDecl* field) {
    return !field->isBitField() && !field->getType()->isIncompleteArrayType() && !field->isMutable() &&
           put_bytes(part, field->getType(), to + (context().getFieldOffset(field) / 8));
  };
  switch (value.getKind()) {
  case clang::APValue::Int:
  case clang::APValue::Float:
    if (!scalar_type(type)) return false;
    put_bits(value.isInt() ? value.getInt().extOrTrunc(64) : value.getFloat().bitcastToAPInt(), size_of(type), to);
    return true;
  case clang::APValue::ComplexFloat: {
    const clang::QualType part = type->castAs<clang::ComplexType>()->getElementType();
    return put_bytes(clang::APValue(value.getComplexFloatReal()), part, to) &&
           put_bytes(clang::APValue(value.getComplexFloatImag()), part, to + size_of(part));
  }
  case clang::APValue::Vector: {
    const clang::QualType lane = type->castAs<clang::VectorType>()->getElementType();
    return llvm::all_of(llvm::seq(value.getVectorLength()),
                        [&](unsigned k) { return put_bytes(value.getVectorElt(k), lane, to + (k * size_of(lane))); });
  }
  case clang::APValue::Array: {
    const clang::QualType element = context().getAsArrayType(type)->getElementType();
    for (unsigned k = 0; k < value.getArraySize(); ++k)
      if (!put_bytes(k < value.getArrayInitializedElts() ? value.getArrayInitializedElt(k) : value.getArrayFiller(),
                     element, to + (k * size_of(element))))
        return false;
    return true;
  }
  case clang::APValue::Struct: {
    const clang::RecordDecl* record = type->getAsRecordDecl();
    const clang::CXXRecordDecl* derived = type->getAsCXXRecordDecl();
    if (derived && derived->isLambda() && derived->capture_size() > 0) return false;
    if (derived && derived->isDynamicClass()) return false;
    unsigned k = 0;
    for (const clang::CXXBaseSpecifier& base : bases_of(record))
      if (!put_bytes(value.getStructBase(k++), base.getType(),
                     to + base_offset(derived, base.getType()->getAsCXXRecordDecl())))
        return false;
    return std::ranges::all_of(record->fields(), [&](const clang::FieldDecl* field) {
      return put_field(value.getStructField(field->getFieldIndex()), field);
    });
  }
  case clang::APValue::Union: return !value.getUnionField() || put_field(value.getUnionValue(), value.getUnionField());
  case clang::APValue::LValue: return value.isNullPointer();
  default: return false;
  }
}

place lowering::string_place(const clang::StringLiteral* text) {
  const auto [known, added] = outer_places_.try_emplace(text);
  if (added) {
    ir::array* table = symbols_.new_array("text", ir::space::constant, size_of(text->getType()));
    table->data.assign(text->getBytes().begin(), text->getBytes().end());
    table->data.resize(table->bytes);
    known->second = {ir::address(table), table->name};
  }
  return known->second;
}

} // namespace pcc::frontend
