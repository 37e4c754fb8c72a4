#include "frontend/sharing/indirect_calls.hpp"

#include "frontend/sharing/library.hpp"

#include <clang/AST/DeclFriend.h>
#include <llvm/ADT/SetVector.h>

namespace pcc::frontend::sharing {
namespace {

bool is_or_overrides(const clang::CXXMethodDecl* method, const clang::CXXMethodDecl* base) {
  return method->getCanonicalDecl() == base->getCanonicalDecl() ||
         llvm::any_of(method->overridden_methods(), [&](const auto* each) { return is_or_overrides(each, base); });
}

/// The members of a class that are functions, with the instantiations of those that are templates.
function_list functions_of(const clang::CXXRecordDecl* record) {
  function_list all(record->method_begin(), record->method_end());
  for (const clang::Decl* member : record->decls())
    if (const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(member))
      llvm::append_range(all, generic->specializations());
  return all;
}

/// The classes in the signature of a library function, with their parts and what they point at.
type_list classes_around(const clang::FunctionDecl* function) {
  type_list all{function->getReturnType()};
  for (const clang::ParmVarDecl* each : function->parameters()) all.push_back(each->getType());
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(function)) all.push_back(type_of(method->getParent()));
  const auto note = [&](clang::QualType type) {
    if (!type.isNull() && !llvm::is_contained(all, type.getCanonicalType().getUnqualifiedType()))
      all.push_back(type.getCanonicalType().getUnqualifiedType());
  };
  for (std::size_t k = 0; k < all.size(); ++k) {
    note(all[k]);
    note(pointee_of(all[k]));
    std::ranges::for_each(parts_of(all[k]), note);
  }
  std::erase_if(all, [](clang::QualType each) {
    const bool is_plain =
        is_std(each, {"pair", "__pair_base", "sub_match", "allocator", "less", "greater", "equal_to"}) &&
        llvm::none_of(parts_of(each), [](clang::QualType part) { return part->isReferenceType(); });
    return !each->isFunctionType() && !(each->isEnumeralType() && !is_standard(each->getAsEnumDecl())) &&
           !is_std(each, {"function"}) && (!each->isRecordType() || model_of(each) != model::none || is_plain);
  });
  return all;
}

} // namespace

void indirect_calls::scan_once() {
  if (scanned_.empty()) scan(context_.getTranslationUnitDecl());
}

void indirect_calls::scan(const clang::Decl* d) {
  if (!isa<clang::TranslationUnitDecl>(d) && is_standard(d) && !isa<clang::NamespaceDecl>(d)) return;
  // A friend may lead back to its class.
  if (!scanned_.insert(d).second) return;
  if (const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(d))
    for (const clang::Decl* each : generic->specializations()) scan(each);
  if (const auto* generic = dyn_cast<clang::ClassTemplateDecl>(d))
    for (const clang::Decl* each : generic->specializations()) scan(each);
  if (const auto* generic = dyn_cast<clang::VarTemplateDecl>(d))
    for (const clang::Decl* each : generic->specializations()) scan(each);
  if (const auto* befriended = dyn_cast<clang::FriendDecl>(d))
    if (const clang::Decl* inner = befriended->getFriendDecl(); inner && inner->getAsFunction()) scan(inner);
  if (const auto* method = dyn_cast<clang::CXXMethodDecl>(d); method && method->isVirtual())
    virtuals_.push_back(method);
  if (const auto* v = dyn_cast<clang::VarDecl>(d); v && !v->isLocalVarDecl()) scan(v->getInit());
  if (const auto* field = dyn_cast<clang::FieldDecl>(d)) scan(field->getInClassInitializer());
  if (const auto* function = dyn_cast<clang::FunctionDecl>(d))
    for (const clang::Stmt* s : code_of(function)) scan(s);
  if (const auto* context = dyn_cast<clang::DeclContext>(d); context && !context->isDependentContext())
    for (const clang::Decl* inner : context->decls()) scan(inner);
}

void indirect_calls::scan(const clang::Stmt* s) {
  const auto function_in = [](const clang::Stmt* part) {
    return dyn_cast_or_null<clang::FunctionDecl>(named_by(part));
  };
  for_each_stmt(s, [&](const clang::Stmt* part) {
    has_handlers_ |= isa<clang::CXXTryStmt>(part) && !context_.getSourceManager().isInSystemHeader(part->getBeginLoc());
    ++addressed_[function_in(part)];
    const auto* call = dyn_cast<clang::CallExpr>(part);
    if (call) --addressed_[function_in(call->getCallee()->IgnoreParenImpCasts())];
    const auto* conversion = call ? dyn_cast_or_null<clang::CXXConversionDecl>(call->getDirectCallee()) : nullptr;
    if (conversion && conversion->getParent()->isLambda())
      ++addressed_[conversion->getParent()->getLambdaCallOperator()];
  });
}

bool indirect_calls::has_handlers() {
  scan_once();
  return has_handlers_;
}

function_list indirect_calls::callables_of(clang::QualType type) {
  function_list found;
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->hasDefinition()) {
    for (const clang::FunctionDecl* each : functions_of(record))
      if (each->getOverloadedOperator() == clang::OO_Call && (each->isUsed() || each->hasBody())) found.push_back(each);
    for (const clang::CXXBaseSpecifier& base : record->bases()) llvm::append_range(found, callables_of(base.getType()));
    return found;
  }
  scan_once();
  const auto* wanted = (type->isPointerType() ? type->getPointeeType() : type)->getAs<clang::FunctionProtoType>();
  for (const auto& [function, uses] : addressed_) {
    const auto* own = function && wanted && uses > 0 ? function->getType()->getAs<clang::FunctionProtoType>() : nullptr;
    const auto are_same = [](clang::QualType a, clang::QualType b) { return clang::ASTContext::hasSameType(a, b); };
    if (own && std::ranges::equal(own->param_types(), wanted->param_types(), are_same)) found.push_back(function);
  }
  return found;
}

function_list indirect_calls::erased_in(const clang::CXXRecordDecl* function) {
  function_list found;
  for (const clang::FunctionDecl* each : functions_of(function))
    if (isa<clang::CXXConstructorDecl>(each) && each->getPrimaryTemplate() && each->hasBody())
      llvm::append_range(found, callables_of(each->getParamDecl(0)->getType().getNonReferenceType()));
  std::erase_if(found, [&](const clang::FunctionDecl* each) { return each->getDeclContext() == function; });
  return found;
}

function_list indirect_calls::overriders_of(const clang::CXXMethodDecl* method) {
  scan_once();
  llvm::SetVector<const clang::FunctionDecl*> found;
  if (!method->isPureVirtual() || isa<clang::CXXDestructorDecl>(method)) found.insert(method->getCanonicalDecl());
  for (const clang::CXXMethodDecl* each : virtuals_)
    if (!each->isPureVirtual() && is_or_overrides(each, method)) found.insert(each->getCanonicalDecl());
  return {found.begin(), found.end()};
}

const function_list& indirect_calls::callbacks_of(const clang::FunctionDecl* callee) {
  const auto [known, is_new] = callbacks_.try_emplace(callee);
  function_list& found = known->second;
  const type_list classes = is_new ? classes_around(callee) : type_list();
  if (classes.empty()) return found;
  const auto is_callback = [&](const clang::FunctionDecl* function) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (function->isTrivial() || isa<clang::CXXDestructorDecl>(function)) return false;
    if (!is_standard(function))
      return function->getBuiltinID() == 0 && !(is_library(function) && function->isExternC()) &&
             summary_of(function) == summary::none && !function->isReservedGlobalPlacementOperator();
    return method && llvm::is_contained(classes, type_of(method->getParent())) &&
           (model_of(type_of(method->getParent())) == model::none || method->getOverloadedOperator() == clang::OO_Call);
  };
  const auto note_callback = [&](const clang::Stmt* s) {
    const clang::FunctionDecl* called = callee_of(s);
    const auto* call = dyn_cast<clang::CallExpr>(s);
    const bool is_indirect = call && !called && !isa<clang::CXXPseudoDestructorExpr>(call->getCallee()->IgnoreParens());
    const auto* member = dyn_cast<clang::CXXDefaultInitExpr>(s);
    const auto* parameter = dyn_cast<clang::CXXDefaultArgExpr>(s);
    const bool is_hidden = contains(member      ? member->getExpr()
                                    : parameter ? parameter->getExpr()
                                                : nullptr,
                                    [](const clang::Stmt* part) {
                                      const auto* named = callee_of(part) ? callee_of(part) : named_by(part);
                                      return named && !is_standard(named) && !isa<clang::EnumConstantDecl>(named) &&
                                             !named->getType().isConstQualified();
                                    });
    if ((is_indirect || is_hidden || (called && is_callback(called))) && !llvm::is_contained(found, called))
      found.push_back(called);
    return false;
  };
  reaches(code_of(callee), note_callback, [&](const clang::Stmt* s) {
    // Some functions are only named, in a table.
    const auto* called = callee_of(s) ? callee_of(s) : dyn_cast_or_null<clang::FunctionDecl>(named_by(s));
    return called && !is_callback(called) ? function_list{called} : function_list();
  });
  return found;
}

} // namespace pcc::frontend::sharing
