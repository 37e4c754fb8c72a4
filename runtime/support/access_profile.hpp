// The places in the program whose accesses made data come back to the host, for PCC_PROFILE.
#pragma once

#include <array>
#include <cstdint>
#include <string>
#include <vector>

namespace pcc::runtime {

/// Return addresses, the innermost first, and then nulls.
using call_stack = std::array<void*, 16>;

/// Safe in a signal handler, after a first call outside one.
call_stack current_call_stack();

/// Charges the time that it lives, and what reaches the host meanwhile, to a place in the program.
class host_access_scope {
public:
  explicit host_access_scope(const call_stack& from);
  host_access_scope(const host_access_scope&) = delete;
  host_access_scope& operator=(const host_access_scope&) = delete;
  ~host_access_scope();

private:
  call_stack from_;
  double start_;
  std::int64_t bytes_before_;
};

struct access_profile {
  std::string place; ///< `file:line`, or without debug information a function or an address.
  std::int64_t count = 0, bytes = 0;
  double seconds = 0;
};

/// The costliest few.
std::vector<access_profile> access_profiles();

} // namespace pcc::runtime
