// What the lowering of an expression gives, besides a scalar.
#pragma once

#include "frontend/source/clang.hpp"
#include "ir/expr.hpp"

namespace pcc::frontend {

/// Where an object is. Every expression in it keeps its value, whatever runs next.
struct place {
  ir::expr pointer;
  std::string name; ///< of the last variable or member on the way that the user declared
  bool unaligned = false;
  const clang::FieldDecl* bit_field = nullptr;   ///< then `pointer` is to the enclosing object
  const clang::FunctionDecl* function = nullptr; ///< for a function, or a variable that is known to point to one
  ir::expr extent;                               ///< for a container's pointer to its elements: their size in bytes

  place at(std::int64_t offset) const { return at(ir::integer(offset)); }
  place at(ir::expr offset) const { return {ir::advance(pointer, std::move(offset)), name, unaligned}; }
};

struct complex_value {
  ir::expr real;
  ir::expr imaginary; ///< null for a real number, which is not the same as zero when it meets an infinity

  ir::expr imaginary_or_zero() const { return imaginary ? imaginary : ir::zero(real->type); }
};

/// An integer of 128 bits, as two u64.
struct wide_value {
  ir::expr low, high;
};

/// The lanes of one of GCC's vector types.
using vector_value = std::vector<ir::expr>;

/// The same bits, in lanes of another type.
vector_value regrouped(const vector_value& lanes, ir::type to);

/// Whether lowering finds `e` in a place. In C some of these are no lvalues, though they are in C++.
inline bool has_place(const clang::Expr* e) {
  if (e->isGLValue() || e->getType()->isFunctionType() || isa<clang::ArraySubscriptExpr>(e)) return true;
  if (const auto* binary = dyn_cast<clang::BinaryOperator>(e)) return binary->isAssignmentOp();
  if (const auto* member = dyn_cast<clang::MemberExpr>(e)) return isa<clang::FieldDecl>(member->getMemberDecl());
  const auto* unary = dyn_cast<clang::UnaryOperator>(e);
  return unary && unary->isPrefix();
}

inline bool is_wide(clang::QualType type) {
  return type->isSpecificBuiltinType(clang::BuiltinType::Int128) ||
         type->isSpecificBuiltinType(clang::BuiltinType::UInt128);
}

inline const clang::FieldDecl* field_named(const clang::RecordDecl* record, std::string_view name) {
  for (const clang::FieldDecl* field : record->fields())
    if (identifier_of(field) == name) return field;
  return nullptr;
}

} // namespace pcc::frontend
