#include "frontend/openmp/clauses.hpp"

namespace pcc::frontend {
namespace {

/// A dependence between accesses like this has been looked for. Between others only a launch could find one.
bool is_analysed(const analysis::access& a, const ir::region& region) {
  return a.domain.exact && analysis::is_affine(a, region);
}

void check_exclusive_sections(const lowered_loop& lowered, const parallelise::parallel_loop& compiled) {
  const std::vector<analysis::access>& all = compiled.accesses.list;
  const auto is_protected = [&](const analysis::access& a) {
    return std::ranges::any_of(lowered.exclusive_sites, [&](const auto& sites) {
      return a.where.site >= sites.first && a.where.site < sites.second;
    });
  };
  for (const analysis::access& write : all) {
    if (!write.writes || !is_protected(write) || compiled.arg_reduction.decides(write)) continue;
    for (const analysis::access& other : all)
      if (other.array == write.array && is_protected(other) && !(write.atomic && write.atomic == other.atomic) &&
          !(is_analysed(write, lowered.region) && is_analysed(other, lowered.region)))
        throw ir::refusal({other.where, fmt::format("this use of '{}' needs a lock, since it is neither a reduction "
                                                    "nor a histogram",
                                                    other.name.empty() ? other.array->name : other.name)});
  }
}

/// Whether all iterations use the original of an array or an object of which OpenMP gives each thread a copy.
bool shares_copy(const openmp_item& item) {
  const bool is_one_value = !item.is_part && (item.declared || item.original->getType()->isScalarType());
  return (item.clause == omp::OMPC_reduction || item.clause == omp::OMPC_lastprivate) && !is_one_value;
}

} // namespace

void apply_clauses(const loop_construct& construct, lowered_loop& lowered) {
  const openmp_loop& loop = construct.loop;
  ir::region& region = lowered.region;
  const auto shares_copies = [](const openmp_directive* each) { return llvm::any_of(each->items, shares_copy); };
  // A file that was compiled without --openmp may have directives that pcc has not read.
  const auto is_unread = [](const clang::ASTContext* file) { return file->getLangOpts().OpenMP == 0; };
  for (const clang::ASTContext* file : llvm::make_filter_range(lowered.other_files, is_unread))
    if (may_have_threadprivate(file->getSourceManager()))
      throw ir::refusal(
          {region.where, "it calls into a file that has 'threadprivate', and was compiled without --openmp"});
  region.has_directive = llvm::none_of(lowered.other_files, is_unread) && loop.trust != openmp_trust::none &&
                         lowered.exclusive_sites.empty() && lowered.borrowed.empty() &&
                         llvm::none_of(loop.directives, shares_copies);
  region.is_race_free = region.has_directive && !loop.promises_order() && !loop.has(omp::OMPC_num_threads) &&
                        !loop.has(omp::OMPC_thread_limit) &&
                        (loop.binding == openmp_binding::new_team || loop.binding == openmp_binding::new_league);
  for (const clang::ValueDecl* variable : lowered.borrowed) {
    // Under `default(none)`, the launch may not name what only the loop's own clause lists.
    const bool has_name =
        !loop.around.has(omp::OMPC_default) || !loop.directives.back()->lists(omp::OMPC_private, variable);
    if (!has_name || !isa<clang::VarDecl>(variable) || is_named_by_callee(variable, construct.statement))
      throw ir::refusal(
          {region.where, fmt::format("each thread may change its own copy of '{}'", identifier_of(variable))});
  }
  for (const auto [source, root] : llvm::zip(lowered.roots, region.roots))
    if (lowered.borrowed.contains(source.variable)) root.only_here = true, root.read_later = false;
}

void check_kernel(const lowered_loop& lowered, const parallelise::parallel_loop& compiled) {
  check_exclusive_sections(lowered, compiled);
  const ir::location& where = lowered.region.where;
  for (const analysis::dependences::limit& each : compiled.dependences.limits)
    if (each.independent_loops == 0 && ir::constant_of(each.condition).value_or(0) != 0)
      throw ir::refusal({where, each.reason.substr(0, each.reason.find("; "))});
  for (const auto& [array, may_be_stale] : compiled.scratch)
    if (may_be_stale)
      throw ir::refusal(
          {where, fmt::format("an iteration may read what an earlier one has left in '{}'", array->name)});
}

bool rests_on_directive(const lowered_loop& lowered, const parallelise::parallel_loop& compiled) {
  const auto takes_any_order = [](const analysis::access& a) { return a.atomic == ir::op::exchange; };
  return compiled.dependences.rests_on_word || lowered.trusts_private_copies ||
         (lowered.region.has_directive && llvm::any_of(compiled.accesses.list, takes_any_order));
}

} // namespace pcc::frontend
