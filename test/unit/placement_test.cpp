// Where loops run under `auto`.
#include "fixture.hpp"

#include <thread>

namespace pcc::test {
namespace {

class automatic : public testing::Test {
protected:
  automatic() { runtime::set_automatic_gpu(&gpu); }
  ~automatic() override { runtime::set_automatic_gpu(nullptr); }

  static std::string device_of(sample_loop loop, double operations) {
    loop.operations = operations;
    loop.launch();
    return last_device().id;
  }
  /// Its kernel may be built in the background first.
  void run_until_on_gpu(const sample_loop& loop, double operations) const {
    for (int attempt = 0; attempt < 5000 && device_of(loop, operations) != gpu.id(); ++attempt)
      std::this_thread::sleep_for(std::chrono::milliseconds(1));
    ASSERT_EQ(last_device().id, gpu.id());
  }

  static constexpr std::int64_t count = 1 << 20;
  runtime::device& gpu = simulated_device();
  device_scope scope{"auto"};
};

TEST_F(automatic, work_goes_where_it_ends_soonest) {
  numbers small(1000);
  const sample_loop copied{.in = small.data(), .out = small.data(), .rows = 1000};
  EXPECT_EQ(device_of(copied, 1000), "cpu");
  EXPECT_EQ(device_of(copied, 1e13), gpu.id());

  buffer<unsigned> data(count);
  EXPECT_EQ(device_of(elementwise(data.slice(0, 8), data.slice(0, 8), 0, 1), 8), "cpu");
  EXPECT_EQ(device_of(elementwise(data, data, 0, 1), 1e13), gpu.id());
  EXPECT_EQ(device_of(elementwise(data.slice(0, 8), data.slice(0, 8), 0, 1), 8), gpu.id());
}

TEST_F(automatic, a_streaming_loop_takes_its_data_to_the_gpu_and_stays) {
  buffer<unsigned> data(count, 1);
  run_until_on_gpu(elementwise(data, data, 0, 1), count);
  for (int attempt = 0; attempt < 20; ++attempt) EXPECT_EQ(device_of(elementwise(data, data, 0, 1), count), gpu.id());
}

TEST_F(automatic, data_that_bounces_pulls_its_loop_to_the_host_until_that_ends) {
  buffer<unsigned> data(count, 1);
  const sample_loop loop = elementwise(data, data, 0, 1);
  run_until_on_gpu(loop, count);
  const auto bounce = [&] {
    data.edit()[0] = 1;
    return device_of(loop, count) == gpu.id();
  };
  // How soon it first leaves depends on the number of cores.
  for (int attempt = 0; bounce(); ++attempt) ASSERT_LT(attempt, 30);
  int on_gpu = 0;
  for (int attempt = 0; attempt < 60; ++attempt) on_gpu += bounce() ? 1 : 0;
  EXPECT_LE(on_gpu, 8);
  run_until_on_gpu(loop, 1e9);
}

TEST_F(automatic, a_loop_with_no_range_runs_in_order_after_one_warning) {
  const numbers in = counting(1000);
  numbers out(1000);
  const sample_loop loop{
      .in = in.data(), .out = out.data(), .rows = 1000, .scatters = true, .operations = 1e13, .id = 50};
  EXPECT_THAT(warnings_of([&] { loop.launch(); }),
              AllOf(HasSubstr("sample.cpp:10: this loop runs in order on the host: its arrays may overlap"),
                    HasSubstr("'out'")));
  EXPECT_EQ(warnings_of([&] { loop.launch(); }), "");
  EXPECT_EQ(out, in);
}

} // namespace
} // namespace pcc::test
