// What the schedules of a scan have in common.
//
// Each worker takes a run of iterations. One step for each level finds what the run does to that level's state, and
// leaves it in the scratch memory. In the last step, a worker merges the totals before its own, and runs the body.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

/// A value for each variable of a level's state.
using state_values = std::vector<expr>;

/// The code that works on one level's state.
class scan_state {
public:
  scan_state(const context& c, std::size_t level) : context_(&c), level_(&c.kernel.scan.at(level)) {}
  /// For a scan inside an iteration, which has no `start`.
  scan_state(const context& c, const ir::scan_level& level) : context_(&c), level_(&level) {}

  const ir::scan_level& level() const { return *level_; }
  state_values current() const;
  state_values others() const;
  state_values identity() const;
  state_values start() const; ///< before the launch's first iteration
  state_values new_copy(const std::string& name) const;

  static block copy(const state_values& to, const state_values& from);
  block set_to(const state_values& values) const { return copy(current(), values); }
  /// Merges in the totals of the run that follows.
  block absorb(const state_values& next) const { return sequence(copy(others(), next), level_->combine); }
  /// Sets the state, and `to`, to the totals of two runs. `to` may be either of them.
  block merge(const state_values& to, const state_values& first, const state_values& next) const {
    return sequence(set_to(first), absorb(next), copy(to, current()));
  }

  /// The record of 8-byte words at a byte offset.
  state_values read(array* from, const expr& offset) const;
  block write(array* to, const expr& offset) const;
  std::int64_t record_bytes() const { return 8 * std::ssize(level_->state); }

private:
  const context* context_;
  const ir::scan_level* level_;
};

struct scan_parts {
  /// `whole` is one iteration. The totals of the `workers` follow the first `reserved` bytes of the scratch memory.
  scan_parts(const context& c, block whole, expr reserved);

  /// Where a worker leaves the total of a level.
  expr total_at(std::size_t level, const expr& worker) const;
  /// With so many workers, where `reserved` has this value.
  expr scratch_bytes(const expr& reserved, const expr& workers) const { return reserved + workers * record_bytes_; }

  std::vector<scan_state> levels;
  /// For each step: the slice of an iteration that updates the levels up to that one, and last the whole of it.
  std::vector<block> iterations;

private:
  expr reserved_;
  std::int64_t record_bytes_ = 0;
};

} // namespace pcc::schedule
