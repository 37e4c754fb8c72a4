// Choosing among a hot loop's schedules, and among variants that have its sizes as constants.
#pragma once

#include "device/programs.hpp"
#include "device/tuning_trial.hpp"
#include "support/process.hpp"

#include <list>

namespace pcc::runtime {

/// In operations and bytes.
inline constexpr double too_short_to_tune = 1e5;

/// Fills `plan` with a candidate, or with the last one if there are fewer. Returns its number.
int make_plan(const pcc_kernel& kernel, const pcc_frame& frame, const pcc_target& target, int candidate,
              pcc_plan& plan);

/// What is known about one of a loop's choices. It is remembered on disk once it is decided.
struct tuning_record {
  tuning_trial trial;
  std::string key, label;
  double heat = 0; ///< The work that the loop has done while it waited to be tried.
  bool saved = false;
};

/// How one launch runs.
struct choice {
  tuning_record* timed = nullptr; ///< If not null, its time goes to `tuner::record`.
  int option = 0;
  bool tuned = true; ///< No other schedule remains to be tried.
  double work = 1;
};

class tuner {
public:
  /// `identity` gives a text that changes whenever the outcomes could.
  explicit tuner(std::function<std::string()> identity) : identity_(std::move(identity)) {}

  /// Fills `plan`. With `ahead`, a schedule is not tried until its kernel has been built there in the background.
  choice choose_plan(const pcc_call& call, std::int64_t bytes_touched, const pcc_frame& frame, const pcc_target& target,
                     pcc_plan& plan, program_cache* ahead = nullptr);
  /// The built variant of `plan`: the generic one, or one for the loop's sizes.
  built_variant& choose_variant(const pcc_call& call, bool demands_specialization, const pcc_plan& plan,
                                program_cache& programs, choice& chosen);
  void record(const choice& chosen, double seconds);
  /// The launch failed.
  void reject(const choice& chosen);

private:
  struct sized_variant {
    std::uint64_t sizes = 0;
    built_variant* variant = nullptr;
    tuning_record versus_generic;
  };
  struct size_history {
    struct sighting {
      std::uint64_t sizes = 0;
      int count = 0;
      double heat = 0;
    };
    std::array<sighting, 8> recent;
    std::list<sized_variant> variants;
    int compiled_unasked = 0, looks_on_disk = 0;
  };

  [[nodiscard]] tuning_record recall(const pcc_call& call, const char* kind, std::uint64_t subject) const;
  static void save(tuning_record& decided);
  sized_variant* start_variant(const pcc_call& call, const pcc_plan& plan, program_cache& programs, std::uint64_t sizes,
                               const choice& chosen);

  std::function<std::string()> identity_;
  std::atomic<int> builds_under_way_ = 0;
  process_mutex mutex_;
  std::unordered_map<std::uint64_t, tuning_record> schedules_;
  std::unordered_map<std::uint64_t, size_history> sizes_;
};

} // namespace pcc::runtime
