// std::atomic_ref and std::atomic in parallel loops and launches.
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <algorithm>
#include <atomic>
#include <vector>

template <class T> void raise_to(T& best, T value) {
  const std::atomic_ref shared(best);
  T seen = shared.load(std::memory_order_relaxed);
  while (seen < value && !shared.compare_exchange_weak(seen, value)) {
  }
}

struct tally {
  int n = 5000;
  unsigned bits = 0;
  std::atomic<long> sum = 0;

  void count() {
    [[parallel]] for (int i = 0; i < n; ++i) {
      std::atomic_ref(bits) |= 1U << (i % 20);
      sum += i;
    }
  }
};

/// The last work-item to finish sees what all the others wrote, in whichever group they ran.
void sum_by_the_last(int n) {
  std::vector<int> parts(n);
  int done = 0, total = 0;
  pcc::launch(pcc::grid{n}, [&](pcc::kernel_context context) {
    parts[context.global_id(0)] = 3;
    if (std::atomic_ref(done)++ == n - 1)
      for (const int part : parts) total += part;
  });
  REQUIRE(total == 3 * n);
}

/// The array ends inside the word that an update swaps.
void count_in_local_bytes() {
  std::vector<int> counts(5);
  pcc::launch(pcc::grid{20}.with_local(20), [&](pcc::kernel_context context) {
    const auto bytes = context.local_array<unsigned char, 5>();
    const auto me = context.local_id(0);
    if (me < 5) bytes[me] = 0;
    context.barrier();
    ++std::atomic_ref(bytes[me % 5]);
    context.barrier();
    if (me < 5) counts[me] = bytes[me];
  });
  REQUIRE(counts == std::vector(5, 4));
}

int main() {
  constexpr int n = 5000;
  std::vector<float> singles(4);
  std::vector<double> doubles(4);
  std::vector<unsigned char> bytes(7);
  std::vector<short> shorts(3);
  std::vector<int> histogram(5);
  float best = -1;
  long long longest = -1, flips = 0;
  [[parallel("independent")]] for (int i = 0; i < n; ++i) {
    std::atomic_ref(singles[i % 4]).fetch_add(0.5F);
    std::atomic_ref(doubles[i % 3]) -= i;
    histogram[i % 5] += i;
    ++std::atomic_ref(bytes[i % 7]);
    std::atomic_ref(shorts[i % 3]).fetch_sub(2);
    std::atomic_ref(flips).fetch_xor(i * 1000003LL);
    raise_to(best, float(i * 37 % 1001));
    raise_to(longest, i * 37LL % 1001 << 33);
  }
  show("updates", singles, doubles, bytes, shorts, histogram, best, longest, flips);

  // Old values: a queue, one owner for each slot, and a chain of exchanges that loses nothing.
  std::vector<int> queue(n), owners(10), taken(n), tickets(n);
  std::size_t length = 0;
  int last = -1, wins = 0;
  double clock = 0;
  [[parallel("independent")]] for (int i = 0; i < n; ++i) {
    if (i % 3 == 0) queue[std::atomic_ref(length)++] = i;
    int nobody = 0;
    if (std::atomic_ref(owners[i % 10]).compare_exchange_strong(nobody, i + 1)) ++wins;
    taken[i] = std::atomic_ref(last).exchange(i);
    tickets[i] = int(std::atomic_ref(clock) += 1);
  }
  taken.push_back(last);
  for (auto* each : {&queue, &taken, &tickets}) std::ranges::sort(*each);
  show("old values", length, wins, queue, taken, tickets);

  // Neither the counters nor the list is scratch, though their indices do not depend on the loop's.
  std::vector<int> counters(20), list(20 * 100);
  int listed = 0;
  [[parallel("independent")]] for (int i = 0; i < 100; ++i)
    for (int j = 0; j < 20; ++j) {
      const int place = std::atomic_ref(listed)++;
      list[place] = std::atomic_ref(counters[j])++;
      list[place] += j;
    }
  std::ranges::sort(list);
  show("inner loop", counters, list);

  tally counts;
  counts.count();
  show("members", counts.bits, counts.sum.load());

  sum_by_the_last(n);
  count_in_local_bytes();
}
