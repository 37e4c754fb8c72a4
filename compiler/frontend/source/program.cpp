#include "frontend/source/program.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/Mangle.h>

namespace pcc::frontend {
namespace {

program* current_program = nullptr;

/// Finds what another file can name: the user's functions that have bodies, and the variables outside functions.
class symbol_finder : public clang::DynamicRecursiveASTVisitor {
public:
  symbol_finder() { ShouldVisitTemplateInstantiations = true; }

  bool TraverseDecl(clang::Decl* d) override {
    return !d || (!isa<clang::TranslationUnitDecl>(d) && is_library(d)) ||
           clang::DynamicRecursiveASTVisitor::TraverseDecl(d);
  }
  bool TraverseStmt(clang::Stmt*) override { return true; }

  bool VisitValueDecl(clang::ValueDecl* d) override {
    const auto* function = dyn_cast<clang::FunctionDecl>(d);
    const auto* variable = dyn_cast<clang::VarDecl>(d);
    const bool has_symbol = function ? function->doesThisDeclarationHaveABody() : variable && variable->isFileVarDecl();
    if (has_symbol && !d->isTemplated() && d->isExternallyVisible()) found.emplace(identifier_of(d), d);
    return true;
  }

  std::multimap<std::string_view, const clang::ValueDecl*> found;
};

const clang::FunctionDecl* body_in_file(const clang::FunctionDecl* function) {
  const clang::FunctionDecl* definition = nullptr;
  return function->hasBody(definition) && definition->getBody() ? definition : nullptr;
}

} // namespace

program::program(clang::ASTContext& own, link_stage stage) : own_(own), stage_(stage) { current_program = this; }
program::~program() { current_program = nullptr; }
program& whole_program() { return *current_program; }

/// Returns whether there are other files to answer.
bool program::asks() {
  questions += may_ask ? 1 : 0;
  return may_ask && stage_.files;
}

const clang::ValueDecl* program::counterpart(const clang::ValueDecl* d, clang::ASTContext& file) {
  const auto [known, is_new] = declarations_.try_emplace(&file);
  if (is_new) {
    symbol_finder finder;
    finder.TraverseAST(file);
    known->second = std::move(finder.found);
  }
  for (const auto& [name, each] : llvm::make_range(known->second.equal_range(identifier_of(d))))
    if (are_same_entity(each, d)) return each;
  return nullptr;
}

const clang::FunctionDecl* program::definition_of(const clang::FunctionDecl* function) {
  const clang::FunctionDecl* near = body_in_file(function);
  const bool may_be_replaced = near && near->isWeak() && !is_library(near);
  if (near && !may_be_replaced) return near;
  if (is_library(function) || function->getBuiltinID() != 0 || !function->isExternallyVisible() || !asks())
    return nullptr;
  const auto [known, is_new] = definitions_.try_emplace(function);
  if (is_new)
    if (clang::ASTContext* file = stage_.files->file_defining(linker_name(function), own_).file)
      known->second = dyn_cast_or_null<clang::FunctionDecl>(counterpart(function, *file));
  // The program that loads a shared library may have another.
  if (known->second && known->second->isWeak() && stage_.files->makes_shared_library()) return nullptr;
  return known->second;
}

missing_body program::why_undefined(const clang::FunctionDecl* function) {
  if (!stage_.files || !may_ask)
    return {body_in_file(function) ? "whose weak definition another file may replace"
                                   : "whose body is not in this translation unit",
            "build the program with pcc-c++ or pcc_translate, or define the function as inline in a header"};
  const linked_files::owner found = stage_.files->file_defining(linker_name(function), own_);
  if (!found.file) return found.otherwise;
  if (counterpart(function, *found.file))
    return {"whose weak definition the program that loads this library may replace", "remove the attribute 'weak'"};
  return {"whose definition is an alias, assembly code or part of a system header",
          "give the function a body of its own"};
}

std::vector<clang::ASTContext*> program::files(std::string_view word) {
  std::vector<clang::ASTContext*> all{&own_};
  if (asks()) llvm::append_range(all, stage_.files->others_mentioning(word));
  return all;
}

const clang::VarDecl* program::representative(const clang::VarDecl* variable) {
  if (stage_.files && variable->hasGlobalStorage() && variable->isExternallyVisible()) {
    const auto [known, is_new] = variables_.try_emplace(linker_name(variable), variable);
    if (is_new && !is_own(variable))
      if (const auto* own = dyn_cast_or_null<clang::VarDecl>(counterpart(variable, own_))) known->second = own;
    variable = known->second;
  }
  return variable->getCanonicalDecl();
}

const clang::TagDecl* program::representative(const clang::TagDecl* tag) {
  tag = tag->getCanonicalDecl();
  clang::ASTContext& file = tag->getASTContext();
  if (!stage_.files || !file.getLangOpts().CPlusPlus || !tag->isExternallyVisible()) return tag;
  const auto [known, is_new] = tags_.try_emplace(tag);
  if (is_new) {
    std::string name;
    llvm::raw_string_ostream stream(name);
    const std::unique_ptr<clang::MangleContext> names(file.createMangleContext());
    names->mangleCanonicalTypeName(file.getCanonicalTagType(tag), stream);
    known->second = tags_by_name_.try_emplace(name, tag).first->second;
  }
  return known->second;
}

const clang::FieldDecl* program::representative(const clang::FieldDecl* field) {
  return fields_.try_emplace({representative(field->getParent()), field->getFieldIndex(), identifier_of(field)}, field)
      .first->second;
}

std::string qualified_name(const clang::ValueDecl* variable) {
  clang::PrintingPolicy policy = variable->getASTContext().getPrintingPolicy();
  policy.SuppressUnwrittenScope = policy.FullyQualifiedName = true;
  std::string name;
  llvm::raw_string_ostream stream(name);
  variable->getNameForDiagnostic(stream, policy, true);
  return name;
}

std::string linker_name(const clang::ValueDecl* d) {
  clang::ASTNameGenerator names(d->getASTContext());
  // Not every compiler emits the complete variant for an abstract class.
  return isa<clang::CXXConstructorDecl, clang::CXXDestructorDecl>(d) ? names.getAllManglings(d).front()
                                                                     : names.getName(d);
}

bool are_same_entity(const clang::ValueDecl* a, const clang::ValueDecl* b) {
  if (&a->getASTContext() == &b->getASTContext()) return a->getCanonicalDecl() == b->getCanonicalDecl();
  return a->isExternallyVisible() && b->isExternallyVisible() && identifier_of(a) == identifier_of(b) &&
         linker_name(a) == linker_name(b);
}

} // namespace pcc::frontend
