// Host tasks, stream tasks and graphs.
#include "fixture.hpp"

#include <latch>
#include <thread>

namespace pcc::test {
namespace {

TEST_P(any_device, a_loop_that_waits_for_a_task_returns_at_once) {
  buffer<unsigned> input(100), total(100);
  std::latch released(1);
  for (unsigned batch = 1; batch <= 3; ++batch) {
    host_task(out(input), [&released, batch](std::span<unsigned> values) {
      released.wait();
      std::ranges::fill(values, batch);
    });
    elementwise(input, total, 10, 0).launch();
  }
  released.count_down();
  EXPECT_EQ(contents(total), numbers(100, 123));
  wait();
}

TEST_P(any_device, tasks_on_different_slices_run_at_the_same_time) {
  buffer<unsigned> data(8);
  std::latch all_there(4);
  for (unsigned k = 0; k < 3; ++k)
    host_task(inout(data.slice(2 * k, 2)), [&all_there, k](std::span<unsigned> part) {
      all_there.arrive_and_wait();
      part[1] = k + 1;
    });
  data[7] = 4;
  all_there.arrive_and_wait();
  wait();
  EXPECT_EQ(contents(data), (numbers{0, 1, 0, 2, 0, 3, 0, 4}));
}

TEST_P(any_device, a_buffer_may_end_while_work_on_it_is_queued) {
  buffer<unsigned> result(10);
  std::latch ended(1);
  {
    buffer<unsigned> temporary(10);
    host_task(out(temporary), [&](std::span<unsigned> values) { ended.wait(), std::ranges::fill(values, 6); });
    elementwise(temporary, result, 0, 1).launch();
  }
  ended.count_down();
  wait();
  EXPECT_EQ(contents(result), numbers(10, 7));
}

TEST(tasks, a_thread_cannot_run_ahead_of_its_tasks_without_limit) {
  constexpr int count = 40'000;
  buffer<unsigned> order(1);
  std::atomic<int> submitted = 0;
  int seen = 0;
  host_task(out(order), [&](std::span<unsigned> /*values*/) {
    for (int before = -1; before != submitted; std::this_thread::sleep_for(std::chrono::milliseconds(50)))
      before = submitted;
    seen = submitted;
  });
  for (; submitted < count; ++submitted) host_task(inout(order), [](std::span<unsigned> values) { ++values[0]; });
  EXPECT_EQ(order[0], count);
  EXPECT_LT(seen, count);
}

TEST_P(any_device, a_task_may_run_loops_on_what_it_was_given) {
  buffer<unsigned> data(10, 1);
  host_task(inout(data), [](std::span<unsigned> values) {
    sample_loop{.in = values.data(), .out = values.data(), .rows = 10, .add = 2}.launch();
    values[0] *= 2;
  });
  EXPECT_EQ(contents(data.slice(0, 2)), (numbers{6, 3}));
}

TEST_P(any_device, a_failed_task_is_reported_once_by_whatever_needs_its_result) {
  buffer<unsigned> source(10), derived(10), unrelated(10);
  std::latch submitted(1);
  host_task(out(source), [&](std::span<unsigned>) { submitted.wait(), throw std::runtime_error("no such file"); });
  elementwise(source, derived, 0, 1).launch();
  submitted.count_down();
  EXPECT_EQ(unrelated[0], 0);
  EXPECT_EQ(error_of([&] { (void)derived[0]; }), "a host task failed: no such file");
  EXPECT_EQ(error_of(wait), "no error");

  host_task([] { throw 1; });
  EXPECT_THAT(error_of(wait), HasSubstr("a host task failed"));
  EXPECT_EQ(error_of(wait), "no error");
}

TEST_P(any_device, a_stream_task_copies_in_order_with_loops) {
  buffer<unsigned> from(100), to(100);
  elementwise(from, from, 0, 3).launch();
  const auto copy = [](stream& queue, auto source, auto target) { queue.copy(target, source); };
  stream_task(in(from.slice(0, 10)), out(to.slice(5, 10)), copy);
  elementwise(to, to, 0, 1).launch();
  EXPECT_EQ(contents(to.slice(4, 2)), (numbers{1, 4}));
  EXPECT_THAT(error_of([&] { stream_task(in(from), out(to.slice(0, 3)), copy); }), HasSubstr("400 bytes into 12"));
  EXPECT_THAT(error_of([&] { stream_task(in(to.slice(0, 3)), out(to.slice(2, 3)), copy); }), HasSubstr("overlap"));
  EXPECT_EQ(contents(to.slice(4, 2)), (numbers{1, 4}));
}

TEST_P(any_device, a_graph_follows_its_scalars_and_its_buffers) {
  buffer<unsigned> first(10), second(10);
  graph chain{[](buffer<unsigned>& data, unsigned by) {
    for (int k = 0; k < 8; ++k) elementwise(data, data, 0, by).launch();
    return by;
  }};
  for (unsigned by = 1; by <= 5; ++by) EXPECT_EQ(chain(by % 2 == 1 ? first : second, by), by);
  EXPECT_EQ(first[0], 8 * (1 + 3 + 5));
  EXPECT_EQ(second[0], 8 * (2 + 4));
}

TEST_F(simulated, a_graph_that_repeats_is_replayed_and_updated_only_where_it_changed) {
  buffer<unsigned> data(10);
  graph chain{[&](unsigned last) {
    for (unsigned k = 0; k < 13; ++k) elementwise(data, data, 0, k == 12 ? last : 1).launch();
  }};
  for (int warm_up = 0; warm_up < 3; ++warm_up) chain(1);
  const int replays = gpu.replays, updates = gpu.updates;
  chain(1);
  chain(2);
  EXPECT_EQ(gpu.replays - replays, 2);
  EXPECT_EQ(gpu.updates - updates, 1);
  EXPECT_EQ(data[0], 66);
}

TEST_F(simulated, a_graph_writes_its_dependences) {
  buffer<unsigned> a(4), b(4), c(4);
  graph work{[&] {
    host_task(out(a), [](std::span<unsigned> values) { std::ranges::fill(values, 1); });
    elementwise(a, b, 0, 0).launch();
    elementwise(a, c, 0, 0).launch();
    elementwise(b, a, 0, 0).launch();
  }};
  work();
  wait();
  EXPECT_THAT(work.graphviz(),
              AllOf(HasSubstr("0 [label=\"host task\"]"), HasSubstr("1 [label=\"sample\\nsample.cpp:10\"]"),
                    HasSubstr("  0 -> 1;\n  0 -> 2;\n  0 -> 3;\n  1 -> 3;\n  2 -> 3;\n}")));
}

TEST_P(any_device, many_threads_share_buffers_on_a_device_that_is_too_small) {
  constexpr int threads = 6, rounds = 40, length = 500;
  const memory_limit limit(target, 30'000);
  const buffer<unsigned> ones(length, 1);
  buffer<unsigned> shared(threads * length);
  const auto work = [&](int thread) {
    const device_scope scope(id);
    const slice<unsigned> mine = shared.slice(thread * length, length);
    graph twice{[&] { elementwise(ones, mine, 1, 0).launch(), elementwise(ones, mine, 1, 0).launch(); }};
    for (unsigned round = 1; round <= rounds; ++round) {
      numbers plain(length + 30 * round, round);
      buffer<unsigned> own(plain.size());
      sample_loop{.in = plain.data(), .out = address_in(own), .rows = std::int64_t(plain.size())}.launch();
      twice();
      host_task(inout(mine), [](std::span<unsigned> values) { values[0] += 1; });
      EXPECT_EQ(own[0], round);
      if (round % 8 == 0) {
        EXPECT_EQ(mine[length - 1], 2 * round);
      }
    }
    wait();
  };
  {
    std::vector<std::jthread> all(threads);
    for (int thread = 0; thread < threads; ++thread) all[thread] = std::jthread(work, thread);
  }
  for (int thread = 0; thread < threads; ++thread) EXPECT_EQ(shared[thread * length], 3 * rounds);
}

} // namespace
} // namespace pcc::test
