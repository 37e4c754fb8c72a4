#include "execute/loop.hpp"

#include "backends/cpu/cpu.hpp"
#include "support/messages.hpp"
#include "support/per_thread.hpp"
#include "support/settings.hpp"

namespace pcc::runtime {

using spare_workspaces = per_thread<std::vector<std::unique_ptr<workspace>>>;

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

borrowed_workspace::borrowed_workspace() {
  auto& spare = spare_workspaces::get();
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
  spare_workspaces::get().push_back(std::move(space_));
}

} // namespace pcc::runtime
