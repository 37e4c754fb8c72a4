// From the front end's region to a kernel, and to what the host must know to launch it.
#pragma once

#include "analysis/alternatives.hpp"
#include "analysis/bin_winners.hpp"
#include "analysis/dependences.hpp"
#include "analysis/inspector.hpp"
#include "analysis/reductions.hpp"

namespace pcc::transform {

/// What pcc_inspector describes.
struct inspector_kernel {
  ir::kernel kernel;
  struct target {
    std::size_t array = 0;
    std::set<std::size_t> sources; ///< the accesses whose values its offsets depend on
  };
  std::vector<target> targets;
};

struct compiled_loop {
  ir::kernel kernel;
  ir::expr count; ///< of the marked loop
  analysis::accesses accesses;
  std::map<std::size_t, analysis::alternatives> alternatives; ///< of the accesses whose offsets conditions pick
  analysis::dependences dependences;
  analysis::bin_winners winners;
  std::map<std::size_t, ir::block> inspectors; ///< one iteration's, for the accesses that may need one
  std::set<std::size_t> steering_reads;
  std::optional<inspector_kernel> device_inspector;
  std::map<const ir::array*, analysis::survey, ir::by_id> surveys; ///< of the suspect arrays
  std::vector<ir::expr> starts;                                    ///< of the kernel's accumulators
  ir::block afterwards; ///< gives the loop's variables their last values, from the accumulators

  ir::array* rows = nullptr; ///< memory behind the pointers that the kernel loads, which each launch gathers
  std::vector<std::string> explanation;
  std::vector<std::pair<ir::variable*, std::string>> faults; ///< as in analysis::reductions

  // For a pcc::launch.
  ir::expr repeats;                       ///< that of pcc_grid
  std::vector<std::size_t> plain_updates; ///< accesses that are a race wherever work-items share their element
};

/// Runs the passes. Throws a refusal. With PCC_DEBUG_PASSES set, it prints the IR after each that changes it.
compiled_loop compile(ir::region& r);

} // namespace pcc::transform
