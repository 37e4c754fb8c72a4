// How many iterations pass a loop's test.
#pragma once

#include "simplify/inductions.hpp"

namespace pcc::simplify {

struct loop_setting {
  bool may_break = false;
  bool may_fail = false;   ///< an error path may end it, and is no jump out of it
  bool reads_data = false; ///< what it tests may come from memory
  /// Puts in what is known of the values before the first iteration. Only what is then invariant can be relied on.
  std::function<ir::expr(const ir::expr&)> at_entry;
};

struct trip_count {
  ir::expr count;                       ///< in terms of the values before the first iteration
  ir::expr assumed = ir::boolean(true); ///< an invariant, without which the count may be wrong
  bool may_wrap = false;                ///< a variable of the test may wrap around on the way
};

/// Nothing if neither a proof nor the host can show that the count is right. Unless something else may end the loop,
/// a test that would never fail means that the serial program is wrong, and needs no care.
std::optional<trip_count> count_trips(const ir::expr& test, const inductions& facts, const loop_setting& setting);

} // namespace pcc::simplify
