// Loops that first find which iteration wins each of their bins.
#include "execute/loop.hpp"
#include "inspect/overlap.hpp"

namespace pcc::runtime {
namespace {

std::span<pcc_bins> bins_of(const pcc_rounds& rounds) { return {rounds.bins, std::size_t(rounds.count)}; }

/// Returns false if nothing shows how many bins there are, or if the early rounds might read what the loop changes.
bool measure_bins(pcc_rounds& rounds, pcc_call& call) {
  const borrowed_workspace space;
  footprint& touched = space->current.touched;
  touched.resolve(call);
  const verdict found = test_overlaps(call, touched.inspected);
  if (found.aliased || found.independent_loops == 0) return false;
  for (pcc_bins& each : bins_of(rounds)) {
    if (!touched.unknown.empty() && call.arrays[each.array].extent < 0) return false;
    const range hull = touched.arrays[each.array].hull;
    each.low = hull.low - address_of(call.arrays[each.array].base);
    each.bytes = (hull.size() / each.period + 2) * pcc_i64{sizeof(pcc_slot)};
  }
  return true;
}

void start_round(pcc_rounds& rounds, int number) {
  rounds.number = number;
  for (pcc_bins& each : bins_of(rounds)) {
    pcc_close_record(std::exchange(each.earlier, nullptr), each.bytes);
    each.earlier = std::exchange(each.raised, nullptr);
    if (number < PCC_LAST_ROUND) each.raised = pcc_open_record(each.bytes);
  }
}

bool is_spoilt(const pcc_bins& each) {
  pcc_slot first = 0;
  pcc_read(&first, each.raised, sizeof first, 0);
  return first != 0;
}

void give_up_rounds(pcc_rounds& rounds) {
  rounds.has_no_winners = 1;
  start_round(rounds, PCC_LAST_ROUND);
}

} // namespace
} // namespace pcc::runtime

using namespace pcc::runtime;

int pcc_begin_round(pcc_rounds* rounds, pcc_call* call) {
  check_version(call->kernel->version);
  if (rounds->number > 0) return 1;
  // A ticket has 32 bits.
  if (call->scalars[1] >= UINT32_MAX || !measure_bins(*rounds, *call)) {
    give_up_rounds(*rounds);
  } else {
    start_round(*rounds, rounds->needs_first != 0 ? PCC_FIRST_ROUND : PCC_SECOND_ROUND);
  }
  return 0;
}

int pcc_end_round(pcc_rounds* rounds, int launched) {
  if (rounds->number == PCC_LAST_ROUND) return pcc_end_rounds(rounds), 1;
  const bool may_be_spoilt = rounds->may_be_spoilt != 0 && rounds->number == PCC_SECOND_ROUND;
  if (launched == 0 || (may_be_spoilt && std::ranges::any_of(bins_of(*rounds), is_spoilt))) give_up_rounds(*rounds);
  else start_round(*rounds, rounds->number + 1);
  return 0;
}

void pcc_end_rounds(pcc_rounds* rounds) {
  for (pcc_bins& each : bins_of(*rounds))
    for (void** record : {&each.raised, &each.earlier}) pcc_close_record(std::exchange(*record, nullptr), each.bytes);
}
