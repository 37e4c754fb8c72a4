// What tracking plain memory costs. The peers' copies never touch an array that a loop uses.
// ENV: PCC_TRACKING=on
#include "../harness.hpp"
#include "peers.hpp"

#include <numeric>

namespace {

template <class Values> void increment(Values& values, std::size_t n) {
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    values[i] += 1;
}

bench::result tiny_launch_row() {
  constexpr int launches = 1000;
  constexpr std::size_t length = 1 << 14, used = 32;
  std::vector<int> plain(length);
  pcc::buffer<int> buffer(length);
  int plain_calls = 0, buffer_calls = 0;
  const auto launch_all = [](auto& values, int& calls) {
    for (int k = 0; k < launches; ++k) increment(values, used);
    pcc::wait();
    calls += launches;
  };
  const bench::times times =
      bench::compare([&] { launch_all(plain, plain_calls); }, [&] { launch_all(buffer, buffer_calls); });
  bench::check("pcc", plain, [&](std::size_t i) { return i < used ? plain_calls : 0; }, 0);
  bench::check("the peer", buffer.view(), [&](std::size_t i) { return i < used ? buffer_calls : 0; }, 0);
  return {"the same on a buffer", launches * 1e6, "launches/ms", times};
}

bench::result scan_row() {
  const std::size_t n = bench::size(1 << 28, 0, 100'000);
  std::vector<int> ours(n), theirs(n);
  const bench::peer_array on_device(std::vector<int>(n, 1));
  const auto scan = [](const std::vector<int>& values) { return std::reduce(values.begin(), values.end(), 0L); };
  std::vector<long> sums(2);
  long calls = 0;
  const bench::times times = bench::compare(
      [&] { increment(ours, n), ++calls, sums[0] = scan(ours); },
      [&] { bench::peer::copy(theirs.data(), on_device.data(), n * sizeof(int)), sums[1] = scan(theirs); });
  bench::check("a side", sums, [&](std::size_t side) { return double(n) * double(side == 0 ? calls : 1); }, 0);
  return {"pageable cudaMemcpy", double(n * sizeof(int)), "GB/s", times};
}

void jacobi(std::vector<float>& now, std::vector<float>& next, int n, int steps) {
  for (int step = 0; step < steps; ++step) {
    [[parallel]] for (int i = 1; i < n - 1; ++i)
      for (int j = 1; j < n - 1; ++j)
        next[i * n + j] =
            0.25F * (now[(i - 1) * n + j] + now[(i + 1) * n + j] + now[i * n + j - 1] + now[i * n + j + 1]);
    std::swap(now, next);
  }
}

bench::result jacobi_row() {
  const int n = int(bench::size(4096, 0, 64)), steps = int(bench::size(1000, 0, 10));
  const std::vector<float> start = bench::random_values<float>(n * n);
  std::vector<float> now = start, next = start, their_now = start, their_next = start;
  const bench::peer_array first(start), second(start);
  float total = 0;
  // Both sides start and end on the host.
  const auto ours = [&] {
    for (std::vector<float>* grid : {&now, &next})
      for (std::size_t i = 0; i < grid->size(); i += 1024) static_cast<volatile float&>((*grid)[i]) = (*grid)[i];
    jacobi(now, next, n, steps);
    for (const std::vector<float>* grid : {&now, &next})
      for (std::size_t i = 0; i < grid->size(); i += 1024) total += (*grid)[i];
  };
  const auto theirs = [&] { peer_jacobi(their_now.data(), their_next.data(), first.data(), second.data(), n, steps); };

  // So many steps would take the host minutes, so the two are checked against each other.
  ours(), theirs();
  bench::check("pcc", now, [&](std::size_t i) { return their_now[i]; }, 1e-5);
  return {"hand-placed copies", 2.0 * sizeof(float) * n * n * steps, "GB/s", bench::compare(ours, theirs)};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"tiny launch on tracked memory", tiny_launch_row},
                     {"host scan of results", scan_row},
                     {"Jacobi time loop", jacobi_row}});
}
