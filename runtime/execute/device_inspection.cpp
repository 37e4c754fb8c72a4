#include "execute/device_inspection.hpp"

#include "device/devices.hpp"
#include "execute/device_run.hpp"
#include "execute/host_run.hpp"
#include "memory/jobs.hpp"
#include "memory/registry.hpp"
#include "support/settings.hpp"

namespace pcc::runtime {
namespace {

constexpr pcc_u64 bit_of(int number) { return pcc_u64{1} << number; }

class device_inspection {
public:
  device_inspection(const pcc_call& call, std::span<const char> open)
      : call_(call), inspector_(*call.kernel->inspector), open_(open),
        targets_(inspector_.targets, inspector_.kernel->result_count / 2), hulls_(call.array_count) {
    for (const pcc_inspected& each : targets_) left_ |= bit_of(each.array);
  }

  /// The indices may be behind a bare pointer too, so each launch finds the ranges whose sources have one.
  std::optional<std::vector<range>> run() {
    device* holder = find_holder();
    if (holder == nullptr) return std::nullopt;
    while (left_ != 0) {
      pcc_u64 wanted = 0, sources = 0;
      for (const pcc_inspected& each : targets_)
        if ((left_ & bit_of(each.array)) != 0 && have_ranges(each.sources))
          wanted |= bit_of(each.array), sources |= each.sources;
      if (wanted == 0 || !launch(*holder, wanted, sources)) return std::nullopt;
      left_ &= ~wanted;
    }
    std::vector<range> offsets;
    for (const pcc_access& each : std::span(call_.accesses, call_.access_count)) offsets.push_back(hulls_[each.array]);
    return offsets;
  }

private:
  [[nodiscard]] bool have_ranges(pcc_u64 accesses) const {
    for (int k = 0; k < call_.access_count; ++k)
      if ((accesses & bit_of(k)) != 0 && open_[k] != 0 && (left_ & bit_of(call_.accesses[k].array)) != 0) return false;
    return true;
  }

  /// A device that has some of the indices which the host lacks.
  [[nodiscard]] device* find_holder() const {
    for (int k = 0; k < call_.access_count; ++k) {
      const pcc_access& each = call_.accesses[k];
      const pcc_array& array = call_.arrays[each.array];
      if ((array.flags & PCC_ARRAY_INSPECTED) == 0) continue;
      const range bytes = (open_[k] != 0 ? range{0, 1} : range{each.low, each.high}).shifted(address_of(array.base));
      const auto owner = find_storage(bytes);
      if (!owner) continue;
      const std::lock_guard lock(owner->mutex);
      if (device* found = owner->sole_holder(open_[k] != 0 ? owner->bytes() : bytes)) return found;
    }
    return nullptr;
  }

  [[nodiscard]] std::vector<pcc_access> reads_of(pcc_u64 sources) const {
    std::vector<pcc_access> reads;
    for (int k = 0; k < call_.access_count; ++k) {
      pcc_access each = call_.accesses[k];
      if ((sources & bit_of(k)) == 0) continue;
      each.flags &= PCC_READS | PCC_STRIDED;
      if (open_[k] != 0) each.low = hulls_[each.array].low, each.high = hulls_[each.array].high;
      reads.push_back(each);
    }
    return reads;
  }

  bool launch(device& holder, pcc_u64 wanted, pcc_u64 sources) {
    std::vector<pcc_slot> scalars, results;
    for (const int slot : std::span(inspector_.slots, inspector_.kernel->scalar_count))
      scalars.push_back(scalars.size() == 2 ? wanted : call_.scalars[slot]);
    while (results.size() < 2 * targets_.size())
      results.insert(results.end(), {pcc_slot(PCC_NO_LIMIT), pcc_slot(-PCC_NO_LIMIT)});
    std::vector<pcc_access> reads = reads_of(sources);
    if (!run_inspector_on(&holder, {inspector_.kernel, scalars.data(), results.data(), call_.array_count, call_.arrays,
                                    int(reads.size()), reads.data()}))
      return false;
    for (std::size_t entry = 0; entry < targets_.size(); ++entry)
      if (const range hull{std::int64_t(results[2 * entry]), std::int64_t(results[2 * entry + 1])}; !hull.empty())
        hulls_[targets_[entry].array] = hull;
    return true;
  }

  const pcc_call& call_;
  const pcc_inspector& inspector_;
  std::span<const char> open_;
  std::span<const pcc_inspected> targets_;
  std::vector<range> hulls_;
  pcc_u64 left_ = 0; ///< The arrays that have no hull yet.
};

} // namespace

bool run_inspector_on(device* target, const pcc_call& call, bool wants_results) {
  const borrowed_workspace space;
  loop& work = space->current = {call};
  if (work.touched.find_owners(call) >= 0 && target != nullptr) return false;
  await_jobs(work.touched.regions);
  const timed_scope timed(*call.kernel, (target != nullptr ? target->id() : "cpu") + " inspector", 0);
  if (target == nullptr) return run_steps_on_host(work, *space), true;
  bool fits = false;
  std::optional<device_visit> visit;
  device_run run(work, *target, *space);
  try {
    visit.emplace();
    target->open();
    fits = run.start(false);
  } catch (const error&) {
    // The host can still inspect, and the loop's own launch reports a failure that lasts.
    if (run.has_effects()) throw;
  }
  if (fits && wants_results) run.finish();
  return fits;
}

std::optional<std::vector<range>> inspect_on_device(const pcc_call& call, std::span<const char> open) {
  // A work-item inspects a whole iteration, so a few long ones are quicker on the host.
  constexpr double enough_iterations = 1024, short_iteration = 65536;
  const auto count = static_cast<double>(call.scalars[1] - call.scalars[0]);
  if (call.kernel->inspector == nullptr || current_settings().check ||
      (count < enough_iterations && call.operations > count * short_iteration))
    return std::nullopt;
  for (int k = 0; k < call.access_count; ++k)
    if (open[k] != 0 && (call.accesses[k].flags & PCC_INSPECTABLE) == 0) return std::nullopt;
  return device_inspection(call, open).run();
}

} // namespace pcc::runtime
