#include "frontend/source/indirect_calls.hpp"

namespace pcc::frontend {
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

} // namespace

void indirect_calls::scan(const clang::Decl* d) {
  if (!isa<clang::TranslationUnitDecl>(d) && is_library(d)) return;
  if (const auto* generic = dyn_cast<clang::FunctionTemplateDecl>(d))
    for (const clang::Decl* each : generic->specializations()) scan(each);
  if (const auto* generic = dyn_cast<clang::ClassTemplateDecl>(d))
    for (const clang::Decl* each : generic->specializations()) scan(each);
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
    ++addressed_[function_in(part)];
    const auto* call = dyn_cast<clang::CallExpr>(part);
    if (call) --addressed_[function_in(call->getCallee()->IgnoreParenImpCasts())];
    const auto* conversion = call ? dyn_cast_or_null<clang::CXXConversionDecl>(call->getDirectCallee()) : nullptr;
    if (conversion && conversion->getParent()->isLambda())
      ++addressed_[conversion->getParent()->getLambdaCallOperator()];
  });
}

void indirect_calls::add_callables(clang::QualType type, function_list& found) const {
  if (const clang::CXXRecordDecl* record = type->getAsCXXRecordDecl(); record && record->hasDefinition()) {
    if (is_library(record) && !record->isEmpty()) return found.push_back(nullptr);
    for (const clang::FunctionDecl* each : functions_of(record))
      if (each->getOverloadedOperator() == clang::OO_Call) found.push_back(each);
    for (const clang::CXXBaseSpecifier& base : record->bases()) add_callables(base.getType(), found);
    return;
  }
  const auto* wanted = (type->isPointerType() ? type->getPointeeType() : type)->getAs<clang::FunctionProtoType>();
  for (const auto& [function, uses] : addressed_) {
    const auto* own = function && wanted && uses > 0 ? function->getType()->getAs<clang::FunctionProtoType>() : nullptr;
    const auto are_same = [](clang::QualType a, clang::QualType b) {
      return a.getCanonicalType() == b.getCanonicalType();
    };
    if (own && std::ranges::equal(own->param_types(), wanted->param_types(), are_same)) found.push_back(function);
  }
}

function_list indirect_calls::targets_of(const clang::Stmt* s) {
  const auto* call = dyn_cast<clang::CallExpr>(s);
  const clang::FunctionDecl* callee = callee_of(s);
  const auto* method = dyn_cast_or_null<clang::CXXMethodDecl>(callee);
  const bool is_erased = method && method->getOverloadedOperator() == clang::OO_Call &&
                         is_std(context_.getCanonicalTagType(method->getParent()), {"function"});
  if (!call || (callee && !is_erased && !(method && method->isVirtual()))) return {};
  if (!std::exchange(has_scanned_, true)) scan(context_.getTranslationUnitDecl());

  function_list found;
  if (!method) {
    add_callables(call->getCallee()->getType(), found);
  } else if (is_erased) {
    for (const clang::FunctionDecl* each : functions_of(method->getParent()))
      if (isa<clang::CXXConstructorDecl>(each) && each->getPrimaryTemplate() && each->hasBody())
        add_callables(each->getParamDecl(0)->getType().getNonReferenceType(), found);
  } else {
    std::ranges::copy_if(virtuals_, std::back_inserter(found),
                         [&](const auto* each) { return is_or_overrides(each, method); });
  }
  function_list defined;
  for (const clang::FunctionDecl* each : found)
    if (const clang::FunctionDecl* definition = nullptr; !each || (!is_library(each) && each->hasBody(definition)))
      defined.push_back(definition);
  return defined;
}

const function_list& indirect_calls::callbacks_of(const clang::FunctionDecl* callee) {
  const auto [known, is_new] = callbacks_.try_emplace(callee);
  function_list& found = known->second;
  if (!is_new || !callee || !is_library(callee)) return found;
  const auto note_callbacks = [&](const clang::Stmt* s) {
    function_list called = targets_of(s);
    const clang::FunctionDecl* definition = nullptr;
    for (const clang::FunctionDecl* own : own_callee(s))
      if (!own->isTrivial() && own->hasBody(definition)) called.push_back(definition);
    std::ranges::copy_if(called, std::back_inserter(found),
                         [&](auto* each) { return !llvm::is_contained(found, each); });
    return false;
  };
  reaches(code_of(callee), note_callbacks,
          [](const clang::Stmt* s) { return own_callee(s).empty() ? function_list{callee_of(s)} : function_list(); });
  return found;
}

} // namespace pcc::frontend
