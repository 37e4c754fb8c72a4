// What the random programs are made of.
#pragma once

#ifdef FUZZ_REFERENCE
#include "threads.hpp"
#else
#include <pcc/launch.hpp>
#endif

#include <algorithm>
#include <atomic>
#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <span>
#include <string_view>
#include <vector>

using U = unsigned;

inline U mix(U x, U y) {
  for (int k = 0; k < 2; ++k) x = (x ^ y) * 2654435761U + (x >> 13);
  return x;
}

struct pair {
  U first, second;
  [[nodiscard]] pair swapped() const { return {second, first}; }
  [[nodiscard]] U difference() const { return first > second ? first - second : second - first; }
};

/// Values that no sum makes inexact, or overflows.
template <class T> void put(T& place, U value) { place = static_cast<T>(value % 1000); }
template <class T> T small(const T& /*like*/, U value) { return static_cast<T>(value % 4); }

inline int length_for(int n, int m, int p) {
  const int most = std::max({n, m, p, 64}) + 2;
  return most * most;
}

template <class T> std::vector<T> filled(int length, U seed) {
  std::vector<T> values(length);
  for (int k = 0; k < length; ++k) values[k] = static_cast<T>(mix(k, seed) % 100);
  return values;
}

inline std::vector<int> shuffled(int n) {
  std::vector<int> order(n);
  for (int k = 0; k < n; ++k) order[k] = k, std::swap(order[k], order[mix(k, 1) % (k + 1)]);
  return order;
}

/// `i`, except that it is 0 for 1.
inline int clash(const std::vector<int>& order, long i) { return order[i] == order[1] ? 0 : int(i); }

struct totals {
  unsigned long sum = 3;
  double real_sum = 1;
  U bits = 0, least = 1U << 30, best = 25, last = 9, count = 0;
  long place = -1;
  bool found = false;
};

template <class T> U checksum(const std::vector<T>& values) {
  U sum = 0;
  for (const T value : values) sum = mix(sum, U(long(value)));
  return sum;
}

void show(const auto& point, const auto& row, const auto& column, const auto& bins, const totals& t) {
  std::printf("point=%u row=%u column=%u bins=%u sum=%lu real_sum=%.1f bits=%u least=%u best=%u place=%ld last=%u "
              "count=%u found=%d\n",
              checksum(point), checksum(row), checksum(column), checksum(bins), t.sum, t.real_sum, t.bits, t.least,
              t.best, t.place, t.last, t.count, int(t.found));
}

/// A case with a race runs only in checking mode, which must report it.
inline void run_case(int number, void (*body)(int, int, int), int n, int m, int p, bool has_race) {
  std::printf("case %d\n", number);
  std::fflush(stdout);
  try {
    if (has_race && std::getenv("PCC_CHECK") == nullptr) std::puts("race");
    else body(n, m, p);
  } catch (const std::exception& error) {
    std::puts(std::string_view(error.what()).find("race on") != std::string_view::npos && has_race ? "race"
                                                                                                   : error.what());
  }
}
