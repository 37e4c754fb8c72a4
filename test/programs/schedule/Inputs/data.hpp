// Inputs whose sums are exact in any order, and results in a few numbers.
#pragma once
#include "case.hpp"

#include <cstdint>
#include <vector>

/// Whole numbers from `low` to `high`, which depend on the arguments alone: compilers order calls differently.
template <class T> std::vector<T> numbers(std::size_t count, int low = -4, int high = 4) {
  auto state = std::uint32_t((count * 31 + low) * 31 + high + sizeof(T)) * 2654435761U;
  std::vector<T> values(count);
  for (T& value : values) {
    state = state * 1664525 + 1013904223;
    value = T(low + int((state >> 12) % (high - low + 1)));
  }
  return values;
}

/// Changes if any element changes by a sixteenth, or moves.
template <class T> long long digest(const std::vector<T>& values) {
  std::uint64_t hash = 0;
  for (const T value : values) hash = hash * 1000003 + std::uint64_t(std::int64_t(double(value) * 16));
  return static_cast<long long>(hash >> 1);
}
