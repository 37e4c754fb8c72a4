// Loops and launches under PCC_CHECK=1, on plain memory, beside the serial loops.
#include "../harness.hpp"
#include "peers.hpp"

#include <cstdlib>
#include <numeric>
#include <random>

namespace {

using floats = std::vector<float>;

/// Times `ours(out)` and `theirs(out)`, and checks that one call of each makes the same of `size` zeros.
template <class Ours, class Theirs>
bench::result row_for(std::size_t size, double steps, const Ours& ours, const Theirs& theirs) {
  floats got(size), wanted(size);
  ours(got), theirs(wanted);
  bench::check("pcc", got, [&](std::size_t i) { return wanted[i]; }, 1e-3);
  // A store that changes nothing is cheaper to check.
  const auto afresh = [&](const auto& work) { return [&] { std::ranges::fill(got, 0), work(got); }; };
  return {"serial loop", steps, "G steps/s", bench::compare(afresh(ours), afresh(theirs))};
}

bench::result saxpy_row() {
  const int n = int(bench::size(1 << 23, 1 << 23, 1000));
  const floats x = bench::random_values<float>(n);
  const auto ours = [&](floats& y) {
    [[parallel]] for (int i = 0; i < n; ++i)
      y[i] += 2 * x[i];
  };
  return row_for(n, n, ours, [&](floats& y) { serial_saxpy(y.data(), x.data(), 2, n); });
}

bench::result scatter_row() {
  const int n = int(bench::size(1 << 22, 1 << 22, 1000));
  const floats in = bench::random_values<float>(n);
  std::vector<int> place(n);
  std::iota(place.begin(), place.end(), 0);
  std::ranges::shuffle(place, std::minstd_rand());
  const auto ours = [&](floats& out) {
    [[parallel("independent")]] for (int i = 0; i < n; ++i)
      out[place[i]] = in[i];
  };
  return row_for(n, n, ours, [&](floats& out) { serial_scatter(out.data(), in.data(), place.data(), n); });
}

bench::result tiled_product_row() {
  constexpr int tile = 16;
  const int n = int(bench::size(320, 320, 32));
  const floats a = bench::random_values<float>(n * n), b = bench::random_values<float>(n * n);
  const auto ours = [&](floats& c) {
    pcc::launch(pcc::grid{n, n}.with_local(tile, tile), [&](pcc::kernel_context context) {
      const auto tiles = context.local_array<float[tile][tile], 2>();
      const std::size_t x = context.local_id(0), y = context.local_id(1), row = context.global_id(1) * n;
      float sum = 0;
      for (int first = 0; first < n; first += tile) {
        tiles[0][y][x] = a[row + first + x], tiles[1][y][x] = b[(first + y) * n + context.global_id(0)];
        context.barrier();
        for (int k = 0; k < tile; ++k) sum += tiles[0][y][k] * tiles[1][k][x];
        context.barrier();
      }
      c[row + context.global_id(0)] = sum;
    });
  };
  return row_for(n * n, double(n) * n * n, ours, [&](floats& c) { serial_product(c.data(), a.data(), b.data(), n); });
}

} // namespace

int main(int argc, char** argv) {
  setenv("PCC_CHECK", "1", 1); // NOLINT(concurrency-mt-unsafe)
  return bench::run(
      argc, argv,
      {{"checked saxpy", saxpy_row}, {"checked scatter", scatter_row}, {"checked tiled product", tiled_product_row}});
}
