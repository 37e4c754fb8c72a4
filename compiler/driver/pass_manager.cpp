#include "driver/pass_manager.hpp"
#include "ir/print.hpp"
#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>

namespace pcc::driver {

bool pass_manager::operator()(std::string_view name) {
  static const bool prints = std::getenv("PCC_DEBUG_PASSES") != nullptr; // NOLINT(concurrency-mt-unsafe)
  const auto found = std::ranges::find(all_passes(), name, &pass::name);
  if (found == all_passes().end()) throw std::invalid_argument(fmt::format("there is no pass '{}'", name));
  const bool changed = found->run(subject_);
  if (prints && changed) fmt::print(stderr, "--- after {}\n{}", name, to_string(subject_.region.body));
  return changed;
}

bool pass_manager::operator()(std::initializer_list<std::string_view> names) {
  bool changed = false;
  for (const std::string_view name : names) changed |= (*this)(name);
  return changed;
}

} // namespace pcc::driver
