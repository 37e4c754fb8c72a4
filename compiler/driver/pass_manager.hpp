// Runs passes by name, and watches them.
#pragma once

#include "driver/passes.hpp"

namespace pcc::driver {

struct debug_settings {
  bool verifies = false;       ///< after each pass
  bool reads_back = false;     ///< and then parses the IR's text, which must print the same again
  bool prints_changes = false; ///< the IR after each pass that changes it
  std::string dump_before;     ///< the pass whose input is printed, as a test for pcc-opt

  /// From PCC_VERIFY_IR, PCC_DEBUG_PASSES and PCC_DUMP_BEFORE.
  static const debug_settings& from_environment();
};

/// What goes wrong in a pass, other than a refusal, becomes an internal error that names the loop and the pass.
class pass_manager {
public:
  pass_manager(emit::compilation& subject, ir::stage reached, debug_settings settings)
      : subject_(subject), stage_(reached), settings_(std::move(settings)) {}

  /// Returns whether the pass changed anything.
  bool operator()(const pass& next);
  bool operator()(std::string_view name);

  /// Runs all of them, and returns whether any changed anything.
  bool operator()(std::initializer_list<std::string_view> names);

  /// One with the same settings, for a loop that the passes have made.
  pass_manager for_prepass(emit::compilation& prepass) const { return {prepass, ir::stage::counted, settings_}; }

  ir::stage reached() const { return stage_; }

  /// Throws a broken_ir unless the IR is at a stage that the pass takes, or keeps the rules of the nearest one.
  void prepare_for(const pass& next);

private:
  void verify() const;
  void read_back() const;
  void dump_before(const pass& next);

  emit::compilation& subject_;
  ir::stage stage_;
  debug_settings settings_;
  bool has_run_ = false;
  /// What passes find once the loop is isolated has no text, so a dump starts from before that.
  std::string last_whole_text_, passes_since_;
};

} // namespace pcc::driver
