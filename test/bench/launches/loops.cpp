// Hand-placed kernels beside the same kernels in CUDA.
#include "../../../examples/launch/tiled_periodogram.hpp"
#include "../harness.hpp"
#include "peers.hpp"

#include <sys/resource.h>

#include <cstdio>
#include <numeric>

namespace {

void tiled_product(pcc::buffer<float>& c, const pcc::buffer<float>& a, const pcc::buffer<float>& b, int n) {
  pcc::launch(pcc::grid{n, n}.with_local(product_tile, product_tile), [&](pcc::kernel_context context) {
    const auto left = context.local_array<float[product_tile], product_tile>();
    const auto right = context.local_array<float[product_tile], product_tile>();
    const std::size_t x = context.local_id(0), y = context.local_id(1);
    const std::size_t column = context.global_id(0), row = context.global_id(1);
    float sum = 0;
    for (int first = 0; first < n; first += product_tile) {
      left[y][x] = a[row * n + first + x];
      right[y][x] = b[(first + y) * n + column];
      context.barrier();
      for (int k = 0; k < product_tile; ++k) sum += left[y][k] * right[k][x];
      context.barrier();
    }
    c[row * n + column] = sum;
  });
}

bench::result product_row() {
  const std::size_t n = bench::size(4096, 1024, 48);
  auto a = bench::random_floats(n * n), b = bench::random_floats(n * n), c = bench::poison(n * n);
  const bench::times times =
      bench::compare([&] { tiled_product(c.ours, a.ours, b.ours, int(n)); },
                     [&] { peer_tiled_product(c.theirs.data(), a.theirs.data(), b.theirs.data(), int(n)); });
  // Each row of the product, summed, is that row of `a` times the sums of the rows of `b`.
  const auto row_sums = [&](const auto& matrix) {
    std::vector<double> sums(n);
    for (std::size_t k = 0; k < n * n; ++k) sums[k / n] += matrix[k];
    return sums;
  };
  const auto reference = [&, sums = row_sums(b.values)](std::size_t row) {
    return std::inner_product(sums.begin(), sums.end(), a.values.begin() + std::ptrdiff_t(row * n), 0.0);
  };
  bench::check("pcc", row_sums(c.ours.view()), reference, 1e-5 * double(n));
  bench::check("the peer", row_sums(c.theirs.fetch()), reference, 1e-5 * double(n));
  return {bench::on_gpu("the same in CUDA"), 2.0 * double(n * n * n), "GFLOP/s", times};
}

bench::result search_row() {
  const int points = int(bench::size(1000, 1000, 150)), frequencies = int(bench::size(1 << 20, 1 << 14, 300));
  const light_curve curve = make_light_curve(7.25, points);
  const double step = 24.0 / frequencies;
  const auto time = pcc::wrap(curve.time), value = pcc::wrap(curve.value), weight = pcc::wrap(curve.weight);
  const bench::peer_array their_time(curve.time), their_value(curve.value), their_weight(curve.weight);
  bench::data power(std::vector<double>(frequencies, NAN));
  const bench::times times =
      bench::compare([&] { tiled_periodogram(curve, step, power.ours, search_group); },
                     [&] {
                       peer_tiled_search(power.theirs.data(), frequencies, step, their_time.data(), their_value.data(),
                                         their_weight.data(), points);
                     });
  const std::vector<double> theirs = power.theirs.fetch();
  const double tolerance = 1e-6 * std::ranges::max(theirs);
  bench::check("pcc", power.ours.view(), [&](std::size_t f) { return theirs[f]; }, tolerance);
  bench::check(
      "the peer", std::span(theirs).last(300),
      [&](std::size_t f) { return power_at(curve, step * double(frequencies - 299 + f)); }, tolerance);
  return {bench::on_gpu("the same in CUDA"), double(points) * frequencies, "G points/s", times};
}

long peak_kibibytes() {
  rusage used{};
  getrusage(RUSAGE_SELF, &used);
  return used.ru_maxrss;
}

bench::result random_lengths_row() {
  const auto lengths = bench::random_values<std::size_t>(bench::size(10'000, 10'000, 100), 10, 5000);
  bench::data hits(std::vector<int>(5000));
  int our_rounds = 0, their_rounds = 0;
  const auto ours = [&] {
    for (const std::size_t n : lengths)
      pcc::launch(pcc::grid{n}, [&](pcc::kernel_context context) { hits.ours[context.global_id(0)] += 1; });
    ++our_rounds;
  };
  const auto theirs = [&] {
    for (const std::size_t n : lengths) peer_count(hits.theirs.data(), n);
    ++their_rounds;
  };
  const bench::times times = bench::compare(ours, theirs);
  const long before = peak_kibibytes();
  for (std::size_t round = bench::size(100, 100, 1); round > 0; --round) ours();
  pcc::wait();
  std::fprintf(stderr, "after %zu more grids of random length, the host's peak memory has grown by %ld KiB\n",
               lengths.size() * bench::size(100, 100, 1), peak_kibibytes() - before);
  const auto longer = [&](std::size_t i) {
    return double(std::ranges::count_if(lengths, [&](auto n) { return n > i; }));
  };
  bench::check("pcc", hits.ours.view(), [&](std::size_t i) { return longer(i) * our_rounds; }, 0);
  bench::check("the peer", hits.theirs.fetch(), [&](std::size_t i) { return longer(i) * their_rounds; }, 0);
  return {bench::peer::is_gpu() ? "bare launches" : "serial loops", double(lengths.size()) * 1e6, "launches/ms", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"tiled product", product_row},
                     {"tiled period search", search_row},
                     {"grids of random length", random_lengths_row}});
}
