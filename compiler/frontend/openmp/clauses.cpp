// Where a loop's OpenMP meaning differs from its serial one.
#include "frontend/openmp/clauses.hpp"

#include "frontend/openmp/team.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// A dependence between accesses like this has been looked for. Between others only a launch could find one.
bool is_analysed(const analysis::access& a, const ir::region& region) {
  return a.domain.exact && analysis::is_affine(a, region);
}

/// Whether no two iterations of the marked loop have the same offset, whichever of them make the access.
bool steps_with_loop(const analysis::access& a, const ir::region& region) {
  const auto form = analysis::affine_of(ir::polynomial::of(a.offset), a.domain, region);
  const auto is_zero = [](const ir::polynomial& stride) { return stride.constant() == 0; };
  return form && !form->strides.empty() && form->strides[0].constant().value_or(0) != 0 &&
         llvm::all_of(llvm::drop_begin(form->strides), is_zero);
}

/// Adds the roots from which the host computes `variable`.
void find_roots(const ir::variable* variable, const ir::region& region, std::set<int>& roots) {
  const ir::host_value* value = region.find_host(variable);
  if (!value) return;
  if (value->kind == ir::host_value::kind::root) return void(roots.insert(value->root));
  ir::visit(value->value, [&](const ir::expr& e) {
    if (e->variable) find_roots(e->variable, region, roots);
  });
}

/// The roots that lead to an array. One behind pointers that the kernel loads may come from any other.
std::set<int> roots_behind(const ir::array* array, const ir::region& region) {
  const auto own = std::ranges::find(region.globals, array, &ir::region::global::array);
  std::set<int> roots;
  for (const ir::region::global& each : region.globals)
    if (each.address && (each.array == array || (own != region.globals.end() && !own->address)))
      find_roots(each.address, region, roots);
  return roots;
}

/// Other clauses give each thread something of its own, or promise an order.
bool only_shares_out(const openmp_directive& directive) {
  return directive.is({"parallel for", "parallel for simd"}) &&
         std::ranges::all_of(directive.clauses, [](const openmp_directive::clause& each) {
           constexpr std::array harmless{"shared", "default", "collapse", "private", "proc_bind"};
           return each.name == "schedule" ? each.tokens.size() == 1 : llvm::is_contained(harmless, each.name);
         });
}

/// Whether iterations that meet in memory would race on any team of several threads. They would not where a lock orders
/// them, or where each thread has memory of its own, which the iterations of a kernel share.
bool vouches_for(const marked_loop& loop, const openmp_directive& directive, const lowered_loop& lowered) {
  const auto is_harmless = [](const openmp_directive::clause& each) {
    constexpr std::array harmless{"shared", "default",     "collapse",  "private", "proc_bind", "firstprivate",
                                  "nowait", "lastprivate", "reduction", "simdlen", "aligned",   "schedule"};
    return llvm::is_contained(harmless, each.name);
  };
  const openmp_region team = region_around(loop.loop, loop.function, *loop.openmp);
  const auto is_per_thread = [&](const auto& root) {
    if (!directive.has_word("parallel") && team.is_per_thread(root.variable)) return true;
    const auto is_listed = [&](const char* clause) { return directive.lists(clause, root.variable); };
    return root.variable &&
           (is_listed("reduction") ? !root.type->isArithmeticType()
                                   : !root.type->isScalarType() && (is_listed("private") || is_listed("lastprivate")));
  };
  return lowered.exclusive_sites.empty() && llvm::all_of(directive.clauses, is_harmless) &&
         llvm::none_of(lowered.roots, is_per_thread);
}

} // namespace

void apply_data_clauses(const marked_loop& loop, lowered_loop& lowered) {
  const openmp_directive& directive = loop.openmp->before(loop.loop).back();
  const auto* counted = dyn_cast<clang::ForStmt>(loop.loop);
  lowered.region.is_race_free = only_shares_out(directive) && lowered.exclusive_sites.empty();
  lowered.region.has_directive = vouches_for(loop, directive, lowered);
  for (std::size_t k = 0; k < lowered.roots.size(); ++k) {
    const auto& [variable, type] = std::tie(lowered.roots[k].variable, lowered.roots[k].type);
    if (!variable) continue;
    const auto refuse = [&](const char* reason) {
      throw ir::refusal({lowered.region.where, fmt::format("'{}' is {}", lowered.region.roots[k].name, reason)});
    };
    if (loop.openmp->is_threadprivate(variable))
      refuse(cast<clang::VarDecl>(variable)->getTLSKind() == clang::VarDecl::TLS_None ? "threadprivate"
                                                                                      : "thread_local");
    if (directive.lists("private", variable) && !type->isScalarType()) lowered.region.is_race_free = false;
    if (directive.lists("lastprivate", variable) || directive.lists("linear", variable)) continue;
    const bool is_copied = directive.lists("firstprivate", variable);
    if (is_copied && !type->isScalarType() && !type.isConstQualified() && !is_only_read(variable, loop.loop))
      refuse("firstprivate, and each thread may change its copy");
    const bool is_counter = counted && !directive.has_word("simd") && !is_only_read(variable, counted->getInc());
    if (is_copied || is_counter) lowered.region.roots[k].read_later = false;
  }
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

void check_thread_storage(const marked_loop& loop, const lowered_loop& lowered,
                          const parallelise::parallel_loop& compiled) {
  const openmp_directive& directive = loop.openmp->before(loop.loop).back();
  const openmp_region team = region_around(loop.loop, loop.function, *loop.openmp);
  const auto is_per_thread = [&](int root) {
    const clang::ValueDecl* variable = lowered.roots[root].variable;
    return (variable && directive.lists("lastprivate", variable)) ||
           (!directive.has_word("parallel") && team.is_per_thread(variable));
  };
  const ir::region& region = lowered.region;
  const std::vector<analysis::access>& all = compiled.accesses.list;
  for (const analysis::access& write : all) {
    const auto may_meet = [&](const analysis::access& other) {
      return other.array == write.array && !(write.atomic && write.atomic == other.atomic) &&
             !(is_analysed(write, region) && is_analysed(other, region)) &&
             !(ir::same(write.offset, other.offset) && steps_with_loop(write, region));
    };
    if (!write.writes || llvm::none_of(roots_behind(write.array, region), is_per_thread)) continue;
    const std::string& name = write.name.empty() ? write.array->name : write.name;
    if (llvm::any_of(all, may_meet))
      throw ir::refusal(
          {write.where,
           fmt::format("each thread may have its own '{}', which iterations on a device would share", name)});
    if (loop.keeps_team)
      throw ir::refusal(
          {write.where, fmt::format("each thread may have its own '{}', with room for only its share", name)});
  }
}

} // namespace pcc::frontend
