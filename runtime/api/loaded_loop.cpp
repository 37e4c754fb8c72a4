#include "api/loaded_loop.hpp"

#include "execute/loop.hpp"
#include "support/settings.hpp"

#include <pcc/detail/encoding.hpp>

namespace pcc::runtime {
namespace {

pcc_kernel kernel_of(const table::kernel& facts, const pcc_code& code, pcc_u64 id, const plan_source& plan) {
  return {.flags = facts.flags,
          .id = id,
          .name = facts.name.c_str(),
          .file = facts.file.c_str(),
          .line = facts.line,
          .collapsed_loops = facts.collapsed_loops,
          .scalar_count = static_cast<int>(facts.scalar_sizes.size()),
          .scalar_sizes = facts.scalar_sizes.data(),
          .result_count = facts.result_count,
          .device_code = code.device,
          .plan = interpret_plan,
          .plan_state = &plan,
          .combine = code.combine,
          .packable = facts.packable,
          .scan_starts = facts.scan_starts.empty() ? nullptr : facts.scan_starts.data()};
}

/// Keeps each loop reachable after its library is closed, or a leak checker would report it.
void keep_for_ever(std::unique_ptr<const loaded_loop> loaded) {
  struct link {
    std::unique_ptr<const loaded_loop> loaded;
    const link* next;
  };
  static constinit std::atomic<const link*> head = nullptr;
  auto* added = new link{std::move(loaded), nullptr};
  added->next = head.exchange(added);
}

} // namespace

loaded_loop::loaded_loop(const pcc_loop& source, const char* bytes) {
  table::decoder{bytes}(table);
  const auto array_count = static_cast<int>(table.arrays.size());
  plan_ = {&table.kernel, source.code.tasks, array_count, static_cast<double>(source.work_scale)};
  kernel = kernel_of(table.kernel, source.code, source.id, plan_);
  const bool is_for_rows = bytes == source.row_table;
  check_ = {&table.checked, is_for_rows ? source.check_rows : source.check};
  kernel.check = run_checked_variant;
  kernel.check_state = &check_;
  if (is_for_rows) return;

  kernel.inspect = source.inspect;
  kernel.slot_count = table.gathers ? 0 : static_cast<int>(table.scalars.size());
  for (const table::inspector& each : table.inspector) {
    inspector_plan_ = {&each.kernel, nullptr, array_count};
    inspector_kernel_ = kernel_of(each.kernel, source.inspector_code, ~source.id, inspector_plan_);
    for (const auto& [array, sources] : each.targets) inspector_targets_.push_back({array, sources});
    inspector_ = {&inspector_kernel_, each.slots.data(), inspector_targets_.data()};
    kernel.inspector = &inspector_;
  }
  for (const table::dependence_test& each : table.dependence_test) {
    test_plan_ = {&each.kernel, source.test_code.tasks, static_cast<int>(each.arrays.size()) + 2, plan_.work_scale};
    test_.facts = &each;
    test_.kernel = kernel_of(each.kernel, source.test_code, ~source.id + 1, test_plan_);
    kernel.dependence_test = &test_;
  }
  if (source.row_table != nullptr && current_settings().check)
    rows = std::make_unique<const loaded_loop>(source, source.row_table);
}

// It takes no lock, which a fork could leave held.
const loaded_loop& load_for_first_time(pcc_loop& source) {
  check_version(source.version);
  auto made = std::make_unique<const loaded_loop>(source, source.table);
  const void* known = nullptr;
  if (std::atomic_ref(source.loaded).compare_exchange_strong(known, made.get())) {
    known = made.get();
    keep_for_ever(std::move(made));
  }
  return *static_cast<const loaded_loop*>(known);
}

} // namespace pcc::runtime
