// What the run-time dependence test costs: each loop beside itself marked "independent".
#include "../harness.hpp"

#include <numeric>
#include <random>

namespace {

using floats = pcc::buffer<float>;
using indices = pcc::buffer<int>;

template <class Body> void for_each_index(bool tested, int n, const Body& body) {
  if (tested) {
    [[parallel]] for (int i = 0; i < n; ++i)
      body(i);
  } else {
    [[parallel("independent")]] for (int i = 0; i < n; ++i)
      body(i);
  }
}

void scatter(bool tested, floats& out, const floats& in, const indices& place, int n) {
  for_each_index(tested, n, [&](int i) { out[place[i]] = in[i]; });
}

/// `salt` shuffles the butterflies a little, so that no two launches need have the same addresses.
void fft_stage(bool tested, floats& x, int n, int half, int salt) {
  for_each_index(tested, n / 2, [&](int j) {
    const int k = j ^ salt, low = k / half * 2 * half + k % half, high = low + half;
    const float a = x[low], b = x[high];
    x[low] = (a + b) * 0.70710678F, x[high] = (a - b) * 0.70710678F;
  });
}

void sweep(bool tested, floats& y, const indices& colour, int n) {
  for_each_index(tested, n - 2, [&](int i) {
    if (colour[i + 1] == 1) y[i + 1] = (y[i] + y[i + 2]) / 2;
  });
}

/// Counts as a change, wherever they are, and takes almost no time.
void rewrite_first(indices& all) {
  [[parallel]] for (int i = 0; i < 2; ++i)
    all[i] = all[i] / 2 * 2 + all[i] % 2;
}

int element_count() { return int(bench::size(1 << 24, 1 << 22, 1 << 14)); }

/// `launch(tested, data)` must give the same both ways.
template <class Launch> bench::result row_for(const Launch& launch) {
  const int n = element_count();
  const std::vector<float> start = bench::random_values<float>(n);
  floats ours = bench::resident(start), theirs = bench::resident(start);
  launch(true, ours), launch(false, theirs);
  {
    const auto wanted = theirs.view();
    bench::check("pcc", ours.view(), [&](std::size_t i) { return wanted[i]; }, 1e-6);
  }
  return {"independent", n * 1e3, "Melement/s",
          bench::compare([&] { launch(true, ours); }, [&] { launch(false, ours); })};
}

template <bool Changes> bench::result scatter_row() {
  const int n = element_count();
  std::vector<int> order(n);
  std::iota(order.begin(), order.end(), 0);
  std::ranges::shuffle(order, std::minstd_rand());
  indices place = bench::resident(order);
  const floats in = bench::resident(bench::random_values<float>(n));
  return row_for([&](bool tested, floats& out) {
    if (Changes) rewrite_first(place);
    scatter(tested, out, in, place, n);
  });
}

template <bool Changes> bench::result fft_row() {
  const int n = element_count();
  int launches = 0;
  return row_for([&](bool tested, floats& x) { fft_stage(tested, x, n, 1024, Changes ? ++launches % (n / 2) : 0); });
}

template <bool Changes> bench::result sweep_row() {
  const int n = element_count();
  std::vector<int> red_black(n);
  for (int i = 0; i < n; ++i) red_black[i] = i % 2;
  indices colour = bench::resident(red_black);
  return row_for([&](bool tested, floats& y) {
    if (Changes) rewrite_first(colour);
    sweep(tested, y, colour, n);
  });
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"scatter", scatter_row<false>},
                     {"scatter, new indices", scatter_row<true>},
                     {"FFT stage", fft_row<false>},
                     {"FFT stage, new indices", fft_row<true>},
                     {"coloured sweep", sweep_row<false>},
                     {"coloured sweep, new colours", sweep_row<true>}});
}
