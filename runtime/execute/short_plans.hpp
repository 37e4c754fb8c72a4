// The plans of a thread's recent loops that were too short to share out.
#pragma once

#include <pcc/detail/call.h>

#include <array>

namespace pcc::runtime {

/// Planning would take a fifth of such a launch. If a kernel has PCC_SIZE_FREE_PLAN, then one task that served a launch
/// serves any shorter one too.
class short_plans {
public:
  /// All else that a plan for the host may depend on, and that can change.
  struct key {
    const void* plan_state = nullptr;
    int threads = 0, independent_loops = 0;
    bool aliased = false;
    bool operator==(const key&) const = default;
  };

  /// Fills `plan`, or returns false.
  bool recall(const pcc_call& call, const key& wanted, pcc_plan& plan) const {
    const entry& known = entries_[call.kernel->id % entries_.size()];
    if (known.task == nullptr || known.subject != wanted || call.operations > known.operations) return false;
    plan.step_count = 1;
    plan.steps[0].task = known.task;
    plan.steps[0].groups[0] = 1;
    plan.scratch_bytes = 0;
    plan.partial_count = known.partial_count;
    return true;
  }

  /// For a launch that was too short to tune.
  void keep(const pcc_call& call, const key& subject, const pcc_plan& plan) {
    if ((call.kernel->flags & PCC_SIZE_FREE_PLAN) == 0 || plan.step_count != 1 || plan.steps[0].groups[0] != 1) return;
    entries_[call.kernel->id % entries_.size()] = {subject, call.operations, plan.steps[0].task, plan.partial_count};
  }

private:
  struct entry {
    key subject;
    double operations = 0;
    pcc_task task = nullptr;
    pcc_i64 partial_count = 0;
  };
  std::array<entry, 64> entries_;
};

} // namespace pcc::runtime
