#include "api/buffer_record.hpp"
#include "device/thread_state.hpp"
#include "execute/graph.hpp"
#include "memory/host_access.hpp"
#include "memory/jobs.hpp"
#include "memory/reservation.hpp"
#include "support/cancellation.hpp"
#include "support/messages.hpp"

#include <pcc/specialize.hpp>
#include <pcc/tasks.hpp>

#include <cstdlib>

namespace pcc::runtime {
namespace {

using detail::native_address;

std::vector<access_region> declare(const char* name, std::span<const detail::part> parts) {
  std::vector<access_region> regions;
  for (const detail::part& each : parts)
    if (each.bytes != 0) regions.push_back(region_of(each));
  if (detail::graph_record* graph = this_thread().graph) add_to_graph(*graph, {name, nullptr, 0}, regions);
  return regions;
}

/// The body of a task may hand its memory to anything.
loan lend_all(std::span<const access_region> regions) {
  // All reads come first: a write declares the host's bytes current, whatever they hold.
  acquire_on_host(regions);
  loan lent;
  for (const access_region& each : regions) lent.add(each);
  return lent;
}

using owned_state = std::unique_ptr<void, void (*)(void*)>;

class host_job final : public job {
public:
  host_job(owned_state state, void (*body)(void*)) : state_(std::move(state)), body_(body) {}

  void run() override {
    const loan lent = lend_all(regions);
    const timed_scope timed(deed::host_task);
    body_(state_.get());
  }
  [[nodiscard]] std::string name() const override { return "a host task failed: "; }

private:
  owned_state state_;
  void (*body_)(void*);
};

/// A device's queue, or with a null device the calling thread.
class task_stream final : public pcc::stream {
public:
  task_stream(device* target, int queue) : target_(target), queue_(queue) {}

  [[nodiscard]] pcc::backend backend() const override {
    return target_ == nullptr ? pcc::backend::cpu : target_->backend->kind;
  }
  [[nodiscard]] void* native() const override {
    return target_ == nullptr ? nullptr : target_->backend->native_queue(queue_);
  }

private:
  void copy_bytes(native_address to, std::size_t to_bytes, native_address from, std::size_t bytes) override {
    if (to_bytes != bytes) throw error(concat("a stream cannot copy ", bytes, " bytes into ", to_bytes));
    if (bytes == 0) return;
    const auto position = [&](native_address place) { return address_of(place.memory) + std::int64_t(place.offset); };
    const bool comparable = backend() != pcc::backend::opencl || to.memory == from.memory;
    if (comparable && std::abs(position(to) - position(from)) < std::int64_t(bytes))
      throw error("a stream cannot copy between elements that overlap");
    if (target_ == nullptr)
      return copy_on_host(static_cast<char*>(to.memory), static_cast<char*>(from.memory), std::int64_t(bytes));
    target_->queues.submit(queue_, {}, [&] {
      target_->backend->copy(queue_, {to.memory, std::int64_t(to.offset)}, {from.memory, std::int64_t(from.offset)},
                             bytes);
    });
  }

  device* target_;
  int queue_;
};

struct stream_work {
  std::span<const detail::part> parts;
  std::vector<access_region> regions;
  detail::stream_body body;
  void* state;

  void run_on_host() const {
    const loan lent = lend_all(regions);
    std::vector<native_address> addresses;
    for (const detail::part& each : parts) addresses.push_back({const_cast<void*>(each.first), 0});
    task_stream queue(nullptr, 0);
    body(state, queue, addresses.data());
  }

  /// Everything up to the call of the body, which may still be run elsewhere if this throws.
  int reserve(device& target, reservation& reserved) const {
    target.open();
    if (!reserved.acquire(target, regions, true))
      throw error(concat("it needs ", reserved.bytes(), " bytes of device memory, and at most ",
                         target.memory.free_capacity(), " of ", target.memory.capacity(), " are free"));
    const int queue = reserved.prepare(false);
    target.queues.submit(queue, reserved.touches(), [] {});
    return queue;
  }

  void run_on(device& target, reservation& reserved, int queue) const {
    std::vector<native_address> addresses;
    for (const detail::part& each : parts) {
      const replica* copy = each.bytes == 0 ? nullptr : record_of(each.storage).data->replica_on(target);
      addresses.push_back(copy == nullptr ? native_address{}
                                          : target.backend->native_address(copy->at(address_of(each.first))));
    }
    // The body is the program's, and may use pcc itself, so it runs with no lock held.
    for (storage* each : reserved.owners()) ++each->pins;
    reserved.end();
    std::exception_ptr thrown;
    try {
      const uncancellable in_a_driver;
      task_stream given(&target, queue);
      target.backend->run_native([&] { body(state, given, addresses.data()); });
    } catch (...) {
      thrown = std::current_exception();
    }
    reserved.lock();
    for (storage* each : reserved.owners()) --each->pins;
    const ticket work = target.queues.submit(queue, reserved.touches(), [] {});
    if (thrown) reserved.abandon(), std::rethrow_exception(thrown);
    static const std::string& place = *new std::string("a stream task: ");
    reserved.commit(work, &place);
    reserved.release();
    reserved.refresh();
  }
};

} // namespace
} // namespace pcc::runtime

namespace pcc {

using namespace runtime;

void detail::submit_host_task(const part* parts, std::size_t count, closure task) {
  owned_state state(task.state, task.destroy);
  auto work = std::make_unique<host_job>(std::move(state), task.run);
  work->regions = declare("host task", {parts, count});
  submit(std::move(work));
}

void detail::run_stream_task(const part* parts, std::size_t count, stream_body body, void* state) {
  const stream_work work{{parts, count}, declare("stream task", {parts, count}), body, state};
  await_jobs(work.regions);
  const int placement = current_placement();
  runtime::device* target = main_device(placement);
  if (target == nullptr) return work.run_on_host();

  reservation reserved;
  int queue = 0;
  try {
    queue = work.reserve(*target, reserved);
  } catch (const error& cause) {
    const std::string reason = concat("cannot run on ", target->id(), ": ", cause.what());
    if (placement != automatic) throw error("a stream task " + reason);
    if (is_first_warning(topic::fallback, address_of(reinterpret_cast<void*>(body))))
      warn("a stream task runs on the CPU, since it " + reason);
    reserved.end();
    return work.run_on_host();
  }
  work.run_on(*target, reserved, queue);
}

void wait() {
  activity& work = *this_thread().work;
  await_jobs_of(work);
  throw_unreported_failure();
  work.wait_for_devices();
}

void detail::on_host_specialize() { this_thread().demands_specialization = true; }

} // namespace pcc
