// Threads scatter into their own parts of one block, and write there on the host between their launches.
// AGAIN: PCC_TRACKING=off
#include "case.hpp"

#include <numeric>
#include <span>
#include <thread>
#include <vector>

constexpr int part = 10'000, threads = 3;

void scatter(std::span<int> all, const std::vector<int>& places) {
  [[parallel]] for (const int place : places)
    all[place] += 2;
}

int main() {
  std::vector<int> block(std::size_t{part} * threads);
  {
    std::vector<std::jthread> all(threads);
    for (int k = 0; k < threads; ++k)
      all[k] = std::jthread([&block, first = k * part] {
        std::vector<int> places(part);
        std::iota(places.begin(), places.end(), first);
        for (int round = 0; round < 200; ++round) scatter(block, places), block[first] += 1;
      });
  }
  show("parts", block[0], block[part], block[2L * part], block.back());
}
