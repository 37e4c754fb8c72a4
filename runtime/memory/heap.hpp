// Large heap blocks. Each lies on pages of its own, inside a larger block of the C library's.
#pragma once

#include <cstddef>
#include <cstdlib>

namespace pcc::runtime {

/// The allocator's own functions, which stay the same when the program's calls are redirected.
struct system_heap {
  static inline void* (*malloc)(std::size_t) = nullptr;
  static inline void* (*calloc)(std::size_t, std::size_t) = nullptr;
  static inline void* (*realloc)(void*, std::size_t) = nullptr;
  static inline void (*free)(void*) = nullptr;
};

struct block_request {
  std::size_t bytes;
  const void* caller;
  std::size_t alignment = 1;
  bool is_zeros = false;
};

/// Comes before any call is redirected, since it allocates.
void start_heap();

/// Null if there is no room.
void* allocate_block(const block_request& request) noexcept;
/// Returns false if no block starts there.
bool free_block(void* first) noexcept;
/// Zero if no block starts there.
std::size_t block_size(const void* first) noexcept;
/// A block starts at `first`. Null if there is no room, and then the block stays.
void* resize_block(void* first, std::size_t bytes) noexcept;

} // namespace pcc::runtime
