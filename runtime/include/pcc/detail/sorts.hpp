// What the sorts of --stdpar share with libpcc.
#pragma once

#include <pcc/abi.h>

#include <cstddef>
#include <type_traits>

namespace pcc::detail {

/// How the bits of a number map to an unsigned integer that rises with its place in the sorted range.
template <class Bits, bool IsReal> struct PCC_API key_order {
  static constexpr Bits sign = Bits{1} << (8 * sizeof(Bits) - 1);

  Bits flipped; ///< the bits in which a 1 comes first, where the number is not negative

  [[nodiscard]] Bits rank(Bits key) const {
    if constexpr (IsReal) key = key == sign ? 0 : key > sign ? key ^ ~sign : key; // -0.0 equals 0.0
    return static_cast<Bits>(key ^ flipped);
  }
  /// A key that no other comes after.
  [[nodiscard]] Bits last() const { return static_cast<Bits>(IsReal ? ~flipped | ~sign : ~flipped); }
};

/// One call of a sort, with its two ways to run. Each gets the `algorithm`, and the first of the elements.
struct sort_call {
  void* first;
  std::size_t count, element_bytes;
  std::size_t alignment; ///< that the kernels need
  bool compares;         ///< or else it is a radix sort
  const void* algorithm;
  /// If a launch throws, the elements must be a permutation in which equal ones have kept their order.
  void (*on_device)(const void* algorithm, void* first);
  void (*on_cpu)(const void* algorithm, void* first, int threads);
};

PCC_API void run_sort(const sort_call& call);

/// Calls `task(state, number)` on the CPU's threads, for each number below `count`.
PCC_API void run_sort_tasks(std::ptrdiff_t count, void (*task)(const void*, std::ptrdiff_t), const void* state);

/// For unsigned integers of 1, 2, 4 and 8 bytes, of which the last two may hold real numbers.
template <class Bits, bool IsReal>
PCC_API void radix_sort_on_cpu(void* keys, std::ptrdiff_t count, key_order<Bits, IsReal> order, int threads);

/// Memory that only kernels may use. The host's pages of it stay untouched.
PCC_API void* open_device_memory(std::size_t bytes);
PCC_API void close_device_memory(void* first) noexcept;

} // namespace pcc::detail
