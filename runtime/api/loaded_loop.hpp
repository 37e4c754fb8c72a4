// A translated loop's table, decoded.
#pragma once

#include "api/plan.hpp"
#include "check/checked_run.hpp"
#include "execute/dependence_test.hpp"

#include <atomic>
#include <memory>

namespace pcc::runtime {

struct loaded_loop {
  /// `bytes` is one of the two tables of `source`.
  loaded_loop(const pcc_loop& source, const char* bytes);
  loaded_loop(const loaded_loop&) = delete;
  loaded_loop& operator=(const loaded_loop&) = delete;
  ~loaded_loop() = default;

  table::loop table;
  pcc_kernel kernel{};
  std::unique_ptr<const loaded_loop> rows; ///< in checking mode: the variant that tests the indices of rows, if any

private:
  plan_source plan_, inspector_plan_, test_plan_;
  check_source check_;
  pcc_kernel inspector_kernel_{};
  std::vector<pcc_inspected> inspector_targets_;
  pcc_inspector inspector_{};
  pcc_dependence_test test_;
};

const loaded_loop& load_for_first_time(pcc_loop& source);

/// It stays for ever, since a launch may outlive the library that made it.
inline const loaded_loop& load(pcc_loop& source) {
  const void* known = std::atomic_ref(source.loaded).load(std::memory_order_acquire);
  return known != nullptr ? *static_cast<const loaded_loop*>(known) : load_for_first_time(source);
}

} // namespace pcc::runtime
