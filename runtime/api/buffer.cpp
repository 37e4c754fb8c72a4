// What the inline code of buffers, slices and views calls.
#include "api/buffer_record.hpp"
#include "backends/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "memory/jobs.hpp"
#include "support/messages.hpp"

#include <cstring>

namespace pcc::detail {

using namespace runtime;

namespace {

/// Waits for the jobs in the way, and calls `act(storage, use)` under the lock.
template <class Action> void with_bytes(const part& bytes, const Action& act) {
  if (bytes.bytes == 0) return;
  const access_region wanted = region_of(bytes);
  await_jobs({&wanted, 1});
  const std::lock_guard lock(wanted.owner->mutex);
  act(*wanted.owner, wanted);
}

/// Loops that wait behind a task rely on nobody having the address.
void expose(runtime::storage& data) {
  if (data.is_exposed() || data.kind() != ownership::buffer) return;
  await_deferred_loops(data);
  const std::lock_guard lock(data.mutex);
  data.expose();
}

} // namespace

void on_host_retain(storage_head* storage) noexcept {
  if (storage != nullptr) ++record_of(storage).handles;
}

void on_host_release(storage_head* storage) noexcept {
  if (storage != nullptr) record_of(storage).release();
}

handle allocate(std::size_t count, std::size_t element, std::size_t alignment) {
  return handle(count == 0 ? nullptr : buffer_record::allocate(count, element, alignment));
}

handle adopt(const void* host, std::size_t count, std::size_t element) {
  return handle(count == 0 ? nullptr : buffer_record::wrap(host, count, element));
}

void fill(const part& whole, const void* value, std::size_t element) {
  constexpr std::size_t task_bytes = 1 << 20;
  const std::span bytes(static_cast<const char*>(value), element);
  if (std::ranges::all_of(bytes, [](char each) { return each == 0; })) return;
  with_bytes(whole, [](runtime::storage& data, const access_region& wanted) { data.acquire_on_host({&wanted, 1}); });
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
  if (storage != nullptr && record_of(storage).data->kind() != ownership::buffer) record_of(storage).unwrap();
}

void put(const part& bytes) {
  with_bytes(bytes, [](runtime::storage& data, const access_region& wanted) { data.push(wanted.where.hull()); });
}

void get(const part& bytes) {
  // The program may write there next, so the jobs that still read it must be over too.
  with_bytes({bytes.storage, bytes.first, bytes.bytes, mode::read_write},
             [&](runtime::storage& data, const access_region&) {
               const access_region read = region_of(bytes);
               data.acquire_on_host({&read, 1});
             });
}

void on_host_open_view(const part& bytes) {
  with_bytes(bytes, [](runtime::storage& data, const access_region& wanted) { data.lend(wanted), ++data.views; });
}

void on_host_close_view(const part& bytes) noexcept {
  if (bytes.bytes == 0) return;
  const access_region wanted = region_of(bytes);
  const std::lock_guard lock(wanted.owner->mutex);
  --wanted.owner->views;
  record_failure_of([&] { wanted.owner->end_loan(wanted); });
}

void on_host_slice(std::size_t first, std::size_t count, std::size_t size) {
  if (first > size || count > size - first)
    throw error(concat("a slice of ", count, " elements from index ", first, " passes the end of ", size, " elements"));
}

void on_host_address(storage_head* storage) {
  if (storage != nullptr) expose(*record_of(storage).data);
}

// A reference is mostly only read, so the pages stay read-only until a fault shows otherwise.
void on_host_range(const part& bytes) {
  on_host_address(bytes.storage);
  with_bytes(bytes, [](runtime::storage& data, const access_region& wanted) {
    const range elements = wanted.where.hull(), pages = data.fetch_around(elements);
    const bool has_task = has_conflict({pattern::of(pages), true, wanted.writes, false, 0, &data});
    data.ready.mark(has_task ? elements : pages, wanted.writes);
  });
}

void throw_out_of_range(std::size_t index, std::size_t size) {
  throw error(concat("index ", index, " is out of bounds: the buffer has ", size, " elements"));
}

} // namespace pcc::detail
