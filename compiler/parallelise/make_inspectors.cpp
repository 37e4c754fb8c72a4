#include "parallelise/inspect/steering_loads.hpp"
#include "parallelise/passes.hpp"
#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {

using namespace ir;

namespace {

/// Gathering comes before the dependence test, and all that it reads leads somewhere.
void limit_to_sure_pointers(parallel_loop& out) {
  std::map<const array*, expr, by_id> doubts;
  for (const auto& [k, slice] : out.inspectors) {
    if (out.accesses.list[k].array != out.rows) continue;
    visit(slice, [&](const expr& e) {
      if (e->op != op::load) return;
      if (const expr doubt = is_suspect(e, out.dependences, out.accesses.list); constant_of(doubt) != 0)
        doubts[e->array] = doubt;
    });
  }
  for (const auto& [source, condition] : doubts) {
    const std::string reason = fmt::format(
        "its iterations may depend on each other through '{}', which decides what pointers they follow", source->name);
    out.dependences.limits.push_back({condition, 0, reason});
    out.explanation.push_back(
        fmt::format("{} in order, since {}", constant_of(condition) ? "it runs" : "it may run", reason));
  }
}

} // namespace

void make_inspectors(region& r, parallel_loop& out) {
  out.alternatives = analysis::find_alternatives(r, r.loop(), out.accesses.list);
  const std::vector<analysis::access>& list = out.accesses.list;
  for (std::size_t k = 0; k < list.size(); ++k) {
    const analysis::access& a = list[k];
    const variable* address = std::ranges::find(r.globals, a.array, &region::global::array)->address;
    const bool is_box =
        a.domain.exact && a.domain.guards.empty() && analysis::is_affine(a, r) &&
        std::ranges::all_of(a.domain.loops, [&](const auto& loop) { return r.is_invariant(loop.count); });
    if (address && (is_box || r.find_host(address)->extent)) continue;
    if (auto body = inspect(r, r.loop(), a, list, out.kernel.accumulators)) out.inspectors[k] = std::move(*body);
    else if (!address)
      throw refusal({a.where, fmt::format("the part of '{}' that this loop reaches cannot be found before it runs",
                                          a.name.empty() ? a.array->name : a.name)},
                    {{r.where, "its address depends on what the loop computes; keep the data in one flat container"}})
          .of_devices();
    if (!address) out.rows = a.array;
  }
  // An irregular loop that is too large for a device is split where an inspector says. Nothing else runs these.
  constexpr std::size_t most_accesses = 32;
  const bool may_split = out.inspectors.empty() && !r.launch && list.size() <= most_accesses;
  for (std::size_t k = 0; may_split && k < list.size(); ++k)
    if (const analysis::access& a = list[k]; !a.atomic && !analysis::is_affine(a, r))
      if (auto body = inspect(r, r.loop(), a, list, out.kernel.accumulators)) out.inspectors[k] = std::move(*body);

  if (!out.rows) return;
  if (out.dependence_test) limit_to_sure_pointers(out);
  std::vector<const block*> slices;
  slices.reserve(out.inspectors.size() + 1);
  for (const auto& entry : out.inspectors) slices.push_back(&entry.second);
  if (out.dependence_test) slices.push_back(&out.dependence_test->kernel.loop.body);
  out.steering_reads = find_steering_reads(r, r.loop(), list, out.rows, slices);
}

} // namespace pcc::parallelise
