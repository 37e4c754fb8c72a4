// OpenMP programs whose time on the CPU would go to pcc's own work: teams, inspectors, gathering and tracking.
// FLAGS: --openmp -fopenmp
#include "../harness.hpp"
#include "peers.hpp"

#include <sys/resource.h>
#include <sys/wait.h>
#include <unistd.h>

#include <array>
#include <numeric>

// The C library's own, which pcc does not see.
extern "C" void* direct_malloc(std::size_t bytes) __asm__("__libc_malloc");
extern "C" void direct_free(void* memory) __asm__("__libc_free");

namespace {
namespace ours {
#include "kernels.inc"
} // namespace ours

using reals = std::vector<double>;

/// The first results must agree. Both sides are then timed on one copy, since its place in memory changes the speed.
template <class Data, class Ours, class Theirs>
bench::result race(const Data& start, double elements, const Ours& our_work, const Theirs& their_work) {
  Data our_data = start, their_data = start;
  our_work(our_data), their_work(their_data);
  if constexpr (std::is_same_v<Data, reals>)
    bench::check("pcc", our_data, [&](std::size_t i) { return their_data[i]; }, 1e-12);
  else if (our_data != their_data) throw std::runtime_error("the two sides disagree");
  return {"OpenMP", elements * 1e3, "Melement/s",
          bench::compare_apart([&] { our_work(our_data); }, [&] { their_work(our_data); })};
}

bench::result region_row() {
  constexpr int steps = 100;
  const int n = int(bench::size(0, 1 << 18, 5000));
  return race(
      bench::random_values<double>(2L * n), 2.0 * steps * n,
      [&](reals& both) { ours::relax_in_region(both.data(), &both[n], n, steps); },
      [&](reals& both) { theirs::relax_in_region(both.data(), &both[n], n, steps); });
}

bench::result sparse_row() {
  const int rows = int(bench::size(0, 1 << 18, 5000));
  std::vector<int> starts = bench::random_values<int>(rows + 1, 0, 64);
  std::exclusive_scan(starts.begin(), starts.end(), starts.begin(), 0);
  const std::vector<int> columns = bench::random_values<int>(starts.back(), 0, rows);
  const reals values = bench::random_values<double>(starts.back()), x = bench::random_values<double>(rows);
  const auto with = [&](auto product) {
    return [&, product](reals& y) { product(starts.data(), columns.data(), values.data(), x.data(), y.data(), rows); };
  };
  return race(reals(rows), starts.back(), with(ours::sparse_product), with(theirs::sparse_product));
}

bench::result wavefront_row() {
  const int n = int(bench::size(0, 2000, 100));
  return race(
      bench::random_values<double>(std::size_t(n) * n), double(n) * n,
      [&](reals& table) { ours::wavefront(table.data(), n); },
      [&](reals& table) { theirs::wavefront(table.data(), n); });
}

bench::result nested_row() {
  const std::size_t rows = bench::size(0, 4096, 50), length = 1000;
  const std::vector from(rows, bench::random_values<double>(length));
  return race(
      std::vector(rows, reals(length)), double(rows * length), [&](auto& to) { ours::add_rows(from, to); },
      [&](auto& to) { theirs::add_rows(from, to); });
}

bench::result column_row() {
  const int rows = int(bench::size(0, 20'000, 300)), columns = 200;
  return race(
      bench::random_values<double>(std::size_t(rows) * columns), double(rows) * columns,
      [&](reals& table) { ours::update_columns(table.data(), rows, columns); },
      [&](reals& table) { theirs::update_columns(table.data(), rows, columns); });
}

bench::result launch_a_row() {
  const std::size_t rows = bench::size(0, 60'000, 50), length = 100;
  return race(std::vector(rows, reals(length)), double(rows * length), ours::fill_each_row, theirs::fill_each_row);
}

bench::result allocation_row() {
  constexpr std::size_t count = 1000;
  const auto churn = [](auto allocate, auto release) {
    return [=] {
      std::array<void* volatile, 16> live{};
      for (std::size_t k = 0; k < count + live.size(); ++k) {
        release(live[k % live.size()]);
        live[k % live.size()] = k < count ? allocate(16 + k % 200) : nullptr;
      }
    };
  };
  return {
      "glibc", count * 1e6, "pairs/ms",
      bench::compare(
          churn([](std::size_t bytes) { return std::malloc(bytes); }, [](void* memory) { std::free(memory); }),
          churn([](std::size_t bytes) { return direct_malloc(bytes); }, [](void* memory) { direct_free(memory); }))};
}

/// It comes first: the child of a process that has run OpenMP's threads would wait for them.
bench::result peak_memory_row() {
  const auto peak_of = [](double (*work)(std::size_t)) {
    if (fork() == 0) _exit(std::abs(work(bench::size(0, 1 << 24, 10'000)) - std::pow(1.5, 8)) < 1e-12 ? 0 : 1);
    int status = -1;
    rusage used{};
    if (wait3(&status, 0, &used) < 0 || status != 0) throw std::runtime_error("a side gave a wrong result");
    return double(used.ru_maxrss) * 1024;
  };
  return {"OpenMP", 1e18, "runs/GB", {peak_of(ours::steps_with_temporaries), peak_of(theirs::steps_with_temporaries)}};
}

} // namespace

int main(int argc, char** argv) {
  return bench::run(argc, argv,
                    {{"peak memory", peak_memory_row},
                     {"loops in a region", region_row},
                     {"sparse product on bare pointers", sparse_row},
                     {"wavefront of small launches", wavefront_row},
                     {"vector of vectors", nested_row},
                     {"column update", column_row},
                     {"a launch for each row", launch_a_row},
                     {"small malloc and free", allocation_row}});
}
