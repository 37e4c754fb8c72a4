#include "frontend/source/types.hpp"

namespace pcc::frontend {
namespace {

/// Whether it is a stream, an exception, a pcc::grid or a pcc::buffer, which looks after its own memory.
bool is_self_contained(clang::QualType type) {
  const clang::CXXRecordDecl* record = (type->isPointerType() ? type->getPointeeType() : type)->getAsCXXRecordDecl();
  if (!record || !is_library(record)) return false;
  if (type->isPointerType()) return identifier_of(record) == "_IO_FILE";
  if (is_in_namespace(record, "pcc")) return llvm::is_contained({"buffer", "grid"}, identifier_of(record));
  return llvm::is_contained({"ios_base", "exception"}, identifier_of(record)) ||
         (record->hasDefinition() &&
          llvm::any_of(record->bases(), [](const auto& base) { return is_self_contained(base.getType()); }));
}

/// Whether an object of this type may lead to memory outside itself that others share.
bool holds_pointers(clang::QualType type) {
  if (is_self_contained(type) || type->isFunctionPointerType()) return false;
  if (type->isPointerType() || type->isReferenceType()) return true;
  if (type->isArrayType()) return holds_pointers(clang::QualType(type->getBaseElementTypeUnsafe(), 0));
  const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl();
  return record && (!record->hasDefinition() || llvm::any_of(record->bases(), [](const auto& base) {
           return holds_pointers(base.getType());
         }) || llvm::any_of(record->fields(), [](const auto* field) { return holds_pointers(field->getType()); }));
}

std::vector<clang::QualType> parts_of(clang::QualType type) {
  std::vector<clang::QualType> parts;
  const clang::CXXRecordDecl* record = type->getBaseElementTypeUnsafe()->getAsCXXRecordDecl();
  if (!record || !record->hasDefinition()) return parts;
  if (!is_library(record)) {
    for (const clang::FieldDecl* field : record->fields()) parts.push_back(field->getType());
    for (const clang::CXXBaseSpecifier& base : record->bases()) parts.push_back(base.getType());
  } else if (const auto* made = dyn_cast<clang::ClassTemplateSpecializationDecl>(record)) {
    for (const clang::TemplateArgument& each : made->getTemplateArgs().asArray())
      for (const auto& one :
           each.getKind() == clang::TemplateArgument::Pack ? each.getPackAsArray() : llvm::ArrayRef(each))
        if (one.getKind() == clang::TemplateArgument::Type) parts.push_back(one.getAsType());
  }
  return parts;
}

} // namespace

std::vector<clang::QualType> with_parts(clang::QualType type) {
  std::vector<clang::QualType> all{type.getCanonicalType()};
  for (std::size_t k = 0; k < all.size(); ++k)
    for (const clang::QualType part : parts_of(all[k]))
      if (!llvm::is_contained(all, part.getCanonicalType())) all.push_back(part.getCanonicalType());
  return all;
}

bool shares(clang::QualType type) {
  return llvm::any_of(with_parts(type), [](clang::QualType part) {
    return part->isPointerType() || part->isReferenceType() || is_std(part, {"shared_ptr", "weak_ptr", "function"}) ||
           (!part.isDestructedType() && holds_pointers(part));
  });
}

bool is_own_class(clang::QualType type) { return type->isRecordType() && !is_library(type->getAsRecordDecl()); }

bool is_iterator(clang::QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return record && identifier_of(record).ends_with("iterator");
}

bool is_atomic(clang::QualType type) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return record && is_library(record) && identifier_of(record).find("atomic") != std::string_view::npos;
}

} // namespace pcc::frontend
