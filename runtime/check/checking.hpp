// What checking mode does before and after a loop.
#pragma once

#include "execute/loop.hpp"

namespace pcc::runtime {

/// Throws what pcc_check_rows has found for the loop that is being launched, if anything.
void throw_row_report();

/// Runs the kernel's checked form, which changes no memory. Throws pcc::error for the first fault that it finds.
void check_accesses(const pcc_call& call);

/// Throws pcc::error if the loop would read wrapped memory that changed without put().
void check_wrapped_memory(const loop& work);

/// Notes what the host holds after the loop, and poisons what only a device has.
void watch_wrapped_memory(const loop& work);

} // namespace pcc::runtime
