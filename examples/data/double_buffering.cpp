/// Double buffering: keep the device busy while the host prepares the next batch.
///
/// Uses pcc::buffer for data that stays on the device, pcc::host_task to fill one input, and pcc::graph to run the same
/// kernel on either input. The task and the graph touch different buffers, so they overlap without any explicit wait.
/// The argument is the size of a buffer in MiB.
///
/// Run:  tools/run examples/data/double_buffering.cpp 16
/// See:  docs/data.md
#include "../stopwatch.hpp"

#include <pcc/pcc.hpp>

#include <cstdio>
#include <cstdlib>
#include <span>

int main(int argc, char** argv) {
  char* rest = nullptr;
  const long mebibytes = argc == 2 ? std::strtol(argv[1], &rest, 10) : 0;
  if (mebibytes <= 0 || mebibytes > 1 << 20 || *rest != '\0') {
    std::fputs("usage: double_buffering MEBIBYTES\n", stderr);
    return 1;
  }
  const std::size_t n = (mebibytes << 20) / sizeof(long);
  constexpr long batches = 10;

  pcc::buffer<long> even(n), odd(n), total(n);
  pcc::graph accumulate{[&](const pcc::buffer<long>& input) {
    [[parallel]] for (std::size_t i = 0; i < n; ++i)
      total[i] += input[i];
  }};

  const double time = milliseconds([&] {
    for (long batch = 0; batch < batches; ++batch) {
      pcc::buffer<long>& input = batch % 2 == 0 ? even : odd;
      pcc::host_task(pcc::out(input), [batch](std::span<long> values) {
        for (std::size_t i = 0; i < values.size(); ++i) values[i] = batch * long(i);
      });
      accumulate(input);
    }
    pcc::wait();
  });

  const auto sums = total.view();
  bool right = true;
  for (std::size_t i = 0; i < n; ++i) right = right && sums[i] == batches * (batches - 1) / 2 * long(i);
  std::printf("%ld batches of %ld MiB in %.0f ms: %s\n", batches, mebibytes, time, right ? "right" : "wrong");
  return right ? 0 : 1;
}
