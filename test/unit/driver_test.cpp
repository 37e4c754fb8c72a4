// The OpenCL and Level Zero back ends, where their specifications have rules of their own.
#include "device/thread_state.hpp"
#include "fixture.hpp"

#include "backends/level_zero/api.hpp"
#include "backends/opencl/api.hpp"

#include <dlfcn.h>

#include <thread>

namespace pcc::test {
namespace {

/// An event that fails takes the commands that wait for it along, as a reset of the GPU would.
void read_after_failed_kernel() {
  using runtime::opencl::cl;
  const decltype(&clCreateUserEvent) create = cl().library["clCreateUserEvent"];
  const decltype(&clSetUserEventStatus) finish = cl().library["clSetUserEventStatus"];
  const decltype(&clGetCommandQueueInfo) describe = cl().library["clGetCommandQueueInfo"];
  buffer<unsigned> data(10, 1);
  cl_event doomed = nullptr;
  stream_task(inout(data), [&](stream& given, auto /*data*/) {
    auto* queue = static_cast<cl_command_queue>(given.native());
    cl_context context = nullptr;
    describe(queue, CL_QUEUE_CONTEXT, sizeof(cl_context), static_cast<void*>(&context), nullptr);
    doomed = create(context, nullptr);
    cl().EnqueueBarrierWithWaitList(queue, 1, &doomed, nullptr);
  });
  elementwise(data, data, 0, 1).launch();
  finish(doomed, CL_OUT_OF_RESOURCES);
  const std::string thrown = error_of([&] { std::fprintf(stderr, "read %u", contents(data)[0]); });
  std::fputs(thrown.c_str(), stderr);
  _exit(0);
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
  buffer<unsigned> data(20'000);
  const traffic moved;
  for (const char* id : {"level_zero:0", "level_zero:1", "level_zero:0,level_zero:1", "level_zero:0"}) {
    const device_scope scope(id);
    elementwise(data, data, 0, 1).launch();
  }
  EXPECT_EQ(moved.up() + moved.down(), 0);
  EXPECT_EQ(contents(data), numbers(data.size(), 4));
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

// On the runtime beneath the test driver. PoCL 3 aborts when an event fails.
TEST_F(test_driver, an_opencl_kernel_that_fails_later_is_never_taken_for_done) {
  const device_scope scope("opencl");
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  // A driver may also run the kernel all the same.
  EXPECT_EXIT(read_after_failed_kernel(), testing::ExitedWithCode(0), "OpenCL could not finish|read 2");
}

TEST_F(test_driver, cached_binaries_go_by_the_format_that_the_device_names) {
  EXPECT_THAT(runtime::device_at(runtime::find_placement("level_zero:0")).backend->identity(),
              testing::EndsWith(":77"));
}

TEST_F(test_driver, a_graph_runs_once_whichever_call_fails) {
  void* driver = dlopen(std::getenv("ZE_ENABLE_ALT_DRIVERS"), RTLD_NOW | RTLD_NOLOAD);
  int& until_failure = *static_cast<int*>(dlsym(driver, "pcc_test_barriers_until_failure"));
  const device_scope scope("level_zero:0");
  buffer<unsigned> data(10);
  graph chain{[&] {
    for (int k = 0; k < 3; ++k) elementwise(data, data, 0, 1).launch();
  }};
  for (unsigned call = 0; call < 3; ++call) {
    for (int round = 0; round < 3; ++round) chain();
    until_failure = static_cast<int>(call);
    chain();
    EXPECT_EQ(std::exchange(until_failure, -1), -1);
    EXPECT_EQ(contents(data), numbers(10, 12 * (call + 1)));
  }
}

TEST_F(test_driver, a_stream_task_has_a_list_of_its_own_in_the_order_of_the_program) {
  const device_scope scope("level_zero:0");
  buffer<unsigned> first(10), second(10), third(10), fourth(10);
  elementwise(first, first, 0, 1).launch();
  stream_task(in(first), out(second), out(third), out(fourth), [](stream& queue, auto a, auto b, auto c, auto d) {
    auto* list = static_cast<ze_command_list_handle_t>(queue.native());
    const auto copy = [&](auto to, auto from) {
      runtime::level_zero::ze().CommandListAppendMemoryCopy(list, to.native(), from.native(), 40, nullptr, 0, nullptr);
    };
    copy(b, a);
    queue.copy(c, b);
    copy(d, c);
    std::jthread([&] {
      const device_scope same("level_zero:0");
      for (int k = 0; k < runtime::kernel_queues; ++k)
        stream_task([&](stream& other) { EXPECT_NE(other.native(), list); });
    });
  });
  elementwise(fourth, fourth, 0, 1).launch();
  EXPECT_EQ(contents(fourth), numbers(10, 2));
}

} // namespace
} // namespace pcc::test
