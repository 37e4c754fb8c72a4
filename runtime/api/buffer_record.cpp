#include "api/buffer_record.hpp"

#include "device/devices.hpp"
#include "memory/jobs.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "memory/tracking.hpp"
#include "support/messages.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace pcc::runtime {
namespace {

std::int64_t bytes_of(std::size_t count, std::size_t element) {
  constexpr std::size_t address_space = std::size_t{1} << 56;
  if (count > address_space / element)
    throw error(concat("a buffer cannot hold ", count, " elements of ", element, " bytes"));
  return static_cast<std::int64_t>(count * element);
}

/// A storage with pages of its own, which end with it.
class owning_storage : public storage {
public:
  owning_storage(std::int64_t bytes, std::int64_t alignment) : memory_(zeros(round_up_to_page(bytes) + alignment)) {
    const std::int64_t first = (address_of(memory_.get()) + alignment - 1) & -alignment;
    reset(ownership::buffer, {first, first + bytes}, first);
    own_pages(outer_pages(this->bytes()));
    start_blank(true);
    prefer_huge_pages(this->bytes());
  }
  owning_storage(const owning_storage&) = delete;
  owning_storage& operator=(const owning_storage&) = delete;
  ~owning_storage() { discard(false); }

private:
  struct free_memory {
    std::size_t mapped_bytes; ///< Zero if it came from the heap.
    void operator()(void* memory) const {
      if (mapped_bytes == 0) std::free(memory);
      else munmap(memory, mapped_bytes);
    }
  };
  using host_memory = std::unique_ptr<void, free_memory>;

  // The heap clears what it uses again, which is wasted on data that stays on a device. Fresh pages cost nothing until
  // used.
  static host_memory zeros(std::size_t bytes) {
    constexpr std::size_t cheap_to_clear = 128 << 10;
    const bool maps = bytes >= page_lock::smallest || (bytes > cheap_to_clear && !open_devices().empty());
    const critical_scope untracked; // So it is no heap block of the program's.
    void* memory =
        maps ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : std::calloc(bytes, 1);
    if (memory == nullptr || memory == MAP_FAILED)
      throw error(concat("the host has no room for a buffer of ", bytes, " bytes"));
    return {memory, {maps ? bytes : 0}};
  }

  host_memory memory_;
};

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
  const detail::storage_head head{pointer_to(bytes.low), pointer_to(data->bytes().low), data->ready_flags()};
  return new buffer_record{head, bytes, std::move(data)};
}

} // namespace

buffer_record* buffer_record::allocate(std::size_t count, std::size_t element, std::size_t alignment) {
  const auto data =
      std::make_shared<owning_storage>(bytes_of(count, element), std::max(page_size, std::int64_t(alignment)));
  if (!add_allocation({.kind = ownership::buffer, .bytes = data->bytes(), .data = data}))
    throw error("a new buffer overlaps wrapped memory, which was freed before its own buffer ended");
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
  const use all = use_of(bytes, PCC_READS | PCC_WRITES, data.get());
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
