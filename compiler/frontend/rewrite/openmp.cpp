#include "frontend/rewrite/openmp.hpp"

#include "emit/printer.hpp"
#include "frontend/openmp/clauses.hpp"
#include "frontend/openmp/thread_storage.hpp"
#include "frontend/source/variable_uses.hpp"

#include <pcc/openmp.h>

namespace pcc::frontend {
namespace {

/// The arguments of pcc_openmp_begin for one input.
std::string arguments_for(const team_input& input) {
  if (!input.variable) return "\"this\", this, 0UL";
  const auto* parameter = dyn_cast<clang::ParmVarDecl>(input.variable);
  const std::string name = input.variable->getNameAsString();
  // Compilers warn about the size of a parameter that is written as an array.
  const bool has_decayed = parameter && parameter->getOriginalType()->isArrayType();
  return fmt::format("\"{0}\", {1}({0}), {2}", name, is_c(input.variable) ? "&" : "__builtin_addressof",
                     input.is_same_object ? "0UL" : fmt::format("sizeof({})", has_decayed ? "void*" : name));
}

/// One loop in the source, in each function that it is part of.
class openmp_site {
public:
  openmp_site(std::vector<loop_construct>& instances, const thread_numbers& numbers, bool relies_on_shares,
              site_context& context)
      : instances_(instances), loop_(instances[0].loop), numbers_(numbers), relies_on_shares_(relies_on_shares),
        context_(context), start_(loop_.directives[0]->start()), where_(context.places.add(start_, start_)) {}

  /// Throws ir::refusal.
  void translate() {
    for (const loop_construct& each : instances_)
      if (!each.obstacle.empty()) refuse(each.obstacle);
    const clang::SourceLocation place = context_.editor.before(start_);
    for (const openmp_directive* each : loop_.directives)
      if (!context_.editor.tokens.starts_pragma(each->start())) refuse("its directive is not a plain pragma");
    if (place.isInvalid() || place.isMacroID()) refuse("its directive is in the middle of a macro");
    const std::string condition = conditions(), threads = text_of(omp::OMPC_num_threads),
                      teams = text_of(omp::OMPC_num_teams), limit = text_of(omp::OMPC_thread_limit),
                      obstacle = skip_guarded_code();
    const std::string launch = choose_kernels();
    if (context_.settings.only_diagnose) return;
    std::vector<std::string> arguments{emit::quote(fmt::format("{}:{}", *where_.file, where_.line)),
                                       std::to_string(flags()),
                                       teams,
                                       threads,
                                       limit,
                                       obstacle,
                                       std::to_string(inputs_.size())};
    llvm::append_range(arguments, inputs_);
    context_.editor.insert(
        place, fmt::format("switch ({}pcc_openmp_begin({}) ? pcc_openmp_end({}) : pcc_openmp_has_run()) case 0: ",
                           condition, fmt::join(arguments, ", "), launch));
    context_.editor.insert_line_break(place);
  }

private:
  [[noreturn]] void refuse(const std::string& reason) const { throw ir::refusal({where_, reason}); }

  std::string text_of(const openmp_directive& directive, const clang::Expr* argument) const {
    const auto text = context_.editor.tokens.text_in_pragma(directive.start(), argument->getSourceRange());
    if (!text) refuse("pcc cannot copy the expression of one of its clauses");
    return "(" + *text + ")";
  }

  std::string text_of(omp::Clause clause) const {
    for (const openmp_directive* each : llvm::reverse(loop_.directives))
      if (const clang::Expr* argument = each->argument(clause)) return text_of(*each, argument);
    return "0";
  }

  std::string conditions() const {
    std::string text;
    for (const openmp_directive* directive : loop_.directives)
      for (const auto* each : directive->node->getClausesOfKind<clang::OMPIfClause>())
        if (each->getNameModifier() != omp::OMPD_simd && directive->kind() != omp::OMPD_simd)
          text += text_of(*directive, directive->arguments.at(each)) + " && ";
    return text;
  }

  int flags() const {
    return static_cast<int>(loop_.binding) |
           (loop_.has(omp::OMPD_target) || loop_.around.has(omp::OMPD_target) ? PCC_OPENMP_OFFLOADS : 0) |
           (loop_.has(omp::OMPC_depend) ? PCC_OPENMP_DEPENDS : 0) | (needs_threads_ ? PCC_OPENMP_NEEDS_THREADS : 0);
  }

  /// `if (timing && thread == 0) start_timer();` does nothing unless `timing` is set, which a launch can test. Returns
  /// the expression for what holds a launch back.
  std::string skip_guarded_code() {
    std::set<std::string> switches;
    for (loop_construct& each : instances_)
      for_each_stmt(each.statement, [&](const clang::Stmt* s) {
        const auto* test = dyn_cast<clang::IfStmt>(s);
        if (!test || test->getElse() || test->getInit() || !numbers_.reach(test->getCond()) ||
            contains(test->getCond(),
                     [&](const clang::Stmt* part) { return target_of(part) || !own_callee(part).empty(); }))
          return;
        if (const clang::ValueDecl* found = switch_in(test->getCond(), each))
          each.loop.skipped.insert(s), switches.insert(found->getNameAsString());
      });
    std::string text;
    for (const std::string& name : switches)
      text += fmt::format("{0} ? \"'{0}' is set, and what it guards depends on the thread\" : ", name);
    return text + "\"\"";
  }

  /// A variable that the loop leaves alone, without which `condition` is false.
  const clang::ValueDecl* switch_in(const clang::Expr* condition, const loop_construct& construct) const {
    condition = condition->IgnoreParenImpCasts();
    if (const auto* both = dyn_cast<clang::BinaryOperator>(condition); both && both->getOpcode() == clang::BO_LAnd) {
      const clang::ValueDecl* first = switch_in(both->getLHS(), construct);
      return first ? first : switch_in(both->getRHS(), construct);
    }
    const auto* name = dyn_cast<clang::DeclRefExpr>(condition);
    const clang::ValueDecl* variable = name && !name->hasQualifier() ? entity_of(name) : nullptr;
    return variable && variable->getType()->isIntegerType() && !is_declared_in(variable, construct.statement) &&
                   is_only_read(variable, construct.statement) && !numbers_.reach(variable) &&
                   !is_threadprivate(variable)
               ? variable
               : nullptr;
  }

  /// Sets `rests_`. With `must_keep_order`, a kernel that rests on the directive is refused.
  std::string compile_with(openmp_trust trust, bool must_keep_order) {
    std::vector<marked_loop> marked;
    std::set<std::string> inputs;
    rests_ = false;
    for (loop_construct& each : instances_) {
      each.loop.trust = trust;
      each.loop.prepare = [&](lowered_loop& lowered) { apply_clauses(each, lowered); };
      each.loop.check = [&](const lowered_loop& lowered, const parallelise::parallel_loop& compiled) {
        check_kernel(lowered, compiled);
        for (const team_input& input : check_thread_storage(each, numbers_, relies_on_shares_, lowered, compiled))
          inputs.insert(arguments_for(input));
        rests_ |= rests_on_directive(lowered, compiled);
        if (rests_ && must_keep_order) refuse("its clauses promise an order to its iterations");
      };
      clang::ASTContext& ast = each.function->getASTContext();
      const clang::Attr* mark = clang::AnnotateAttr::CreateImplicit(ast, parallel_annotation, nullptr, 0);
      marked.push_back({.marked = clang::AttributedStmt::Create(ast, each.location(), mark,
                                                                const_cast<clang::Stmt*>(each.statement)),
                        .loop = each.statement,
                        .function = each.function,
                        .openmp = &each.loop});
    }
    std::string launch = launch_of(marked, context_);
    inputs_.merge(inputs);
    return launch;
  }

  bool has_private_scalars() const {
    const auto is_private = [](const openmp_item& each) {
      return each.clause == omp::OMPC_private && !each.is_counter;
    };
    return !loop_.scratch.empty() ||
           llvm::any_of(loop_.directives, [&](const auto* each) { return llvm::any_of(each->items, is_private); });
  }

  /// A directive is the program's word only for iterations that may run on different threads.
  std::string choose_kernels() {
    const bool is_league =
        loop_.binding == openmp_binding::new_league || loop_.binding == openmp_binding::current_league;
    const bool keeps_order = loop_.promises_order() || (is_league && loop_.around.has(omp::OMPC_num_teams));
    std::string launch;
    try {
      launch = compile_with(openmp_trust::memory, keeps_order);
    } catch (const ir::refusal&) {
      if (keeps_order && rests_) return compile_with(openmp_trust::none, false);
      if (keeps_order || !has_private_scalars()) throw;
      launch = compile_with(openmp_trust::everything, false);
    }
    if (!rests_ || is_league || context_.settings.only_diagnose) return launch;

    const translation reported{.listing = context_.result.listing, .explanation = context_.result.explanation};
    try {
      launch = fmt::format("pcc_openmp_num_threads > 1 ? {} : {}", launch, compile_with(openmp_trust::none, false));
    } catch (const ir::refusal&) {
      needs_threads_ = true;
    }
    context_.result.listing = reported.listing, context_.result.explanation = reported.explanation;
    return launch;
  }

  std::vector<loop_construct>& instances_;
  const openmp_loop& loop_;
  const thread_numbers& numbers_;
  bool relies_on_shares_;
  site_context& context_;
  clang::SourceLocation start_;
  ir::location where_;
  std::set<std::string> inputs_;
  bool rests_ = false, needs_threads_ = false;
};

using openmp_sites = std::map<clang::SourceLocation, std::vector<loop_construct>>;

openmp_sites find_sites(const found_loops& found) {
  openmp_sites all;
  for (const clang::FunctionDecl* function : found.functions)
    for (loop_construct& each : find_loop_constructs(function)) {
      const openmp_team team(each);
      const clang::LangOptions& language = function->getASTContext().getLangOpts();
      if (language.CPlusPlus && !language.CPlusPlus11) each.obstacle = "pcc needs -std=c++11 or later";
      if (each.obstacle.empty() && team.may_wait_by_hand(found.functions))
        each.obstacle = "it has 'nowait', and its threads may wait for each other with locks or flags";
      if (each.obstacle.empty()) each.loop.scratch = team.scratch(found.functions);
      all[each.location()].push_back(std::move(each));
    }
  return all;
}

/// g++ gives each thread the same share of every loop that has no schedule, and programs count on that.
bool may_rely_on_shares(openmp_sites& all, const thread_numbers& numbers, site_context& context) {
  options checking = context.settings;
  checking.only_diagnose = true;
  site_context trial{checking, context.places, context.editor, context.uses, {}, context.result};
  try {
    for (auto& [start, instances] : all)
      if (numbers.reach(instances[0].statement)) openmp_site(instances, numbers, false, trial).translate();
  } catch (const ir::refusal&) {
    return true;
  }
  return numbers.divide_work();
}

/// OpenMP's own routines know of no device. The program gets pcc's, under the names that <omp.h> declares.
std::string device_routines(clang::ASTContext& ast) {
  std::string macros;
  for (const char* name : {"omp_get_num_devices", "omp_target_alloc", "omp_target_free", "omp_target_is_present",
                           "omp_target_memcpy", "omp_target_memcpy_rect"}) {
    const auto found = ast.getTranslationUnitDecl()->lookup(&ast.Idents.get(name));
    const auto* routine = found.find_first<clang::FunctionDecl>();
    if (routine && routine->isReferenced() && routine->isExternC() && !routine->hasBody())
      macros += fmt::format("#define {0} pcc_{0}\n", name);
  }
  return macros;
}

std::string summary(std::size_t loops, const std::map<std::string, std::vector<unsigned>>& kept) {
  std::size_t translated = loops;
  std::string reasons;
  for (const auto& [reason, lines] : kept) {
    translated -= lines.size();
    const bool is_one = lines.size() == 1;
    reasons += fmt::format("  {} {} OpenMP (line{} {}): {}\n", lines.size(), is_one ? "stays" : "stay",
                           is_one ? "" : "s", fmt::join(lines, ", "), reason);
  }
  return fmt::format("OpenMP loops translated: {} of {}\n{}", translated, loops, reasons);
}

} // namespace

void translate_openmp(clang::ASTContext& ast, const found_loops& found, site_context& context) {
  openmp_sites all = find_sites(found);
  const thread_numbers numbers(found.functions);
  const bool relies_on_shares = may_rely_on_shares(all, numbers, context);
  std::map<std::string, std::vector<unsigned>> kept;
  for (auto& [start, instances] : all) {
    try {
      openmp_site(instances, numbers, relies_on_shares, context).translate();
      context.code.openmp_includes = "#include <pcc/openmp.h>\n";
    } catch (const ir::refusal& refusal) {
      context.places.report(refusal, instances[0].function, start);
      kept[refusal.error.text].push_back(ast.getSourceManager().getPresumedLineNumber(start));
    }
  }
  context.code.openmp_includes += device_routines(ast);
  if (context.settings.explain && !all.empty()) context.result.explanation += summary(all.size(), kept);
}

} // namespace pcc::frontend
