// What checking mode does for wrapped memory.
#pragma once

#include "core/loop.hpp"

namespace pcc::runtime {

/// Throws pcc::error if the loop would read wrapped memory that changed without put().
void check_wrapped_memory(const loop& work);

/// Notes what the host holds after the loop, and poisons what only a device has.
void watch_wrapped_memory(const loop& work);

} // namespace pcc::runtime
