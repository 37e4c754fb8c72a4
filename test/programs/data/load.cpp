// Sixteen threads launch on sizes that keep changing. The argument is the time in seconds. In a run of half a minute or
// more, the host's memory must also stay flat.
// ARGS: 1
// ENV: PCC_MEMORY_LIMIT=8M
// STATS: peak_device_bytes <= 8 * MiB and compilations <= 8
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <unistd.h>

#include <atomic>
#include <chrono>
#include <fstream>
#include <numeric>
#include <random>
#include <thread>
#include <vector>

namespace {

void add(long* to, const long* from, std::size_t n, long amount) {
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    to[i] += from[i] + amount;
}

long sum(const long* values, std::size_t n) {
  long total = 0;
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    total += values[i];
  return total;
}

void one_round(const pcc::buffer<long>& ones, std::minstd_rand& random) {
  const std::size_t n = 1 + random() % (ones.size() >> random() % 12);
  const long amount = long(random() % 100), count = long(n);
  pcc::buffer<long> first(n), second(n);
  std::vector<long> plain(n, 1), memory(n, 2);
  pcc::host_task(pcc::out(first), [](std::span<long> values) { std::iota(values.begin(), values.end(), 0); });
  pcc::graph{[&] {
    for (int k = 0; k < 3; ++k) add(first.data(), ones.data(), n, amount);
  }}();
  pcc::stream_task(pcc::in(first), pcc::out(second),
                   [](pcc::stream& stream, auto from, auto to) { stream.copy(to, from); });
  add(plain.data(), second.data(), n, 0);
  {
    const auto wrapped = pcc::wrap(memory);
    add(memory.data(), plain.data(), n, 0);
    REQUIRE(sum(memory.data(), n) == count * (count - 1) / 2 + count * (3 * amount + 6));
  }
  REQUIRE(second[n / 2] == count / 2 + 3 * amount + 3 && memory.back() == count + 3 * amount + 5);
}

long resident_mebibytes() {
  long pages = 0;
  std::ifstream("/proc/self/statm") >> pages >> pages;
  return pages * getpagesize() >> 20;
}

} // namespace

int main(int /*argc*/, char** argv) {
  const std::chrono::duration<double> time(std::strtod(argv[1], nullptr));
  const pcc::buffer<long> ones(100'000, 1);
  std::minstd_rand seeds;
  one_round(ones, seeds);
  std::atomic<long> rounds = 0;
  std::vector<std::jthread> team;
  for (int t = 0; t < 16; ++t)
    team.emplace_back([&, random = std::minstd_rand(seeds())](const std::stop_token& stop) mutable {
      do one_round(ones, random), ++rounds;
      while (!stop.stop_requested());
    });

  std::this_thread::sleep_for(time / 3);
  const long early = resident_mebibytes();
  std::this_thread::sleep_for(time * 2 / 3);
  const long late = resident_mebibytes();
  team.clear();
  show("rounds, and MiB after a third of the time and at the end:", rounds.load(), early, late);
  REQUIRE(time.count() < 30 || late <= early + early / 10 + 16);
}
