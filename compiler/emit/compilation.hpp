// One loop on its way through the compiler.
#pragma once

#include "emit/kernel_code.hpp"
#include "parallelise/parallel_loop.hpp"

namespace pcc::emit {

/// What the stages make of a region. It must stay where it is, since the schedules refer to the kernels.
struct compilation {
  explicit compilation(ir::region& r)
      : region(r), loop{.kernel = {r.symbols, r.name, r.where, r.strict_fp, r.attribute == ir::attribute::cpu}} {}

  ir::region& region;
  schedule::target target;
  /// Asked once the loop is known to be parallel: whether to go on to its code. It may throw a refusal.
  std::function<bool(const parallelise::parallel_loop&)> wants_code = [](const auto&) { return true; };

  parallelise::parallel_loop loop;
  schedule::kernel_schedule schedules, inspector_schedules, test_schedules;
  kernel_code code;
  std::string launcher;
  std::vector<std::unique_ptr<compilation>> prepasses; ///< of loop.prepasses
};

/// Runs all the stages. Throws a refusal.
using loop_compiler = void (*)(compilation&);

} // namespace pcc::emit
