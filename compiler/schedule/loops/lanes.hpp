// One thread doing several iterations at once: unrolled on a device, as vector loops on the host.
#pragma once

#include "schedule/loops/context.hpp"

namespace pcc::schedule {

/// In lane number `lane`, the nest's `index` has `value`.
struct lane_axis {
  variable* index = nullptr;
  variable* lane = nullptr;
  expr value;
  int capacity = 1;
  expr count; ///< null if all lanes are always used
  loop_hint hint = loop_hint::unroll;
};

class lanes {
public:
  /// The last axis varies fastest.
  lanes(const context& c, std::vector<lane_axis> axes) : context_(&c), axes_(std::move(axes)) {}

  int size() const;
  const std::vector<lane_axis>& axes() const { return axes_; }

  /// Gives `v` a value in each lane, and returns the array that holds them.
  array* keep(variable* v);
  bool keeps(variable* v) const { return kept_.contains(v); }

  variable_set kept() const;

  /// The same lanes, with other values for the indices.
  lanes with_axes(std::vector<lane_axis> axes) const;

  /// The number of the current lane, inside `for_each`.
  expr number() const;

  /// `e` as the lane with this number sees the indices.
  expr in_lane(expr e, int number) const;

  /// Runs `body` in each lane in turn. Variables that are not kept are shared.
  block for_each(block body) const;

private:
  const context* context_;
  std::vector<lane_axis> axes_;
  std::map<variable*, array*, ir::by_id> kept_;
};

/// Statements that have a better form than a loop over the lanes.
struct lane_rules {
  /// Reshapes consecutive statements, of which none is a shared loop. `varying` differ between the lanes.
  std::function<block(block, const variable_set& varying)> prepare;
  /// All lanes' share of the statement, or nothing to leave it to a loop. It keeps the variables that it names.
  std::function<std::optional<block>(const stmt&)> at_once;
};

/// Runs the iterations of all lanes together: an inner loop with the same count in every lane runs once, with the
/// lanes inside it. `body` must not write a thread array. Fails if accumulators that `group` does not keep would see
/// the iterations interleaved.
std::optional<block> in_lockstep(const context& c, lanes& group, const block& body, const lane_rules& rules);

} // namespace pcc::schedule
