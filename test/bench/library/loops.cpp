// Nests from machine learning and imaging, as a user would write them, beside the vendor's libraries.
#include "../harness.hpp"
#include "peers.hpp"

#include <numeric>

#define PARALLEL [[parallel]]
#define PARALLEL_NEST [[parallel]]

namespace {

#include "nests.inc"

int arg_max(const float* a, int n) {
  float most = -INFINITY;
  int row = 0, column = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      if (a[i * n + j] > most) most = a[i * n + j], row = i, column = j;
  return row * n + column;
}

void scatter_add(pcc::buffer<float>& bins, const int* keys, const float* weights, int count) {
  [[parallel]] for (int i = 0; i < count; ++i)
    bins[keys[i]] += weights[i];
}

/// Compares some thousands of pcc's results with `exact`, and all the others with the peer's.
template <class Exact> void check_samples(bench::data<float>& out, const Exact& exact, double tolerance) {
  const std::vector<float> theirs = out.theirs.fetch();
  const int spacing = int(theirs.size() / 2048) | 1;
  out.check([&](int at) { return at % spacing == 0 ? exact(at) : theirs[at]; }, tolerance);
}

/// For a row whose peer on a GPU computes something else.
template <class Exact> void check_all(bench::data<float>& out, const Exact& exact, double tolerance) {
  if (bench::peer::is_gpu()) bench::check("pcc", out.ours.view(), exact, tolerance);
  else out.check(exact, tolerance);
}

template <class Term> double sum_of(int count, const Term& term) {
  double sum = 0;
  for (int k = 0; k < count; ++k) sum += term(k);
  return sum;
}

bench::result convolution_row() {
  const layer_shape shape{int(bench::size(32, 2, 2)), int(bench::size(128, 128, 24)), int(bench::size(56, 56, 11))};
  const int channels = shape.channels, side = shape.side, area = side * side, count = shape.images * channels * area;
  auto in = bench::random_floats(count), weights = bench::random_floats(9UL * channels * channels);
  auto out = bench::poison(count);
  const bench::times times =
      bench::compare([&] { convolve(out.ours.data(), in.ours.data(), weights.ours.data(), shape); },
                     [&] { peer::convolve(out.theirs.data(), in.theirs.data(), weights.theirs.data(), shape); });
  const auto exact = [&](int at) {
    return sum_of(9 * channels, [&](int k) {
      const int row = at % area / side + k / 3 % 3 - 1, column = at % side + k % 3 - 1;
      if (std::min(row, column) < 0 || std::max(row, column) >= side) return 0.0;
      const int plane = at / area / channels * channels + k / 9;
      return double(in.values[plane * area + row * side + column]) *
             weights.values[at / area % channels * channels * 9 + k];
    });
  };
  check_samples(out, exact, 2e-3);
  return {bench::on_gpu("cuDNN"), 18.0 * channels * count, "GFLOP/s", times};
}

bench::result attention_row() {
  const int heads = int(bench::size(96, 4, 1)), count = heads * sequence * head_size;
  auto q = bench::random_floats(count), k = bench::random_floats(count), v = bench::random_floats(count);
  auto out = bench::poison(count);
  const bench::times times = bench::compare(
      [&] { attend(out.ours.data(), q.ours.data(), k.ours.data(), v.ours.data(), heads); },
      [&] { peer::attend(out.theirs.data(), q.theirs.data(), k.theirs.data(), v.theirs.data(), heads); });
  const auto exact = [&](int at) {
    const int own = at - at % head_size, head = at - at % (sequence * head_size);
    double total = 0;
    const double sum = sum_of(sequence, [&](int j) {
      const int other = head + j * head_size;
      const double weight =
          std::exp(sum_of(head_size, [&](int d) { return q.values[own + d] * k.values[other + d]; }) / 8);
      total += weight;
      return weight * v.values[other + at - own];
    });
    return sum / total;
  };
  check_samples(out, exact, 1e-5);
  return {bench::on_gpu("two cuBLAS products and a softmax"), 4.0 * sequence * count, "GFLOP/s", times};
}

/// Rounding may decide between two centres, so each side's choice must be as near as the other's.
bench::result nearest_row() {
  const int count = int(bench::size(1 << 20, 1 << 15, 512)), choices = 256, length = 64;
  auto points = bench::random_floats(1UL * count * length), centres = bench::random_floats(1UL * choices * length);
  bench::data labels{std::vector<int>(count)};
  const bench::times times = bench::compare(
      [&] { nearest(labels.ours.data(), points.ours.data(), centres.ours.data(), count, choices, length); },
      [&] {
        peer::nearest(labels.theirs.data(), points.theirs.data(), centres.theirs.data(), count, choices, length);
      });
  const auto distance = [&](int i, int c) {
    return sum_of(
        length, [&](int d) { return std::pow(points.values[i * length + d] - centres.values.at(c * length + d), 2); });
  };
  const std::vector<int> theirs = labels.theirs.fetch();
  std::vector<double> found;
  for (const int label : labels.ours.view()) found.push_back(distance(int(found.size()), label));
  bench::check("pcc", found, [&](int i) { return distance(i, theirs[i]); }, 1e-3);
  return {bench::on_gpu("a cuBLAS product and an arg-min"), 2.0 * count * choices * length, "GFLOP/s", times};
}

bench::result softmax_row() {
  const int rows = int(bench::size(32768, 2048, 9)), length = 4096;
  auto in = bench::random_floats(1UL * rows * length), out = bench::poison(1UL * rows * length);
  const bench::times times = bench::compare([&] { softmax(out.ours.data(), in.ours.data(), rows, length); },
                                            [&] { peer::softmax(out.theirs.data(), in.theirs.data(), rows, length); });
  std::vector<double> totals(rows);
  for (int i = 0; i < rows; ++i) totals[i] = sum_of(length, [&](int j) { return std::exp(in.values[i * length + j]); });
  check_all(out, [&](int at) { return std::exp(in.values[at]) / totals[at / length]; }, 1e-8);
  return {bench::on_gpu("a device copy"), 8.0 * rows * length, "GB/s", times};
}

int side() { return int(bench::size(16384, 8192, 301)); }

bench::result arg_max_row() {
  const int n = side();
  auto a = bench::random_floats(1UL * n * n);
  std::vector<int> found(2);
  const bench::times times = bench::compare([&] { found[0] = arg_max(a.ours.data(), n); },
                                            [&] { found[1] = peer::arg_max(a.theirs.data(), n); });
  const auto wanted = double(std::ranges::max_element(a.values) - a.values.begin());
  bench::check("pcc or the peer", found, [&](int /*side*/) { return wanted; }, 0);
  return {bench::on_gpu("CUB"), 4.0 * n * n, "GB/s", times};
}

using image_loop = void(float* out, const float* in, int n);

/// `exact` makes the results of the input and its side.
template <class Exact>
bench::result image_row(image_loop* ours, image_loop* theirs, const char* on_gpu, const Exact& exact,
                        double tolerance) {
  const int n = side();
  auto in = bench::random_floats(1UL * n * n), out = bench::poison(1UL * n * n);
  const bench::times times = bench::compare([&] { ours(out.ours.data(), in.ours.data(), n); },
                                            [&] { theirs(out.theirs.data(), in.theirs.data(), n); });
  check_all(out, exact(in.values, n), tolerance);
  return {bench::on_gpu(on_gpu), 8.0 * n * n, "GB/s", times};
}

bench::result running_sums_row() {
  const auto exact = [](std::vector<float> sums, int n) {
    for (auto row = sums.begin(); row != sums.end(); row += n) std::inclusive_scan(row, row + n, row, std::plus(), 0.0);
    return [sums = std::move(sums)](int at) { return sums[at]; };
  };
  return image_row(running_sums, peer::running_sums, "CUB's scan of the whole", exact, 1e-2);
}

bench::result blur_row() {
  const auto exact = [](const std::vector<float>& in, int n) {
    return [&in, n](int at) {
      const auto inside = [&](int place) { return std::clamp(place - 2, 0, n - 1); };
      return sum_of(25, [&](int k) { return in[inside(at / n + k / 5) * n + inside(at % n + k % 5)]; }) / 25;
    };
  };
  return image_row(blur, peer::blur, "a device copy", exact, 1e-6);
}

bench::result periodic_row() {
  const auto exact = [](const std::vector<float>& in, int n) {
    return [&in, n](int at) {
      const auto near = [&](int down, int across) { return in[(at / n + n + down) % n * n + (at + n + across) % n]; };
      return 0.2 * (double(in[at]) + near(0, 1) + near(0, -1) + near(1, 0) + near(-1, 0));
    };
  };
  return image_row(periodic, peer::periodic, "a device copy", exact, 1e-6);
}

/// Whole numbers keep the positions exact, however many steps the timing takes.
bench::result structs_row() {
  const int count = int(bench::size(1 << 25, 1 << 23, 1024));
  bench::data all{std::vector<particle>(count, {0, 0, 0, 5, 1, 2, 3, 7})};
  float steps = 0;
  const bench::times times = bench::compare([&] { ++steps, drift(all.ours.data(), count, 1); },
                                            [&] { peer::drift(all.theirs.data(), count, 0); });
  std::vector<float> sums;
  for (const particle& p : all.ours.view()) sums.push_back(p.x + 2 * p.y + 4 * p.z + p.mass);
  bench::check("pcc", sums, [&](int /*at*/) { return 17 * steps + 5; }, 0);
  return {bench::on_gpu("the same bytes in place"), 2.0 * sizeof(particle) * count, "GB/s", times};
}

/// Each call adds the same whole numbers again.
bench::result scatter_row() {
  const int count = int(bench::size(1 << 26, 1 << 24, 1 << 18)), size = 1 << 17;
  const bench::data keys(bench::random_values<int>(count, 0, size));
  const bench::data weights(std::vector<float>(count, 1));
  bench::data bins{std::vector<float>(size)};
  double ours = 0, theirs = 0;
  const bench::times times = bench::compare(
      [&] { ++ours, scatter_add(bins.ours, keys.ours.data(), weights.ours.data(), count); },
      [&] { ++theirs, peer::scatter_add(bins.theirs.data(), keys.theirs.data(), weights.theirs.data(), count); });
  std::vector<double> once(size);
  for (const int key : keys.values) ++once[key];
  bench::check("pcc", bins.ours.view(), [&](int bin) { return ours * once[bin]; }, 0);
  bench::check("the peer", bins.theirs.fetch(), [&](int bin) { return theirs * once[bin]; }, 0);
  return {bench::peer::is_gpu() ? "atomicAdd" : "the serial loop", 8.0 * count, "GB/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"convolution", convolution_row},
                     {"attention", attention_row},
                     {"nearest centre", nearest_row},
                     {"softmax of rows", softmax_row},
                     {"arg-max over two loops", arg_max_row},
                     {"running sum along rows", running_sums_row},
                     {"blur with clamped edges", blur_row},
                     {"periodic stencil", periodic_row},
                     {"fields of structs", structs_row},
                     {"scatter-add", scatter_row}});
}
