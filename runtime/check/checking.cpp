#include "check/checking.hpp"

#include "check/access_checker.hpp"
#include "device/thread_state.hpp"
#include "execute/grid.hpp"
#include "inspect/overlap.hpp"
#include "memory/host_access.hpp"
#include "memory/jobs.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

namespace pcc::runtime {
namespace {

constexpr std::int64_t lowest_address = 4096;

/// The offsets that an array may have. A bare pointer has bounds only if it points into tracked memory.
range bounds_of(const pcc_array& array) {
  const std::int64_t base = address_of(array.base);
  if (array.extent == PCC_ANYWHERE) return {lowest_address, PCC_NO_LIMIT};
  if (array.extent >= 0 || base == 0) return {0, std::max<std::int64_t>(array.extent, 0)};
  const auto data = allocation_around(base);
  return data && is_sure_of(*data, base) ? data->bytes().shifted(-base) : range{-base, PCC_NO_LIMIT};
}

} // namespace

void check_accesses(const pcc_call& call) {
  const std::string row_report = std::exchange(this_thread().row_report, {});
  // Where a loop must run in order, its kernel may rest on assumptions that have failed.
  if (call.kernel->check == nullptr || (call.independent_loops == 0 && call.grid.flags == 0)) return;
  std::vector<pcc_access> accesses(call.accesses, call.accesses + call.access_count);
  loop work{call};
  work.call.accesses = accesses.data();
  std::optional<verdict> found;
  try {
    work.touched.resolve(work.call);
    found = test_overlaps(work.call, work.touched.inspected);
    if (found->independent_loops == 0 && call.independent_loops > 0 && work.touched.sharpen(work.call))
      found = test_overlaps(work.call, true);
  } catch (const error&) {
    // The launch will throw the same, unless the checked variant can say more: which iteration is at fault.
    found.reset();
  }
  // The variant that tests rows takes for granted that nothing overlaps.
  if (!row_report.empty() && (!found || (found->independent_loops > 0 && !found->aliased))) throw error(row_report);
  if (found) {
    await_jobs(work.touched.regions);
    const auto is_box = [](const pcc_access& each) { return (each.flags & PCC_DENSE) != 0; };
    if ((call.kernel->flags & PCC_PROVEN) != 0 && std::ranges::all_of(accesses, is_box)) return;
  }

  std::vector<range> bounds;
  for (int k = 0; k < call.array_count; ++k) {
    const std::int64_t base = address_of(call.arrays[k].base);
    const range offsets = bounds.emplace_back(bounds_of(call.arrays[k]));
    const range bytes = found ? work.touched.arrays[k].hull : range{base + offsets.low, base + offsets.high};
    if ((call.arrays[k].flags & PCC_ARRAY_OUTPUT) == 0) acquire_bytes_on_host(bytes, PCC_READS);
  }

  // A loop that runs in order has no races, and so neither has one that its launch tests.
  const bool in_order = !found || found->independent_loops == 0;
  const bool may_race = !in_order && (call.kernel->flags & PCC_ASSERTS_NOTHING) == 0;
  pcc_checker checker(call, bounds, in_order || found->aliased, may_race || call.grid.flags != 0);
  call.kernel->check(call.kernel->check_state, &call, &checker);
}

void check_rows(const pcc_call& call) {
  this_thread().row_report.clear();
  if (call.grid.flags != 0) admit_grid(call, current_placement());
  std::vector<range> bounds;
  bounds.reserve(call.array_count);
  for (const pcc_array& array : std::span(call.arrays, call.array_count)) bounds.push_back(bounds_of(array));
  await_jobs_on_exposed_memory();
  for (const pcc_array& array : std::span(call.arrays, call.array_count)) {
    const range bytes = range_at(array.base, std::max<pcc_i64>(array.extent, 1));
    if (const auto data = find_storage(bytes))
      acquire_bytes_on_host(array.extent < 0 ? data->bytes() : bytes, PCC_READS);
  }
  pcc_checker checker(call, bounds, true, false);
  try {
    call.kernel->check(call.kernel->check_state, &call, &checker);
  } catch (const pcc::error& report) {
    this_thread().row_report = report.what();
  }
}

} // namespace pcc::runtime
