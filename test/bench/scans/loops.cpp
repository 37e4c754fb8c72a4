// Scans, filters, a search that stops, and sorts, beside the libraries that people use for them.
// FLAGS: --stdpar
// ENV: PCC_TRACKING=on
#include "../harness.hpp"
#include "peers.hpp"

#include <execution>
#include <numeric>

namespace {

int elements() { return int(bench::size(1 << 28, 1 << 25, 20'000)); }
std::string library(const std::string& on_gpu) { return bench::peer::is_gpu() ? on_gpu : "libstdc++ with TBB"; }

void prefix_sum(int* sums, const int* x, int n) {
  int sum = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    sums[i] = sum += x[i];
}

int filter(pcc::buffer<int>& kept, const int* x, int n) {
  int count = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] % 2 == 0) kept[count++] = x[i];
  return count;
}

long pipeline(pcc::buffer<int>& kept, const int* x, int n) {
  int count = 0;
  long sum = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    if (const int mapped = scramble()(x[i]); mapped % 2 == 0) sum += kept[count++] = mapped;
  return sum;
}

int find(const int* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    if (x[i] < 0) return i;
  return n;
}

void require(bool holds) {
  if (!holds) throw std::runtime_error("a result is wrong");
}

bench::result prefix_sum_row() {
  const int n = elements();
  const bench::data x(bench::random_values<int>(n, 0, 4));
  bench::data sums{std::vector<int>(n)};
  const bench::times times = bench::compare([&] { prefix_sum(sums.ours.data(), x.ours.data(), n); },
                                            [&] { peer_prefix_sum(sums.theirs.data(), x.theirs.data(), n); });
  std::inclusive_scan(x.values.begin(), x.values.end(), sums.values.begin());
  sums.check([&](std::size_t i) { return sums.values[i]; }, 0);
  return {library("CUB"), 8.0 * n, "GB/s", times};
}

bench::result filter_row(bool is_pipeline) {
  const int n = elements();
  bench::data x(bench::random_values<int>(n, 0, 1 << 20));
  bench::data kept{std::vector<int>(n)};
  const bench::peer_array<int> mapped(kept.values);
  long ours = 0, theirs = 0;
  const bench::times times = bench::compare(
      [&] { ours = is_pipeline ? pipeline(kept.ours, x.ours.data(), n) : filter(kept.ours, x.ours.data(), n); },
      [&] {
        theirs = is_pipeline ? peer_pipeline(mapped.data(), kept.theirs.data(), x.theirs.data(), n)
                             : peer_filter(kept.theirs.data(), x.theirs.data(), n);
      });
  if (is_pipeline) std::ranges::transform(x.values, x.values.begin(), scramble());
  std::ranges::copy_if(x.values, kept.values.begin(), is_even());
  kept.check([&](std::size_t i) { return kept.values[i]; }, 0);
  require(ours == theirs);
  return {library(is_pipeline ? "three calls of Thrust" : "CUB"), 6.0 * n, "GB/s", times};
}

bench::result find_row() {
  const int n = elements();
  std::vector<int> values(n, 1);
  values[n / 2] = -1;
  const bench::data x(std::move(values));
  int ours = 0, theirs = 0;
  const bench::times times =
      bench::compare([&] { ours = find(x.ours.data(), n); }, [&] { theirs = peer_find(x.theirs.data(), n); });
  require(ours == n / 2 && theirs == n / 2);
  return {library("Thrust"), 2.0 * n, "GB/s", times};
}

/// Both sides sort a copy, and the sorts are stable, so they must agree in every byte.
template <class T, class Less> bench::result sort_row(std::vector<T> values, Less less, const std::string& peer) {
  const int n = int(values.size());
  const bench::data x(std::move(values));
  bench::data sorted{std::vector<T>(n)};
  const bench::times times = bench::compare(
      [&] {
        T* const first = sorted.ours.data();
        std::stable_sort(std::execution::par, first,
                         std::copy(std::execution::par, x.ours.data(), x.ours.data() + n, first), less);
      },
      [&] { peer_sort(sorted.theirs.data(), x.theirs.data(), n); });
  const std::vector<T> theirs = sorted.theirs.fetch();
  const auto ours = sorted.ours.view();
  require(std::ranges::is_sorted(theirs, less) &&
          std::ranges::equal(std::as_bytes(std::span(theirs)), std::as_bytes(std::span(ours.begin(), ours.end()))));
  return {library(peer), 2.0 * sizeof(T) * n, "GB/s", times};
}

std::vector<int> random_keys() { return bench::random_values<int>(bench::size(1 << 28, 1 << 22, 5000), -2e9, 2e9); }

bench::result record_sort_row() {
  std::vector<record> records;
  for (const int key : random_keys()) records.push_back({key, int(records.size())});
  return sort_row(std::move(records), by_key(), "CUB's merge sort");
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"prefix sum", prefix_sum_row},
                     {"filter that keeps half", [] { return filter_row(false); }},
                     {"map, filter and sum", [] { return filter_row(true); }},
                     {"first hit, at the middle", find_row},
                     {"sort of 32-bit keys", [] { return sort_row(random_keys(), std::less<>(), "CUB's radix sort"); }},
                     {"sort of structs", record_sort_row}});
}
