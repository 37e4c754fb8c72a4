#include "frontend/source/launches.hpp"

namespace pcc::frontend {
namespace {

bool is_launch_function(const clang::FunctionDecl* function) {
  return function && identifier_of(function) == "launch" && is_in_namespace(function, "pcc") &&
         function->getNumParams() == 2 && function->isTemplateInstantiation() && function->hasBody();
}

} // namespace

bool is_launch(const clang::CallExpr* call) { return is_launch_function(call->getDirectCallee()); }

std::vector<const clang::FunctionDecl*> launch_instances(clang::ASTContext& context) {
  const auto* space =
      context.getTranslationUnitDecl()->lookup(&context.Idents.get("pcc")).find_first<clang::NamespaceDecl>();
  if (!space) return {};
  std::vector<const clang::FunctionDecl*> instances;
  for (const clang::NamedDecl* found : space->lookup(&context.Idents.get("launch")))
    if (const auto* pattern = dyn_cast<clang::FunctionTemplateDecl>(found))
      llvm::copy_if(pattern->specializations(), std::back_inserter(instances), is_launch_function);
  return instances;
}

const clang::FunctionDecl* work_item_function(const clang::CallExpr* call) {
  const clang::FunctionDecl* function = call->getDirectCallee();
  for (const std::string_view next : {"run", "run_serially", "run_work_item"})
    for_each_stmt(function->getBody(), [&](const clang::Stmt* s) {
      const auto* inner = dyn_cast<clang::CallExpr>(s);
      const clang::FunctionDecl* callee = inner ? inner->getDirectCallee() : nullptr;
      if (callee && identifier_of(callee) == next) function = callee;
    });
  return function;
}

bool rewrite_launch(const clang::CallExpr* call, const std::string& launch, source_editor& editor) {
  const clang::SourceLocation end = editor.before(call->getRParenLoc());
  if (end.isInvalid()) return false;
  const clang::FunctionDecl* function = work_item_function(call);
  editor.insert(
      end, fmt::format(", []([[maybe_unused]] pcc_grid& {}, [[maybe_unused]] const auto& {}) {{ return {}; }}",
                       identifier_of(function->getParamDecl(0)), identifier_of(function->getParamDecl(1)), launch));
  return true;
}

} // namespace pcc::frontend
