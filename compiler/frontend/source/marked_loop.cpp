#include "frontend/source/marked_loop.hpp"

#include "frontend/source/launches.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <llvm/Support/SaveAndRestore.h>

namespace pcc::frontend {
namespace {

class loop_finder : public clang::DynamicRecursiveASTVisitor {
public:
  explicit loop_finder(const clang::SourceManager& sources) : sources_(sources) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl* d) override {
    if (d == nullptr) return true;
    if (!uses_of_attribute().in_system_header && sources_.isInSystemHeader(d->getLocation())) return true;
    const auto* function = dyn_cast<clang::FunctionDecl>(d);
    const llvm::SaveAndRestore enclosing(function_, function ? function : function_);
    if (function) note_function(function);
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(d);
  }

  bool TraverseLambdaExpr(clang::LambdaExpr* lambda) override {
    if (!found.lambdas.emplace(lambda->getLambdaClass(), lambda).second) return true;
    for (clang::Expr* init : lambda->capture_inits()) TraverseStmt(init);
    traverse_body(lambda->getCallOperator());
    if (const auto* generic = lambda->getDependentCallOperator())
      for (const clang::FunctionDecl* instance : generic->specializations()) traverse_body(instance);
    return true;
  }

  bool TraverseAttributedStmt(clang::AttributedStmt* marked) override {
    std::optional<ir::attribute> attribute;
    bool is_vouched_for = false;
    for (const clang::Attr* each : marked->getAttrs()) {
      const auto* annotation = dyn_cast<clang::AnnotateAttr>(each);
      llvm::StringRef text = annotation ? annotation->getAnnotation() : "";
      if (!text.consume_front(parallel_annotation)) continue;
      found.attributes.push_back(each->getRange());
      is_vouched_for = text.ends_with("independent");
      attribute = text.starts_with("cpu") ? ir::attribute::cpu
                  : text.empty()          ? ir::attribute::plain
                                          : ir::attribute::independent;
    }
    if (attribute && !inside_loop_ && function_ && !function_->isDependentContext() && seen_.insert(marked).second)
      found.loops.push_back({.marked = marked,
                             .loop = marked->getSubStmt(),
                             .function = function_,
                             .attribute = *attribute,
                             .is_vouched_for = is_vouched_for});
    const llvm::SaveAndRestore inside(inside_loop_, inside_loop_ || attribute);
    return TraverseStmt(marked->getSubStmt());
  }

  bool TraverseCallExpr(clang::CallExpr* call) override {
    const bool launches = is_launch(call);
    if (launches && function_ && !function_->isDependentContext()) found.loops.push_back({call, call, function_});
    const llvm::SaveAndRestore inside(inside_loop_, inside_loop_ || launches);
    return clang::DynamicRecursiveASTVisitor::TraverseCallExpr(call);
  }

  found_loops found;

private:
  void note_function(const clang::FunctionDecl* function) {
    if (function->doesThisDeclarationHaveABody() && !function->isDependentContext()) found.functions.insert(function);
  }

  void traverse_body(const clang::FunctionDecl* function) {
    note_function(function);
    const llvm::SaveAndRestore enclosing(function_, function);
    TraverseStmt(function->getBody());
  }

  const clang::SourceManager& sources_;
  const clang::FunctionDecl* function_ = nullptr;
  bool inside_loop_ = false;
  std::set<const clang::Stmt*> seen_;
};

/// Reports the instantiations that no call among `found` names, since their kernels would run serially.
void refuse_indirect_launches(const std::vector<const clang::FunctionDecl*>& instances, const found_loops& found) {
  std::set<const clang::FunctionDecl*> called;
  for (const marked_loop& each : found.loops)
    if (each.launch()) called.insert(each.launch()->getDirectCallee());
  for (const clang::FunctionDecl* instance : instances) {
    if (called.contains(instance)) continue;
    clang::DiagnosticsEngine& engine = instance->getASTContext().getDiagnostics();
    engine.Report(instance->getPointOfInstantiation(),
                  engine.getCustomDiagID(clang::DiagnosticsEngine::Error,
                                         "pcc::launch must be called by its name, in the body of a function"));
  }
}

} // namespace

found_loops find_marked_loops(clang::ASTContext& context) {
  loop_finder finder(context.getSourceManager());
  const std::vector<const clang::FunctionDecl*> launches = launch_instances(context);
  for (const clang::FunctionDecl* each : launches)
    uses_of_attribute().in_system_header |=
        context.getSourceManager().isInSystemHeader(each->getPointOfInstantiation());
  if (uses_of_attribute().any || !launches.empty()) finder.TraverseAST(context);
  refuse_indirect_launches(launches, finder.found);
  return std::move(finder.found);
}

const clang::Stmt* body_of(const clang::Stmt* loop) {
  const auto* counted = dyn_cast<clang::ForStmt>(loop);
  return counted ? counted->getBody() : cast<clang::CXXForRangeStmt>(loop)->getBody();
}

} // namespace pcc::frontend
