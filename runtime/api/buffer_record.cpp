#include "api/buffer_record.hpp"

#include "device/devices.hpp"
#include "memory/jobs.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "memory/tracking.hpp"
#include "memory/zeros.hpp"
#include "support/messages.hpp"

#include <sys/mman.h>

namespace pcc::runtime {
namespace {

std::int64_t bytes_of(std::size_t count, std::size_t element) {
  constexpr std::size_t address_space = std::size_t{1} << 56;
  if (count > address_space / element)
    throw error(concat("a buffer cannot hold ", count, " elements of ", element, " bytes"));
  return static_cast<std::int64_t>(count * element);
}

struct wrapped_ranges {
  process_mutex mutex;
  range_set all;
};

[[noreturn]] void refuse_overlap(range bytes, const char* other, std::int64_t shared) {
  throw error(concat("cannot wrap ", bytes.size(), " bytes: they overlap a buffer that ", other, " ", shared,
                     " of them; use a slice of that buffer"));
}

/// Another process may change shared memory, and nobody constant memory.
allocation describe_foreign(range bytes) {
  const range pages = inner_pages(bytes);
  const int protection = pages.empty() || !is_tracking() ? 0 : private_protection_of(bytes);
  return {.kind = ownership::wrapped,
          .bytes = bytes,
          .own_pages = protection == (PROT_READ | PROT_WRITE) ? pages : range{},
          .is_constant = protection == PROT_READ};
}

std::shared_ptr<storage> storage_to_wrap(range bytes) {
  if (!find_storage(bytes)) add_allocation(describe_foreign(bytes));
  std::shared_ptr<storage> data = find_storage(bytes);
  if (data->kind() == ownership::buffer) refuse_overlap(bytes, "owns", bytes.clipped(data->bytes()).size());
  if (!data->bytes().contains(bytes))
    throw error(concat("cannot wrap ", bytes.size(), " bytes: they cross the edge of an allocation, which holds ",
                       bytes.clipped(data->bytes()).size(), " of them"));
  return data;
}

buffer_record* make_record(range bytes, std::shared_ptr<storage> data) {
  const std::lock_guard lock(data->mutex);
  const detail::storage_head head{pointer_to(bytes.low), pointer_to(data->bytes().low),
                                  data->ready.cover(data->bytes())};
  return new buffer_record{head, bytes, std::move(data)};
}

} // namespace

buffer_record* buffer_record::allocate(std::size_t count, std::size_t element, std::size_t alignment) {
  const auto data = allocate_zeros(bytes_of(count, element), std::int64_t(alignment), density::dense);
  return make_record(data->bytes(), data);
}

buffer_record* buffer_record::wrap(const void* first, std::size_t count, std::size_t element) {
  if (first == nullptr) throw error(concat("pcc::wrap got a null pointer to ", count, " elements"));
  const range bytes = range_at(first, bytes_of(count, element));
  auto& wrapped = immortal<wrapped_ranges>();
  const std::lock_guard lock(wrapped.mutex);
  if (wrapped.all.overlaps(bytes)) refuse_overlap(bytes, "already wraps", (wrapped.all & bytes).bytes());
  buffer_record* made = make_record(bytes, storage_to_wrap(bytes));
  wrapped.all |= bytes;
  return made;
}

void buffer_record::unwrap() noexcept {
  const access_region all = region_of(bytes, PCC_READS | PCC_WRITES, data.get());
  // Nobody is there to catch it, so a task's failure waits for pcc::wait() or the exit.
  record_failure_of([&] { await_jobs({&all, 1}); });
  if (data->kind() == ownership::wrapped) {
    const std::lock_guard lock(data->mutex);
    // A child that exits has no use for what stayed with its parent.
    if (fork_generation() == 0 || !has_finished_work() || !open_devices().empty())
      record_failure_of([&] { data->stop_guarding(); });
    data->discard(false);
    remove_allocation(bytes.low, false);
  }
  auto& wrapped = immortal<wrapped_ranges>();
  const std::lock_guard lock(wrapped.mutex);
  wrapped.all -= bytes;
}

void buffer_record::release() noexcept {
  if (--handles > 0) return;
  if (data->kind() == ownership::buffer) remove_allocation(bytes.low, false);
  delete this;
}

} // namespace pcc::runtime
