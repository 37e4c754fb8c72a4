#include "frontend/source/instantiation.hpp"

#include <fmt/ranges.h>
#include <llvm/Support/xxhash.h>
#include <pcc/fingerprint.hpp>

namespace pcc::frontend {
namespace {

using clang::TemplateArgument;
using detail::mix;
using detail::shape;

std::uint64_t fingerprint(clang::QualType type, const clang::ASTContext& context, closure_set& closures);

std::vector<TemplateArgument> flattened(llvm::ArrayRef<TemplateArgument> arguments) {
  std::vector<TemplateArgument> flat;
  for (const TemplateArgument& argument : arguments)
    if (argument.getKind() == TemplateArgument::Pack)
      flat.insert(flat.end(), argument.pack_begin(), argument.pack_end());
    else flat.push_back(argument);
  return flat;
}

std::uint64_t fingerprint(const TemplateArgument& argument, const clang::ASTContext& context, closure_set& closures) {
  if (argument.getKind() == TemplateArgument::Type) return fingerprint(argument.getAsType(), context, closures);
  return argument.getKind() == TemplateArgument::Integral ? argument.getAsIntegral().extOrTrunc(64).getZExtValue() : 0;
}

std::uint64_t fingerprint(const clang::TagDecl* tag, closure_set& closures) {
  if (const auto* record = dyn_cast<clang::CXXRecordDecl>(tag); record && record->isLambda()) {
    const auto values = values_around(record);
    closures.insert(record);
    for (const template_value& value : values) closures.insert(value.closures.begin(), value.closures.end());
    return fingerprint_of(closure_seed(record), values);
  }
  const clang::NamedDecl* named = tag->getTypedefNameForAnonDecl();
  std::uint64_t result = detail::fingerprint_of_name((named ? named : tag)->getNameAsString().c_str());
  const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(tag);
  if (!instance) return result;
  // The host can take apart all types, all values, or one type and then values.
  const auto arguments = flattened(instance->getTemplateArgs().asArray());
  const auto is_type = [](const TemplateArgument& a) { return a.getKind() == TemplateArgument::Type; };
  const auto is_template = [](const TemplateArgument& a) { return a.getKind() == TemplateArgument::Template; };
  if (std::ranges::all_of(arguments, is_type) ||
      (std::none_of(std::next(arguments.begin()), arguments.end(), is_type) &&
       std::ranges::none_of(arguments, is_template)))
    for (const TemplateArgument& argument : arguments)
      result = mix(result, fingerprint(argument, tag->getASTContext(), closures));
  return result;
}

std::uint64_t fingerprint(clang::QualType type, const clang::ASTContext& context, closure_set& closures) {
  type = type.getCanonicalType();
  if (const auto* array = context.getAsConstantArrayType(type))
    return mix(mix(shape::array, array->getZExtSize()), fingerprint(array->getElementType(), context, closures));
  if (type.isConstQualified()) return mix(shape::constant, fingerprint(type.getUnqualifiedType(), context, closures));
  if (type->isReferenceType() || type->isPointerType())
    return mix(type->isPointerType() ? shape::pointer : shape::reference,
               fingerprint(type->getPointeeType(), context, closures));
  if (const clang::TagDecl* tag = type->getAsTagDecl()) return fingerprint(tag, closures);
  const std::string name = type.getAsString(context.getPrintingPolicy());
  const bool is_listed = type->isSpecificBuiltinType(clang::BuiltinType::Float) ||
                         type->isSpecificBuiltinType(clang::BuiltinType::Double) ||
                         (type->isIntegerType() && !name.ends_with("_t") && context.getTypeSize(type) <= 64);
  if (!is_listed) return detail::fingerprint_of_name(name.c_str());
  return detail::fingerprint_of_builtin(context.getTypeSize(type) / 8, type->isFloatingType(),
                                        !type->isUnsignedIntegerType(), type->isBooleanType());
}

void add_values(const clang::TemplateParameterList* parameters, llvm::ArrayRef<TemplateArgument> arguments,
                const clang::ASTContext& context, std::vector<template_value>& values) {
  for (unsigned k = 0; k < parameters->size() && k < arguments.size(); ++k) {
    const clang::NamedDecl* parameter = parameters->getParam(k);
    const std::string name(identifier_of(parameter));
    const auto flat = flattened(arguments[k]);
    if (name.empty() || parameter->isImplicit() || isa<clang::TemplateTemplateParmDecl>(parameter)) continue;
    const std::string_view form = isa<clang::TemplateTypeParmDecl>(parameter)
                                      ? "{}{}"
                                      : "::pcc::detail::number_for<::pcc::detail::to_number({}, 0)>{}";
    template_value& value =
        values.emplace_back(fmt::format(fmt::runtime(form), name, parameter->isParameterPack() ? "..." : ""));
    for (const TemplateArgument& argument : flat)
      value.fingerprints.push_back(fingerprint(argument, context, value.closures));
  }
}

/// A parameter that is declared `auto` has a template parameter without a name.
void add_auto_parameters(const clang::FunctionDecl* pattern, const clang::FunctionDecl* function,
                         std::vector<template_value>& values) {
  const clang::TemplateParameterList* list = pattern->getDescribedFunctionTemplate()->getTemplateParameters();
  if (llvm::none_of(*list, [](const clang::NamedDecl* parameter) { return parameter->isImplicit(); })) return;
  for (unsigned k = 0; k < pattern->getNumParams() && !pattern->getParamDecl(k)->isParameterPack(); ++k) {
    const clang::ParmVarDecl* parameter = pattern->getParamDecl(k);
    if (!parameter->getIdentifier() || !parameter->getType()->isDependentType()) continue;
    template_value& value = values.emplace_back(fmt::format("decltype({})", identifier_of(parameter)));
    value.fingerprints = {fingerprint(function->getParamDecl(k)->getType(), function->getASTContext(), value.closures)};
  }
}

} // namespace

std::vector<template_value> template_values(const clang::FunctionDecl* function) {
  std::vector<template_value> values;
  const clang::FunctionDecl* pattern = nullptr;
  unsigned written_lists = 0;
  for (const clang::DeclContext* context = function; context;
       context = context->getLexicalParent() && isa<clang::FunctionDecl>(context) &&
                         cast<clang::FunctionDecl>(context)->getFriendObjectKind()
                     ? context->getLexicalParent()
                     : context->getParent()) {
    if (const auto* inner = dyn_cast<clang::FunctionDecl>(context)) {
      pattern = inner->getTemplateInstantiationPattern();
      if (!pattern) continue;
      written_lists = pattern->getNumTemplateParameterLists();
      if (const auto* described = pattern->getDescribedFunctionTemplate();
          described && inner->getTemplateSpecializationArgs()) {
        add_values(described->getTemplateParameters(), inner->getTemplateSpecializationArgs()->asArray(),
                   inner->getASTContext(), values);
        add_auto_parameters(pattern, inner, values);
      }
    } else if (const auto* instance = dyn_cast<clang::ClassTemplateSpecializationDecl>(context); instance && pattern) {
      const clang::CXXRecordDecl* source = instance->getTemplateInstantiationPattern();
      if (!source) continue;
      // A member that is defined outside its class names the parameters anew.
      add_values(written_lists > 0 ? pattern->getTemplateParameterList(--written_lists)
                                   : source->getDescribedTemplateParams(),
                 instance->getTemplateInstantiationArgs().asArray(), instance->getASTContext(), values);
    }
  }
  return values;
}

std::uint64_t fingerprint_of(std::uint64_t seed, const std::vector<template_value>& values) {
  for (const template_value& value : values)
    for (const std::uint64_t part : value.fingerprints) seed = mix(seed, part);
  return seed;
}

std::string fingerprint_text(std::uint64_t seed, const std::vector<template_value>& values) {
  if (values.empty()) return fmt::format("{:#x}ULL", seed);
  std::vector<std::string> spellings;
  spellings.reserve(values.size());
  for (const template_value& value : values) spellings.push_back(value.spelling);
  return fmt::format("::pcc::detail::fingerprint_of<{}>({:#x}ULL)", fmt::join(spellings, ", "), seed);
}

// It must be the same in every translation unit that includes the lambda, however they spell the file's path.
std::uint64_t closure_seed(const clang::CXXRecordDecl* closure) {
  const clang::SourceManager& sources = closure->getASTContext().getSourceManager();
  const auto [file, offset] = sources.getDecomposedSpellingLoc(closure->getLocation());
  constexpr std::size_t excerpt = 256;
  return mix(offset, llvm::xxh3_64bits(sources.getBufferData(file).substr(offset, excerpt)));
}

std::vector<template_value> values_around(const clang::CXXRecordDecl* closure) {
  const auto* function = dyn_cast<clang::FunctionDecl>(closure->getDeclContext());
  return function ? template_values(function) : std::vector<template_value>();
}

} // namespace pcc::frontend
