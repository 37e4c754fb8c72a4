#include "frontend/source/function_spelling.hpp"

#include "frontend/source/program.hpp"

namespace pcc::frontend {
namespace {

/// Every name starts at the global namespace, since generated code is inside pcc's.
class speller {
public:
  std::string type(clang::QualType written) {
    const clang::QualType t = written.getCanonicalType();
    if (t.hasLocalQualifiers())
      return type(t.getLocalUnqualifiedType()) + (t.isConstQualified() ? " const" : "") +
             (t.isVolatileQualified() ? " volatile" : "");
    if (const auto* builtin = t->getAs<clang::BuiltinType>())
      return builtin->isNullPtrType() ? "decltype(nullptr)" : t.getAsString(clang::PrintingPolicy(cplusplus()));
    if (t->isPointerType()) return type(t->getPointeeType()) + "*";
    if (t->isReferenceType()) return type(t->getPointeeType()) + (t->isLValueReferenceType() ? "&" : "&&");
    if (const auto* complex = t->getAs<clang::ComplexType>()) return "__complex__ " + type(complex->getElementType());
    if (const auto* array = dyn_cast<clang::ConstantArrayType>(t))
      return fmt::format("pcc_same_type<{}[{}]>", type(array->getElementType()), array->getZExtSize());
    if (const auto* function = t->getAs<clang::FunctionProtoType>(); function && !function->isVariadic()) {
      std::vector<std::string> parameters;
      for (const clang::QualType each : function->param_types()) parameters.push_back(type(each));
      return fmt::format("pcc_same_type<{}({}){}>", type(function->getReturnType()), fmt::join(parameters, ", "),
                         function->isNothrow() && function->hasExceptionSpec() ? " noexcept" : "");
    }
    const clang::TagDecl* tag = t->getAsTagDecl();
    if (!tag) return fail();
    // The keyword passes over a function or a variable of the same name.
    return (tag->getIdentifier() ? std::string(tag->getKindName()) + " " : "") + name(tag);
  }

  std::string name(const clang::NamedDecl* d) {
    if (const auto* record = dyn_cast<clang::CXXRecordDecl>(d); record && record->isLambda()) {
      has_failed |= closure && closure != record;
      return closure = record, "pcc_closure";
    }
    if (const auto* tag = dyn_cast<clang::TagDecl>(d); tag && tag->getTypedefNameForAnonDecl())
      d = tag->getTypedefNameForAnonDecl();
    if (!d->getIdentifier() || d->getAccess() == clang::AS_private || d->getAccess() == clang::AS_protected)
      return fail();
    const clang::TemplateArgumentList* given = nullptr;
    if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(d))
      given = &instance->getTemplateArgs();
    if (const auto* function = dyn_cast<clang::FunctionDecl>(d)) given = function->getTemplateSpecializationArgs();
    return fmt::format("{}::{}{}", scope(d->getDeclContext()), identifier_of(d),
                       given ? fmt::format("<{}>", fmt::join(arguments(given->asArray()), ", ")) : "");
  }

  bool has_failed = false;
  const clang::CXXRecordDecl* closure = nullptr;

private:
  static clang::LangOptions cplusplus() {
    clang::LangOptions options;
    options.CPlusPlus = options.Bool = true;
    return options;
  }

  std::string fail() { return has_failed = true, ""; }

  std::string scope(const clang::DeclContext* context) {
    context = context->getRedeclContext();
    if (context->isTranslationUnit()) return "";
    const auto* space = dyn_cast<clang::NamespaceDecl>(context);
    if (space && space->isAnonymousNamespace()) return scope(space->getParent());
    return context->isFunctionOrMethod() ? fail() : name(cast<clang::NamedDecl>(context));
  }

  std::vector<std::string> arguments(llvm::ArrayRef<clang::TemplateArgument> given) {
    std::vector<std::string> all;
    for (const clang::TemplateArgument& each : given) {
      if (each.getKind() == clang::TemplateArgument::Pack) llvm::append_range(all, arguments(each.pack_elements()));
      else if (each.getKind() == clang::TemplateArgument::Type) all.push_back(type(each.getAsType()));
      else if (each.getKind() != clang::TemplateArgument::Integral) fail();
      else
        all.push_back(fmt::format("static_cast<{}>({:#x}ULL)", type(each.getIntegralType()),
                                  each.getAsIntegral().extOrTrunc(64).getZExtValue()));
    }
    return all;
  }
};

/// A friend that only its class declares, or a function that only a block does, has no qualified name.
bool is_in_its_scope(const clang::FunctionDecl* function) {
  const clang::NamedDecl* named = function;
  if (function->getPrimaryTemplate()) named = function->getPrimaryTemplate();
  return named->isCXXClassMember() || named->getMostRecentDecl()->isInIdentifierNamespace(clang::Decl::IDNS_Ordinary);
}

} // namespace

std::optional<function_spelling> spell_function(const clang::FunctionDecl* function, call_targets& program) {
  if (is_c(function))
    return is_in_its_scope(function) ? std::optional(function_spelling{function->getNameAsString()}) : std::nullopt;
  speller spell;
  const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
  std::string value = "*closure";
  if (method && method->isLambdaStaticInvoker()) spell.name(method->getParent());
  else value = "&" + spell.name(function);
  function_spelling made{fmt::format("static_cast<{}*>({})", spell.type(function->getType()), value),
                         "template <class pcc_type> using pcc_same_type = pcc_type;\n", spell.closure};
  if (spell.has_failed || !is_in_its_scope(function) || function->isConsteval()) return std::nullopt;
  if (!made.closure) return made;

  const std::vector<const clang::CXXRecordDecl*>& instances = program.instances_of(made.closure);
  if (is_library(made.closure) || !whole_program().is_own(made.closure) || !llvm::is_contained(instances, made.closure))
    return std::nullopt;
  if (instances.size() == 1) return made;
  made.closure_values = values_around(made.closure);
  const auto looks_alike = [&](const clang::CXXRecordDecl* other) {
    return fingerprint_of(0, values_around(other)) == fingerprint_of(0, made.closure_values);
  };
  return llvm::count_if(instances, looks_alike) == 1 ? std::optional(made) : std::nullopt;
}

} // namespace pcc::frontend
