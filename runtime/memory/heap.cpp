#include "memory/heap.hpp"

#include "memory/registry.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"

#include <cerrno>
#include <cstring>

namespace pcc::runtime {
namespace {

constexpr std::size_t largest_block = std::size_t{1} << 56;

/// Freed blocks whose pages are still closed, and take no memory. Only the code that asked for one gets it again, since
/// other code might hand it to the kernel in ways that no hook sees.
class spare_blocks {
public:
  std::optional<allocation> take(const void* caller, std::int64_t bytes, std::size_t alignment) {
    if (count_.load(std::memory_order_relaxed) == 0 || is_forking()) return std::nullopt;
    const std::lock_guard lock(mutex_);
    const auto end = blocks_.begin() + count_;
    const auto found = std::find_if(blocks_.begin(), end, [&](const allocation& each) {
      return each.requested_by == caller && each.bytes.size() == bytes && each.bytes.low % alignment == 0;
    });
    return found == end ? std::nullopt : std::optional(remove(found));
  }

  /// Returns the one that made room for it, if any.
  std::optional<allocation> keep(allocation block) {
    const std::lock_guard lock(mutex_);
    if (count_ == std::ssize(blocks_)) return std::exchange(blocks_[evictions_++ % blocks_.size()], std::move(block));
    blocks_[count_++] = std::move(block);
    return std::nullopt;
  }

  std::optional<allocation> take_any() {
    if (count_ == 0 || is_forking()) return std::nullopt;
    const std::lock_guard lock(mutex_);
    return count_ == 0 ? std::nullopt : std::optional(remove(blocks_.begin()));
  }

private:
  using shelf = std::array<allocation, 512>;

  allocation remove(shelf::iterator place) {
    allocation taken = std::move(*place);
    std::swap(*place, blocks_[--count_]);
    return taken;
  }

  critical<process_mutex> mutex_;
  shelf blocks_;
  std::size_t evictions_ = 0;
  std::atomic<std::int64_t> count_ = 0;
};

bool discard(const allocation& block, bool may_keep_closed) {
  if (!block.data) return false;
  const std::lock_guard lock(block.data->mutex);
  return block.data->discard(may_keep_closed);
}

void release(const allocation& block) {
  discard(block, false);
  system_heap::free(block.from_malloc);
}

void* enrol(const allocation& block) {
  if (!add_allocation(block)) end_program("the heap is damaged: a new block overlaps memory that is still in use");
  return pointer_to(block.bytes.low);
}

allocation block_in(void* from_malloc, std::int64_t bytes, std::int64_t alignment, const void* caller) {
  const range pages = range{0, bytes}.shifted((address_of(from_malloc) + alignment - 1) & -alignment);
  return {.bytes = pages, .own_pages = pages, .from_malloc = from_malloc, .requested_by = caller};
}

} // namespace

void start_heap() {
  immortal<spare_blocks>();
  allocation_at(0);
}

// glibc's memalign would do, but before version 2.38 it does not use a freed block again.
void* allocate_block(const block_request& request) noexcept try {
  if (request.bytes > largest_block || request.alignment > largest_block) return errno = ENOMEM, nullptr;
  const std::int64_t bytes = round_up_to_page(std::int64_t(request.bytes));
  const std::int64_t alignment = std::max(page_size, std::int64_t(request.alignment));
  auto& spares = immortal<spare_blocks>();
  if (const std::optional<allocation> spare = spares.take(request.caller, bytes, alignment)) {
    const std::lock_guard lock(spare->data->mutex);
    spare->data->start_blank(request.is_zeros);
    return enrol(*spare);
  }
  while (true) {
    void* memory =
        request.is_zeros ? system_heap::calloc(bytes + alignment, 1) : system_heap::malloc(bytes + alignment);
    if (memory != nullptr) return enrol(block_in(memory, bytes, alignment, request.caller));
    const std::optional<allocation> spare = spares.take_any();
    if (!spare) return nullptr;
    release(*spare);
  }
} catch (const std::bad_alloc&) {
  return errno = ENOMEM, nullptr;
}

bool free_block(void* first) noexcept try {
  std::optional<allocation> block = remove_allocation(address_of(first), true);
  if (!block) return false;
  const int program_errno = errno;
  if (discard(*block, !is_forking())) block = immortal<spare_blocks>().keep(std::move(*block));
  if (block) release(*block);
  errno = program_errno;
  return true;
} catch (...) {
  end_program(current_exception_text());
}

std::size_t block_size(const void* first) noexcept {
  const std::optional<allocation> block = allocation_at(address_of(first));
  return block && block->from_malloc != nullptr ? block->bytes.size() : 0;
}

// The C library may grow a block where it is, or move its pages without a copy.
void* resize_block(void* first, std::size_t bytes) noexcept try {
  if (bytes > largest_block) return errno = ENOMEM, nullptr;
  const std::int64_t size = round_up_to_page(std::int64_t(bytes));
  if (std::int64_t(block_size(first)) == size) return first;
  std::optional<allocation> old = remove_allocation(address_of(first), true);
  if (!old) end_program("realloc got a block that has been freed");
  const range kept = old->bytes.clipped(range_at(first, size));
  if (const std::shared_ptr<storage> data = std::move(old->data)) {
    const std::lock_guard lock(data->mutex);
    const access_region read = region_of(kept, PCC_READS, data.get());
    data->acquire_on_host({&read, 1});
    data->discard(false);
  }
  const std::int64_t offset = kept.low - address_of(old->from_malloc);
  void* memory = system_heap::realloc(old->from_malloc, size + std::max(offset, page_size));
  if (memory == nullptr) return enrol(*old), nullptr;
  const allocation block = block_in(memory, size, page_size, old->requested_by);
  if (char* moved = static_cast<char*>(memory) + offset; address_of(moved) != block.bytes.low)
    std::memmove(pointer_to(block.bytes.low), moved, kept.size());
  return enrol(block);
} catch (...) {
  end_program(current_exception_text());
}

} // namespace pcc::runtime
