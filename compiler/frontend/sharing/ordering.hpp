// What the iterations of a loop must wait for, if its body may hold any C++.
#pragma once

#include "frontend/sharing/interpreter.hpp"
#include "frontend/source/sites.hpp"
#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend::sharing {

struct ordering {
  std::optional<obstacle> in_order; ///< set if the loop must run as it is written
  variable_list exposed;            ///< copied variables whose originals the loop may reach, or leave wrong

  std::set<site> waits;           ///< here an iteration must wait until all earlier ones are over
  std::vector<obstacle> unproved; ///< the causes of those waits that may be needless
  std::set<std::string> tests;    ///< unless all hold, the loop must run on one thread
};

struct analysis_options {
  bool strict_aliasing = true;
  bool may_test = true;
};

ordering order_iterations(const marked_loop& loop, const thread_copies& copies, analysis_options options,
                          variable_uses& uses, sites& places);

} // namespace pcc::frontend::sharing
