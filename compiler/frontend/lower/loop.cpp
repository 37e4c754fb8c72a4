// The marked loop itself, its roots, and the means of emitting statements.
#include "frontend/lower/lowering.hpp"
#include "ir/internal_error.hpp"

namespace pcc::frontend {
namespace {

/// The variable that a loop's increment changes first.
std::string counter_name(const clang::Expr* step) {
  std::string name;
  for_each_stmt(step, [&](const clang::Stmt* s) {
    const auto* reference = dyn_cast<clang::DeclRefExpr>(s);
    if (name.empty() && reference && isa<clang::VarDecl>(reference->getDecl()))
      name = identifier_of(reference->getDecl());
  });
  return name.empty() || name.starts_with("__") ? "i" : name;
}

std::string kernel_name(const clang::FunctionDecl* function, int line) {
  const clang::DeclContext* context = function;
  for (; context; context = context->getParent())
    if (const auto* named = dyn_cast<clang::FunctionDecl>(context); named && named->getIdentifier()) {
      std::string name(identifier_of(named));
      std::ranges::replace_if(name, [](char c) { return !llvm::isAlnum(c); }, '_');
      return fmt::format("{}_line{}", name, line);
    }
  return fmt::format("loop_line{}", line);
}

/// Whether a handler in the loop's own function could see the variable after the loop has thrown. Null is `this`.
bool outlasts_try(const clang::ValueDecl* variable, const marked_loop& loop) {
  if (variable && variable->getType().isConstQualified() && variable->getType()->isArithmeticType()) return false;
  const clang::SourceManager& sources = loop.function->getASTContext().getSourceManager();
  bool outlasts = false;
  for_each_stmt(loop.function->getBody(), [&](const clang::Stmt* s) {
    const auto holds = [&](clang::SourceLocation place) {
      return sources.isPointWithin(place, s->getBeginLoc(), s->getEndLoc());
    };
    outlasts |= isa<clang::CXXTryStmt>(s) && holds(loop.loop->getBeginLoc()) &&
                !(variable && whole_program().is_own(variable) && holds(variable->getLocation()));
  });
  return outlasts;
}

/// In its debug mode, libstdc++ moves the plain containers to this namespace.
bool has_debug_containers(clang::ASTContext& context) {
  auto library = context.getTranslationUnitDecl()->lookup(&context.Idents.get("std"));
  const auto* space = library.find_first<clang::NamespaceDecl>();
  return space && !space->lookup(&context.Idents.get("__cxx1998")).empty();
}

} // namespace

lowering::lowering(const marked_loop& loop, sites& places, function_cache& functions)
    : loop_(loop), sites_(places), functions_(functions), symbols_(*result_.region.symbols), out_(&result_.region.body),
      here_(places.add(loop.marked)) {
  frames_.push_back({.function = loop.function});
}

lowered_loop lowering::run(bool host_runs_init, bool checks_rows, call_plan& plan) {
  plan_ = &plan;
  const ir::activity lowers(here_, "lower");
  ir::region& region = result_.region;
  region.only_checks_rows = checks_rows;
  region.where = here_;
  region.name = kernel_name(loop_.function, here_.line);
  region.attribute = loop_.attribute;
  region.position = symbols_.new_variable("position", ir::type::i64);
  region.text_at = [&places = sites_](const ir::location& where) { return places.text_at(where); };
  try {
    if (loop_.launch()) {
      launch_kernel(loop_.launch());
    } else if (const auto* counted = dyn_cast<clang::ForStmt>(loop_.loop)) {
      with_loop_copies([&] { marked_for(counted, host_runs_init); });
    } else {
      const auto* range = cast<clang::CXXForRangeStmt>(loop_.loop);
      with_loop_copies([&] {
        range_for_prefix(range, !host_runs_init);
        marked_iterations(range->getCond(), range->getInc(), range->getLoopVarStmt(), range->getBody());
      });
    }
  } catch (const ir::refusal& refusal) {
    result_.refusals.push_back(refusal);
  }
  std::erase_if(result_.host_closures, [&](const auto* closure) { return kernel_closures_.contains(closure); });
  return std::move(result_);
}

void lowering::marked_for(const clang::ForStmt* loop, bool host_runs_init) {
  if (!loop->getCond() || loop->getConditionVariable())
    throw ir::refusal({here_, "a parallel loop needs a condition that fixes its number of iterations"});
  if (!host_runs_init) statement(loop->getInit());
  marked_iterations(loop->getCond(), loop->getInc(), nullptr, loop->getBody());
}

void lowering::marked_iterations(const clang::Expr* condition, const clang::Expr* step, const clang::Stmt* variable,
                                 const clang::Stmt* body) {
  ir::region& region = result_.region;
  region.counter = counter_name(step ? step : condition);
  region.loop_label = symbols_.new_label();
  iteration_label_ = symbols_.new_label();
  continue_ = {iteration_label_, cleanups_.size()};
  const std::vector<const clang::Expr*> exit_tests = split_off_exits(condition, step);
  ir::block iteration = collect([&] {
    try {
      emit(ir::branch{ir::negation(loop_condition(condition)), {{ir::leave{region.loop_label}, here_}}});
    } catch (ir::refusal& refusal) {
      refusal.notes = {{region.where, "the condition runs before every iteration; compute the limit before the loop"}};
      result_.refusals.push_back(refusal);
    }
    region.body_sites.first = sites_.next_site();
    innermost_body_ = innermost_body(body);
    with_arena([&] {
      emit(ir::scope{iteration_label_, collect([&] {
                       for (const clang::Expr* test : exit_tests)
                         choose(loop_condition(test), [] {}, [&] { exit_loop(); });
                       with_cleanups([&] {
                         statement(variable);
                         statement(body);
                       });
                     })});
      fused_bodies();
    });
    region.body_sites.second = sites_.next_site();
    loop_clause(step);
  });
  iteration.insert(iteration.begin(), flags_.begin(), flags_.end());
  emit(ir::scope{region.loop_label, {{ir::endless_loop{std::move(iteration)}, here_}}});
}

void lowering::fused_bodies() {
  const auto counter_of = [](const clang::Stmt* loop) {
    const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(loop);
    const clang::Stmt* init = ranged ? ranged->getBeginStmt() : cast<clang::ForStmt>(loop)->getInit();
    return cast<clang::VarDecl>(cast<clang::DeclStmt>(init)->getSingleDecl());
  };
  for (const follower& next : loop_.fused) {
    ++fused_;
    frames_.back().variables[counter_of(next.loop)] = variable_place(counter_of(loop_.loop));
    continue_.label = iteration_label_ = symbols_.new_label();
    const auto* ranged = dyn_cast<clang::CXXForRangeStmt>(next.loop);
    emit(ir::scope{iteration_label_, collect([&] {
                     with_cleanups([&] {
                       statement(ranged ? ranged->getLoopVarStmt() : nullptr);
                       statement(ranged ? ranged->getBody() : cast<clang::ForStmt>(next.loop)->getBody());
                     });
                   })});
  }
  result_.region.is_fused = std::exchange(fused_, 0) > 0;
}

place lowering::root_place(const clang::ValueDecl* variable, clang::QualType type) {
  const auto [known, added] = outer_places_.try_emplace(variable);
  // The header stands for those of all the fused loops.
  const auto [body_start, body_end] = result_.region.body_sites;
  const unsigned users = body_start > body_end ? 1U << fused_ : (2U << loop_.fused.size()) - 1;
  for (root_source& root : result_.roots) root.users |= root.variable == variable ? users : 0;
  if (!added) return known->second;
  ir::region& region = result_.region;
  const std::string name = variable ? variable->getNameAsString() : "this";
  const auto* declared = dyn_cast_or_null<clang::VarDecl>(variable);
  if (declared && declared->isParameterPack()) refuse("use a parameter pack", "pass its elements to a function");
  ir::variable* address = symbols_.new_variable(name, ir::type::pointer);
  region.host.push_back({.kind = ir::host_value::kind::root,
                         .target = address,
                         .root = static_cast<int>(region.roots.size()),
                         .live_object = true});
  region.roots.push_back({.name = name});
  region.is_caught = region.is_caught || outlasts_try(variable, loop_);
  bool named_in_loop = variable == nullptr;
  for_each_stmt(fused_ == 0 ? loop_.loop : loop_.fused[fused_ - 1].loop, [&](const clang::Stmt* s) {
    const auto* reference = dyn_cast<clang::DeclRefExpr>(s);
    named_in_loop |= variable && reference && !reference->hasQualifier() && !reference->hasExplicitTemplateArgs() &&
                     reference->getDecl()->getCanonicalDecl() == variable->getCanonicalDecl();
  });
  const bool is_local = declared && declared->isStaticLocal();
  named_in_loop |= is_local && declared->getDeclContext()->Encloses(loop_.function);
  const auto* closure =
      is_local && !named_in_loop ? cast<clang::CXXMethodDecl>(frames_.back().function)->getParent() : nullptr;
  result_.roots.push_back({variable, named_in_loop, variable ? type.getNonReferenceType() : type, users, closure});
  return known->second = {ir::use(address), name};
}

void lowering::refuse(const std::string& action, const std::string& fix) const {
  std::string text = "a device cannot " + action;
  const auto caller = std::find_if(frames_.rbegin(), frames_.rend(), [](const frame& f) { return !f.library; });
  if (caller != frames_.rbegin())
    text = fmt::format("a device cannot run {}, which would have to {}", display_name(std::prev(caller)->function),
                       action);
  if (caller != frames_.rbegin() && has_debug_containers(context()))
    text += " (with -D_GLIBCXX_DEBUG; -D_GLIBCXX_ASSERTIONS gives the checks that a device can make)";
  const std::string general = loop_.launch() ? "move this out of the kernel"
                              : is_c(loop_.function)
                                  ? "move this out of the loop"
                                  : R"(move this out of the loop, or mark the loop [[parallel("cpu")]])";
  throw ir::refusal({here_, text}, {{result_.region.where, fix.empty() || caller != frames_.rbegin() ? general : fix}})
      .of_devices();
}

void lowering::refuse_until_linked(const std::string& action, const std::string& fix) {
  result_.awaiting_link.insert(here_.site);
  refuse(action, fix);
}

llvm::SaveAndRestore<ir::location> lowering::at(const clang::Stmt* s) {
  const frame& current = frames_.back();
  return {here_, current.library || s->getBeginLoc().isInvalid() ? here_ : sites_.add(s, current.call, &context())};
}

void lowering::add(ir::stmt s) {
  if (++size_.statements > most_statements)
    throw ir::refusal({result_.region.where, fmt::format("this loop has more than {} statements once its calls are "
                                                         "inlined, which is too large for a kernel",
                                                         most_statements)},
                      {{result_.region.where, R"(split it into several loops, or mark it [[parallel("cpu")]])"}})
        .of_devices();
  out_->push_back(std::move(s));
}

ir::block lowering::collect(const std::function<void()>& lower) {
  ir::block inner;
  const llvm::SaveAndRestore redirected(out_, &inner);
  lower();
  return inner;
}

ir::block lowering::conditionally(const std::function<void()>& lower) {
  const llvm::SaveAndRestore deeper(conditional_depth_, conditional_depth_ + 1);
  return collect(lower);
}

ir::expr lowering::keep(expr value) {
  if (value->op == ir::op::constant) return value;
  ir::variable* kept = symbols_.new_variable("t", value->type, true);
  emit(ir::assign{kept, std::move(value)});
  return ir::use(kept);
}

void lowering::choose(const expr& condition, const std::function<void()>& then,
                      const std::function<void()>& otherwise) {
  // The dead side may hold anything: the library has host-only code behind is_constant_evaluated().
  if (const auto known = ir::constant_of(condition)) return *known != 0 ? then() : otherwise();
  ir::block first = conditionally(then);
  emit(ir::branch{condition, std::move(first), conditionally(otherwise)});
}

void lowering::repeat(const expr& count, const std::function<void(const expr&)>& body) {
  constexpr std::int64_t most_unrolled = 16;
  if (const auto known = ir::constant_of(count); known && *known <= most_unrolled) {
    for (std::int64_t k = 0; k < *known; ++k) body(ir::integer(k));
    return;
  }
  ir::variable* index = symbols_.new_variable("k", ir::type::i64);
  emit(ir::counted_loop{index, count, conditionally([&] { body(ir::use(index)); })});
}

lowered_loop lower(const marked_loop& loop, bool host_runs_init, bool checks_rows, sites& places,
                   const unfit_targets& unfit) {
  function_cache functions;
  for (call_plan plan{.unfit = unfit};;) {
    try {
      return lowering(loop, places, functions).run(host_runs_init, checks_rows, plan);
    } catch (const call_plan::changed&) {
      continue;
    }
  }
}

} // namespace pcc::frontend
