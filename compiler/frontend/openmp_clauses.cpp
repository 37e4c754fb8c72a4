// Where a loop's OpenMP meaning differs from its serial one.
#include "frontend/openmp.hpp"

namespace pcc::frontend {

void apply_data_clauses(const marked_loop& loop, lowered_loop& lowered) {
  const openmp_directive& directive = loop.openmp->before(loop.loop).back();
  const auto* counted = dyn_cast<clang::ForStmt>(loop.loop);
  for (std::size_t k = 0; k < lowered.roots.size(); ++k) {
    const auto& [variable, type] = std::tie(lowered.roots[k].variable, lowered.roots[k].type);
    if (!variable) continue;
    const auto refuse = [&](const char* reason) {
      throw ir::refusal({lowered.region.where, fmt::format("'{}' is {}", lowered.region.roots[k].name, reason)});
    };
    if (loop.openmp->is_threadprivate(variable)) refuse("threadprivate");
    if (directive.lists("lastprivate", variable) || directive.lists("linear", variable)) continue;
    const bool is_copied = directive.lists("firstprivate", variable);
    if (is_copied && !type->isScalarType() && !type.isConstQualified() && !is_only_read(variable, loop.loop))
      refuse("firstprivate, and each thread may change its copy");
    const bool is_counter = counted && !directive.has_word("simd") && !is_only_read(variable, counted->getInc());
    if (is_copied || is_counter) lowered.region.roots[k].read_later = false;
  }
}

void check_exclusive_sections(const lowered_loop& lowered, const transform::compiled_loop& compiled) {
  const std::vector<analysis::access>& all = compiled.accesses.list;
  const auto is_protected = [&](const analysis::access& a) {
    return std::ranges::any_of(lowered.exclusive_sites, [&](const auto& sites) {
      return a.where.site >= sites.first && a.where.site < sites.second;
    });
  };
  // A dependence between accesses like these has been looked for. Between others it is taken on trust.
  const auto is_analysed = [&](const analysis::access& a) {
    return a.domain.exact && analysis::is_affine(a, lowered.region);
  };
  for (const analysis::access& write : all) {
    if (!write.writes || !is_protected(write)) continue;
    for (const analysis::access& other : all)
      if (other.array == write.array && is_protected(other) && !(write.atomic && write.atomic == other.atomic) &&
          !(is_analysed(write) && is_analysed(other)))
        throw ir::refusal({other.where, fmt::format("this use of '{}' needs a lock, since it is neither a reduction "
                                                    "nor a histogram",
                                                    other.name)});
  }
}

} // namespace pcc::frontend
