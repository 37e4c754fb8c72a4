#include "frontend/source/call_targets.hpp"

#include "frontend/source/program.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Mangle.h>

namespace pcc::frontend {
namespace {

class target_finder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit target_finder(call_targets::file_facts& found) : found_(found) {
    ShouldVisitTemplateInstantiations = ShouldVisitImplicitCode = true;
  }

  bool TraverseDecl(clang::Decl* d) override {
    const auto* space = dyn_cast_or_null<clang::NamespaceDecl>(d);
    if (space && llvm::is_contained({"std", "__gnu_cxx", "pcc"}, identifier_of(space))) return true;
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(d);
  }

  bool VisitCXXRecordDecl(clang::CXXRecordDecl* record) override {
    if (!record->isThisDeclarationADefinition() || record->isDependentContext() || !seen_.insert(record).second)
      return true;
    if (record->isLambda()) found_.closures[record->getLocation()].push_back(record);
    if (record->isDynamicClass() && !record->isAbstract()) found_.classes.push_back(record);
    return true;
  }

  bool VisitCallExpr(clang::CallExpr* call) override {
    return seen_.insert(call->getCallee()->IgnoreParenImpCasts()), true;
  }

  bool VisitDeclRefExpr(clang::DeclRefExpr* name) override {
    if (const auto* function = dyn_cast<clang::FunctionDecl>(name->getDecl()); function && !seen_.contains(name))
      add(function);
    return true;
  }

  /// Each type that is put into a std::function has a specialisation of this template.
  void add_handlers(clang::ASTContext& context) {
    auto library = context.getTranslationUnitDecl()->lookup(&context.Idents.get("std"));
    const auto* space = library.find_first<clang::NamespaceDecl>();
    const auto* handler =
        space ? space->lookup(&context.Idents.get("_Function_handler")).find_first<clang::ClassTemplateDecl>()
              : nullptr;
    if (!handler) return;
    for (const clang::ClassTemplateSpecializationDecl* each : handler->specializations())
      if (each->hasDefinition())
        for (const clang::CXXMethodDecl* method : each->methods())
          if (method->hasBody() && llvm::is_contained({"_M_invoke", "_M_manager"}, identifier_of(method)) &&
              method->isUsed())
            add(method);
  }

private:
  void add(const clang::FunctionDecl* function) {
    const auto* method = dyn_cast<clang::CXXMethodDecl>(function);
    if (!function->isDependentContext() && (!method || method->isStatic()) &&
        seen_.insert(function->getCanonicalDecl()).second)
      found_.addressed.push_back(function);
  }

  call_targets::file_facts& found_;
  std::set<const void*> seen_;
};

bool are_same_class(const clang::CXXRecordDecl* a, const clang::CXXRecordDecl* b) {
  if (&a->getASTContext() == &b->getASTContext()) return a->getCanonicalDecl() == b->getCanonicalDecl();
  return a->isExternallyVisible() && b->isExternallyVisible() && identifier_of(a) == identifier_of(b) &&
         type_name_of(a) == type_name_of(b);
}

struct base_part {
  const clang::CXXRecordDecl* record;
  std::optional<std::int64_t> offset; ///< nothing inside a virtual base
};

/// The parts of `whole` that are a `wanted`, which may be of another file.
std::vector<base_part> parts_that_are(const clang::CXXRecordDecl* wanted, const base_part& whole) {
  if (are_same_class(whole.record, wanted)) return {whole};
  std::vector<base_part> found;
  const clang::ASTRecordLayout& layout = whole.record->getASTContext().getASTRecordLayout(whole.record);
  for (const clang::CXXBaseSpecifier& base : whole.record->bases()) {
    base_part part{base.getType()->getAsCXXRecordDecl(), std::nullopt};
    if (whole.offset && !base.isVirtual())
      part.offset = *whole.offset + layout.getBaseClassOffset(part.record).getQuantity();
    llvm::append_range(found, parts_that_are(wanted, part));
  }
  return found;
}

std::optional<virtual_target> target_in(const clang::CXXRecordDecl* record, const clang::CXXMethodDecl* method) {
  const std::vector<base_part> parts = parts_that_are(method->getParent(), {record, 0});
  const std::optional<std::int64_t> part = parts.size() == 1 ? parts[0].offset : std::nullopt;
  if (!part) return std::nullopt;
  const auto declared = llvm::find_if(parts[0].record->methods(), [&](const clang::CXXMethodDecl* each) {
    return isa<clang::CXXDestructorDecl>(method) ? isa<clang::CXXDestructorDecl>(each) : are_same_entity(each, method);
  });
  const clang::CXXMethodDecl* overrider =
      declared == parts[0].record->method_end() ? nullptr : (*declared)->getCorrespondingMethodInClass(record);
  const auto self = overrider ? offset_of_base(record, overrider->getParent()) : std::nullopt;
  if (!self) return std::nullopt;
  // A covariant result might have to move too.
  const clang::CXXRecordDecl *given = overrider->getReturnType()->getPointeeCXXRecordDecl(),
                             *promised = (*declared)->getReturnType()->getPointeeCXXRecordDecl();
  if (given && promised && given != promised && offset_of_base(given, promised) != 0) return std::nullopt;
  return virtual_target{record, overrider, *part, *self - *part};
}

/// What compilers may spell in the same way for two classes: they number the local classes of one name differently.
std::string loose_name_of(const clang::CXXRecordDecl* record) {
  const clang::FunctionDecl* function = record->isLocalClass();
  return function ? fmt::format("{} {}", fmt::ptr(function), identifier_of(record)) : type_name_of(record);
}

} // namespace

call_targets::file_facts& call_targets::facts_of(clang::ASTContext& file) {
  const auto [known, is_new] = files_.try_emplace(&file);
  if (is_new) {
    target_finder finder(known->second);
    finder.TraverseAST(file);
    finder.add_handlers(file);
  }
  return known->second;
}

std::vector<virtual_target> call_targets::of_virtual_call(const clang::CXXMethodDecl* method,
                                                          const clang::CXXRecordDecl* static_class) {
  std::vector<virtual_target> all;
  std::map<std::string, int> namesakes;
  for (clang::ASTContext* file : whole_program().files(identifier_of(method->getParent())))
    for (const clang::CXXRecordDecl* record : facts_of(*file).classes) {
      if (parts_that_are(static_class, {record, 0}).empty()) continue;
      const std::optional<virtual_target> found = target_in(record, method);
      const auto known =
          llvm::find_if(all, [&](const virtual_target& each) { return are_same_class(each.dynamic_class, record); });
      if (known == all.end()) ++namesakes[loose_name_of(record)];
      // A template's member has a body only in the files that need it.
      if (found && known == all.end()) all.push_back(*found);
      else if (found && !known->overrider->hasBody()) *known = *found;
    }
  std::erase_if(all, [&](const virtual_target& each) { return namesakes[loose_name_of(each.dynamic_class)] > 1; });
  return all;
}

function_list call_targets::of_pointer(clang::QualType function_type, clang::ASTContext& context) {
  const auto name_of = [](clang::QualType type, clang::ASTContext& file) {
    return type_name_of(type->isFunctionProtoType() ? file.getFunctionTypeWithExceptionSpec(type, {}) : type, file);
  };
  const auto* signature = function_type->getAs<clang::FunctionProtoType>();
  const std::string wanted = name_of(function_type.getCanonicalType(), context);
  // A file that has such a function has the names of the classes in its parameters.
  std::string_view word;
  for (const clang::QualType each : signature ? signature->param_types() : llvm::ArrayRef<clang::QualType>())
    if (const auto* tag = (each->isPointerOrReferenceType() ? each->getPointeeType() : each)->getAsTagDecl();
        tag && !is_library(tag))
      word = identifier_of(tag);
  function_list all;
  for (clang::ASTContext* file : whole_program().files(word))
    for (const clang::FunctionDecl* each : facts_of(*file).addressed)
      if (signature && signature->getNumParams() == each->getNumParams() &&
          name_of(each->getType().getCanonicalType(), *file) == wanted &&
          llvm::none_of(all, [&](const clang::FunctionDecl* known) { return are_same_entity(known, each); }))
        all.push_back(each);
  return all;
}

const std::vector<const clang::CXXRecordDecl*>& call_targets::instances_of(const clang::CXXRecordDecl* closure) {
  return facts_of(closure->getASTContext()).closures[closure->getLocation()];
}

std::string type_name_of(clang::QualType type, clang::ASTContext& context) {
  std::string symbol;
  llvm::raw_string_ostream stream(symbol);
  std::unique_ptr<clang::MangleContext>(context.createMangleContext())->mangleCXXRTTIName(type, stream);
  return symbol.substr(std::string_view("_ZTS").size());
}

std::string type_name_of(const clang::CXXRecordDecl* record) {
  return type_name_of(record->getASTContext().getCanonicalTagType(record), record->getASTContext());
}

std::optional<std::int64_t> offset_of_base(const clang::CXXRecordDecl* derived, const clang::CXXRecordDecl* base) {
  if (!derived->hasDefinition()) return std::nullopt;
  const std::vector<base_part> parts = parts_that_are(base, {derived->getDefinition(), 0});
  return parts.size() == 1 ? parts[0].offset : std::nullopt;
}

} // namespace pcc::frontend
