// Loops in which one pattern could mislead another.
// DEVICES: cpu cuda
// SERIAL-LAUNCHES: 3
// WARNS: depend on each other through 'count'
#include "Inputs/digest.hpp"
#include <cmath>
#include <stdexcept>
#include <vector>

int main() {
  const int n = 5000;
  std::vector<int> key(n), rank(n), count(10), second(10);
  for (int i = 0; i < n; ++i) key[i] = i * i % 37 % 10;

  int i = 0;
  [[parallel]] for (i = 0; i < n; ++i) {
    if (count[key[i]] > 200) break;
    ++count[key[i]];
  }
  show("an exit that tests a bin", i, count);

  try {
    [[parallel]] for (int k = 0; k < n; ++k) {
      if (count[key[k]] >= 400) throw std::length_error("full");
      rank[k] = count[key[k]]++;
    }
  } catch (const std::length_error&) {
    show("a full bin", digest(rank), count);
  }

  [[parallel]] for (int k = 0; k < n; ++k) {
    const int so_far = count[key[k]];
    rank[k] = second[so_far % 10]++;
    ++count[key[k]];
  }
  show("bins that pick bins", digest(rank), count, second);

  std::vector<int> kept;
  kept.reserve(n);
  const int* start = kept.data();
  [[parallel]] for (int k = 0; k < n; ++k)
    if (std::exp(key[k] * 0.1) > 0.5) kept.push_back(k);
  show("a vector with room stays where it is", digest(kept), kept.data() == start);
}
