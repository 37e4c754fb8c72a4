// The passes of a loop with an arg-reduction in each of its bins.
#include "execute/device_inspection.hpp"
#include "execute/loop.hpp"
#include "inspect/overlap.hpp"

namespace pcc::runtime {
namespace {

std::span<pcc_bins> bins_of(const pcc_passes& passes) { return {passes.bins, std::size_t(passes.count)}; }

/// Returns false if nothing shows how many bins there are, or if the early passes might read what the loop changes.
bool measure_bins(pcc_passes& passes, pcc_call& call) {
  const borrowed_workspace space;
  footprint& touched = space->current.touched;
  touched.resolve(call, inspect_on_device);
  const verdict found = test_overlaps(call, touched.inspected);
  if (found.aliased || found.independent_loops == 0) return false;
  for (pcc_bins& each : bins_of(passes)) {
    if (!touched.unknown.empty() && call.arrays[each.array].extent < 0) return false;
    const range hull = touched.arrays[each.array].hull;
    each.low = hull.low - address_of(call.arrays[each.array].base);
    each.bytes = (hull.size() / each.period + 2) * pcc_i64{sizeof(pcc_slot)};
  }
  return true;
}

void start_pass(pcc_passes& passes, int number) {
  passes.number = number;
  for (pcc_bins& each : bins_of(passes)) {
    pcc_close_record(std::exchange(each.earlier, nullptr));
    each.earlier = std::exchange(each.raised, nullptr);
    if (number < PCC_LAST_PASS) each.raised = pcc_open_record(each.bytes);
  }
}

bool is_spoilt(const pcc_bins& each) {
  pcc_slot first = 0;
  pcc_read(&first, each.raised, sizeof first, 0);
  return first != 0;
}

void give_up_passes(pcc_passes& passes) {
  passes.selects_nothing = 1;
  start_pass(passes, PCC_LAST_PASS);
}

} // namespace
} // namespace pcc::runtime

using namespace pcc::runtime;

int pcc_begin_pass(pcc_passes* passes, pcc_call* call) {
  if (passes->number > 0) return 1;
  // A ticket has 32 bits.
  if (call->scalars[1] >= UINT32_MAX || !measure_bins(*passes, *call)) {
    give_up_passes(*passes);
  } else {
    start_pass(*passes, passes->needs_first != 0 ? PCC_FIRST_PASS : PCC_SECOND_PASS);
  }
  return 0;
}

int pcc_end_pass(pcc_passes* passes, int launched) {
  if (passes->number == PCC_LAST_PASS) return pcc_end_passes(passes), 1;
  const bool may_be_spoilt = passes->may_be_spoilt != 0 && passes->number == PCC_SECOND_PASS;
  if (launched == 0 || (may_be_spoilt && std::ranges::any_of(bins_of(*passes), is_spoilt))) give_up_passes(*passes);
  else start_pass(*passes, passes->number + 1);
  return 0;
}

void pcc_end_passes(pcc_passes* passes) {
  for (pcc_bins& each : bins_of(*passes))
    for (void** record : {&each.raised, &each.earlier}) pcc_close_record(std::exchange(*record, nullptr));
}
