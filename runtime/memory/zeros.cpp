#include "memory/zeros.hpp"

#include "device/devices.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"

#include <sys/mman.h>

#include <cstdlib>

namespace pcc::runtime {
namespace {

/// A storage with pages of its own, which end with it.
class owning_storage : public storage {
public:
  owning_storage(std::int64_t bytes, std::int64_t alignment, density used)
      : memory_(zeros(round_up_to_page(bytes) + alignment, used)) {
    const std::int64_t first = (address_of(memory_.get()) + alignment - 1) & -alignment;
    reset(ownership::buffer, {first, first + bytes}, first);
    own_pages(outer_pages(this->bytes()));
    start_blank(true);
    if (used == density::dense) prefer_huge_pages(this->bytes());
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
  static host_memory zeros(std::size_t bytes, density used) {
    constexpr std::size_t cheap_to_clear = 128 << 10;
    const bool maps = bytes >= page_lock::smallest ||
                      (bytes > cheap_to_clear && (used == density::sparse || !open_devices().empty()));
    const critical_scope untracked; // So it is no heap block of the program's.
    void* memory =
        maps ? mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0) : std::calloc(bytes, 1);
    if (memory == nullptr || memory == MAP_FAILED)
      throw error(concat("the host has no room for a buffer of ", bytes, " bytes"));
    return {memory, {maps ? bytes : 0}};
  }

  host_memory memory_;
};

} // namespace

std::shared_ptr<storage> allocate_zeros(std::int64_t bytes, std::int64_t alignment, density used) {
  auto data = std::make_shared<owning_storage>(bytes, std::max(page_size, alignment), used);
  if (!add_allocation({.kind = ownership::buffer, .bytes = data->bytes(), .data = data}))
    throw error("a new buffer overlaps wrapped memory, which was freed before its own buffer ended");
  return data;
}

} // namespace pcc::runtime
