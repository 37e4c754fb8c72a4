// What the system knows of the process's memory.
#pragma once

#include "support/ranges.hpp"

namespace pcc::runtime {

/// The protection of these bytes, or 0 unless they all have the same and no other process shares them.
int private_protection_of(range bytes);

/// A call of `try_to_read` or `has_hole` takes about as long as this many operations of a loop.
inline constexpr double operations_of_a_call = 8192;

/// Copies `size` bytes unless they cannot be read. Closed pages cannot.
bool try_to_read(void* to, const void* from, std::size_t size);

/// Whether some page cannot be read.
bool has_hole(range bytes);

/// They take a thousandth of the time to protect.
void prefer_huge_pages(range bytes);

} // namespace pcc::runtime
