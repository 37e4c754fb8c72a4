#include "frontend/sharing/identity.hpp"

#include "frontend/source/program.hpp"

namespace pcc::frontend::sharing {

bool are_same_type(clang::QualType a, clang::QualType b) {
  if (clang::ASTContext::hasSameUnqualifiedType(a, b)) return true;
  if (!whole_program().stage().files) return false;
  const clang::Type *first = a.getCanonicalType().getTypePtr(), *second = b.getCanonicalType().getTypePtr();
  if (first->getTypeClass() != second->getTypeClass()) return false;
  if (const clang::TagDecl* tag = first->getAsTagDecl())
    return whole_program().representative(tag) == whole_program().representative(second->getAsTagDecl());
  if (!first->getPointeeType().isNull() && !first->isMemberPointerType())
    return are_same_type(first->getPointeeType(), second->getPointeeType());
  if (const auto* array = dyn_cast<clang::ConstantArrayType>(first))
    return array->getZExtSize() == cast<clang::ConstantArrayType>(second)->getZExtSize() &&
           are_same_type(array->getElementType(), cast<clang::ArrayType>(second)->getElementType());
  return !first->isVariablyModifiedType() &&
         clang::QualType(first, 0).getAsString() == clang::QualType(second, 0).getAsString();
}

bool derives_from(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) {
  return llvm::any_of(derived->bases(), [&](const clang::CXXBaseSpecifier& each) {
    const clang::CXXRecordDecl* direct = each.getType()->getAsCXXRecordDecl();
    return whole_program().representative(direct) == whole_program().representative(base) || derives_from(direct, base);
  });
}

} // namespace pcc::frontend::sharing
