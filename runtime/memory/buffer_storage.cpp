#include "memory/buffer_storage.hpp"

#include "device/devices.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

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

void prefer_huge_pages(range bytes) {
  constexpr std::int64_t huge_page = 2 << 20;
  const range inside{(bytes.low + huge_page - 1) & -huge_page, bytes.high & -huge_page};
  if (!inside.empty()) madvise(pointer_to(inside.low), inside.size(), MADV_HUGEPAGE);
}

} // namespace

void buffer_storage::free_memory::operator()(void* memory) const {
  if (mapped_bytes == 0) std::free(memory);
  else munmap(memory, mapped_bytes);
}

// The heap clears what it uses again, which is wasted on data that stays on a device. Fresh pages cost nothing until
// used.
buffer_storage::host_memory buffer_storage::zeros(std::size_t bytes) {
  constexpr std::size_t cheap_to_clear = 128 << 10;
  const bool maps = bytes >= page_lock::smallest || (bytes > cheap_to_clear && !open_devices().empty());
  void* memory =
      maps ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : std::calloc(bytes, 1);
  if (memory == nullptr || memory == MAP_FAILED)
    throw error(concat("the host has no room for a buffer of ", bytes, " bytes"));
  return {memory, {maps ? bytes : 0}};
}

std::shared_ptr<buffer_storage> buffer_storage::make(ownership kind, range bytes) {
  auto made = std::make_shared<buffer_storage>();
  made->reset(kind, bytes, bytes.low);
  made->flags_ = zeros(bytes.size() / detail::page_bytes + 1);
  made->lent = static_cast<unsigned char*>(made->flags_.get());
  if (kind == ownership::wrapped && current_settings().check) made->start_checking();
  register_buffer(made);
  return made->self = made;
}

std::shared_ptr<buffer_storage> buffer_storage::allocate(std::size_t count, std::size_t element,
                                                         std::size_t alignment) {
  constexpr std::int64_t cache_line = 64;
  const std::int64_t bytes = bytes_of(count, element), step = std::max<std::int64_t>(alignment, cache_line);
  // A device maps whole pages, so the first and the last must hold nothing else that it might map.
  const std::int64_t margin = bytes < worth_sharing ? 0 : detail::page_bytes;
  host_memory elements = zeros(bytes + step + 2 * margin);
  const std::int64_t first = (address_of(elements.get()) + margin + step - 1) & -step;
  prefer_huge_pages({first, first + bytes});
  auto made = make(ownership::owned, {first, first + bytes});
  made->elements_ = std::move(elements);
  made->start_as_zeros();
  return made;
}

std::shared_ptr<buffer_storage> buffer_storage::wrap(const void* host, std::size_t count, std::size_t element) {
  if (host == nullptr) throw error(concat("pcc::wrap got a null pointer to ", count, " elements"));
  return make(ownership::wrapped, range_at(host, bytes_of(count, element)));
}

void use_on_host(std::span<const use> uses) {
  for (auto each = uses.begin(); each != uses.end(); ++each) {
    if (each->owner == nullptr || std::ranges::find(uses.begin(), each, each->owner, &use::owner) != each) continue;
    const std::lock_guard lock(each->owner->mutex);
    each->owner->use_on_host(uses);
  }
}

} // namespace pcc::runtime
