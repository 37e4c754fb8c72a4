// The runtime's own system calls on tracked memory. Only the program's calls of `syscall` are hooked.
#pragma once

#include <sys/syscall.h>
#include <unistd.h>

namespace pcc::runtime {

template <class... Arguments> long system_call(long number, Arguments... arguments) {
  return syscall(number, arguments...);
}

} // namespace pcc::runtime
