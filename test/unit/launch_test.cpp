// Loops over plain memory: ranges, copies and overlaps.
#include "fixture.hpp"

#include <sys/mman.h>

#include <thread>

namespace pcc::test {
namespace {

/// Runs a loop over copies of `in` and `out`, and expects the serial result.
void expect_serial_result(sample_loop loop, const numbers& in, numbers out, std::int64_t out_first = 0) {
  numbers expected = out;
  loop.in = in.data();
  loop.out = expected.data() + out_first;
  loop.run_serially();
  loop.out = out.data() + out_first;
  EXPECT_TRUE(loop.launch());
  EXPECT_EQ(out, expected);
}

/// Numbers that end where readable memory does.
class before_a_hole {
public:
  explicit before_a_hole(std::size_t count)
      : pages_(static_cast<char*>(mmap(nullptr, 2 * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))),
        data(reinterpret_cast<unsigned*>(pages_ + page) - count) {
    mprotect(pages_ + page, page, PROT_NONE);
  }
  before_a_hole(const before_a_hole&) = delete;
  before_a_hole& operator=(const before_a_hole&) = delete;
  ~before_a_hole() { munmap(pages_, 2 * page); }

private:
  static constexpr std::size_t page = 1 << 20;
  char* pages_;

public:
  unsigned* const data;
};

TEST_P(any_device, every_shape_of_write_gives_the_serial_result) {
  const numbers in = counting(40'000), out = counting(40'000, 7);
  expect_serial_result({.rows = 1000, .add = 1}, in, out, 3);
  expect_serial_result({.rows = 1000, .out_pitch = 2, .keep = 3}, in, out);
  expect_serial_result({.rows = 1000, .out_pitch = -1}, in, out, 2000);
  expect_serial_result({.rows = 100, .columns = 70, .in_pitch = 300, .out_pitch = 200}, in, out, 5);
  expect_serial_result({.rows = 100, .columns = 70, .in_pitch = 70, .out_pitch = 1, .out_step = 100}, in, out);
  expect_serial_result({.rows = 30, .columns = 9, .in_pitch = 9, .out_pitch = 1000, .out_step = 100}, in, out);
  expect_serial_result({.rows = 1000, .mask = 2}, in, out);
  expect_serial_result({.rows = 1000, .scatters = true, .out_elements = 40'000}, in, out);
}

TEST_P(any_device, long_copies_are_cut_into_pieces) {
  constexpr std::int64_t count = 7'000'001;
  expect_serial_result({.rows = 7, .columns = count / 7, .in_pitch = count / 7, .out_pitch = count / 7, .keep = 2},
                       counting(count), counting(count, 5));
}

TEST_P(any_device, a_reduction_counts_its_start_once) {
  const numbers in = counting(1000);
  numbers out(1000);
  unsigned total = 5;
  sample_loop{.in = in.data(), .out = out.data(), .rows = 1000, .total = &total}.launch();
  EXPECT_EQ(total, 5 + 999 * 500);
}

TEST_P(own_memory, only_what_is_touched_moves_and_only_the_way_it_must) {
  const traffic moved;
  expect_serial_result({.rows = 20, .columns = 100, .in_pitch = 400, .out_pitch = 300}, counting(8000), counting(8000));
  EXPECT_EQ(moved.up(), 20 * 100 * 4);
  EXPECT_EQ(moved.down(), 20 * 100 * 4);
}

TEST_F(simulated, evenly_spaced_rows_take_one_copy) {
  const int before = gpu.copies;
  expect_serial_result({.rows = 20, .columns = 100, .in_pitch = 400, .out_pitch = 300}, counting(8000), counting(8000));
  EXPECT_EQ(gpu.copies - before, 2);
}

TEST_P(any_device, a_copy_back_leaves_the_elements_of_another_thread_alone) {
#ifdef __SANITIZE_THREAD__
  GTEST_SKIP() << "an upload reads the other thread's elements, and ignores them";
#endif
  const numbers ones(1000, 1);
  numbers shared(2000);
  const auto count_up = [&](int parity) {
    const device_scope scope(id);
    for (int round = 0; round < 100; ++round)
      sample_loop{.in = ones.data(), .out = shared.data() + parity, .rows = 1000, .out_pitch = 2, .keep = 1}.launch();
  };
  std::thread other(count_up, 1);
  count_up(0);
  other.join();
  EXPECT_EQ(shared, numbers(2000, 100));
}

TEST_P(any_device, a_guarded_access_reads_no_further_than_it_may) {
  numbers in(100'000);
  std::fill_n(in.begin(), 10, 1);
  for (const auto& [elements, inspectable] : {std::pair{10, false}, {-1, true}, {-1, false}}) {
    const before_a_hole out(10);
    EXPECT_TRUE((sample_loop{.in = in.data(),
                             .out = out.data,
                             .rows = 100'000,
                             .mask = 1,
                             .out_elements = elements,
                             .inspectable = inspectable}
                     .launch()));
    EXPECT_EQ(numbers(out.data, out.data + 10), numbers(10, 1));
  }
}

TEST_P(own_memory, the_inspector_finds_the_range_of_a_bare_pointer) {
  const traffic moved;
  expect_serial_result({.rows = 1000, .scatters = true, .inspectable = true}, counting(1000, 500), numbers(5000));
  EXPECT_EQ(moved.down(), 1000 * 4);
}

TEST_P(own_memory, an_access_with_no_range_says_what_to_do) {
  EXPECT_THAT(error_of([] { expect_serial_result({.rows = 10, .scatters = true}, counting(10), numbers(10)); }),
              AllOf(HasSubstr("sample.cpp:10: this loop cannot run on"), HasSubstr("'out'"), HasSubstr("pcc::wrap")));
}

TEST_P(any_device, an_index_past_the_end_of_a_container_throws_before_anything_runs) {
  const numbers in = counting(101, 1);
  numbers out(101);
  sample_loop loop{.in = in.data(), .out = out.data(), .rows = 101, .out_elements = 100};
  EXPECT_EQ(error_of([&] { loop.launch(); }), "sample.cpp:12: index 100 is out of bounds: 'out' has 100 elements");
  loop.out_pitch = -1;
  EXPECT_THAT(error_of([&] { loop.launch(); }), HasSubstr("index -100 is out of bounds"));
  EXPECT_EQ(out, numbers(101));
}

TEST_P(any_device, harmless_overlap_runs_in_parallel_and_harmful_overlap_in_order) {
  static pcc_u64 kernel = 100;
  const auto runs_in_parallel = [id = ++kernel](int in_first, int out_first, std::int64_t pitch) {
    numbers data = counting(3000), expected = data;
    sample_loop loop{expected.data() + in_first, expected.data() + out_first, 1000, 1, pitch, pitch, 1, 0, 7};
    loop.run_serially();
    loop.in = data.data() + in_first, loop.out = data.data() + out_first, loop.id = id;
    const bool parallel = loop.launch();
    EXPECT_EQ(data, expected);
    return parallel;
  };
  EXPECT_EQ(warnings_of([&] {
              EXPECT_TRUE(runs_in_parallel(0, 0, 1));
              EXPECT_TRUE(runs_in_parallel(0, 1000, 1));
              EXPECT_TRUE(runs_in_parallel(0, 1, 2));
            }),
            "");
  EXPECT_EQ(
      warnings_of([&] {
        EXPECT_FALSE(runs_in_parallel(0, 1, 1));
        EXPECT_FALSE(runs_in_parallel(999, 0, 1));
      }),
      "pcc: warning: sample.cpp:10: this loop runs in order on the host: 'in' and 'out' overlap in memory, so its "
      "iterations may depend on each other\n");
}

TEST_P(any_device, a_reduction_into_an_element_that_the_loop_touches_runs_in_order) {
  numbers in = counting(10), out(10);
  warnings_of(
      [&] { EXPECT_FALSE((sample_loop{.in = in.data(), .out = out.data(), .rows = 10, .total = &in[4]}.launch())); });
  EXPECT_TRUE((sample_loop{.in = in.data(), .out = out.data(), .rows = 5, .in_pitch = 2, .total = &in[3]}.launch()));
}

TEST_P(any_device, the_inspector_clears_a_container_that_only_seems_to_overlap) {
  numbers data = counting(200, 100);
  EXPECT_TRUE((sample_loop{.in = data.data(),
                           .out = data.data(),
                           .rows = 100,
                           .add = 1,
                           .scatters = true,
                           .out_elements = 200,
                           .inspectable = true}
                   .launch()));
  EXPECT_EQ(data[199], 200);
}

TEST_P(own_memory, a_large_heap_block_moves_once) {
  if (!tracks_heap()) GTEST_SKIP() << "this process has another allocator";
  constexpr int n = 128;
  numbers now = counting(n * n), next(n * n), model_now = now, model_next = next;
  const auto step = [](numbers& from, numbers& to, int shift) {
    return sample_loop{from.data() + n + shift, to.data() + n + 1, n - 2, n - 2, n, n, 1, 0, 1};
  };
  const traffic moved;
  for (int round = 0; round < 20; ++round) {
    step(now, next, round % 3).launch();
    step(model_now, model_next, round % 3).run_serially();
    now.swap(next);
    model_now.swap(model_next);
  }
  EXPECT_EQ(now[n * 50 + 50], model_now[n * 50 + 50]);
  EXPECT_EQ(now, model_now);
  EXPECT_EQ(next, model_next);
  EXPECT_LE(moved.up(), 2 * n * n * 4);
  EXPECT_LE(moved.down(), 2 * n * n * 4);
}

TEST(scalars, a_guarded_read_of_what_cannot_be_read_gives_zero) {
  const before_a_hole values(1);
  values.data[0] = 9;
  for (const auto& [from, expected] : {std::pair{values.data, 9U}, {values.data + 1, 0U}, {nullptr, 0U}}) {
    unsigned got = 1;
    pcc_read(&got, from, 4, 1);
    EXPECT_EQ(got, expected);
  }
}

TEST(versions, code_from_another_translator_is_refused) {
  pcc_loop loop{.version = PCC_ABI_VERSION + 1};
  EXPECT_THAT(error_of([&] { pcc_run_loop(&loop); }), HasSubstr("build it again"));
}

TEST(devices, an_unknown_name_lists_those_that_there_are) {
  for (const char* name : {"graphics", "opencl:99", "opencl:", "cpu:1"})
    EXPECT_THAT(error_of([&] { device_scope{name}; }), AllOf(HasSubstr(name), HasSubstr("\n  cpu  (")));
}

} // namespace
} // namespace pcc::test
