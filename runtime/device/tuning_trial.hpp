// Finding the fastest of a few ways to run a loop, by taking each in turn for launches that happen anyway.
#pragma once

#include <optional>
#include <vector>

namespace pcc::runtime {

/// Option 0 is the present way, and wins unless another is clearly faster.
class tuning_trial {
public:
  /// The option for the next launch, which is to be timed unless the trial is decided.
  [[nodiscard]] int option() const { return winner_.value_or(static_cast<int>(best_.size()) - 1); }
  [[nodiscard]] bool is_decided() const { return winner_.has_value(); }

  /// `cost` is the launch's time for each unit of its work.
  void record(int timed, double cost);
  /// Says that `option()` does not exist or cannot run, which ends the trial.
  void run_out();
  void decide(int winner) { winner_ = winner; }

private:
  std::vector<double> best_{0}; ///< The last is still being timed.
  int samples_ = 0;
  std::optional<int> winner_;
};

} // namespace pcc::runtime
