#include "check/checking.hpp"

#include "check/access_checker.hpp"
#include "device/thread_state.hpp"
#include "execute/grid.hpp"
#include "inspect/overlap.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

#include <list>

namespace pcc::runtime {
namespace {

/// Makes the host's copy of a part of a buffer current for a while.
class peek {
public:
  peek(std::shared_ptr<buffer_storage> buffer, range bytes) : buffer_(std::move(buffer)) {
    const use read = use_of(bytes.clipped(buffer_->bytes()), PCC_READS, buffer_.get());
    await_jobs({&read, 1});
    const std::lock_guard lock(buffer_->mutex);
    stale_ = buffer_->peek(read.where.hull());
  }
  peek(const peek&) = delete;
  peek& operator=(const peek&) = delete;
  ~peek() {
    const std::lock_guard lock(buffer_->mutex);
    buffer_->end_peek(stale_);
  }

private:
  std::shared_ptr<buffer_storage> buffer_;
  range_set stale_;
};

constexpr std::int64_t lowest_address = 4096;

/// The offsets that an array may have. A bare pointer has bounds only if it points into a buffer.
range bounds_of(const pcc_array& array) {
  const std::int64_t base = address_of(array.base);
  if (array.extent == PCC_ANYWHERE) return {lowest_address, PCC_NO_LIMIT};
  if (array.extent >= 0 || base == 0) return {0, std::max<std::int64_t>(array.extent, 0)};
  const auto buffer = find_buffer({base, base + 1});
  return buffer ? range{buffer->bytes().low - base, buffer->bytes().high - base} : range{-base, PCC_NO_LIMIT};
}

/// The first line on which the loop reads an array.
int line_of(const pcc_call& call, int array) {
  for (const pcc_access& each : std::span(call.accesses, call.access_count))
    if (each.array == array && (each.flags & PCC_READS) != 0) return each.line;
  return 0;
}

} // namespace

void throw_row_report() {
  if (const std::string report = std::exchange(this_thread().row_report, {}); !report.empty()) throw error(report);
}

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
    // The launch will throw the same, unless the checked form can say more: which iteration is at fault.
    found.reset();
  }
  // The form that tests rows takes for granted that nothing overlaps.
  if (!row_report.empty() && (!found || (found->independent_loops > 0 && !found->aliased))) throw error(row_report);
  if (found) {
    await_jobs(work.touched.uses);
    check_wrapped_memory(work);
    const auto is_box = [](const pcc_access& each) { return (each.flags & PCC_DENSE) != 0; };
    if ((call.kernel->flags & PCC_PROVEN) != 0 && std::ranges::all_of(accesses, is_box)) return;
  }

  std::vector<range> bounds;
  std::list<peek> peeks;
  for (int k = 0; k < call.array_count; ++k) {
    const std::int64_t base = address_of(call.arrays[k].base);
    const range offsets = bounds.emplace_back(bounds_of(call.arrays[k]));
    const range bytes = found ? work.touched.arrays[k].hull : range{base + offsets.low, base + offsets.high};
    if (const auto buffer = find_buffer(bytes); buffer && (call.arrays[k].flags & PCC_ARRAY_OUTPUT) == 0)
      peeks.emplace_back(buffer, bytes);
  }
  this_thread().held.fetch_all();

  // A loop that runs in order has no races.
  const bool in_order = !found || found->independent_loops == 0;
  pcc_checker checker(call, bounds, in_order || found->aliased, !in_order || call.grid.flags != 0);
  const pcc_frame frame{call.scalars};
  call.kernel->check(&frame, &checker);
  peeks.clear();
  if (in_order) return;
  for (const use& each : work.touched.uses) {
    if (!each.writes || each.exact || each.owner == nullptr || each.owner->kind() != ownership::wrapped) continue;
    const range_set changed = checker.changes(each.array, each.where.hull());
    const std::lock_guard lock(each.owner->mutex);
    each.owner->foresee(changed);
  }
}

void check_wrapped_memory(const loop& work) {
  for (const use& each : work.touched.uses) {
    if (each.owner == nullptr || !each.reads) continue;
    const std::lock_guard lock(each.owner->mutex);
    const std::optional<std::int64_t> changed = each.owner->find_unannounced_change(each.where.rows());
    if (!changed) continue;
    const pcc_array& array = work.call.arrays[each.array];
    throw error(concat(location(work.kernel(), line_of(work.call, each.array)), "element ",
                       (*changed - address_of(array.base)) / std::max(array.element, 1), " of '", array.name,
                       "' is in wrapped memory, and the host changed it without put()"));
  }
}

void watch_wrapped_memory(const loop& work) {
  for (const use& each : work.touched.uses) {
    if (each.owner == nullptr) continue;
    const std::lock_guard lock(each.owner->mutex);
    each.owner->expect_no_change(each.where.rows());
  }
}

} // namespace pcc::runtime

int pcc_is_checking() { return pcc::runtime::current_settings().check ? 1 : 0; }

void pcc_check_rows(const pcc_call* call) {
  using namespace pcc::runtime;
  check_version(call->kernel->version);
  this_thread().row_report.clear();
  if (call->grid.flags != 0) admit_grid(*call, current_placement());
  std::vector<range> bounds;
  bounds.reserve(call->array_count);
  for (const pcc_array& array : std::span(call->arrays, call->array_count)) bounds.push_back(bounds_of(array));
  std::list<peek> peeks;
  for (const pcc_array& array : std::span(call->arrays, call->array_count)) {
    // Loaded pointers may lead into wrapped memory, and nothing here says which part of it must be current.
    if (array.extent == PCC_ANYWHERE && std::ranges::any_of(all_buffers(), &buffer_storage::is_exposed)) return;
    const range bytes = range_at(array.base, std::max<pcc_i64>(array.extent, 1));
    if (const auto buffer = find_buffer(bytes)) peeks.emplace_back(buffer, array.extent < 0 ? buffer->bytes() : bytes);
  }
  this_thread().held.fetch_all();
  pcc_checker checker(*call, bounds, true, false);
  const pcc_frame frame{call->scalars};
  try {
    call->kernel->check(&frame, &checker);
  } catch (const pcc::error& report) {
    this_thread().row_report = report.what();
  }
}
