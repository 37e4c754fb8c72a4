// Dense matrices, in the textbook's loops. All are square and stored by rows.
#include "../harness.hpp"
#include "peers.hpp"

namespace {

using floats = pcc::buffer<float>;

void times_vector(floats& y, const floats& a, const floats& x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += a[i * n + j] * x[j];
    y[i] = sum;
  }
}

void transposed_times_vector(floats& y, const floats& a, const floats& x, int n) {
  [[parallel]] for (int j = 0; j < n; ++j) {
    float sum = 0;
    for (int i = 0; i < n; ++i) sum += a[i * n + j] * x[i];
    y[j] = sum;
  }
}

void transpose(floats& out, const floats& a, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) out[j * n + i] = a[i * n + j];
}

void product(floats& c, const floats& a, const floats& b, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < n; ++k) sum += a[i * n + k] * b[k * n + j];
      c[i * n + j] = sum;
    }
}

void min_plus(floats& c, const floats& a, const floats& b, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float least = INFINITY;
      for (int k = 0; k < n; ++k) least = std::min(least, a[i * n + k] + b[k * n + j]);
      c[i * n + j] = least;
    }
}

void distances(floats& c, const floats& a, const floats& b, int n, int dimensions) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      float sum = 0;
      for (int k = 0; k < dimensions; ++k) {
        const float difference = a[i * dimensions + k] - b[j * dimensions + k];
        sum += difference * difference;
      }
      c[i * n + j] = std::sqrt(sum);
    }
}

int streamed_side() { return int(bench::size(16384, 8192, 300)); }

bench::result vector_row(bool transposed) {
  const int n = streamed_side();
  auto a = bench::random_floats(std::size_t(n) * n), x = bench::random_floats(n), y = bench::poison(n);
  const bench::times times =
      bench::compare([&] { (transposed ? transposed_times_vector : times_vector)(y.ours, a.ours, x.ours, n); },
                     [&] { peer_times_vector(y.theirs.data(), a.theirs.data(), x.theirs.data(), n, transposed); });
  std::vector<double> wanted(n);
  for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      wanted[transposed ? j : i] += double(a.values[i * n + j]) * x.values[transposed ? i : j];
  y.check([&](std::size_t i) { return wanted[i]; }, 1e-4 * std::sqrt(n));
  return {bench::on_gpu("cuBLAS"), 4.0 * n * n, "GB/s", times};
}

bench::result transpose_row() {
  const int n = streamed_side();
  auto a = bench::random_floats(std::size_t(n) * n), out = bench::poison(std::size_t(n) * n);
  const bench::times times = bench::compare([&] { transpose(out.ours, a.ours, n); },
                                            [&] { peer_transpose(out.theirs.data(), a.theirs.data(), n); });
  out.check([&](std::size_t at) { return a.values[at % n * n + at / n]; }, 0);
  return {bench::on_gpu("cuBLAS"), 8.0 * n * n, "GB/s", times};
}

/// Races two contractions of `depth` terms. The reference for all of their results would take minutes, so it is
/// compared along the last row and column and at a few thousand other places. The rest must be numbers.
template <class Ours, class Theirs, class Reference>
bench::times contraction(int n, int depth, Ours ours, Theirs theirs, Reference reference) {
  auto a = bench::random_floats(std::size_t(n) * depth), b = bench::random_floats(std::size_t(n) * depth);
  auto c = bench::poison(std::size_t(n) * n);
  const bench::times times = bench::compare([&] { ours(c.ours, a.ours, b.ours); },
                                            [&] { theirs(c.theirs.data(), a.theirs.data(), b.theirs.data()); });
  const auto check = [&](const std::string& whose, const auto& got) {
    const auto wanted = [&](int place) {
      const int i = place / n, j = place % n;
      return i == n - 1 || j == n - 1 || place % 4099 == 0 ? reference(a.values, b.values, i, j) : double(got[place]);
    };
    bench::check(whose, got, wanted, 2e-5 * std::sqrt(depth));
  };
  check("pcc", c.ours.view());
  check("the peer", c.theirs.fetch());
  return times;
}

bench::result product_row(int n) {
  const bench::times times = contraction(
      n, n, [&](floats& c, floats& a, floats& b) { product(c, a, b, n); },
      [&](float* c, float* a, float* b) { peer_product(c, a, b, n); },
      [&](const auto& a, const auto& b, int i, int j) {
        double sum = 0;
        for (int k = 0; k < n; ++k) sum += double(a[i * n + k]) * b[k * n + j];
        return sum;
      });
  return {bench::peer::is_gpu() ? "cuBLAS" : "OpenBLAS", 2.0 * n * n * n, "GFLOP/s", times};
}

bench::result min_plus_row() {
  const int n = int(bench::size(4096, 500, 100));
  const bench::times times = contraction(
      n, n, [&](floats& c, floats& a, floats& b) { min_plus(c, a, b, n); },
      [&](float* c, float* a, float* b) { peer_min_plus(c, a, b, n); },
      [&](const auto& a, const auto& b, int i, int j) {
        double least = INFINITY;
        for (int k = 0; k < n; ++k) least = std::min(least, double(a[i * n + k]) + b[k * n + j]);
        return least;
      });
  return {bench::on_gpu("a thread an output"), 2.0 * n * n * n, "GFLOP/s", times};
}

bench::result distances_row() {
  const int n = int(bench::size(8192, 1024, 100)), dimensions = int(bench::size(128, 128, 20));
  const bench::times times = contraction(
      n, dimensions, [&](floats& c, floats& a, floats& b) { distances(c, a, b, n, dimensions); },
      [&](float* c, float* a, float* b) { peer_distances(c, a, b, n, dimensions); },
      [&](const auto& a, const auto& b, int i, int j) {
        double sum = 0;
        for (int k = 0; k < dimensions; ++k) sum += std::pow(double(a[i * dimensions + k]) - b[j * dimensions + k], 2);
        return std::sqrt(sum);
      });
  return {bench::on_gpu("a thread an output"), 3.0 * n * n * dimensions, "GFLOP/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"matrix times vector", [] { return vector_row(false); }},
                     {"transposed matrix times vector", [] { return vector_row(true); }},
                     {"transpose", transpose_row},
                     {"matrix product", [] { return product_row(int(bench::size(4096, 1024, 128))); }},
                     {"matrix product, odd size", [] { return product_row(int(bench::size(4001, 1001, 101))); }},
                     {"min-plus product", min_plus_row},
                     {"pairwise distances", distances_row}});
}
