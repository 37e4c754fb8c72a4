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

/// Moves closed pages to where they can be filled at the speed of memcpy, and back when it ends. Meanwhile their own
/// addresses stay closed.
class pages_aside {
public:
  explicit pages_aside(range pages);
  pages_aside(const pages_aside&) = delete;
  pages_aside& operator=(const pages_aside&) = delete;
  ~pages_aside();

  /// Where a byte is now. Null for all, if the system could not move them.
  [[nodiscard]] char* find(std::int64_t address) const {
    return first_ == nullptr ? nullptr : first_ + (address - pages_.low);
  }

private:
  void move_back();

  range pages_;
  char* first_ = nullptr;
};

} // namespace pcc::runtime
