// Loops that read each element once, and so run at the speed of memory.
#include "../harness.hpp"
#include "peers.hpp"

#include <numeric>

namespace {

/// 1 GiB of floats on a GPU, and 256 MiB on the CPU: far more than the caches hold.
std::size_t length() { return bench::size(1 << 28, 1 << 26, 100'004); }

void triad(pcc::buffer<float>& out, const pcc::buffer<float>& a, const pcc::buffer<float>& b, float scale) {
  [[parallel]] for (std::size_t i = 0; i < out.size(); ++i)
    out[i] = a[i] + scale * b[i];
}

float sum(const pcc::buffer<float>& values) {
  float total = 0;
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    total += values[i];
  return total;
}

bench::result triad_row() {
  const std::size_t n = length();
  const float scale = 1.5F;
  const std::vector<float> a = bench::random_values<float>(n), b = bench::random_values<float>(n), poison(n, NAN);
  pcc::buffer<float> our_a = bench::resident(a), our_b = bench::resident(b), our_out = bench::resident(poison);
  const bench::peer_array their_a(a), their_b(b), their_out(poison);

  const bench::times times =
      bench::compare([&] { triad(our_out, our_a, our_b, scale); },
                     [&] { peer_triad(their_out.data(), their_a.data(), their_b.data(), scale, n); });

  const auto reference = [&](std::size_t i) { return a[i] + double(scale) * b[i]; };
  bench::check("pcc", our_out.view(), reference, 1e-6);
  bench::check("the peer", their_out.fetch(), reference, 1e-6);
  return {bench::peer::is_gpu() ? "float4 kernel" : "OpenMP", 3.0 * n * sizeof(float), "GB/s", times};
}

bench::result sum_row() {
  const std::size_t n = length();
  const std::vector<float> values = bench::random_values<float>(n);
  const pcc::buffer<float> ours = bench::resident(values);
  const bench::peer_array theirs(values);

  std::vector<float> our_total{NAN}, their_total{NAN};
  const bench::times times =
      bench::compare([&] { our_total[0] = sum(ours); }, [&] { their_total[0] = peer_sum(theirs.data(), n); });

  // The sum of these values is about the root of their number.
  const auto reference = [&](std::size_t) { return std::accumulate(values.begin(), values.end(), 0.0); };
  bench::check("pcc", our_total, reference, 2e-4 * std::sqrt(n));
  bench::check("the peer", their_total, reference, 2e-4 * std::sqrt(n));
  return {bench::peer::is_gpu() ? "CUB" : "OpenMP", 1.0 * n * sizeof(float), "GB/s", times};
}

} // namespace

int main(int argc, char** argv) { return bench::run(argc, argv, {{"triad", triad_row}, {"sum", sum_row}}); }
