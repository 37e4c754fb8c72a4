// Choosing among a hot loop's schedules, and among variants that have its sizes as constants.
#pragma once

#include "device/programs.hpp"
#include "device/tuning_trial.hpp"
#include "support/process.hpp"

#include <list>

namespace pcc::runtime {

struct loop;

/// What is known about one of a loop's choices. It is remembered on disk once it is decided.
struct trial {
  tuning_trial race;
  std::string key, label;
  double heat = 0; ///< The work that the loop has done while it waited to be tried.
  bool saved = false;
};

/// How one launch runs.
struct choice {
  trial* timed = nullptr; ///< If not null, its time goes to `tuner::record`.
  int option = 0;
  bool tuned = true; ///< No other schedule remains to be tried.
  double work = 1;
};

class tuner {
public:
  /// `identity` gives a text that changes whenever the outcomes could.
  explicit tuner(std::function<std::string()> identity) : identity_(std::move(identity)) {}

  /// Fills `plan`. With `ahead`, a schedule is not tried until its kernel has been built there in the background.
  choice choose_plan(const loop& work, const pcc_frame& frame, const pcc_target& target, pcc_plan& plan,
                     program_cache* ahead = nullptr);
  /// The built variant of `plan`: the generic one, or one for the loop's sizes.
  built_variant& choose_variant(const loop& work, const pcc_plan& plan, program_cache& programs, choice& chosen);
  void record(const choice& chosen, double seconds);
  /// The launch failed.
  void reject(const choice& chosen);

private:
  struct sized_variant {
    std::uint64_t sizes = 0;
    built_variant* variant = nullptr;
    trial versus_generic;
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

  [[nodiscard]] trial recall(const loop& work, const char* kind, std::uint64_t subject) const;
  static void save(trial& decided);
  sized_variant* start_variant(const loop& work, const pcc_plan& plan, program_cache& programs, std::uint64_t sizes,
                               const choice& chosen);

  std::function<std::string()> identity_;
  std::atomic<int> builds_under_way_ = 0;
  process_mutex mutex_;
  std::unordered_map<std::uint64_t, trial> schedules_;
  std::unordered_map<std::uint64_t, size_history> sizes_;
};

} // namespace pcc::runtime
