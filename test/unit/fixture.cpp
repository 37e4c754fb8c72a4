#include "fixture.hpp"

#include "memory/registry.hpp"
#include "memory/tracking.hpp"

#include <numeric>

namespace pcc::test {

numbers counting(std::size_t count, unsigned first) {
  numbers all(count);
  std::iota(all.begin(), all.end(), first);
  return all;
}

unsigned* address_in(const slice<const unsigned>& data) {
  return const_cast<unsigned*>(data.slice(0, 0).view().data());
}

sample_loop elementwise(const slice<const unsigned>& in, const slice<unsigned>& out, unsigned keep, unsigned add) {
  return {.in = address_in(in), .out = address_in(out), .rows = std::int64_t(out.size()), .keep = keep, .add = add};
}

bool tracks_heap() {
  const numbers block(runtime::smallest_tracked);
  return runtime::is_tracking() && runtime::find_storage(runtime::range_at(block.data(), 1)) != nullptr;
}

std::string error_of(const std::function<void()>& action) {
  try {
    action();
  } catch (const error& thrown) {
    return thrown.what();
  }
  return "no error";
}

std::string warnings_of(const std::function<void()>& action) {
  testing::internal::CaptureStderr();
  const std::string thrown = error_of(action);
  const std::string printed = testing::internal::GetCapturedStderr();
  EXPECT_EQ(thrown, "no error");
  return printed;
}

runtime::device& add_simulated_gpu(bool like_cuda) {
  return runtime::add_device("simulated", std::make_unique<simulated_gpu>(like_cuda, run_sample_kernel));
}

runtime::device& simulated_device(bool like_cuda) {
  static const std::array both{&add_simulated_gpu(false), &add_simulated_gpu(true)};
  return *both[like_cuda ? 1 : 0];
}

memory_limit::memory_limit(runtime::device* limited, std::int64_t bytes) : device_(limited) {
  if (device_ == nullptr) return;
  device_->open();
  device_->memory.set_limit(bytes);
}

memory_limit::~memory_limit() {
  if (device_ != nullptr) device_->memory.set_limit(INT64_MAX);
}

namespace {

std::string id_for(const std::string& kind) {
  if (kind == "like_cuda" || kind == "like_opencl") return simulated_device(kind == "like_cuda").id();
  if (kind == "like_integrated") {
    static const runtime::device& made = add_simulated_gpu(true);
    made.backend->smallest_shared = 1;
    return made.id();
  }
  if (kind == "level_zero_integrated")
    for (const runtime::backend_report& backend : runtime::all_backends())
      for (const runtime::device* each : backend.devices)
        if (each->backend->smallest_shared == runtime::worth_sharing) return each->id();
  return kind;
}

} // namespace

void any_device::SetUp() {
  id = id_for(GetParam());
  if (const std::string absence = error_of([&] { scope_.emplace(id); }); !scope_) {
    const char* needed = std::getenv("PCC_TEST_NEEDS");
    ASSERT_TRUE(needed == nullptr || needed != id) << absence;
    GTEST_SKIP() << absence;
  }
  if (id.starts_with("level_zero")) compile_sample_to_spirv();
  if (id != "cpu") target = &runtime::device_at(runtime::find_placement(id));
}

const auto by_name = [](const auto& each) { return each.param; };
INSTANTIATE_TEST_SUITE_P(on, any_device,
                         testing::Values("cpu", "like_cuda", "like_opencl", "like_integrated", "opencl", "cuda",
                                         "level_zero"),
                         by_name);
INSTANTIATE_TEST_SUITE_P(on, own_memory, testing::Values("like_cuda", "like_opencl", "opencl", "cuda", "level_zero"),
                         by_name);
INSTANTIATE_TEST_SUITE_P(on, integrated, testing::Values("like_integrated", "level_zero_integrated"), by_name);

} // namespace pcc::test
