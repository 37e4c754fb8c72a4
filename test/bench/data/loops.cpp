// The cost of moving data, and of launching at all. The program links CUDA, so its plain memory is not tracked.
#include "../harness.hpp"
#include "peers.hpp"

#include <array>
#include <chrono>
#include <thread>

namespace {

/// The table divides work by 10^9.
constexpr double per_thousand = 1e6;

std::size_t gibibyte_of_floats() { return bench::size(1 << 28, 0, 100'000); }

void increment(pcc::buffer<int>& values, std::size_t n) {
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    values[i] += 1;
}

/// Each call makes `launches` launches, of the lengths that `length(k)` gives. `ours` wraps pcc's side.
template <class Length, class Wrap> bench::result launch_row(int launches, const Length& length, const Wrap& ours) {
  constexpr std::size_t longest = 5000;
  pcc::buffer<int> values(longest);
  const bench::peer_array theirs{std::vector<int>(longest)};
  int our_calls = 0, their_calls = 0;
  auto all = ours([&] {
    for (int k = 0; k < launches; ++k) increment(values, length(k));
  });
  const bench::times times = bench::compare([&] { all(), ++our_calls; },
                                            [&] {
                                              for (int k = 0; k < launches; ++k)
                                                peer_increment(theirs.data(), length(k));
                                              ++their_calls;
                                            });

  std::vector<double> hits(longest);
  for (int k = 0; k < launches; ++k)
    for (std::size_t i = 0; i < length(k); ++i) ++hits[i];
  bench::check("pcc", values.view(), [&](std::size_t i) { return hits[i] * our_calls; }, 0);
  bench::check("the peer", theirs.fetch(), [&](std::size_t i) { return hits[i] * their_calls; }, 0);
  return {"bare launches", launches * per_thousand, "launches/ms", times};
}

const auto one_warp = [](int) { return std::size_t{32}; };
const auto plainly = [](auto work) { return work; };

bench::result tiny_launch_row() { return launch_row(1000, one_warp, plainly); }

bench::result graph_row() {
  return launch_row(100, one_warp, [](auto work) { return pcc::graph{work}; });
}

bench::result random_lengths_row() {
  const auto lengths = bench::random_values<std::size_t>(bench::size(10'000, 0, 100), 10, 5000);
  return launch_row(int(lengths.size()), [&](int k) { return lengths[k]; }, plainly);
}

void twice(std::vector<float>& values) {
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    values[i] *= 2;
}

bench::result small_call_row() {
  constexpr std::size_t n = 512;
  const std::vector<float> start = bench::random_values<float>(n);
  std::vector<float> ours(n);
  const auto theirs = peer_pinned<float>(n);
  const bench::peer_array on_device(start);
  const bench::times times = bench::compare(
      [&] { std::ranges::copy(start, ours.begin()), twice(ours); },
      [&] { std::ranges::copy(start, theirs.get()), peer_round_trip(theirs.get(), on_device.data(), n); });

  const auto reference = [&](std::size_t i) { return 2 * start[i]; };
  bench::check("pcc", ours, reference, 0);
  bench::check("the peer", std::span(theirs.get(), n), reference, 0);
  return {"pinned copies", per_thousand, "calls/ms", times};
}

float largest(const std::vector<float>& values) {
  float most = 0;
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    most = std::max(most, values[i]);
  return most;
}

bench::result upload_row() {
  const std::size_t n = gibibyte_of_floats(), bytes = n * sizeof(float);
  const std::vector<float> values = bench::random_values<float>(n);
  const auto pinned = peer_pinned<float>(n);
  std::ranges::copy(values, pinned.get());
  const bench::peer_array on_device(values);
  std::vector<float> found{NAN};
  const bench::times times = bench::compare([&] { found[0] = largest(values); },
                                            [&] { bench::peer::copy(on_device.data(), pinned.get(), bytes); });

  bench::check("pcc", found, [&](std::size_t) { return std::ranges::max(values); }, 0);
  return {"pinned cudaMemcpy", double(bytes), "GB/s", times};
}

/// With one thread the fill is the slowest stage, and with many the copy is.
void fill_batch(std::span<long> values, long batch, std::size_t threads) {
  std::vector<std::jthread> team(threads);
  for (std::size_t t = 0; t < threads; ++t)
    team[t] = std::jthread([=] {
      const std::size_t end = values.size() * (t + 1) / threads;
      for (std::size_t i = values.size() * t / threads; i < end; ++i) values[i] = batch + long(i);
    });
}

/// The median of three calls, after one to warm up.
double seconds_for(const std::function<void()>& work) {
  std::array<double, 4> seconds{};
  for (double& each : seconds) {
    const auto start = std::chrono::steady_clock::now();
    work(), pcc::wait(), bench::peer::wait();
    each = std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }
  std::sort(seconds.begin() + 1, seconds.end());
  return seconds[2];
}

bench::result double_buffering_row(std::size_t threads) {
  constexpr long batches = 10;
  const std::size_t n = gibibyte_of_floats() / 2, bytes = n * sizeof(long);
  pcc::buffer<long> even(n), odd(n), total(n);
  pcc::graph accumulate{[&](const pcc::buffer<long>& input, long keep) {
    [[parallel]] for (std::size_t i = 0; i < n; ++i)
      total[i] = keep * total[i] + input[i];
  }};
  const double ours = seconds_for([&] {
    for (long batch = 0; batch < batches; ++batch) {
      pcc::buffer<long>& input = batch % 2 == 0 ? even : odd;
      pcc::host_task(pcc::out(input), [=](std::span<long> values) { fill_batch(values, batch, threads); });
      accumulate(input, batch == 0 ? 0 : 1);
    }
  });
  bench::check("pcc", total.view(), [](std::size_t i) { return batches * double(i) + 45; }, 0);

  const auto pinned = peer_pinned<long>(n);
  const bench::peer_array input{std::vector<long>(n)}, sum{std::vector<long>(n)};
  const auto [slowest, name] = std::max<std::pair<double, std::string>>(
      {{seconds_for([&] { fill_batch({pinned.get(), n}, 1, threads); }), "the fill alone"},
       {seconds_for([&] { bench::peer::copy(input.data(), pinned.get(), bytes); }), "the copy alone"},
       {seconds_for([&] { peer_accumulate(sum.data(), input.data(), 1, n); }), "the kernel alone"}});
  return {name, double(batches * bytes), "GB/s", {ours, batches * slowest}};
}

void short_loops(pcc::buffer<float>& out, const pcc::buffer<float>& in, int taps) {
  [[parallel]] for (std::size_t i = 0; i < out.size(); ++i) {
    float sum = 0;
    for (int a = 0; a < taps; ++a)
      for (int b = 0; b < taps; ++b) sum += in[i + a] * in[i + b] * float(a + 2 * b);
    out[i] = sum;
  }
}

/// PCC_SPECIALIZE=off gives the speed of the generic variant.
bench::result short_loops_row() {
  const std::size_t n = bench::size(1 << 25, 0, 1000);
  const int taps = int(bench::size(5, 0, 3));
  const std::vector<float> in = bench::random_values<float>(n + taps);
  const pcc::buffer<float> our_in = bench::resident(in);
  pcc::buffer<float> our_out(n);
  const bench::peer_array their_in(in), their_out{std::vector<float>(n)};
  const bench::times times = bench::compare([&] { short_loops(our_out, our_in, taps); },
                                            [&] { peer_short_loops(their_out.data(), their_in.data(), taps, n); });

  const auto reference = [&](std::size_t i) {
    double sum = 0;
    for (int a = 0; a < taps; ++a)
      for (int b = 0; b < taps; ++b) sum += double(in[i + a]) * in[i + b] * (a + 2 * b);
    return sum;
  };
  bench::check("pcc", our_out.view(), reference, 1e-3);
  bench::check("the peer", their_out.fetch(), reference, 1e-3);
  return {"lengths as arguments", 3.0 * n * taps * taps, "GFLOP/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"tiny launch", tiny_launch_row},
                     {"graph of 100 launches", graph_row},
                     {"launches of random lengths", random_lengths_row},
                     {"small call on plain memory", small_call_row},
                     {"upload", upload_row},
                     {"double buffering", [] { return double_buffering_row(1); }},
                     {"double buffering, parallel fill", [] { return double_buffering_row(12); }},
                     {"short inner loops", short_loops_row}});
}
