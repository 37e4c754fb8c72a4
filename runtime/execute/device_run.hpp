// Running a loop, or a part of one, on a device.
#pragma once

#include "device/tuning.hpp"
#include "execute/loop.hpp"

namespace pcc::runtime {

class device_run {
public:
  device_run(const loop& work, device& target, workspace& space) : work_(work), target_(target), space_(space) {}
  device_run(const device_run&) = delete;
  device_run& operator=(const device_run&) = delete;
  ~device_run();

  /// Chooses the schedule and builds it, as `start` otherwise does.
  void plan();
  /// The kernel of the loop's likeliest schedule, which may not be built yet.
  built_variant& first_variant();
  /// Queues the loop. Returns false if its data does not fit; `insist` is that of `reservation::acquire`.
  bool start(bool insist);
  /// Brings back the results, and what the host may read unnoticed.
  void finish();

  /// If not, the loop can still run elsewhere after an exception.
  [[nodiscard]] bool has_effects() const { return has_effects_; }

private:
  bool gives_up_trial();
  bool try_to_start(bool insist);
  [[nodiscard]] pcc_target describe_target() const;
  void choose_plan();
  void find_owners();
  bool take_working_memory(bool insist);
  void launch();
  ticket launch_steps(int queue, bool batched);

  const loop& work_;
  device& target_;
  workspace& space_;
  pcc_plan plan_;
  choice chosen_;
  double started_ = 0;
  std::array<entry_point, PCC_MAX_STEPS> entries_;
  pooled scratch_, partials_;
  bool is_planned_ = false, has_effects_ = false;
  bool is_short_of_memory_ = false; ///< its plan must then do with little scratch memory
};

} // namespace pcc::runtime
