// Reading and writing the process's own memory whatever its protection, as a debugger does. Pages are filled while
// they are still closed, so no thread sees them half done.
#pragma once

#include "support/ranges.hpp"

namespace pcc::runtime {

/// Whether the system allows it.
bool can_force_access();

/// Lasts for one transfer, which may use several threads. All of it throws pcc::error.
class forced_access {
public:
  forced_access();

  void read(char* to, range from) const;
  void write(range to, const char* from) const;

private:
  void copy(long call, const char* other, range bytes) const;

  int file_;
};

} // namespace pcc::runtime
