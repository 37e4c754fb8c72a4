#include "simulated_gpu.hpp"

#include "memory/forced_access.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"

#include <cstring>

namespace pcc::test {
namespace {

using runtime::address;

char* bytes_at(address place) {
  return reinterpret_cast<char*>(reinterpret_cast<std::intptr_t>(place.handle) + place.offset);
}

/// A device copies locked pages whatever their protection.
bool is_locked(const char* host) {
  const auto data = runtime::find_storage(runtime::range_at(host, 1));
  return data && data->last_launch != 0;
}

/// Starts as rubbish, so that reading what was never copied shows.
struct simulated_memory final : runtime::memory {
  simulated_memory(std::size_t size, std::atomic<std::int64_t>* counter) : bytes(size, 0x5a), total(counter) {
    handle = bytes.data();
    if (total != nullptr) *total += static_cast<std::int64_t>(size);
    else host = bytes.data();
  }
  ~simulated_memory() override {
    if (total != nullptr) *total -= static_cast<std::int64_t>(bytes.size());
  }
  std::vector<char> bytes;
  std::atomic<std::int64_t>* total;
};

/// Its binary is its defines.
struct simulated_program final : runtime::program {
  explicit simulated_program(std::string text) : defines(std::move(text)) {}
  std::string binary() override { return defines; }
  runtime::entry_point entry(const char* name) override { return {&entries.emplace_back(name + defines), 256}; }
  std::string defines;
  std::deque<std::string> entries;
};

} // namespace

struct simulated_gpu::marker final : runtime::event {
  marker(simulated_gpu& owner, int on, std::size_t after) : gpu(owner), queue(on), count(after) {}
  void wait() override {
    gpu.may_fail("wait");
    gpu.run_until(queue, count);
  }
  double seconds_since(event& /*earlier*/) override { return 1e-3; }
  simulated_gpu& gpu;
  int queue;
  std::size_t count;
};

struct simulated_gpu::recording final : runtime::replay {
  explicit recording(simulated_gpu& owner) : gpu(owner) {}
  void update(std::size_t index, const runtime::command& changed) override {
    gpu.may_fail("update a graph");
    ++gpu.updates;
    steps[index] = gpu.bind(changed);
  }
  void launch(int queue) override {
    gpu.enqueue(queue, "launch a graph", [all = steps] {
      for (const auto& step : all) step();
    });
    ++gpu.replays;
  }
  simulated_gpu& gpu;
  std::vector<std::function<void()>> steps;
};

simulated_gpu::simulated_gpu(bool like_cuda, kernel_function kernel) : kernel_(kernel) {
  properties = {.name = "simulated GPU",
                .driver = "none",
                .memory = std::size_t{1} << 40,
                .local_memory = 1 << 15,
                .compute_units = 100,
                .max_group_size = 1024,
                .is_gpu = true};
  has_replay = kernels_reach_pinned_memory = like_cuda;
  kind = like_cuda ? backend::cuda : backend::opencl;
}

void simulated_gpu::may_fail(const char* action) {
  const int left = calls_until_failure < 0 ? -1 : calls_until_failure--;
  if (left == 0) failed_action = action, lost = failure_is_for_good;
  if (lost || left == 0) throw error(runtime::concat("injected fault: could not ", action));
}

void simulated_gpu::enqueue(int queue, const char* action, std::function<void()> work) {
  may_fail(action);
  const std::lock_guard lock(mutex_);
  queues_[queue].waiting.push_back(std::move(work));
}

void simulated_gpu::run_until(int queue, std::size_t count) {
  const std::lock_guard lock(mutex_);
  for (queue_state& state = queues_[queue]; state.started < count && !state.waiting.empty();) {
    const std::function<void()> next = std::move(state.waiting.front());
    state.waiting.pop_front();
    ++state.started;
    next();
  }
}

std::unique_ptr<runtime::memory> simulated_gpu::allocate(std::size_t bytes) {
  may_fail("allocate");
  if (allocated + static_cast<std::int64_t>(bytes) > room) return nullptr;
  ++allocations;
  return std::make_unique<simulated_memory>(bytes, &allocated);
}

std::unique_ptr<runtime::memory> simulated_gpu::allocate_pinned(std::size_t bytes) {
  may_fail("allocate pinned memory");
  return std::make_unique<simulated_memory>(bytes, nullptr);
}

std::unique_ptr<runtime::memory> simulated_gpu::share(void* first, std::size_t /*bytes*/) {
  auto made = std::make_unique<runtime::memory>();
  made->handle = made->host = static_cast<char*>(first);
  return made;
}

void simulated_gpu::upload(int queue, address to, const char* pinned, runtime::rows shape) {
  ++copies;
  enqueue(queue, "upload", [=] {
    for (std::size_t row = 0; row < shape.count; ++row)
      if (!is_locked(pinned)) std::memcpy(bytes_at(to) + row * shape.pitch, pinned + row * shape.width, shape.width);
      else runtime::forced_access().read(bytes_at(to), runtime::range_at(pinned, std::int64_t(shape.width)));
  });
}

void simulated_gpu::download(int queue, char* pinned, address from, runtime::rows shape) {
  ++copies;
  enqueue(queue, "download", [=] {
    for (std::size_t row = 0; row < shape.count; ++row)
      if (!is_locked(pinned)) std::memcpy(pinned + row * shape.width, bytes_at(from) + row * shape.pitch, shape.width);
      else runtime::forced_access().write(runtime::range_at(pinned, std::int64_t(shape.width)), bytes_at(from));
  });
}

void simulated_gpu::copy(int queue, address to, address from, std::size_t bytes) {
  enqueue(queue, "copy", [=] { std::memcpy(bytes_at(to), bytes_at(from), bytes); });
}

void simulated_gpu::zero(int queue, address to, std::size_t bytes) {
  enqueue(queue, "fill", [=] { std::memset(bytes_at(to), 0, bytes); });
}

std::unique_ptr<runtime::program> simulated_gpu::build(const runtime::build_request& request) {
  may_fail("compile");
  ++builds;
  std::string defines;
  for (const std::string& each : request.defines) defines += " " + each;
  return std::make_unique<simulated_program>(defines);
}

std::unique_ptr<runtime::program> simulated_gpu::load(const std::string& binary) {
  may_fail("load");
  return std::make_unique<simulated_program>(binary);
}

std::function<void()> simulated_gpu::bind(const runtime::command& work) {
  std::vector<void*> memory;
  for (const address& place : work.memory) memory.push_back(bytes_at(place));
  std::vector<pcc_slot> scalars(work.scalars.begin(), work.scalars.end());
  return [this, entry = static_cast<const std::string*>(work.entry), memory, scalars] {
    if (observer) observer(*entry);
    kernel_(memory.data(), scalars.data());
  };
}

void simulated_gpu::launch(int queue, const runtime::command& work) {
  queues_used |= 1U << queue;
  enqueue(queue, "launch", bind(work));
}

std::unique_ptr<runtime::replay> simulated_gpu::make_replay(std::span<const runtime::command> commands) {
  may_fail("make a graph");
  auto made = std::make_unique<recording>(*this);
  for (const runtime::command& each : commands) made->steps.push_back(bind(each));
  return made;
}

std::shared_ptr<runtime::event> simulated_gpu::record(int queue) {
  may_fail("record");
  ++events;
  const std::lock_guard lock(mutex_);
  return std::make_shared<marker>(*this, queue, queues_[queue].started + queues_[queue].waiting.size());
}

void simulated_gpu::enqueue_wait(int queue, runtime::event& awaited) {
  const auto& point = static_cast<marker&>(awaited);
  enqueue(queue, "order", [this, other = point.queue, count = point.count] { run_until(other, count); });
}

void simulated_gpu::finish(int queue) {
  may_fail("finish");
  run_until(queue, SIZE_MAX);
}

detail::native_address simulated_gpu::native_address(address place) {
  if (kind == backend::cuda) return {bytes_at(place), 0};
  return {place.handle, static_cast<std::size_t>(place.offset)};
}

} // namespace pcc::test
