// The data that an arbitrary program works on, and the helpers through which it may reach that data.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <initializer_list>
#include <memory>
#include <span>
#include <string>
#include <vector>

using U = unsigned;
using numbers = std::vector<U>;

struct fields {
  U low : 5, high : 11;
  bool operator==(const fields&) const = default;
};

/// Each array has 2 * n + 16 elements. Those of the arrays of indices are below n.
struct world {
  world(int n, U seed);

  int n;
  long far = 1L << 33; ///< where a 64-bit counter starts
  std::shared_ptr<numbers> a, b, c;
  numbers shuffled, repeating, once_repeated, previous;
  std::vector<bool> flags;
  std::vector<fields> packed;
  std::vector<std::uint64_t> words;
  std::vector<std::string> texts;
  numbers log, output = numbers(std::size_t{12} * n), bins = numbers(5);
  U s = 3, t = 5;
};

template <class T> T& element(std::vector<T>& all, long k) { return all[k]; }

struct table {
  numbers* cells;
  U& operator()(long k) const { return (*cells)[k]; }
  [[nodiscard]] U& get(long k) const { return cells->at(k); }
};

/// Holds one iteration back for about a millisecond, so that other threads overtake it.
inline U dawdle(bool wanted) {
  U x = 1;
  for (int k = 0; k < (wanted ? 500'000 : 0); ++k) x = (x * 5) + (x >> 7);
  return x;
}

inline U tickets;
inline thread_local U own_tickets;
inline U next_ticket() { return ++tickets; }
inline U next_own_ticket() { return ++own_tickets; }
/// Its body is in another file.
U next_hidden_ticket();

struct program {
  int seed;
  void (*serial)(world&), (*marked)(world&);
};

/// Prints a verdict for each program whose seed is at least `first`.
void compare(int first, std::initializer_list<program> programs);
