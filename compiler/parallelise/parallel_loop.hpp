// A kernel, and what the host must know to launch it.
#pragma once

#include "analysis/alternatives.hpp"
#include "analysis/dependences.hpp"
#include "parallelise/inspect/dependence_test.hpp"
#include "parallelise/inspect/inspector.hpp"
#include "parallelise/reduce/bin_arg_reduction.hpp"
#include "parallelise/reduce/running_state.hpp"

#include <pcc/detail/loop_table.hpp>

namespace pcc::parallelise {

/// What pcc_inspector describes.
struct inspector_kernel {
  ir::kernel kernel;
  struct target {
    std::size_t array = 0;
    std::set<std::size_t> sources; ///< the accesses whose values its offsets depend on
  };
  std::vector<target> targets;
};

/// An array in which scans give each iteration a place of its own, somewhere between these offsets.
struct placed_array {
  ir::expr low, high;
};

struct parallel_loop {
  ir::kernel kernel;
  ir::expr count;         ///< of the marked loop
  value_map start_values; ///< of the variables that have one before the loop
  analysis::domain nest;  ///< the loops that may be collapsed, with their greatest counts
  analysis::accesses accesses;
  std::map<std::size_t, analysis::alternatives> alternatives; ///< of the accesses whose offsets conditions pick
  analysis::dependences dependences;
  bin_arg_reduction arg_reduction;
  std::map<const ir::array*, bool, ir::by_id> scratch; ///< as in scratch_arrays
  std::map<std::size_t, ir::block> inspectors;         ///< one iteration's, for the accesses that may need one
  std::set<std::size_t> steering_reads;
  std::optional<inspector_kernel> device_inspector;
  std::optional<parallelise::dependence_test> dependence_test; ///< of the suspect arrays
  std::vector<ir::expr> starts;                                ///< of the kernel's accumulators
  ir::block afterwards; ///< gives the loop's variables their last values, from the accumulators

  ir::array* rows = nullptr; ///< memory behind the pointers that the kernel loads, which each launch gathers
  std::vector<std::string> explanation;
  std::vector<std::pair<ir::expr, std::string>> faults; ///< as in scalar_reductions
  bool needs_undo = false;                              ///< likewise

  std::vector<ir::region> prepasses; ///< in the order in which they run
  table::prepass role;
  std::map<const ir::array*, placed_array, ir::by_id> placed;
  analysis::array_set apart; ///< as PCC_ARRAY_APART says

  // For a pcc::launch.
  ir::expr repeats;                       ///< that of pcc_grid
  std::vector<std::size_t> plain_updates; ///< accesses that are a race wherever work-items share their element

  void explain(const std::vector<std::string>& more) {
    explanation.insert(explanation.end(), more.begin(), more.end());
  }
};

} // namespace pcc::parallelise
