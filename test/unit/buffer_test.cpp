// Buffers, wrapped memory, views, and more data than a device holds.
#include "fixture.hpp"
#include "memory/page_lock.hpp"
#include "memory/tracking.hpp"

#include <sys/wait.h>

namespace pcc::test {
namespace {

static_assert(!std::is_copy_constructible_v<buffer<int>>);
static_assert(std::ranges::contiguous_range<view<int>>);
static_assert(std::is_constructible_v<std::span<int>, view<int>&>);
static_assert(!std::is_constructible_v<std::span<int>, view<int>>);
static_assert(!std::is_convertible_v<view<const int>, std::span<const int>>, "a temporary view makes no span");
static_assert(std::is_same_v<decltype(wrap(std::declval<const numbers&>())), buffer<const unsigned>>);
template <class Range> constexpr bool wraps = requires { wrap(std::declval<Range>()); };
static_assert(wraps<numbers&> && wraps<std::span<int>> && !wraps<numbers>);

constexpr std::int64_t large = 100'000, large_bytes = large * 4;

TEST_P(any_device, buffers_start_as_zeros_or_copies_of_a_value) {
  struct with_default {
    int value = 3;
  };
  EXPECT_EQ(contents(buffer<unsigned>(5)), numbers(5));
  EXPECT_EQ(contents(buffer<unsigned>(700'001, 9)), numbers(700'001, 9));
  EXPECT_EQ(buffer<with_default>(4)[3].value, 3);
  EXPECT_EQ(contents(buffer<unsigned>(0)), numbers());
}

TEST(buffers, bad_sizes_and_indices_throw) {
  buffer<unsigned> data(4);
  EXPECT_EQ(error_of([&] { data[4] = 1; }), "index 4 is out of bounds: the buffer has 4 elements");
  EXPECT_THAT(error_of([&] { (void)data.slice(2, SIZE_MAX); }), HasSubstr("passes the end"));
  EXPECT_THAT(error_of([&] { buffer<unsigned>(SIZE_MAX); }), HasSubstr("cannot hold"));
}

TEST_P(own_memory, zeros_are_made_on_the_device_and_one_element_moves_little) {
  if (!runtime::is_tracking()) GTEST_SKIP() << "this process cannot protect pages";
  const traffic moved;
  buffer<unsigned> data(large);
  elementwise(data, data, 1, 5).launch();
  EXPECT_EQ(data[large / 2], 5);
  EXPECT_EQ(moved.up(), 0);
  EXPECT_LE(moved.down(), 4096);
}

TEST_P(own_memory, a_mere_read_leaves_the_copy_on_the_device_valid) {
  if (!runtime::is_tracking()) GTEST_SKIP() << "this process cannot protect pages";
  buffer<unsigned> data(large);
  elementwise(data, data, 0, 1).launch();
  const traffic moved;
  for (std::size_t i = 0; i < data.size(); ++i) ASSERT_EQ(data[i], 1);
  data[7] = 10;
  elementwise(data, data, 0, 1).launch();
  EXPECT_EQ(moved.down(), large_bytes);
  EXPECT_LE(moved.up(), 4096);
  EXPECT_EQ(data[7], 11);
}

TEST_P(own_memory, overwriting_fetches_nothing) {
  buffer<unsigned> data(large);
  elementwise(data, data, 0, 1).launch();
  const traffic moved;
  std::ranges::fill(data.slice(10, 20).overwrite(), 5);
  elementwise(data, data, 0, 1).launch();
  EXPECT_EQ(moved.down(), 0);
  EXPECT_EQ(moved.up(), 80);
  EXPECT_EQ(contents(data.slice(9, 2)), (numbers{2, 6}));
}

TEST_P(any_device, a_fresh_buffer_keeps_what_was_written_through_its_address) {
  buffer<unsigned> data(large);
  data.data()[large - 1] = 4;
  elementwise(data, data, 0, 1).launch();
  EXPECT_EQ(contents(data.slice(large - 2, 2)), (numbers{1, 5}));
}

TEST_P(any_device, put_and_get_work_every_time) {
  numbers step(8), total(8);
  const auto steps = wrap(std::as_const(step));
  auto totals = wrap(total);
  for (unsigned round = 1; round <= 3; ++round) {
    std::ranges::fill(step, round);
    steps.put();
    sample_loop{.in = step.data(), .out = total.data(), .rows = 8, .keep = 10}.launch();
  }
  totals.get();
  EXPECT_EQ(total, numbers(8, 123));
}

TEST_P(any_device, a_wrap_writes_back_only_what_a_device_wrote) {
  const numbers in = counting(100);
  numbers data(100);
  {
    const auto wrapped = wrap(data);
    sample_loop{.in = in.data(), .out = data.data(), .rows = 100, .mask = 1}.launch();
    data[50] = 7;
  }
  EXPECT_EQ(numbers(&data[49], &data[53]), (numbers{49, 7, 51, 0}));
}

TEST_P(any_device, wraps_do_not_overlap_and_loops_do_not_cross_their_edges) {
  numbers data(100);
  const auto middle = wrap(&data[10], 20);
  EXPECT_THAT(error_of([&] { (void)wrap(data); }), HasSubstr("already wraps"));
  EXPECT_THAT(error_of([&] { sample_loop{.in = &data[20], .out = &data[50], .rows = 11}.launch(); }),
              HasSubstr("'in' crosses the edge of wrapped memory"));
}

TEST_P(own_memory, idle_buffers_are_evicted_and_come_back) {
  const memory_limit limit(target, 2 * large_bytes);
  std::vector<buffer<unsigned>> all(5);
  for (auto& each : all) each = buffer<unsigned>(large);
  for (int round = 0; round < 3; ++round)
    for (auto& each : all) {
      elementwise(each, each, 0, 1).launch();
      EXPECT_LE(runtime::totals.live_bytes, 2 * large_bytes);
    }
  for (auto& each : all) EXPECT_EQ(contents(each), numbers(large, 3));
}

TEST_P(own_memory, a_loop_that_is_too_large_runs_in_chunks) {
  const memory_limit limit(target, large_bytes / 4);
  const numbers in = counting(large);
  buffer<unsigned> out(large, 1);
  unsigned total = 0;
  const traffic moved;
  runtime::totals.peak_bytes = 0;
  sample_loop{.in = in.data(), .out = address_in(out), .rows = large, .keep = 2, .total = &total}.launch();
  EXPECT_EQ(contents(out), counting(large, 2));
  EXPECT_EQ(total, static_cast<unsigned>(large * (large + 3) / 2));
  EXPECT_EQ(moved.up(), 2 * large_bytes);
  EXPECT_LE(runtime::totals.peak_bytes, large_bytes / 4);
}

TEST_P(own_memory, what_cannot_be_split_names_the_bytes_and_loses_nothing) {
  buffer<unsigned> data(large);
  elementwise(data, data, 0, 1).launch();
  const memory_limit limit(target, large_bytes);
  const numbers in = counting(10);
  numbers out(2 * large, 3);
  const sample_loop loop{.in = in.data(), .out = out.data(), .rows = 10, .scatters = true, .out_elements = 2 * large};
  EXPECT_THAT(error_of([&] { loop.launch(); }),
              AllOf(HasSubstr("needs 800040 bytes"), HasSubstr("of 400000 are free")));
  EXPECT_EQ(contents(data), numbers(large, 1));
  EXPECT_EQ(out, numbers(2 * large, 3));
}

TEST_F(simulated, a_driver_that_runs_out_of_memory_causes_eviction_too) {
  gpu.room = gpu.allocated + 5'000'000;
  std::vector<buffer<unsigned>> all(40);
  for (auto& each : all) each = buffer<unsigned>(300'000), elementwise(each, each, 0, 1).launch();
  for (auto& each : all) EXPECT_EQ(each[299'999], 1);
  gpu.room = 1LL << 40;
}

TEST_F(simulated, temporaries_come_from_the_pool_and_a_chain_needs_no_event) {
  buffer<unsigned> data(1000);
  const auto round = [&] {
    buffer<unsigned> spare(1000);
    elementwise(data, spare, 0, 1).launch();
    elementwise(spare, data, 0, 0).launch();
  };
  round();
  const int allocations = gpu.allocations, events = gpu.events;
  for (int k = 0; k < 50; ++k) round();
  EXPECT_EQ(gpu.allocations, allocations);
  EXPECT_LE(gpu.events, events + 1);
  EXPECT_EQ(data[0], 51);
}

TEST_P(own_memory, a_large_buffer_that_keeps_moving_stays_right_and_survives_a_fork) {
  buffer<unsigned> data(runtime::page_lock::smallest / sizeof(unsigned));
  int copies_before = 0;
  for (unsigned round = 1; round <= 4; ++round) {
    if (round == 2) copies_before = gpu_of(simulated_device()).copies;
    data.edit()[data.size() - 1] += 10;
    sample_loop{.in = address_in(data), .out = address_in(data), .rows = 1, .columns = std::ssize(data), .add = 1}
        .launch();
    EXPECT_EQ(data.view()[data.size() - 1], 11 * round);
  }
  if (GetParam() == "like_cuda") {
    EXPECT_EQ(gpu_of(*target).copies - copies_before, 2 * 3) << "staged copies come in pieces";
  }
  const pid_t child = fork();
  if (child == 0) _exit(data.view()[0] == 4 ? 0 : 1);
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  data.edit()[0] = 7;
  elementwise(data.slice(0, 100'000), data.slice(0, 100'000), 0, 1).launch();
  EXPECT_EQ(data[0], 8);
}

TEST_F(simulated, independent_loops_use_separate_queues) {
  buffer<unsigned> first(10), second(10);
  target.queues.wait_for_all();
  gpu.queues_used = 0;
  elementwise(first, first, 0, 1).launch();
  elementwise(second, second, 0, 1).launch();
  EXPECT_EQ(std::popcount(gpu.queues_used.load()), 2);
}

TEST(devices, a_buffer_follows_the_work_through_all_of_them) {
  std::vector<std::string> ids{simulated_device(true).id(), simulated_device(false).id()};
  for (const device& each : devices()) ids.push_back(each.id);
  if (std::ranges::find(ids, "level_zero:0") != ids.end()) compile_sample_to_spirv();
  if (const char* needed = std::getenv("PCC_TEST_NEEDS")) {
    ASSERT_THAT(ids, testing::Contains(testing::StartsWith(needed)));
  }
  buffer<unsigned> data(1000);
  for (int round = 0; round < 2; ++round)
    for (const std::string& id : ids) {
      const device_scope scope(id);
      elementwise(data, data, 0, 1).launch();
      EXPECT_EQ(last_device().id, id);
    }
  EXPECT_EQ(contents(data), numbers(1000, 2 * ids.size()));
}

TEST(devices, data_goes_straight_between_two_that_reach_each_other) {
  const std::array ids{simulated_device().id(), add_simulated_gpu(true).id()};
  buffer<unsigned> data(1000, 1);
  const traffic moved;
  for (int round = 0; round < 6; ++round) {
    const device_scope scope(ids[round % 2]);
    elementwise(data, data, 0, 1).launch();
  }
  EXPECT_EQ(contents(data), numbers(1000, 7));
  EXPECT_EQ(moved.up() + moved.down(), 2 * 4000);
}

TEST(devices, several_share_a_loop_whose_footprint_splits) {
  const device_scope scope(simulated_device(true).id() + ",cpu," + simulated_device(false).id());
  const auto launches = [] { return numbers(runtime::totals.launches.begin(), runtime::totals.launches.end()); };
  const numbers in = counting(large), before = launches();
  buffer<unsigned> out(large);
  unsigned total = 1;
  sample_loop{.in = in.data(), .out = address_in(out), .rows = large, .total = &total}.launch();
  EXPECT_EQ(launches(), (numbers{before[0] + 1, before[1] + 1, before[2] + 1, before[3]}));
  EXPECT_EQ(total, static_cast<unsigned>(1 + large * (large - 1) / 2));

  const traffic moved;
  elementwise(out, out, 0, 1).launch();
  EXPECT_EQ(moved.up() + moved.down(), 0);
  sample_loop{.in = in.data(), .out = address_in(out), .rows = large, .keep = 1, .scatters = true}.launch();
  for (std::int64_t i = 0; i < large; ++i) ASSERT_EQ(out[i], 2 * i + 1);
  for (const char* list : {"cpu,cpu", "cpu,", "auto,cpu"})
    EXPECT_THAT(error_of([&] { device_scope{list}; }), HasSubstr("no list of different devices"));
}

} // namespace
} // namespace pcc::test
