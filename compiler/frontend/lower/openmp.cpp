// The OpenMP directives and routines inside a loop. An iteration runs them as a team of one thread would.
#include "frontend/lower/lowering.hpp"
#include "frontend/source/openmp_loop.hpp"
#include "ir/updates.hpp"

namespace pcc::frontend {
namespace {

/// Whether each thread of a region would do nothing but take its share of loops.
bool only_shares_loops(const clang::Stmt* s) {
  if (const openmp_directive* directive = directive_of(s))
    return directive->has(omp::OMPD_for) || directive->kind() == omp::OMPD_loop;
  return isa<clang::CompoundStmt>(s) && llvm::all_of(s->children(), only_shares_loops);
}

std::optional<ir::op> atomic_operation(const clang::BinaryOperator* update, bool target_is_left) {
  switch (update->getOpcode()) {
  case clang::BO_Sub: return target_is_left ? std::optional(ir::op::add) : std::nullopt;
  case clang::BO_Add: return ir::op::add;
  case clang::BO_And: return ir::op::bit_and;
  case clang::BO_Or: return ir::op::bit_or;
  case clang::BO_Xor: return ir::op::bit_xor;
  default: return std::nullopt;
  }
}

} // namespace

void lowering::openmp_statement(const clang::Stmt* s) {
  if (loop_.openmp->skipped.contains(s)) return;
  const auto lower = [&] {
    if (const auto start = iteration_starts_.find(s); start != iteration_starts_.end())
      for (const ir::stmt& each : start->second) add(each);
    const openmp_directive* directive = directive_of(s);
    if (loop_.openmp->reports.contains(s)) return statement(cast<clang::IfStmt>(s)->getThen());
    directive ? inner_directive(*directive) : dispatch_statement(s);
  };
  s == body_of(loop_.loop) ? with_iteration_copies(s, lower) : lower();
}

void lowering::inner_directive(const openmp_directive& directive) {
  using namespace omp;
  if (directive.kind() == OMPD_atomic && atomic_capture(directive)) return;
  if (directive.kind() == OMPD_atomic || directive.kind() == OMPD_critical) {
    const int first = sites_.next_site() - 1;
    statement(directive.body);
    return void(result_.exclusive_sites.emplace_back(first, sites_.next_site()));
  }
  if (llvm::is_contained({OMPD_unroll, OMPD_tile, OMPD_scan}, directive.kind())) return statement(directive.body);
  const llvm::SaveAndRestore regions(inner_regions_, inner_regions_ + (directive.has(OMPD_parallel) ? 1 : 0));
  const auto is_serial = [&](Directive leaf) {
    return leaf == OMPD_simd || leaf == OMPD_loop || leaf == OMPD_parallel || (leaf == OMPD_for && inner_regions_ > 0);
  };
  if (!llvm::all_of(getLeafConstructsOrSelf(directive.kind()), is_serial) ||
      (directive.kind() == OMPD_parallel && !only_shares_loops(directive.body)) ||
      (directive.has(OMPC_linear) && directive.has(OMPC_collapse)))
    refuse(fmt::format("run 'omp {}'", directive.name()));
  if (const std::string obstacle = openmp_nest{{&directive}}.obstacle(); !obstacle.empty())
    throw ir::refusal({here_, fmt::format("in an inner 'omp {}', {}", directive.name(), obstacle)});
  with_copies(directive.items, directive.body, false, [&] { statement(directive.body); });
}

// Any order of the updates is one that OpenMP allows. Other forms are left to the serial analysis.
bool lowering::atomic_capture(const openmp_directive& directive) {
  const auto* node = cast<clang::OMPAtomicDirective>(directive.node);
  const auto* update =
      node->getUpdateExpr() ? dyn_cast<clang::BinaryOperator>(node->getUpdateExpr()->IgnoreParenImpCasts()) : nullptr;
  if (!update || !directive.captured || directive.has(omp::OMPC_compare)) return false;
  const std::optional<ir::op> operation = atomic_operation(update, node->isXLHSInRHSPart());
  const std::optional<ir::type> t = scalar_type(directive.target->getType());
  const std::optional<ir::type> computed = scalar_type(update->getType());
  if (!operation || !t || !computed || *t == ir::type::pointer || ir::size_of(*t) < 4 ||
      directive.target->refersToBitField() || (*t != *computed && !(ir::is_integer(*t) && ir::is_integer(*computed))) ||
      !directive.captured->getType()->isRealType())
    return false;
  with_cleanups([&] {
    expr value = ir::convert(*t, scalar(directive.operand));
    if (update->getOpcode() == clang::BO_Sub) value = ir::unary(ir::op::negate, value);
    value = keep(value);
    const bool is_ordered = directive.has(omp::OMPC_seq_cst) || directive.has(omp::OMPC_acq_rel) ||
                            directive.has(omp::OMPC_acquire) || directive.has(omp::OMPC_release);
    const expr old = update_atomically({nullptr, lvalue(directive.target).pointer, *operation, value},
                                       ir::integer(is_ordered ? __ATOMIC_SEQ_CST : __ATOMIC_RELAXED, ir::type::i32));
    write(lvalue(directive.captured), ir::convert(required_type(directive.captured->getType()),
                                                  node->isPostfixUpdate() ? old : ir::operate(*operation, old, value)));
  });
  return true;
}

std::optional<lowering::returned> lowering::openmp_call(const clang::CallExpr* /*e*/,
                                                        const clang::FunctionDecl* callee) {
  if (llvm::any_of(callee->redecls(),
                   [](const auto* each) { return each->template hasAttr<clang::OMPDeclareVariantAttr>(); }))
    refuse(fmt::format("choose among the variants of {}", display_name(callee)));
  llvm::StringRef query = identifier_of(callee);
  const openmp_loop* loop = loop_.openmp;
  if (!loop || !callee->isExternC() || !query.consume_front("omp_")) return std::nullopt;
  // The device shares the host's view of memory, and has the host's number.
  if (query == "is_initial_device") return {{ir::integer(1, ir::type::i32)}};
  const bool asks_team = query == "get_thread_num" || query == "get_num_threads";
  const bool asks_league = query == "get_num_teams" || (query == "get_team_num" && !loop->has(omp::OMPC_num_teams));
  if (asks_team ? inner_regions_ > 0 : !asks_league) return std::nullopt;

  // The launch has the answers, in variables that <pcc/openmp.h> names.
  const bool is_alone = asks_team && !loop->has(omp::OMPD_parallel) && loop->binding != openmp_binding::current_team &&
                        loop->binding != openmp_binding::tasks;
  const std::string name = "pcc_openmp_" + (is_alone ? "num_threads" : query.drop_front(4).str());
  clang::ASTContext& own = loop_.function->getASTContext();
  const clang::VarDecl*& answer = openmp_answers_[name];
  if (!answer)
    answer = clang::VarDecl::Create(own, own.getTranslationUnitDecl(), {}, {}, &own.Idents.get(name), own.IntTy,
                                    nullptr, clang::SC_Extern);
  const place holder = root_place(answer, own.IntTy);
  std::ranges::find(result_.roots, answer, &root_source::variable)->named_in_loop = true;
  return {{is_alone ? ir::integer(query == "get_num_threads" ? 1 : 0, ir::type::i32) : read(holder, ir::type::i32)}};
}

} // namespace pcc::frontend
