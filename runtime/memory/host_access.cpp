#include "memory/host_access.hpp"

#include "memory/jobs.hpp"
#include "memory/registry.hpp"
#include "support/access_profile.hpp"

#include <cerrno>

namespace pcc::runtime {
namespace {

/// For calls that the program makes to the C library, which cannot throw. The runtime's and the drivers' own pass.
template <class Visit> void for_each_exposed(range bytes, const Visit& visit) noexcept try {
  if (is_in_critical_section() || is_forking()) return;
  const int program_errno = errno;
  for_each_storage(bytes, visit);
  errno = program_errno;
} catch (...) {
  end_program(current_exception_text());
}

} // namespace

void acquire_on_host(std::span<const access_region> regions) {
  for (auto each = regions.begin(); each != regions.end(); ++each) {
    if (each->owner == nullptr || each->owner->is_at_home() ||
        std::ranges::find(regions.begin(), each, each->owner, &access_region::owner) != each)
      continue;
    const std::lock_guard lock(each->owner->mutex);
    each->owner->acquire_on_host(regions);
  }
}

bool acquire_bytes_on_host(range bytes, int flags) {
  bool is_tracked = false;
  for_each_storage(bytes, [&](const std::shared_ptr<storage>& data, range inside) {
    const access_region wanted = region_of(inside, flags, data.get());
    await_jobs({&wanted, 1});
    acquire_on_host({&wanted, 1});
    is_tracked = inside == bytes;
  });
  return is_tracked;
}

void await_jobs_on_exposed_memory() {
  if (!has_had_jobs()) return;
  for (const auto& each : all_storages()) {
    const access_region all = region_of(each->bytes(), PCC_READS | PCC_WRITES, each.get());
    if (each->is_exposed()) await_jobs({&all, 1});
  }
}

loan::~loan() {
  const int program_errno = errno;
  for (const auto& [data, lent] : parts_) {
    const std::lock_guard lock(data->mutex);
    record_failure_of([&] { data->end_loan(lent); });
  }
  errno = program_errno;
}

void loan::add(const access_region& lent) {
  parts_.reserve(parts_.size() + 1);
  const std::lock_guard lock(lent.owner->mutex);
  std::optional<account_scope> counted;
  std::optional<host_access_scope> charged;
  if (lent.owner->sole_holder(lent.where.hull()) != nullptr && current_settings().profile)
    counted.emplace(&time_account::host_accesses), charged.emplace(current_call_stack());
  lent.owner->lend(lent);
  parts_.emplace_back(lent.owner->shared_from_this(), lent);
}

// A call may write less than it is offered, so the old values are needed too.
void loan::add(range bytes, bool writes) noexcept {
  for_each_exposed(bytes, [&](const std::shared_ptr<storage>& data, range inside) {
    if (data->is_exposed()) add(region_of(inside, writes ? PCC_READS | PCC_WRITES : PCC_READS, data.get()));
  });
}

void loan::add_allocation_at(std::int64_t address, bool writes) noexcept {
  for_each_exposed({address, address + 1},
                   [&](const std::shared_ptr<storage>& data, range /*byte*/) { add(data->bytes(), writes); });
}

void stop_tracking(range bytes) noexcept {
  for_each_exposed(bytes, [](const std::shared_ptr<storage>& data, range /*inside*/) {
    const std::lock_guard lock(data->mutex);
    data->stop_guarding();
    data->expose();
  });
}

} // namespace pcc::runtime
