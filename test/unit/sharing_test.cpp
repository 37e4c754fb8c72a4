// GPUs that share the host's memory, and the other ways in which Level Zero's devices differ.
#include "fixture.hpp"

#include <sys/wait.h>

namespace pcc::test {
namespace {

constexpr std::size_t many = 20'000;

TEST_P(integrated, buffers_are_never_copied) {
  const traffic moved;
  numbers memory = counting(many);
  buffer<unsigned> first(many, 1), second(many), wrapped = wrap(memory);
  elementwise(first, second, 0, 1).launch();
  first[5] = 100; // the loop above must not see it
  elementwise(first, second, 1, 0).launch();
  host_task(inout(second), [](std::span<unsigned> values) { values[6] *= 10; });
  elementwise(second, wrapped, 1, 0).launch();
  EXPECT_EQ(contents(wrapped.slice(4, 3)), (numbers{4 + 3, 5 + 102, 6 + 30}));
  EXPECT_EQ(moved.up() + moved.down(), 0);
  EXPECT_EQ(runtime::totals.live_bytes, 0);
}

TEST_P(integrated, a_loop_is_over_before_the_program_can_write_without_asking) {
  numbers memory(many, 1);
  buffer<unsigned> owned(many, 10), total(many), wrapped = wrap(memory);
  elementwise(wrapped, total, 1, 0).launch();
  memory[0] = 0;
  elementwise(owned, total, 1, 0).launch();
  owned.data()[0] = 0;
  EXPECT_EQ(total[0], 11);
}

TEST_P(integrated, a_graph_may_use_a_buffer_that_ends_in_each_round) {
  buffer<unsigned> data(many);
  graph round{[&] {
    buffer<unsigned> spare(many);
    elementwise(data, spare, 0, 1).launch();
    elementwise(spare, spare, 0, 1).launch();
    elementwise(spare, data, 0, 1).launch();
  }};
  for (int k = 0; k < 5; ++k) round();
  EXPECT_EQ(contents(data), numbers(many, 15));
}

TEST_P(integrated, two_wraps_may_meet_inside_a_page) {
  numbers memory = counting(2 * many + 1);
  {
    buffer<unsigned> low = wrap(memory.data(), many), high = wrap(&memory[many], many);
    elementwise(low, high, 0, 1).launch();
  }
  EXPECT_EQ(numbers(&memory[many], &memory[2 * many]), counting(many, 1));
}

TEST_P(integrated, the_child_of_a_fork_has_its_own_bytes) {
  const auto fork_and_go_on = [] {
    buffer<unsigned> data(many);
    elementwise(data, data, 0, 1).launch();
    const unsigned before = data[0];
    if (fork() == 0) {
      const unsigned found = data[0]++;
      data = {};
      _exit(found == before ? 0 : 1);
    }
    int status = -1;
    ::wait(&status);
    elementwise(data, data, 0, 1).launch();
    _exit(status == 0 && data[0] == 2 ? 0 : 1);
  };
  // In a process of its own, since no pages are locked after a fork.
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(fork_and_go_on(), testing::ExitedWithCode(0), "");
}

class test_driver : public testing::Test {
protected:
  void SetUp() override {
    if (std::getenv("ZE_ENABLE_ALT_DRIVERS") == nullptr) GTEST_SKIP() << "test/unit/level_zero/run runs it";
    compile_sample_to_spirv();
  }
};

TEST_F(test_driver, only_its_integrated_gpu_shares_memory) {
  for (const std::string id : {"level_zero:0", "level_zero:2"})
    EXPECT_EQ(runtime::device_at(runtime::find_placement(id)).backend->smallest_shared == runtime::worth_sharing,
              id == "level_zero:2");
}

TEST_F(test_driver, data_goes_straight_between_peers_that_share_a_loop) {
  buffer<unsigned> data(many);
  const traffic moved;
  for (const char* id : {"level_zero:0", "level_zero:1", "level_zero:0,level_zero:1", "level_zero:0"}) {
    const device_scope scope(id);
    elementwise(data, data, 0, 1).launch();
  }
  EXPECT_EQ(moved.up() + moved.down(), 0);
  EXPECT_EQ(contents(data), numbers(many, 4));
}

TEST_F(test_driver, an_array_beyond_the_largest_allocation_goes_in_chunks) {
  const device_scope scope("level_zero:1");
  const std::size_t count = runtime::main_device(runtime::current_placement())->backend->largest_allocation / 4 + 1;
  buffer<unsigned> data(count, 1);
  elementwise(data, data, 0, 1).launch();
  EXPECT_EQ(std::ranges::count(data.view(), 2), count);
}

TEST_F(test_driver, a_kernel_with_double_is_refused_by_name) {
  const device_scope scope("level_zero:1");
  buffer<unsigned> data(10);
  sample_loop loop = elementwise(data, data, 0, 1);
  loop.adjust = [](pcc_call&, pcc_kernel& kernel) { kernel.flags |= PCC_USES_DOUBLE; };
  EXPECT_THAT(error_of([&] { loop.launch(); }),
              AllOf(HasSubstr("sample.cpp"), HasSubstr("level_zero:1: it uses double")));
}

} // namespace
} // namespace pcc::test
