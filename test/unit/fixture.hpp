// What the runtime's tests share.
#pragma once

#include "device/devices.hpp"
#include "sample_loop.hpp"
#include "simulated_gpu.hpp"
#include "support/statistics.hpp"

#include <pcc/pcc.hpp>

#include <gmock/gmock.h>

#include <optional>

namespace pcc::test {

using testing::AllOf;
using testing::HasSubstr;

using numbers = std::vector<unsigned>;

numbers counting(std::size_t count, unsigned first = 0);
/// Reads a buffer or a slice through a view.
template <class Data> numbers contents(const Data& data) {
  const auto all = data.view();
  return {all.begin(), all.end()};
}
/// `out[i] = keep * out[i] + in[i] + add`, on all of a buffer, without taking its address as the program would.
sample_loop elementwise(const slice<const unsigned>& in, const slice<unsigned>& out, unsigned keep, unsigned add);
unsigned* address_in(const slice<const unsigned>& data);

/// False under a sanitizer.
bool tracks_heap();

/// What `action` throws as a pcc::error, or "no error".
std::string error_of(const std::function<void()>& action);
/// What it prints on standard error.
std::string warnings_of(const std::function<void()>& action);

runtime::device& add_simulated_gpu(bool like_cuda);
/// Shared by the tests that leave it in good order.
runtime::device& simulated_device(bool like_cuda = true);
inline simulated_gpu& gpu_of(runtime::device& simulated) { return static_cast<simulated_gpu&>(*simulated.backend); }

/// The bytes that have moved since it was made.
struct traffic {
  [[nodiscard]] std::int64_t up() const { return runtime::totals.bytes_to_device - up_before; }
  [[nodiscard]] std::int64_t down() const { return runtime::totals.bytes_to_host - down_before; }
  std::int64_t up_before = runtime::totals.bytes_to_device, down_before = runtime::totals.bytes_to_host;
};

/// Sets a device's memory limit while it lives. A null device is the CPU, which has none.
class memory_limit {
public:
  memory_limit(runtime::device* limited, std::int64_t bytes);
  memory_limit(const memory_limit&) = delete;
  memory_limit& operator=(const memory_limit&) = delete;
  ~memory_limit();

private:
  runtime::device* device_;
};

/// Runs a test on the CPU, the simulated GPUs, and the real devices that there are.
class any_device : public testing::TestWithParam<std::string> {
protected:
  void SetUp() override;

  std::string id;
  runtime::device* target = nullptr; ///< Null for the CPU.

private:
  std::optional<device_scope> scope_;
};

/// The same, for the devices that get copies.
class own_memory : public any_device {};
/// The same, for the GPUs that share the host's memory.
class integrated : public any_device {};

/// Runs a test on the simulated GPU that is like CUDA.
class simulated : public testing::Test {
protected:
  runtime::device& target = simulated_device();
  simulated_gpu& gpu = gpu_of(target);

private:
  device_scope scope_{target.id()};
};

} // namespace pcc::test
