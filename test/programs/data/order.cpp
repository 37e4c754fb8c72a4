// Program order holds among loops, tasks, graphs and threads.
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <future>
#include <numeric>
#include <span>
#include <string_view>
#include <thread>
#include <vector>

namespace {

void scale_and_add(pcc::buffer<long>& to, long scale, const pcc::buffer<long>& from) {
  [[parallel]] for (std::size_t i = 0; i < to.size(); ++i)
    to[i] = scale * to[i] + from[i];
}

long sum(const pcc::buffer<long>& values) {
  long total = 0;
  [[parallel]] for (const long value : values)
    total += value;
  return total;
}

void a_launch_returns_at_once_with_its_scalars() {
  pcc::buffer<long> input(100), output(100), copy(100);
  std::promise<void> gate;
  pcc::host_task(pcc::out(input), [open = gate.get_future()](std::span<long> values) {
    open.wait();
    std::iota(values.begin(), values.end(), 0);
  });
  long offset = 5;
  const auto shift = [&] {
    [[parallel]] for (int i = 0; i < 100; ++i)
      output[i] = input[i] + offset;
  };
  shift();
  offset = 0;
  std::promise<long> seen;
  std::future<long> last = seen.get_future();
  pcc::host_task(pcc::in(output), [seen = std::move(seen)](auto values) mutable { seen.set_value(values[99]); });
  input = {}; // Work on it is still queued.
  gate.set_value();
  pcc::stream_task(pcc::in(output.slice(50, 50)), pcc::out(copy.slice(0, 50)),
                   [](pcc::stream& stream, auto from, auto to) { stream.copy(to, from); });
  REQUIRE(last.get() == 104 && copy[0] == 55 && copy[50] == 0);
}

void a_failure_is_thrown_once() {
  pcc::buffer<long> input(10), output(10);
  pcc::host_task(pcc::out(input), [](std::span<long>) { throw std::runtime_error("no input"); });
  try {
    scale_and_add(output, 1, input);
    sum(output);
    REQUIRE(false);
  } catch (const pcc::error& failure) {
    REQUIRE(std::string_view(failure.what()).ends_with("no input"));
  }
  pcc::wait();
}

void a_graph_does_what_its_callable_does() {
  const auto work = [](pcc::buffer<long>& a, pcc::buffer<long>& b, int round) {
    for (int k = 0; k < 4 + round / 6; ++k) {
      pcc::buffer<long> temporary(a.size());
      scale_and_add(temporary, 1, a);
      scale_and_add(a, round % 3 - 1, b);
      scale_and_add(b, 0, temporary);
    }
    if (round % 4 == 3) b[1] = a[0] % 7;
    scale_and_add(a, -1, b);
    return round % 5 == 4 ? sum(a) : 0;
  };
  pcc::graph graph{work};
  pcc::buffer<long> a(500, 1), b(500, 2), plain_a(500, 1), plain_b(500, 2);
  for (int round = 0; round < 12; ++round) {
    const bool swapped = round % 2 == 1;
    const long returned = graph(swapped ? b : a, swapped ? a : b, round);
    REQUIRE(returned == work(swapped ? plain_b : plain_a, swapped ? plain_a : plain_b, round));
  }
  for (int i = 0; i < 500; ++i) REQUIRE(a[i] == plain_a[i] && b[i] == plain_b[i]);
}

void threads_share_data() {
  constexpr int threads = 4, each = 1001;
  const pcc::buffer<long> ones(each, 1);
  pcc::buffer<long> shared(threads * each);
  std::vector<char> interleaved(threads * each);
  {
    std::vector<std::jthread> team;
    for (int t = 0; t < threads; ++t)
      team.emplace_back([&, t] {
        pcc::buffer<long> own(each);
        for (int round = 0; round < 20; ++round) {
          scale_and_add(own, 1, ones);
          [[parallel]] for (int i = 0; i < each; ++i) {
            shared[t * each + i] += own[i];
            interleaved[i * threads + t] += 1;
          }
        }
      });
  }
  REQUIRE(sum(shared) == 210L * threads * each && interleaved == std::vector<char>(threads * each, 20));
}

} // namespace

int main() {
  a_launch_returns_at_once_with_its_scalars();
  a_failure_is_thrown_once();
  a_graph_does_what_its_callable_does();
  threads_share_data();
}
