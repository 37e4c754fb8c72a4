// What the inline code of buffers, slices and views calls.
#include "backends/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "memory/buffer_storage.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"

#include <cstring>

namespace pcc::detail {

using namespace runtime;

namespace {

/// Waits for the jobs in the way, and calls `act(storage, use)` under the lock.
template <class Action> void with_bytes(const part& bytes, const Action& act) {
  if (bytes.bytes == 0) return;
  const use wanted = use_of(bytes);
  await_jobs({&wanted, 1});
  const std::lock_guard lock(wanted.owner->mutex);
  act(*wanted.owner, wanted);
}

/// Gives wrapped memory back to the program.
void end_wrap(buffer_storage& data) {
  const use all = use_of(data.bytes(), PCC_READS | PCC_WRITES, &data);
  // Nobody is there to catch it, so a task's failure waits for pcc::wait() or the exit.
  record_failure_of([&] { await_jobs({&all, 1}); });
  const std::lock_guard lock(data.mutex);
  // A child that exits has no use for what stayed with its parent.
  if (fork_generation() == 0 || !has_finished_work() || !open_devices().empty())
    record_failure_of([&] { data.fetch(data.bytes()); });
  data.drop_replicas();
  unregister_buffer(data);
}

} // namespace

void on_host_retain(storage_head* storage) noexcept {
  if (storage != nullptr) ++buffer_of(storage).handles;
}

void on_host_release(storage_head* storage) noexcept {
  if (storage == nullptr || --buffer_of(storage).handles > 0) return;
  const std::shared_ptr<buffer_storage> last = std::move(buffer_of(storage).self);
  unregister_buffer(*last);
}

handle allocate(std::size_t count, std::size_t element, std::size_t alignment) {
  return handle(count == 0 ? nullptr : buffer_storage::allocate(count, element, alignment).get());
}

handle adopt(const void* host, std::size_t count, std::size_t element) {
  return handle(count == 0 ? nullptr : buffer_storage::wrap(host, count, element).get());
}

void fill(const part& whole, const void* value, std::size_t element) {
  constexpr std::size_t task_bytes = 1 << 20;
  const std::span bytes(static_cast<const char*>(value), element);
  if (std::ranges::all_of(bytes, [](char each) { return each == 0; })) return;
  put(whole);
  const std::size_t step = (task_bytes / element + 1) * element;
  cpu::for_each(static_cast<std::int64_t>((whole.bytes + step - 1) / step), [&](std::int64_t task) {
    char* first = whole.storage->host + task * step;
    const std::size_t length = std::min(step, whole.bytes - task * step);
    std::memcpy(first, value, element);
    for (std::size_t done = element; done < length; done *= 2)
      std::memcpy(first + done, first, std::min(done, length - done));
  });
}

void end_buffer(storage_head* storage) noexcept {
  if (storage != nullptr && buffer_of(storage).kind() == ownership::wrapped) end_wrap(buffer_of(storage));
}

void put(const part& bytes) {
  with_bytes(bytes, [](runtime::storage& data, const use& wanted) { data.host_wrote(wanted.where.hull()); });
}

void get(const part& bytes) {
  // The program may write there next, so the jobs that still read it must be over too.
  with_bytes({bytes.storage, bytes.first, bytes.bytes, mode::read_write},
             [](runtime::storage& data, const use& wanted) { data.fetch(wanted.where.hull()); });
}

void on_host_open_view(const part& bytes) {
  with_bytes(bytes, [](runtime::storage& data, const use& wanted) { data.open_view(wanted); });
}

void on_host_close_view(const part& bytes) noexcept {
  if (bytes.bytes == 0) return;
  const use wanted = use_of(bytes);
  const std::lock_guard lock(wanted.owner->mutex);
  wanted.owner->close_view(wanted);
}

void on_host_slice(std::size_t first, std::size_t count, std::size_t size) {
  if (first > size || count > size - first)
    throw error(concat("a slice of ", count, " elements from index ", first, " passes the end of ", size, " elements"));
}

void on_host_address(storage_head* storage) {
  if (storage == nullptr || buffer_of(storage).address_taken) return;
  buffer_storage& data = buffer_of(storage);
  const std::lock_guard lock(data.mutex);
  data.await_work_in_place();
  data.address_taken = true;
}

void on_host_range(const part& bytes) {
  with_bytes(bytes, [](runtime::storage& data, const use& wanted) {
    const range elements = wanted.where.hull();
    if (data.is_lent(elements, wanted.writes)) return;
    range pages = data.pages_around(elements);
    if (has_conflict({pattern::of(pages), true, wanted.writes, false, 0, &data})) pages = elements;
    data.fetch(pages);
    data.lend(pages, wanted.writes);
  });
}

void throw_out_of_range(std::size_t index, std::size_t size) {
  throw error(concat("index ", index, " is out of bounds: the buffer has ", size, " elements"));
}

} // namespace pcc::detail
