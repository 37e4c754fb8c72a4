// What a schedule makes of a nest: steps, and the conditions under which a launch may take them.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// What the host's compiler may use for a task. Where the processor is no x86, `vectors` is whatever it has.
/// `rarely_run` is the baseline with less optimisation, which halves the time to compile it.
enum class instructions : std::uint8_t { rarely_run, baseline, vectors, wide_vectors };

/// One entry of a device's program, or one task function of the host.
struct step {
  std::string name;
  block body;
  expr groups; ///< or tasks. This and the other expressions are for the plan

  int group_size = 1;
  expr group_items; ///< instead of `group_size`, where only a launch knows it
  /// Local memory whose size only a launch knows, if there is any.
  array* sized_local = nullptr;
  expr sized_local_bytes = integer(0);
  int resident_groups = 0; ///< if set, so many groups should fit in one multiprocessor's registers
  bool uses_matrix_units = false;
  expr scratch_bytes = integer(0);
  bool writes_partials = false; ///< one record for each group
  schedule::instructions instructions = instructions::baseline;
};

struct option;

/// Best first. The last has no condition. When several conditions hold, the later ones are candidates for tuning.
using choice = std::vector<option>;

struct option {
  expr condition = ir::boolean(true);
  std::string summary;     ///< a sentence for --explain
  bool outclasses = false; ///< where it can run, tuning leaves out the later options that do not say this too
  std::optional<schedule::step> step;
  std::vector<choice> stages; ///< without a `step`: these run one after another
};

} // namespace pcc::schedule
