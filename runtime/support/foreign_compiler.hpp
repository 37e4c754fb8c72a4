#pragma once

namespace pcc::runtime {

/// While it lives, this thread runs a driver's compiler, whose calls are not the program's.
class foreign_compiler_scope {
public:
  foreign_compiler_scope() { is_active_ = true; }
  foreign_compiler_scope(const foreign_compiler_scope&) = delete;
  foreign_compiler_scope& operator=(const foreign_compiler_scope&) = delete;
  ~foreign_compiler_scope() { is_active_ = false; }

  static bool is_active() { return is_active_; }

private:
  static inline constinit thread_local bool is_active_ = false;
};

} // namespace pcc::runtime
