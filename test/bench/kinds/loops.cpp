// Nests that no vendor's routine covers, which must gain from the same passes as those that one does.
#include "../harness.hpp"
#include "peers.hpp"

namespace {

template <class Kind, class T> void elements(T* c, const T* a, const T* b, int n, int batches) {
  [[parallel]] for (int batch = 0; batch < batches; ++batch)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) c[(batch * n + i) * n + j] = Kind::template at<T>(a, b, n, batch, i, j);
}

void pulls_on_all(pcc::buffer<float>& pulls, const body* bodies, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    const pull_on<float> pull(bodies, n, i);
    pulls[i] = pull.x, pulls[n + i] = pull.y, pulls[2 * n + i] = pull.z;
  }
}

/// The reference is compared at every `step`th place. Elsewhere the two sides must agree.
template <class T, class Reference>
void check_sample(bench::data<T>& got, std::size_t step, const Reference& reference, double tolerance) {
  const std::vector<T> theirs = got.theirs.fetch();
  got.check([&](std::size_t place) { return place % step == 0 ? reference(place) : double(theirs[place]); }, tolerance);
}

template <class Kind> bench::result product_row(int n, int batches = 1) {
  using T = typename Kind::type;
  const std::size_t count = std::size_t(batches) * n * n;
  const double greatest = std::is_integral_v<T> ? 100 : 1;
  const bench::data a(bench::random_values<T>(count, -greatest, greatest));
  const bench::data b(bench::random_values<T>(count, -greatest, greatest));
  bench::data c{std::vector<T>(count, 7)};
  const bench::times times =
      bench::compare([&] { elements<Kind>(c.ours.data(), a.ours.data(), b.ours.data(), n, batches); },
                     [&] { peer_elements<Kind>(c.theirs.data(), a.theirs.data(), b.theirs.data(), n, batches); });
  const auto reference = [&](int place) {
    return Kind::template at<double>(a.values.data(), b.values.data(), n, place / n / n, place / n % n, place % n);
  };
  check_sample(c, 4099, reference, std::is_same_v<T, float> ? 2e-5 * std::sqrt(n) : 1e-10);
  return {bench::on_gpu("a thread an output"), 2.0 * double(count) * n, "GFLOP/s", times};
}

template <class Kind> bench::result single_product_row() { return product_row<Kind>(int(bench::size(3000, 500, 100))); }

bench::result bodies_row(int n) {
  const std::vector<float> numbers = bench::random_values<float>(4 * std::size_t(n), 0, 1);
  std::vector<body> start(n);
  for (int i = 0; i < n; ++i)
    start[i] = {numbers[i], numbers[n + i], numbers[2 * n + i], numbers[3 * n + i] / float(n)};
  const bench::data bodies(start);
  auto pulls = bench::poison(3 * std::size_t(n));
  const bench::times times = bench::compare([&] { pulls_on_all(pulls.ours, bodies.ours.data(), n); },
                                            [&] { peer_pulls(pulls.theirs.data(), bodies.theirs.data(), n); });
  const auto reference = [&](int place) {
    const pull_on<double> pull(start.data(), n, place % n);
    return std::array{pull.x, pull.y, pull.z}.at(place / n);
  };
  check_sample(pulls, 257, reference, 1e-3);
  return {bench::on_gpu("a thread a body"), 1.0 * n * n, "Gpair/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(
      argc, argv,
      {{"product of doubles", single_product_row<plain_product<double>>},
       {"product of ints", single_product_row<plain_product<int>>},
       {"product of transposed operands", single_product_row<transposed_product>},
       {"product with bias and rectifier", single_product_row<dense_layer>},
       {"batched product",
        [] { return product_row<batched_product>(int(bench::size(256, 128, 40)), int(bench::size(512, 64, 5))); }},
       {"n-body, few", [] { return bodies_row(int(bench::size(8192, 2048, 300))); }},
       {"n-body, many", [] { return bodies_row(int(bench::size(131072, 16384, 700))); }}});
}
