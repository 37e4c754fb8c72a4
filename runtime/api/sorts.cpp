// Where a sort of --stdpar runs. Unlike a loop, it has one algorithm for devices and another for the CPU.
#include "backends/cpu/cpu.hpp"
#include "device/thread_state.hpp"
#include "execute/placement.hpp"
#include "memory/host_access.hpp"
#include "memory/registry.hpp"
#include "memory/zeros.hpp"
#include "support/float_state.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"
#include "support/statistics.hpp"

#include <pcc/detail/sorts.hpp>
#include <pcc/launch.hpp>

#include <cmath>

namespace pcc::runtime {
namespace {

using detail::sort_call;

range bytes_of(const sort_call& call) { return range_at(call.first, std::int64_t(call.count * call.element_bytes)); }

/// Null stands for the CPU.
device* device_for(const sort_call& call) {
  if (const int placement = current_placement(); placement != detail::automatic) return main_device(placement);
  const double passes = call.compares ? std::log2(double(call.count)) : double(call.element_bytes);
  constexpr double operations_a_pass = 16, launches_a_pass = 2;
  return place_algorithm(bytes_of(call), double(call.count) * passes * operations_a_pass, passes * launches_a_pass);
}

/// Whether the elements can stay on a device from one kernel to the next.
bool can_stay(const sort_call& call) {
  const range bytes = bytes_of(call);
  const std::shared_ptr<storage> data = find_storage(bytes);
  if (!data || !data->bytes().contains(bytes) || bytes.low % std::int64_t(call.alignment) != 0) return false;
  const std::lock_guard lock(data->mutex);
  return (data->unwatched() & bytes).empty();
}

void sort_copy_on_device(const sort_call& call) {
  const range bytes = bytes_of(call);
  const std::unique_ptr<void, void (*)(void*)> copy(detail::open_device_memory(bytes.size()),
                                                    detail::close_device_memory);
  const auto move = [&](void* to, const void* from) {
    acquire_bytes_on_host(range_at(from, bytes.size()), PCC_READS);
    acquire_bytes_on_host(range_at(to, bytes.size()), PCC_WRITES);
    copy_on_host(static_cast<char*>(to), static_cast<const char*>(from), bytes.size());
  };
  move(copy.get(), call.first);
  call.on_device(call.algorithm, copy.get());
  move(call.first, copy.get());
}

/// Returns false if the CPU has to do it.
bool sort_on(device& target, const sort_call& call) try {
  target.open();
  // The kernels see the range, a copy of it, and tables that are far smaller.
  if (const std::int64_t needed = bytes_of(call).size() / 8 * 17; needed > target.memory.capacity())
    throw error(concat("it needs ", needed, " bytes, and the limit is ", target.memory.capacity()));
  if (!float_state::rounds_to_nearest()) throw error("the device lacks the rounding mode that the program has set");
  const device_scope pinned(target.id());
  can_stay(call) ? call.on_device(call.algorithm, call.first) : sort_copy_on_device(call);
  return true;
} catch (const detail::untranslated_kernel&) {
  return false; // The translator has said why.
} catch (const error& cause) {
  if (is_first_warning(topic::fallback, reinterpret_cast<std::uintptr_t>(call.on_device)))
    warn(concat("a parallel sort runs on the CPU, since it cannot run on ", target.id(), ": ", cause.what()));
  return false;
}

} // namespace
} // namespace pcc::runtime

namespace pcc::detail {

using namespace runtime;

void run_sort(const sort_call& call) {
  if (runtime::device* target = has_finished_work() ? nullptr : device_for(call);
      target != nullptr && sort_on(*target, call))
    return;
  await_jobs_on_exposed_memory();
  acquire_bytes_on_host(bytes_of(call), PCC_READS | PCC_WRITES);
  const bool is_serial = current_settings().is_serial;
  is_serial ? count_serial_launch() : count_launch(backend::cpu);
  this_thread().work->ran_on(nullptr);
  const account_scope counted(&time_account::host_kernels);
  call.on_cpu(call.algorithm, call.first, is_serial ? 1 : cpu::threads_for_users_code());
}

void run_sort_tasks(std::ptrdiff_t count, void (*task)(const void*, std::ptrdiff_t), const void* state) {
  cpu::for_each(count, [&](std::int64_t number) { task(state, number); }, cpu::code::users);
}

void* open_device_memory(std::size_t bytes) {
  const std::shared_ptr<storage> data = allocate_zeros(std::int64_t(bytes), 1, density::dense);
  const std::lock_guard lock(data->mutex);
  data->start_blank(false); // So no device has to clear it.
  return pointer_to(data->bytes().low);
}

void close_device_memory(void* first) noexcept { pcc_close_record(first); }

} // namespace pcc::detail
