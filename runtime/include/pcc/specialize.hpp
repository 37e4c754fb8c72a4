/// \file
/// Asking for a kernel that is compiled for its sizes.
#pragma once

#include <pcc/abi.h>

namespace pcc {

namespace detail {
PCC_API void on_host_specialize();
} // namespace detail

/// Returns `size`. The calling thread's next loop or launch runs in a variant that has its sizes as constants, and
/// waits for the compiler if need be. Call it before the loop, or in the arguments of `pcc::launch`.
template <class Integer> Integer specialize(Integer size) {
  detail::on_host_specialize();
  return size;
}

} // namespace pcc
