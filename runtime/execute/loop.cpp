#include "execute/loop.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

namespace pcc::runtime {

void check_version(int version) {
  if (version != PCC_ABI_VERSION)
    throw error(concat("this program was translated for version ", version,
                       " of pcc's runtime interface, and libpcc has version ", int{PCC_ABI_VERSION},
                       ": build it again with the pcc that came with this library"));
}

bool is_vouched_for(const pcc_kernel& kernel) {
  return (kernel.flags & PCC_RACE_FREE) != 0 && !current_settings().check && cpu::has_threads_for_region();
}

pcc_target loop::target() const {
  return {.aliased = aliased ? 1 : 0,
          .independent_loops = independent_loops,
          .narrow = touched.is_narrow(call) ? 1 : 0,
          .reproducible = current_settings().reproducible ? 1 : 0,
          .packed = packed ? 1 : 0};
}

std::int64_t loop::bytes_touched() const {
  std::int64_t total = 0;
  for (int k = 0; k < call.array_count; ++k) {
    std::int64_t read = 0, written = 0;
    for (const access_region& each : touched.regions) {
      if (each.array != k) continue;
      if (each.reads) read += each.where.bytes();
      if (each.writes) written += each.where.bytes();
    }
    const std::int64_t size = touched.arrays[k].hull.size();
    total += std::min(read, size) + std::min(written, size);
  }
  return total;
}

int loop::make_plan(const pcc_frame& frame, const pcc_target& target, int candidate, pcc_plan& plan) const {
  for (;; --candidate) {
    plan.variant = nullptr;
    plan.define_count = plan.step_count = 0;
    plan.scratch_bytes = plan.partial_count = 0;
    if (kernel().plan(&frame, &target, candidate, &plan) != 0 || candidate == 0) return candidate;
  }
}

kept_loop::kept_loop(const loop& original)
    : loop(original), arrays_(call.arrays, call.arrays + call.array_count),
      scalars_(call.scalars, call.scalars + kernel().scalar_count),
      accesses_(call.accesses, call.accesses + call.access_count) {
  call.scalars = scalars_.data();
  call.arrays = arrays_.data();
  call.accesses = accesses_.data();
  call.uniform_count = call.pair_count = 0;
  has_inspector_values = false;
}

pcc_frame workspace::frame_of(const pcc_call& call) {
  bases.resize(call.array_count);
  for (int k = 0; k < call.array_count; ++k) bases[k] = call.arrays[k].base;
  return {call.scalars, bases.data()};
}

borrowed_workspace::borrowed_workspace() {
  auto& spare = this_thread().spare_workspaces;
  if (spare.empty()) {
    spare.reserve(spare.capacity() + 1);
    space_ = std::make_unique<workspace>();
  } else {
    space_ = std::move(spare.back());
    spare.pop_back();
  }
}

borrowed_workspace::~borrowed_workspace() {
  space_->current.touched.clear();
  this_thread().spare_workspaces.push_back(std::move(space_));
}

} // namespace pcc::runtime
