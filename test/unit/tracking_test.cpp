// Heap blocks whose pages are watched.
#include "fixture.hpp"

#include "device/thread_state.hpp"
#include "execute/packed_rows.hpp"
#include "memory/page_guard.hpp"
#include "memory/witness.hpp"

#include <sys/mman.h>

#include <cstring>

namespace pcc::test {
namespace {

class tracked : public simulated {
protected:
  void SetUp() override {
    if (!tracks_heap()) GTEST_SKIP() << "this process has another allocator";
    GTEST_FLAG_SET(death_test_style, "threadsafe");
  }

  static void increment(numbers& values) {
    sample_loop{.in = values.data(), .out = values.data(), .rows = std::ssize(values), .add = 1}.launch();
  }

  static constexpr std::size_t row = 16'384, rows = 200;
  numbers grid = counting(rows * row);
};

TEST_F(tracked, a_launch_returns_before_it_runs) {
  int runs = 0;
  gpu.observer = [&](const std::string& /*entry*/) { ++runs; };
  increment(grid);
  EXPECT_EQ(runs, 0);
  EXPECT_EQ(grid[5], 6);
  EXPECT_EQ(runs, 1);
  gpu.observer = nullptr;
}

TEST_F(tracked, a_scan_fetches_ahead_in_either_direction) {
  increment(grid);
  const int copies = gpu.copies;
  EXPECT_EQ(grid, counting(grid.size(), 1));
  increment(grid);
  for (std::size_t i = grid.size(); i-- > 0;) ASSERT_EQ(grid[i], i + 2);
  EXPECT_LT(gpu.copies - copies, 150) << "there are " << grid.size() / 1024 << " pages";
}

TEST_F(tracked, a_column_takes_a_few_copies_and_not_one_for_each_row) {
  increment(grid);
  const traffic moved;
  const int copies = gpu.copies;
  for (std::size_t at = 0; at < grid.size(); at += row) grid[at + 2000] += 5;
  increment(grid);
  EXPECT_LT(gpu.copies - copies, 30);
  EXPECT_LT(moved.down() + moved.up(), rows * row * 4 / 2);
  for (std::size_t i = 0; i < grid.size(); ++i) ASSERT_EQ(grid[i], i + (i % row == 2000 ? 7 : 2));
}

TEST_F(tracked, with_few_mappings_to_spare_it_is_tracked_as_a_whole) {
  const auto scatter = [&] {
    runtime::set_mapping_budget(20);
    numbers expected = grid;
    for (int round = 0; round < 3; ++round) {
      increment(grid);
      for (unsigned& each : expected) ++each;
      for (std::size_t k = 1; k < 100; ++k) grid[k * k * 300] = expected[k * k * 300] = round;
    }
    std::exit(grid == expected ? 0 : 1);
  };
  EXPECT_EXIT(scatter(), testing::ExitedWithCode(0), "^$");
}

TEST_F(tracked, nothing_is_lost_when_the_process_has_run_out_of_mappings) {
  const auto exhaust = [&] {
    constexpr std::size_t most_pages = 1 << 21;
    increment(grid);
    ASSERT_EQ(grid[0], 1);
    auto* pages = static_cast<char*>(mmap(nullptr, most_pages * 4096, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
    for (std::size_t k = 0; k < most_pages && mprotect(pages + k * 4096, 4096, PROT_READ) == 0;) k += 2;
    grid[grid.size() / 2] += 5;
    munmap(pages, most_pages * 4096);
    increment(grid);
    grid[grid.size() / 2] -= 5;
    std::exit(grid == counting(grid.size(), 2) ? 0 : 1);
  };
  EXPECT_EXIT(exhaust(), testing::ExitedWithCode(0), "");
}

TEST_F(tracked, a_failed_launch_ends_the_program_before_the_host_reads_or_times_it) {
  const auto fail_and = [&](const std::function<void()>& go_on) {
    increment(grid);
    gpu.lost = true;
    go_on();
  };
  EXPECT_EXIT(fail_and([&] { std::printf("%u", grid[0]); }), testing::ExitedWithCode(1),
              "pcc: error: sample.cpp:10: the results of this loop are lost: injected fault");
  EXPECT_EXIT(fail_and([] { runtime::this_thread().unseen.finish(); }), testing::ExitedWithCode(1),
              "pcc: error: sample.cpp:10: this loop or an earlier one failed: injected fault");
}

TEST_F(tracked, a_large_copy_of_rows_lives_on_the_device_alone) {
  const numbers values = counting(20 << 20);
  const runtime::range all = runtime::range_at(values.data(), std::ssize(values) * 4);
  const runtime::packed_rows copy(all, &target);
  std::vector<unsigned char> present(copy.size / 4096 + 1);
  ASSERT_EQ(mincore(runtime::pointer_to(runtime::address_of(copy.bytes.get()) & -4096), copy.size, present.data()), 0);
  EXPECT_LT(std::ranges::count(present, 1), 1024);
  EXPECT_EQ(std::memcmp(copy.bytes.get() + all.low + copy.table[2], values.data(), all.size()), 0);
}

TEST_F(tracked, a_witness_sees_writes_by_the_host_and_by_loops) {
  numbers small(100);
  for (numbers* values : {&grid, &small})
    for (const bool on_host : {true, false}) {
      runtime::witness seen(400);
      ASSERT_TRUE(seen.add(runtime::range_at(values->data(), std::ssize(*values) * 4)));
      sample_loop{.in = values->data(), .out = numbers(100).data(), .rows = 100}.launch();
      EXPECT_TRUE(seen.is_unchanged());
      if (on_host) ++values->back();
      else increment(*values);
      EXPECT_FALSE(seen.is_unchanged());
    }
}

} // namespace
} // namespace pcc::test
