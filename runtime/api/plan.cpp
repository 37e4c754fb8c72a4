#include "api/plan.hpp"

#include "support/instruction_sets.hpp"
#include "support/interpreter.hpp"

#include <bit>

namespace pcc::runtime {
namespace {

/// One task for little work. Otherwise a multiple of `threads`, unless `most` forbids it.
pcc_i64 task_count(double worthwhile, pcc_i64 most, pcc_i64 threads) {
  constexpr double worth_a_team = 0.4;
  if (worthwhile < worth_a_team || most <= 1) return 1;
  // A second task for each thread makes threads look at each other's shares.
  if (threads > 1) worthwhile /= 8;
  if (worthwhile >= static_cast<double>(most)) return most;
  return std::min(std::max<pcc_i64>(static_cast<pcc_i64>(worthwhile) / threads, 1) * threads, most);
}

class planner final : interpreter {
public:
  planner(const plan_source& source, const pcc_target& target, int candidate, pcc_plan& plan)
      : interpreter(target.language == PCC_LANGUAGE_HOST ? source.table->host_plan : source.table->device_plan),
        source_(source), target_(target), candidate_(candidate), plan_(plan), found_(candidate == 0) {}

  /// Whether there is such a candidate.
  bool fill(const pcc_frame& frame) {
    using enum table::plan_input;
    const auto set = [&](table::plan_input field, pcc_i64 value) { slot(static_cast<int>(field)) = value; };
    set(is_gpu, target_.is_gpu);
    set(compute_units, target_.compute_units);
    set(max_group_size, target_.max_group_size);
    set(local_memory, target_.local_memory);
    set(scratch_bytes, target_.scratch_bytes);
    set(aliased, target_.aliased);
    set(independent_loops, target_.independent_loops);
    set(narrow, target_.narrow);
    set(reproducible, target_.reproducible);
    set(packed, target_.packed);
    set(has_matrix_units, target_.has_matrix_units);
    set(has_vectors, can_use_vectors() ? 1 : 0);
    set(has_wide_vectors, can_use_wide_vectors() ? 1 : 0);
    auto next = static_cast<bytecode::reg>(count);
    for (const pcc_slot scalar : std::span(frame.scalars, source_.table->scalar_sizes.size())) slot(next++) = scalar;
    for (void* base : std::span(frame.arrays, source_.array_count)) slot(next++) = std::bit_cast<pcc_slot>(base);
    run();
    return found_ && plan_.step_count > 0;
  }

private:
  pcc_i64 serve(bytecode::service wanted, std::span<const bytecode::reg> x) override {
    switch (wanted) {
    case bytecode::service::choose: return choose(integer(x[0]) != 0 ? candidate_ : 0, x.subspan(1));
    case bytecode::service::task_count:
      return task_count(source_.work_scale * std::bit_cast<double>(slot(x[0])), integer(x[1]), integer(x[2]));
    case bytecode::service::set_variant: return plan_.variant = static_cast<int>(integer(x[0]));
    case bytecode::service::add_step: return add_step(source_.table->steps[integer(x[0])], x.subspan(1)), 0;
    default: __builtin_unreachable();
    }
  }

  /// The place of option number `candidate` among those that rank with the first that can run. Rank 0 cannot.
  pcc_i64 choose(int candidate, std::span<const bytecode::reg> ranks) {
    pcc_i64 first = -1;
    for (pcc_i64 k = 0; k < std::ssize(ranks); ++k) {
      if (integer(ranks[k]) < (first < 0 ? 1 : integer(ranks[first]))) continue;
      if (first < 0) first = k;
      if (candidate-- != 0) continue;
      found_ = found_ || k != first;
      return k;
    }
    return first;
  }

  /// `sizes` are the groups and the scratch bytes, and then perhaps the work-items and the local bytes of a group.
  void add_step(const table::step& fixed, std::span<const bytecode::reg> sizes) {
    const pcc_i64 groups = integer(sizes[0]);
    pcc_step& step = plan_.steps[plan_.step_count++];
    step = {fixed.entry.c_str(),
            fixed.task < 0 ? nullptr : source_.tasks[fixed.task],
            {groups, 1, 1},
            {fixed.group_size, 1, 1}};
    plan_.scratch_bytes = std::max(plan_.scratch_bytes, integer(sizes[1]));
    if (fixed.writes_partials) plan_.partial_count = groups;
    if (!fixed.sizes_groups) return;
    const pcc_i64 items = integer(sizes[2]);
    step.local[0] = static_cast<int>(items);
    step.local_bytes = static_cast<int>(integer(sizes[3]));
    // CUDA's compiler must know of a large group, to keep the registers of each work-item few.
    if (target_.language == PCC_LANGUAGE_CUDA && items > 256)
      plan_.defines[plan_.define_count++] = {"PCC_GROUP_LIMIT", items > 512 ? 1024 : 512};
  }

  const plan_source& source_;
  const pcc_target& target_;
  int candidate_;
  pcc_plan& plan_;
  bool found_;
};

} // namespace

int interpret_plan(const void* source, const pcc_frame* frame, const pcc_target* target, int candidate,
                   pcc_plan* plan) {
  return planner(*static_cast<const plan_source*>(source), *target, candidate, *plan).fill(*frame) ? 1 : 0;
}

} // namespace pcc::runtime
