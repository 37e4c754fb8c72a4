// Loops that read each element once, and so run at the speed of memory.
#include "../harness.hpp"
#include "peers.hpp"

#include <numeric>

namespace {

using floats = pcc::buffer<float>;

/// 1 GiB of floats on a GPU, and 256 MiB on the CPU: far more than the caches hold.
std::size_t length() { return bench::size(1 << 28, 1 << 26, 100'004); }

void triad(floats& out, const floats& a, const floats& b, float scale) {
  [[parallel]] for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = a[i] + scale * b[i];
}

float sum(const floats& values) {
  float total = 0;
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    total += values[i];
  return total;
}

float dot(const floats& a, const floats& b) {
  float total = 0;
  [[parallel]] for (std::size_t i = 0; i < a.size(); ++i)
    total += a[i] * b[i];
  return total;
}

int arg_max(const floats& values) {
  const int n = int(values.size());
  float best = -INFINITY;
  int place = -1;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (values[i] > best) {
      best = values[i];
      place = i;
    }
  return place;
}

float three_loops(floats& y, const floats& x, float a) {
  const std::size_t n = y.size();
  float total = 0;
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    y[i] *= a;
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    y[i] += x[i];
  [[parallel]] for (std::size_t i = 0; i < n; ++i)
    total += y[i] * y[i];
  return total;
}

/// Times two functions that both return `wanted`.
template <class Ours, class Theirs> bench::times race(Ours ours, Theirs theirs, double wanted, double tolerance) {
  std::vector<double> our_result{NAN}, their_result{NAN};
  const bench::times times = bench::compare([&] { our_result[0] = ours(); }, [&] { their_result[0] = theirs(); });
  bench::check("pcc", our_result, [&](std::size_t) { return wanted; }, tolerance);
  bench::check("the peer", their_result, [&](std::size_t) { return wanted; }, tolerance);
  return times;
}

bench::result triad_row() {
  const std::size_t n = length();
  const float scale = 1.5F;
  auto a = bench::random_floats(n), b = bench::random_floats(n), out = bench::poison(n);
  const bench::times times =
      bench::compare([&] { triad(out.ours, a.ours, b.ours, scale); },
                     [&] { peer_triad(out.theirs.data(), a.theirs.data(), b.theirs.data(), scale, n); });
  out.check([&](std::size_t i) { return a.values[i] + double(scale) * b.values[i]; }, 1e-6);
  return {bench::on_gpu("float4 kernel"), 3.0 * n * sizeof(float), "GB/s", times};
}

bench::result sum_row() {
  const std::size_t n = length();
  const auto a = bench::random_floats(n);
  // The sum of these values is about the root of their number.
  const bench::times times = race([&] { return sum(a.ours); }, [&] { return peer_sum(a.theirs.data(), n); },
                                  std::accumulate(a.values.begin(), a.values.end(), 0.0), 2e-4 * std::sqrt(n));
  return {bench::on_gpu("CUB"), 1.0 * n * sizeof(float), "GB/s", times};
}

bench::result dot_row() {
  const std::size_t n = length();
  const auto a = bench::random_floats(n), b = bench::random_floats(n);
  const bench::times times =
      race([&] { return dot(a.ours, b.ours); }, [&] { return peer_dot(a.theirs.data(), b.theirs.data(), n); },
           std::inner_product(a.values.begin(), a.values.end(), b.values.begin(), 0.0), 2e-4 * std::sqrt(n));
  return {bench::on_gpu("CUB"), 2.0 * n * sizeof(float), "GB/s", times};
}

bench::result arg_max_row() {
  const std::size_t n = length();
  const auto a = bench::random_floats(n);
  const bench::times times = race([&] { return arg_max(a.ours); }, [&] { return peer_arg_max(a.theirs.data(), n); },
                                  double(std::ranges::max_element(a.values) - a.values.begin()), 0);
  return {bench::on_gpu("CUB"), 1.0 * n * sizeof(float), "GB/s", times};
}

bench::result three_loops_row() {
  // With y = 2x, halving y and adding x gives y again, however often the loops run.
  const std::size_t n = length();
  const auto x = bench::random_floats(n);
  std::vector<float> doubled = x.values;
  for (float& value : doubled) value *= 2;
  bench::data y(std::move(doubled));
  const double wanted = std::inner_product(y.values.begin(), y.values.end(), y.values.begin(), 0.0);
  const bench::times times =
      race([&] { return three_loops(y.ours, x.ours, 0.5F); },
           [&] { return peer_three_loops(y.theirs.data(), x.theirs.data(), 0.5F, n); }, wanted, 2e-3 * wanted);
  y.check([&](std::size_t i) { return y.values[i]; }, 0);
  return {bench::on_gpu("three cuBLAS calls"), 3.0 * n * sizeof(float), "GB/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"triad", triad_row},
                     {"sum", sum_row},
                     {"dot", dot_row},
                     {"arg-max", arg_max_row},
                     {"three adjacent loops", three_loops_row}});
}
