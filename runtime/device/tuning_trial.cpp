#include "device/tuning_trial.hpp"

#include <algorithm>

namespace pcc::runtime {

void tuning_trial::record(int timed, double cost) {
  // The first launch of each pays for loading its code, so even a hopeless one gets a second.
  constexpr int least_samples = 2, most_samples = 5;
  constexpr double hopeless = 1.3;
  if (is_decided() || timed != option()) return;
  best_.back() = samples_++ == 0 ? cost : std::min(best_.back(), cost);
  if (samples_ == most_samples || (samples_ >= least_samples && best_.back() > hopeless * std::ranges::min(best_))) {
    best_.push_back(0);
    samples_ = 0;
  }
}

void tuning_trial::run_out() {
  constexpr double clearly_faster = 0.98;
  if (is_decided()) return;
  const auto fastest = std::min_element(best_.begin(), best_.end() - 1);
  winner_ = *fastest < clearly_faster * best_.front() ? static_cast<int>(fastest - best_.begin()) : 0;
}

} // namespace pcc::runtime
