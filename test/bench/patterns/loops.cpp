// Stencils, accesses that depend on data, and a loop that is all arithmetic.
#include "../harness.hpp"
#include "peers.hpp"

namespace {

using floats = pcc::buffer<float>;
using ints = pcc::buffer<int>;

void five_points(floats& out, const floats& a, int n) {
  [[parallel]] for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      out[i * n + j] =
          0.2F * (a[i * n + j] + a[i * n + j - 1] + a[i * n + j + 1] + a[(i - 1) * n + j] + a[(i + 1) * n + j]);
}

void seven_points(floats& out, const floats& a, int n) {
  [[parallel]] for (int i = 1; i < n - 1; ++i)
    for (int j = 1; j < n - 1; ++j)
      for (int k = 1; k < n - 1; ++k) {
        const int at = (i * n + j) * n + k;
        out[at] = 0.2F * (a[at] + a[at - 1] + a[at + 1] + a[at - n] + a[at + n] + a[at - n * n] + a[at + n * n]);
      }
}

void histogram(pcc::buffer<unsigned>& bins, const pcc::buffer<unsigned char>& bytes) {
  [[parallel]] for (int bin = 0; bin < 256; ++bin)
    bins[bin] = 0;
  [[parallel]] for (std::size_t i = 0; i < bytes.size(); ++i)
    ++bins[bytes[i]];
}

void sparse_times_vector(floats& y, const ints& start, const ints& column, const floats& entry, const floats& x) {
  const int rows = int(y.size());
  [[parallel]] for (int r = 0; r < rows; ++r) {
    float sum = 0;
    for (int k = start[r]; k < start[r + 1]; ++k) sum += entry[k] * x[column[k]];
    y[r] = sum;
  }
}

void periodogram(pcc::buffer<double>& power, const pcc::buffer<double>& time, const pcc::buffer<double>& value) {
  const int frequencies = int(power.size()), points = int(time.size());
  const double *times = time.data(), *values = value.data();
  [[parallel]] for (int f = 0; f < frequencies; ++f)
    power[f] = power_at(f, times, values, points);
}

/// On a GPU the peer only copies, so it sets the speed of memory.
bench::result stencil_row(int rank, int n) {
  const std::vector<int> pitches = rank == 2 ? std::vector{1, n} : std::vector{1, n, n * n};
  const std::size_t count = std::size_t(pitches.back()) * n;
  auto a = bench::random_floats(count);
  bench::data out{std::vector<float>(count, 9)};
  const bench::times times = bench::compare([&] { (rank == 2 ? five_points : seven_points)(out.ours, a.ours, n); },
                                            [&] { peer_stencil(out.theirs.data(), a.theirs.data(), n, rank); });
  const auto wanted = [&](int at) {
    double sum = a.values[at];
    for (const int pitch : pitches) {
      if (const int place = at / pitch % n; place == 0 || place == n - 1) return 9.0;
      sum += double(a.values[at - pitch]) + a.values[at + pitch];
    }
    return 0.2 * sum;
  };
  if (bench::peer::is_gpu()) bench::check("pcc", out.ours.view(), wanted, 1e-6);
  else out.check(wanted, 1e-6);
  return {bench::on_gpu("a device copy"), 8.0 * count, "GB/s", times};
}

bench::result histogram_row() {
  const std::size_t n = bench::size(1 << 29, 1 << 26, 200'003);
  const bench::data bytes(bench::random_values<unsigned char>(n, 0, 256));
  bench::data bins{std::vector<unsigned>(256, 7)};
  const bench::times times = bench::compare([&] { histogram(bins.ours, bytes.ours); },
                                            [&] { peer_histogram(bins.theirs.data(), bytes.theirs.data(), n); });
  std::vector<double> wanted(256);
  for (const unsigned char byte : bytes.values) ++wanted[byte];
  bins.check([&](std::size_t bin) { return wanted[bin]; }, 0);
  return {bench::on_gpu("CUB"), 1.0 * n, "GB/s", times};
}

/// Rows of 0 to 63 entries, in increasing columns that lie near the diagonal.
bench::result sparse_row() {
  const int rows = int(bench::size(1 << 22, 1 << 20, 5001));
  std::vector<int> starts{0}, columns;
  for (int r = 0; r < rows; ++r) {
    int column = std::max(0, r - 512);
    for (int left = int(64 * bench::random_fraction()); left > 0; --left) {
      column += 1 + int(32 * bench::random_fraction());
      if (column < rows) columns.push_back(column);
    }
    starts.push_back(int(columns.size()));
  }
  const int count = starts.back();
  const bench::data start(std::move(starts)), column(std::move(columns));
  auto entry = bench::random_floats(count), x = bench::random_floats(rows), y = bench::poison(rows);
  const bench::times times =
      bench::compare([&] { sparse_times_vector(y.ours, start.ours, column.ours, entry.ours, x.ours); },
                     [&] {
                       peer_sparse(y.theirs.data(), start.theirs.data(), column.theirs.data(), entry.theirs.data(),
                                   x.theirs.data(), rows, count);
                     });
  const auto wanted = [&](std::size_t r) {
    double sum = 0;
    for (int k = start.values[r]; k < start.values[r + 1]; ++k)
      sum += double(entry.values[k]) * x.values[column.values[k]];
    return sum;
  };
  y.check(wanted, 1e-4);
  return {bench::on_gpu("cuSPARSE"), 8.0 * count + 12.0 * rows, "GB/s", times};
}

bench::result period_row() {
  const int frequencies = int(bench::size(1 << 20, 20'000, 301)), points = 280;
  const bench::data time(bench::random_values<double>(points, 0, 2000)), value(bench::random_values<double>(points));
  bench::data power{std::vector<double>(frequencies, NAN)};
  const bench::times times = bench::compare(
      [&] { periodogram(power.ours, time.ours, value.ours); },
      [&] { peer_periodogram(power.theirs.data(), time.theirs.data(), value.theirs.data(), frequencies, points); });
  // Every 64th frequency, since the serial loop takes seconds for all.
  const std::vector<double> theirs = power.theirs.fetch();
  power.check(
      [&](int f) { return f % 64 == 0 ? power_at(f, time.values.data(), value.values.data(), points) : theirs[f]; },
      1e-7);
  return {bench::on_gpu("a thread a frequency"), 1.0 * frequencies * points, "Gterm/s", times};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"5-point stencil", [] { return stencil_row(2, int(bench::size(16384, 8192, 203))); }},
                     {"7-point stencil", [] { return stencil_row(3, int(bench::size(512, 384, 35))); }},
                     {"histogram", histogram_row},
                     {"sparse matrix times vector", sparse_row},
                     {"period search", period_row}});
}
