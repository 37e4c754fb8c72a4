// The data that an arbitrary program works on, and the helpers through which it may reach that data.
#pragma once

#include <algorithm>
#include <cassert>
#include <cstdint>
#include <cstdlib>
#include <cstring>
#include <functional>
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

/// Ways to reach an element, and to change a value, that only the running program tells apart.
struct accessor {
  virtual ~accessor() = default;
  [[nodiscard]] virtual U& get(numbers& all, long k) const { return all[k]; }
  [[nodiscard]] virtual U apply(U x) const { return x + 1; }
};
struct neighbour final : accessor {
  [[nodiscard]] U& get(numbers& all, long k) const override { return all[k ^ mask]; }
  [[nodiscard]] U apply(U x) const override { return x ^ (x >> 3); }
  long mask = 1;
};
struct composition final : accessor {
  [[nodiscard]] U apply(U x) const override { return x % 2 == 0 ? first->apply(x) : second->apply(first->apply(x)); }
  std::shared_ptr<accessor> first = std::make_shared<neighbour>(), second = std::make_shared<accessor>();
};
/// No device can run it.
struct spelling final : accessor {
  [[nodiscard]] U apply(U x) const override { return std::strtoul("7", nullptr, 10) * x; }
};
inline std::shared_ptr<accessor> make_accessor(long kind) {
  if (kind % 61 == 60) return std::make_shared<spelling>();
  if (kind % 3 == 2) return std::make_shared<composition>();
  return kind % 3 == 0 ? std::make_shared<accessor>() : std::make_shared<neighbour>();
}

inline U tripled(U x) { return 3 * x; }
inline U flipped(U x) { return ~x; }

// NOLINTBEGIN(misc-no-recursion)
inline U& descend(U* from, long k) { return k == 0 ? *from : descend(from + ((k + 1) / 2), k / 2); }
inline U branch_out(U x, U depth) {
  return depth == 0 ? x : (branch_out(x + 1, depth - 1) * 3) + (x % 7 == 0 ? branch_out(x / 7, depth / 4) : depth);
}
inline void add_in_steps(U& to, U amount) {
  U below = amount % 16;
  if (amount >= 16) add_in_steps(below, amount / 16);
  to += below;
}
// NOLINTEND(misc-no-recursion)

inline U through_heap(U x, U count) {
  const numbers copies(count + 1, x);
  return copies[count / 2] + *std::make_unique<U>(count);
}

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
