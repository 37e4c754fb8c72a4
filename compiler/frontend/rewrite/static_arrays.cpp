#include "frontend/rewrite/static_arrays.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>

namespace pcc::frontend {
namespace {

constexpr std::int64_t least_static_bytes = 32768, page_bytes = 4096;

/// Whether zeros in all its members leave only zero bytes, as they do not with a vtable or a pointer to a member.
bool has_zero_bytes(clang::QualType type) {
  const clang::Type* element = type->getBaseElementTypeUnsafe();
  const clang::CXXRecordDecl* record = element->getAsCXXRecordDecl();
  if (!record) return !element->isMemberPointerType();
  return !record->isDynamicClass() &&
         llvm::all_of(record->bases(), [](const auto& base) { return has_zero_bytes(base.getType()); }) &&
         llvm::all_of(record->fields(), [](const auto* field) { return has_zero_bytes(field->getType()); });
}

bool is_zero(const clang::APValue& value) {
  const auto all = [&](unsigned count, const auto& part) {
    return llvm::all_of(llvm::seq(count), [&](unsigned k) { return is_zero(part(k)); });
  };
  switch (value.getKind()) {
  case clang::APValue::Int: return value.getInt().isZero();
  case clang::APValue::Float: return value.getFloat().isPosZero();
  case clang::APValue::ComplexFloat:
    return value.getComplexFloatReal().isPosZero() && value.getComplexFloatImag().isPosZero();
  case clang::APValue::LValue: return value.isNullPointer();
  case clang::APValue::Array:
    return all(value.getArrayInitializedElts(), [&](unsigned k) { return value.getArrayInitializedElt(k); }) &&
           (!value.hasArrayFiller() || is_zero(value.getArrayFiller()));
  case clang::APValue::Struct:
    return all(value.getStructNumBases(), [&](unsigned k) { return value.getStructBase(k); }) &&
           all(value.getStructNumFields(), [&](unsigned k) { return value.getStructField(k); });
  default: return false;
  }
}

/// Not for a dynamic initialiser, which the host compiler may turn into data.
bool starts_as_zeros(const clang::VarDecl* variable) {
  if (!has_zero_bytes(variable->getType())) return false;
  const auto* construction = dyn_cast_or_null<clang::CXXConstructExpr>(variable->getInit());
  if (!variable->hasInit() ||
      (construction && construction->getNumArgs() == 0 && construction->getConstructor()->isTrivial()))
    return true;
  const clang::APValue* value = variable->hasConstantInitialization() ? variable->evaluateValue() : nullptr;
  return value && is_zero(*value);
}

/// Whether it is large, and this is the only definition that the linker can pick.
bool can_have_pages(const clang::VarDecl* variable) {
  const clang::ASTContext& ast = variable->getASTContext();
  const clang::QualType type = variable->getType();
  if (variable->getKind() != clang::Decl::Var || !variable->getIdentifier() || variable->isTemplated() ||
      variable->getStorageDuration() != clang::SD_Static ||
      variable->getTemplateSpecializationKind() != clang::TSK_Undeclared ||
      (variable->isThisDeclarationADefinition() != clang::VarDecl::Definition &&
       variable->getActingDefinition() != variable) ||
      type->isIncompleteType() || type.isConstant(ast) || type->isReferenceType())
    return false;
  const clang::GVALinkage linkage = ast.GetGVALinkageForVariable(variable);
  const auto has_attributes = [](const clang::VarDecl* each) {
    return !llvm::all_of(each->attrs(), llvm::IsaPred<clang::UnusedAttr, clang::ConstInitAttr, clang::VisibilityAttr>);
  };
  return ast.getTypeSizeInChars(type).getQuantity() >= least_static_bytes &&
         ast.getDeclAlign(variable).getQuantity() <= page_bytes &&
         (linkage == clang::GVA_Internal || linkage == clang::GVA_StrongExternal) &&
         llvm::none_of(variable->redecls(), has_attributes);
}

/// There an attribute belongs to that variable alone, whatever else the declaration holds. That is the name in C++, and
/// the end of the declarator in C.
clang::SourceLocation attribute_follows(const clang::VarDecl* variable) {
  const clang::SourceLocation name = variable->getLocation(),
                              end = variable->getTypeSourceInfo()->getTypeLoc().getEndLoc();
  return is_c(variable) && variable->getASTContext().getSourceManager().isBeforeInTranslationUnit(name, end) ? end
                                                                                                             : name;
}

/// Under -fcommon, several files may have a tentative definition.
bool may_be_common(const clang::VarDecl* variable) {
  return variable->isThisDeclarationADefinition() == clang::VarDecl::TentativeDefinition &&
         variable->isExternallyVisible();
}

class static_array_finder : public clang::DynamicRecursiveASTVisitor {
public:
  bool TraverseDecl(clang::Decl* d) override {
    return !d || (!isa<clang::TranslationUnitDecl>(d) && is_library(d)) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(d);
  }

  bool VisitVarDecl(clang::VarDecl* variable) override {
    if (variable->getLocation().isFileID() && can_have_pages(variable) && attribute_follows(variable).isFileID())
      found.insert(variable);
    return true;
  }

  std::set<const clang::VarDecl*> found;
};

} // namespace

bool align_static_arrays(clang::ASTContext& ast, source_editor& editor) {
  static_array_finder finder;
  finder.TraverseAST(ast);
  std::erase_if(finder.found,
                [&](const clang::VarDecl* each) { return !editor.rewrites_file_of(each->getLocation()); });
  if (finder.found.empty()) return false;
  const bool may_use_section = !may_have_threadprivate(ast.getSourceManager());
  for (const clang::VarDecl* variable : finder.found)
    editor.insert(editor.after(attribute_follows(variable)),
                  may_use_section && !may_be_common(variable) && starts_as_zeros(variable) ? " PCC_OWNS_PAGES "
                                                                                           : " PCC_STARTS_PAGE ");
  return true;
}

} // namespace pcc::frontend
