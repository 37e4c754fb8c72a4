// The parts of Clang that the whole front end uses.
#pragma once

#include <clang/AST/ASTContext.h>
#include <clang/AST/Attr.h>
#include <clang/AST/DeclCXX.h>
#include <clang/AST/DeclTemplate.h>
#include <clang/AST/ExprCXX.h>
#include <clang/AST/RecordLayout.h>
#include <clang/AST/StmtCXX.h>
#include <clang/Basic/SourceManager.h>
#include <clang/Lex/Lexer.h>
#include <deque>
#include <fmt/format.h>
#include <fmt/ranges.h>
#include <map>
#include <set>
#include <variant>

namespace pcc::frontend {

using llvm::cast;
using llvm::dyn_cast;
using llvm::dyn_cast_or_null;
using llvm::isa;

inline bool is_c(const clang::ASTContext& context) { return !context.getLangOpts().CPlusPlus; }
inline bool is_c(const clang::Decl* d) { return is_c(d->getASTContext()); }

/// A struct of C has none.
inline llvm::ArrayRef<clang::CXXBaseSpecifier> bases_of(const clang::RecordDecl* record) {
  const auto* derived = dyn_cast<clang::CXXRecordDecl>(record);
  return derived ? llvm::ArrayRef(derived->bases_begin(), derived->bases_end())
                 : llvm::ArrayRef<clang::CXXBaseSpecifier>();
}

/// The arrays of variable length that are written out in `type`, outermost first. Their lengths are evaluated there,
/// and not again where a typedef or `typeof` brings them in.
inline std::vector<const clang::VariableArrayType*> written_arrays(clang::QualType type) {
  std::vector<const clang::VariableArrayType*> found;
  while (!type.isNull() && type->isVariablyModifiedType() &&
         !isa<clang::TypedefType, clang::TypeOfExprType, clang::DecltypeType, clang::AutoType>(type)) {
    if (const auto* array = dyn_cast<clang::VariableArrayType>(type); array && array->getSizeExpr())
      found.push_back(array);
    if (const auto* adjusted = dyn_cast<clang::DecayedType>(type)) type = adjusted->getOriginalType();
    else if (const auto* array = dyn_cast<clang::ArrayType>(type)) type = array->getElementType();
    else if (type.getTypePtr() != type->getUnqualifiedDesugaredType())
      type = type->getLocallyUnqualifiedSingleStepDesugaredType();
    else type = type->getPointeeType();
  }
  return found;
}

/// Of a variable or a typedef. Null for other declarations.
inline clang::QualType declared_type(const clang::Decl* d) {
  if (const auto* name = dyn_cast<clang::TypedefNameDecl>(d)) return name->getUnderlyingType();
  return isa<clang::VarDecl>(d) ? cast<clang::VarDecl>(d)->getType() : clang::QualType();
}

/// Calls `see` on `s` and everything inside it, parents first.
inline void for_each_stmt(const clang::Stmt* s, const std::function<void(const clang::Stmt*)>& see) {
  if (s == nullptr) return;
  see(s);
  // Clang leaves the lengths of arrays behind pointers out of the children.
  const auto see_lengths = [&](clang::QualType type) {
    for (const clang::VariableArrayType* each : written_arrays(type))
      if (!llvm::is_contained(s->children(), each->getSizeExpr())) for_each_stmt(each->getSizeExpr(), see);
  };
  if (const auto* conversion = dyn_cast<clang::ExplicitCastExpr>(s)) see_lengths(conversion->getTypeAsWritten());
  if (const auto* declaration = dyn_cast<clang::DeclStmt>(s))
    for (const clang::Decl* d : declaration->decls()) see_lengths(declared_type(d));
  for (const clang::Stmt* child : s->children()) for_each_stmt(child, see);
}

/// Whether it has the attribute of that name.
inline bool may_alias(clang::QualType type) {
  for (const auto* name = type->getAs<clang::TypedefType>(); name; name = name->desugar()->getAs<clang::TypedefType>())
    if (name->getDecl()->hasAttr<clang::MayAliasAttr>()) return true;
  const clang::TagDecl* tag = type->getAsTagDecl();
  return tag && tag->hasAttr<clang::MayAliasAttr>();
}

inline bool is_loop(const clang::Stmt* s) {
  return isa<clang::ForStmt, clang::CXXForRangeStmt, clang::WhileStmt, clang::DoStmt>(s);
}

/// The identifier of a declaration, or nothing for an operator, a constructor and the like.
inline std::string_view identifier_of(const clang::NamedDecl* d) {
  return d->getIdentifier() ? std::string_view(d->getName()) : std::string_view();
}

/// Whether `d` is declared anywhere inside the top-level namespace `name`.
inline bool is_in_namespace(const clang::Decl* d, std::string_view name) {
  const clang::DeclContext* context = d->getDeclContext();
  while (context->getParent() && !context->getParent()->getRedeclContext()->isTranslationUnit())
    context = context->getParent();
  const auto* space = dyn_cast<clang::NamespaceDecl>(context);
  return space && identifier_of(space) == name;
}

/// Whether `type` is one of these classes of the standard library, or a specialisation of one.
inline bool is_std(clang::QualType type, std::initializer_list<std::string_view> names) {
  const clang::RecordDecl* record = type->getAsRecordDecl();
  return record && is_in_namespace(record, "std") && llvm::is_contained(names, identifier_of(record));
}

/// How often `s` names `variable`.
inline int mentions_of(const clang::ValueDecl* variable, const clang::Stmt* s) {
  int count = 0;
  for_each_stmt(s, [&](const clang::Stmt* part) {
    const auto* name = dyn_cast<clang::DeclRefExpr>(part);
    count += name && name->getDecl() == variable ? 1 : 0;
  });
  return count;
}

/// Whether `d` belongs to a system header or to pcc, so that its names and lines mean nothing to the user.
inline bool is_library(const clang::Decl* d) {
  return d->getASTContext().getSourceManager().isInSystemHeader(d->getLocation()) || is_in_namespace(d, "pcc");
}

/// Without --openmp, Clang does not know which variables the host compiler makes thread-local.
inline bool may_have_threadprivate(const clang::SourceManager& sources) {
  return std::any_of(sources.fileinfo_begin(), sources.fileinfo_end(), [](const auto& file) {
    const auto text = file.second->getBufferDataIfLoaded();
    return text && text->contains("threadprivate");
  });
}

} // namespace pcc::frontend
