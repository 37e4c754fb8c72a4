// The textbook's matrix product, in the types that matrix units take.
#include "../harness.hpp"
#include "peers.hpp"

namespace {

template <bool Transposed> int place_in_b(int k, int j, int n) { return Transposed ? j * n + k : k * n + j; }

template <bool Transposed, class Sum, class Factor>
void product(pcc::buffer<Sum>& c, const pcc::buffer<Factor>& a, const pcc::buffer<Factor>& b, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) {
      Sum sum = 0;
      for (int k = 0; k < n; ++k) sum += Sum(a[i * n + k]) * Sum(b[place_in_b<Transposed>(k, j, n)]);
      c[i * n + j] = sum;
    }
}

/// pcc's results are compared with all of the peer's, and those with a few thousand sums in double.
template <class Sum, class Factor, bool Transposed = false> bench::result product_row() {
  const int n = int(bench::size(4096, 1024, 128));
  const double greatest = std::is_integral_v<Factor> ? 127 : 1;
  const double tolerance = std::is_integral_v<Sum> ? 0 : std::numeric_limits<Sum>::epsilon() * 2 * n;
  const std::size_t size = std::size_t(n) * n;
  bench::data<Factor> a(bench::random_values<Factor>(size, -greatest, greatest));
  bench::data<Factor> b(bench::random_values<Factor>(size, -greatest, greatest));
  bench::data<Sum> c(std::vector<Sum>(size, Sum(1 << 30)));
  const bench::times times =
      bench::compare([&] { product<Transposed>(c.ours, a.ours, b.ours, n); },
                     [&] { peer_product(c.theirs.data(), a.theirs.data(), b.theirs.data(), n, Transposed); });
  const std::vector<Sum> theirs = c.theirs.fetch();
  const auto wanted = [&](int place) {
    if (place % 4099 != 0) return double(theirs[place]);
    double sum = 0;
    for (int k = 0; k < n; ++k)
      sum += double(a.values[place / n * n + k]) * double(b.values[place_in_b<Transposed>(k, place % n, n)]);
    return sum;
  };
  c.check(wanted, tolerance);
  const char* on_cpu = std::is_same_v<Factor, double> ? "OpenBLAS" : "OpenMP";
  return {bench::peer::is_gpu() ? "cuBLAS" : on_cpu, 2.0 * n * n * n, "GFLOP/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"product of doubles", product_row<double, double>},
                     {"product of halves", product_row<float, _Float16>},
                     {"product of bytes", product_row<int, signed char>},
                     {"product of bytes, the second transposed", product_row<int, signed char, true>}});
}
