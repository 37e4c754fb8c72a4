// Bugs in the compiler. What is wrong with the user's program is an ir::refusal instead.
#pragma once

#include "ir/expr.hpp"

#include <source_location>

/// Holds in every build, since going on could give a wrong kernel.
#define PCC_ASSERT(condition) ((condition) ? void() : ::pcc::ir::assertion_failed(#condition))

namespace pcc::ir {

/// While one exists, an internal error or a crash names this loop and this pass.
class activity {
public:
  activity(const location& loop, std::string_view pass);
  ~activity();
  activity(const activity&) = delete;
  activity& operator=(const activity&) = delete;

private:
  std::string heading_;
  const std::string* outer_;
};

/// Prints `text` as an internal error of the current activity, and aborts.
[[noreturn]] void internal_error(std::string_view text);

[[noreturn]] void assertion_failed(std::string_view condition,
                                   std::source_location where = std::source_location::current());

/// Names the current activity, if there is one. It is safe in a signal handler.
void report_crash();

} // namespace pcc::ir
