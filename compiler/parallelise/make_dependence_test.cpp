#include "parallelise/inspect/slice_dependence_test.hpp"
#include "parallelise/passes.hpp"

#include <fmt/format.h>

namespace pcc::parallelise {

using namespace ir;

void make_dependence_test(region& r, parallel_loop& out) {
  auto& suspects = out.dependences.suspects;
  // Gathering shows where iterations meet in rows.
  std::erase_if(suspects, [&](const auto& entry) { return is_gathered(r, entry.first); });
  if (suspects.empty()) return;
  out.dependence_test = slice_dependence_test(r, out.dependences, out.accesses.list, out.kernel.accumulators);
  // The loop must touch what the test has seen it touch.
  if (out.dependence_test) out.kernel.strict_fp |= out.dependence_test->kernel.strict_fp;
  for (const auto& [suspect, found] : suspects) {
    if (!out.dependence_test) {
      const std::string reason = fmt::format("its iterations may depend on each other through '{}', and no test can "
                                             "tell beforehand; [[parallel(\"independent\")]] says that they do not",
                                             suspect->name);
      out.dependences.limits.push_back({found.condition, 0, reason});
      out.explanation.push_back(
          fmt::format("{} in order, since {}", constant_of(found.condition) ? "it runs" : "it may run", reason));
    } else if (!out.arg_reduction.decides(out.accesses.list[*found.accesses.begin()])) {
      out.explanation.push_back(fmt::format("{} whether iterations depend on each other through '{}'; "
                                            "[[parallel(\"independent\")]] says that none do",
                                            constant_of(found.condition)
                                                ? "a run-time dependence test shows"
                                                : "for some values, a run-time dependence test shows",
                                            suspect->name));
    }
  }
}

} // namespace pcc::parallelise
