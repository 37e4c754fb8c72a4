#include "frontend/source/openmp_directives.hpp"

#include <clang/AST/DynamicRecursiveASTVisitor.h>
#include <clang/AST/ExprOpenMP.h>

namespace pcc::frontend {
namespace {

constexpr std::string_view openmp_annotation = "pcc::openmp";

/// For all the files that the process reads.
std::map<const clang::Stmt*, openmp_directive>& known_directives() {
  static std::map<const clang::Stmt*, openmp_directive> all;
  return all;
}

std::optional<fold> builtin_fold(const clang::DeclarationName& name) {
  if (const clang::IdentifierInfo* word = name.getAsIdentifierInfo())
    return word->isStr("min") ? fold::least : word->isStr("max") ? std::optional(fold::greatest) : std::nullopt;
  switch (name.getCXXOverloadedOperator()) {
  case clang::OO_Plus:
  case clang::OO_Minus: return fold::sum;
  case clang::OO_Star: return fold::product;
  case clang::OO_Amp: return fold::bit_and;
  case clang::OO_Pipe: return fold::bit_or;
  case clang::OO_Caret: return fold::bit_xor;
  case clang::OO_AmpAmp: return fold::all;
  case clang::OO_PipePipe: return fold::any;
  default: return std::nullopt;
  }
}

/// Clang writes the use of a declared reduction as a call of an opaque value.
const clang::OMPDeclareReductionDecl* declared_reduction(const clang::Expr* combination) {
  const auto* call = dyn_cast_or_null<clang::CallExpr>(combination);
  const auto* callee = call ? dyn_cast<clang::OpaqueValueExpr>(call->getCallee()) : nullptr;
  return callee ? dyn_cast_or_null<clang::OMPDeclareReductionDecl>(named_by(callee->getSourceExpr()->IgnoreImpCasts()))
                : nullptr;
}

const clang::Expr* argument_of(const clang::OMPClause* clause) {
  if (const auto* condition = dyn_cast<clang::OMPIfClause>(clause)) return condition->getCondition();
  if (const auto* schedule = dyn_cast<clang::OMPScheduleClause>(clause)) return schedule->getChunkSize();
  if (const auto* schedule = dyn_cast<clang::OMPDistScheduleClause>(clause)) return schedule->getChunkSize();
  if (!isa<clang::OMPNumThreadsClause, clang::OMPNumTeamsClause, clang::OMPThreadLimitClause, clang::OMPDeviceClause,
           clang::OMPGrainsizeClause, clang::OMPNumTasksClause, clang::OMPFinalClause, clang::OMPPriorityClause>(
          clause))
    return nullptr;
  return cast<clang::Expr>(*clause->children().begin());
}

/// Undoes, in one function, what Clang has done to prepare for outlining.
class serial_restorer {
public:
  explicit serial_restorer(clang::FunctionDecl* function) : function_(function), context_(function->getASTContext()) {}

  void restore(clang::Stmt*& s) {
    if (!s || directive_of(s)) return;
    if (auto* node = dyn_cast<clang::OMPExecutableDirective>(s)) return void(s = read(node));
    if (auto* name = dyn_cast<clang::DeclRefExpr>(s)) return restore_name(name, s);
    // Clang picks a function's variant by its own vendor and target, which the host compiler does not share.
    if (auto* variant = dyn_cast<clang::PseudoObjectExpr>(s); variant && callee_of(variant->getSyntacticForm()))
      s = variant->getSyntacticForm();
    if (auto* declaration = dyn_cast<clang::DeclStmt>(s))
      for (clang::Decl* each : declaration->decls()) adopt(each);
    auto* lambda = dyn_cast<clang::LambdaExpr>(s);
    if (lambda) adopt(lambda->getLambdaClass());
    for (clang::Stmt*& child : s->children())
      if (!lambda || child != lambda->getBody()) restore(child);
  }

private:
  const clang::Expr* restored(const clang::Expr* e) {
    clang::Stmt* s = const_cast<clang::Expr*>(e);
    restore(s);
    return llvm::cast_or_null<clang::Expr>(s);
  }

  void adopt(clang::Decl* d) const {
    if (isa<clang::CapturedDecl>(d->getDeclContext())) d->setDeclContext(function_);
    if (const auto* parts = dyn_cast<clang::DecompositionDecl>(d))
      for (clang::BindingDecl* each : parts->bindings()) adopt(each);
  }

  void restore_name(clang::DeclRefExpr* name, clang::Stmt*& s) {
    clang::ValueDecl* variable = name->getDecl();
    // It stands for a member of `*this`, or for the expression of a clause.
    if (auto* stand_in = dyn_cast<clang::OMPCapturedExprDecl>(variable); stand_in && stand_in->hasInit())
      return restore(s = stand_in->getInit()->IgnoreImpCasts());
    const auto* declared = dyn_cast<clang::VarDecl>(variable);
    const bool is_captured = variable->getDeclContext() != function_ && (!declared || declared->hasLocalStorage());
    if (is_captured || !name->refersToEnclosingVariableOrCapture()) return;
    clang::TemplateArgumentListInfo arguments;
    name->copyTemplateArgumentsInto(arguments);
    s = clang::DeclRefExpr::Create(context_, name->getQualifierLoc(), name->getTemplateKeywordLoc(), variable, false,
                                   name->getNameInfo(), name->getType(), name->getValueKind(), name->getFoundDecl(),
                                   name->hasExplicitTemplateArgs() ? &arguments : nullptr, name->isNonOdrUse());
  }

  openmp_item item_for(omp::Clause clause, const clang::Expr* listed) {
    openmp_item made{.clause = clause};
    for (listed = restored(listed)->IgnoreParenImpCasts();; made.is_part = true) {
      if (const auto* section = dyn_cast<clang::ArraySectionExpr>(listed)) listed = section->getBase();
      else if (const auto* element = dyn_cast<clang::ArraySubscriptExpr>(listed)) listed = element->getBase();
      else break;
      listed = listed->IgnoreParenImpCasts();
    }
    made.original = listed, made.variable = entity_of(listed);
    return made;
  }

  void read_clause(const clang::OMPClause* clause, openmp_directive& made) {
    if (const clang::Expr* argument = argument_of(clause)) made.arguments[clause] = restored(argument);
    const omp::Clause kind = clause->getClauseKind();
    if (const auto* reduction = dyn_cast<clang::OMPReductionClause>(clause)) {
      for (const auto [listed, combination] : llvm::zip(reduction->varlist(), reduction->reduction_ops())) {
        openmp_item& item = made.items.emplace_back(item_for(kind, listed));
        item.is_scanned = reduction->getModifier() == clang::OMPC_REDUCTION_inscan;
        item.declared = declared_reduction(combination);
        item.operation =
            item.declared ? fold::declared : builtin_fold(reduction->getNameInfo().getName()).value_or(fold::declared);
      }
    } else if (const auto* linear = dyn_cast<clang::OMPLinearClause>(clause)) {
      for (const clang::Expr* listed : linear->varlist())
        made.items.emplace_back(item_for(kind, listed)).step = restored(linear->getStep());
    } else if (isa<clang::OMPPrivateClause, clang::OMPFirstprivateClause, clang::OMPLastprivateClause>(clause)) {
      for (const clang::Stmt* listed : clause->children())
        made.items.push_back(item_for(kind, cast<clang::Expr>(listed)));
    }
  }

  void read_counters(const clang::OMPLoopDirective* loop, openmp_directive& made) {
    const bool keeps_last = made.has(omp::OMPD_simd) || made.has(omp::OMPD_loop);
    for (const clang::Expr* named : loop->counters()) {
      if (!named) continue;
      const openmp_item counter = item_for(keeps_last ? omp::OMPC_lastprivate : omp::OMPC_private, named);
      // Clang adds a `firstprivate` for some counters of tasks and of target regions.
      std::erase_if(made.items, [&](const openmp_item& each) {
        return each.variable == counter.variable && each.clause == omp::OMPC_firstprivate;
      });
      if (!made.item(counter.variable)) made.items.push_back(counter);
      for (openmp_item& each : made.items) each.is_counter |= each.variable == counter.variable;
    }
  }

  clang::Stmt* read(clang::OMPExecutableDirective* node) {
    const bool stands_alone = !node->hasAssociatedStmt() || node->isStandaloneDirective();
    clang::Stmt* body = stands_alone ? new (context_) clang::NullStmt(node->getBeginLoc()) : node->getRawStmt();
    restore(body);
    openmp_directive made{node, body};
    for (const clang::OMPClause* clause : node->clauses()) read_clause(clause, made);
    if (const auto* loop = dyn_cast<clang::OMPLoopDirective>(node)) read_counters(loop, made);
    if (const auto* atomic = dyn_cast<clang::OMPAtomicDirective>(node)) {
      made.target = restored(atomic->getX()), made.operand = restored(atomic->getExpr());
      made.captured = restored(atomic->getV());
    }
    const clang::Attr* mark = clang::AnnotateAttr::CreateImplicit(context_, openmp_annotation, nullptr, 0);
    clang::Stmt* marked = clang::AttributedStmt::Create(context_, body->getBeginLoc(), mark, body);
    known_directives()[marked] = std::move(made);
    return marked;
  }

  clang::FunctionDecl* function_;
  clang::ASTContext& context_;
};

class body_finder : public clang::DynamicRecursiveASTVisitor {
public:
  body_finder(const clang::SourceManager& sources, bool in_system_headers)
      : sources_(sources), in_system_headers_(in_system_headers) {
    ShouldVisitTemplateInstantiations = true;
  }

  bool TraverseDecl(clang::Decl* d) override {
    if (d == nullptr || (!in_system_headers_ && sources_.isInSystemHeader(d->getLocation()))) return true;
    if (auto* function = dyn_cast<clang::FunctionDecl>(d)) restore(function);
    return clang::DynamicRecursiveASTVisitor::TraverseDecl(d);
  }

  bool VisitLambdaExpr(clang::LambdaExpr* lambda) override {
    restore(lambda->getCallOperator());
    if (const auto* generic = lambda->getDependentCallOperator())
      for (clang::FunctionDecl* instance : generic->specializations())
        if (restore(instance)) TraverseStmt(instance->getBody());
    return true;
  }

private:
  bool restore(clang::FunctionDecl* function) {
    if (!function->doesThisDeclarationHaveABody() || function->isDependentContext() || !done_.insert(function).second)
      return false;
    clang::Stmt* body = function->getBody();
    serial_restorer(function).restore(body);
    return true;
  }

  const clang::SourceManager& sources_;
  bool in_system_headers_;
  std::set<const clang::FunctionDecl*> done_;
};

} // namespace

const clang::OMPClause* openmp_directive::find(omp::Clause clause) const {
  const llvm::ArrayRef<clang::OMPClause*> all = node->clauses();
  const auto* found = std::ranges::find(all, clause, &clang::OMPClause::getClauseKind);
  return found == all.end() ? nullptr : *found;
}

const clang::Expr* openmp_directive::argument(omp::Clause clause) const {
  const auto found = arguments.find(find(clause));
  return found == arguments.end() ? nullptr : found->second;
}

const openmp_item* openmp_directive::item(const clang::ValueDecl* variable) const {
  const auto found = std::ranges::find(items, variable, &openmp_item::variable);
  return found == items.end() ? nullptr : &*found;
}

bool openmp_directive::lists(omp::Clause clause, const clang::ValueDecl* variable) const {
  return llvm::any_of(items,
                      [&](const openmp_item& each) { return each.clause == clause && each.variable == variable; });
}

void read_openmp_directives(clang::ASTContext& context, bool in_system_headers) {
  body_finder(context.getSourceManager(), in_system_headers).TraverseAST(context);
}

const openmp_directive* directive_of(const clang::Stmt* s) {
  const auto* marked = dyn_cast_or_null<clang::AttributedStmt>(s);
  const auto* mark = marked ? dyn_cast<clang::AnnotateAttr>(marked->getAttrs()[0]) : nullptr;
  return mark && std::string_view(mark->getAnnotation()) == openmp_annotation ? &known_directives().at(s) : nullptr;
}

bool is_threadprivate(const clang::ValueDecl* variable) {
  const auto* declared = dyn_cast_or_null<clang::VarDecl>(variable);
  return declared && llvm::any_of(declared->redecls(), [](const clang::VarDecl* each) {
           return each->getTLSKind() != clang::VarDecl::TLS_None || each->hasAttr<clang::OMPThreadPrivateDeclAttr>();
         });
}

} // namespace pcc::frontend
