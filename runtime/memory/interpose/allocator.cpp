// Large requests become tracked blocks. Small ones cost a comparison and a jump.
#include "memory/heap.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/interpose/redirect.hpp"
#include "memory/registry.hpp"

#include <bit>
#include <cerrno>
#include <cstring>

namespace pcc::runtime {
namespace {

std::size_t (*system_usable_size)(void*) = nullptr;
int (*system_posix_memalign)(void**, std::size_t, std::size_t) = nullptr;
constinit std::array<void* (*)(std::size_t, std::size_t), 2> system_memalign{};
constinit std::array<void* (*)(std::size_t), 2> system_new{};

/// The code that called `new`, while that calls `malloc`.
constinit thread_local const void* caller_of_new = nullptr;

bool is_large(std::size_t bytes) { return bytes >= std::size_t{smallest_tracked} && !is_in_critical_section(); }
bool may_be_block(const void* memory) { return address_of(memory) % page_size == 0 && memory != nullptr; }

[[gnu::noinline]] void* allocate_for(const void* caller, std::size_t bytes) {
  const void* outer = std::exchange(caller_of_new, nullptr);
  return allocate_block({bytes, outer != nullptr ? outer : caller});
}

void* on_malloc(std::size_t bytes) {
  if (is_large(bytes)) [[unlikely]]
    return allocate_for(__builtin_return_address(0), bytes);
  return system_heap::malloc(bytes);
}

[[gnu::noinline]] void free_aligned(void* memory) {
  if (memory == nullptr || !free_block(memory)) system_heap::free(memory);
}

void on_free(void* memory) {
  if (address_of(memory) % page_size == 0) [[unlikely]]
    return free_aligned(memory);
  system_heap::free(memory);
}

template <int Kind> void* on_new(std::size_t bytes) {
  if (is_large(bytes) && caller_of_new == nullptr) [[unlikely]]
    caller_of_new = __builtin_return_address(0);
  return system_new[Kind](bytes);
}

void* on_calloc(std::size_t count, std::size_t size) {
  std::size_t bytes = 0;
  if (__builtin_mul_overflow(count, size, &bytes) || !is_large(bytes)) return system_heap::calloc(count, size);
  return allocate_block({.bytes = bytes, .caller = __builtin_return_address(0), .is_zeros = true});
}

std::size_t on_usable_size(void* memory) {
  const std::size_t size = may_be_block(memory) ? block_size(memory) : 0;
  return size != 0 ? size : system_usable_size(memory);
}

void* on_realloc(void* memory, std::size_t bytes) {
  if (may_be_block(memory) && block_size(memory) != 0)
    return bytes != 0 ? resize_block(memory, bytes) : (free_block(memory), nullptr);
  if (!is_large(bytes)) return system_heap::realloc(memory, bytes);
  void* block = allocate_for(__builtin_return_address(0), bytes);
  if (block == nullptr || memory == nullptr) return block;
  std::memcpy(block, memory, std::min(bytes, system_usable_size(memory)));
  system_heap::free(memory);
  return block;
}

template <int Kind> void* on_memalign(std::size_t alignment, std::size_t bytes) {
  if (!is_large(bytes) || !std::has_single_bit(alignment)) return system_memalign[Kind](alignment, bytes);
  return allocate_block({bytes, __builtin_return_address(0), alignment});
}

int on_posix_memalign(void** result, std::size_t alignment, std::size_t bytes) {
  if (!is_large(bytes) || !std::has_single_bit(alignment / sizeof(void*)) || alignment % sizeof(void*) != 0)
    return system_posix_memalign(result, alignment, bytes);
  void* block = allocate_block({bytes, __builtin_return_address(0), alignment});
  if (block == nullptr) return ENOMEM;
  *result = block;
  return 0;
}

} // namespace

bool hook_allocator(const object_list& objects) {
  const std::array takers{hook("free", on_free, system_heap::free),
                          hook("malloc_usable_size", on_usable_size, system_usable_size)};
  const std::array givers{hook("malloc", on_malloc, system_heap::malloc),
                          hook("calloc", on_calloc, system_heap::calloc),
                          hook("realloc", on_realloc, system_heap::realloc),
                          hook("memalign", on_memalign<0>, system_memalign[0]),
                          hook("aligned_alloc", on_memalign<1>, system_memalign[1]),
                          hook("posix_memalign", on_posix_memalign, system_posix_memalign)};
  const loaded_object* glibc = definer_of(objects, "gnu_get_libc_version");
  const auto is_glibcs = [&](const hook& each) { return definer_of(objects, each.function) == glibc; };
  if (!std::ranges::all_of(takers, is_glibcs) || !std::ranges::all_of(givers, is_glibcs)) return false;
  start_heap();
  if (!redirect(objects, takers) || !redirect(objects, givers)) return false;
  // A program may have its own.
  redirect(objects, std::array{hook("_Znwm", on_new<0>, system_new[0]), hook("_Znam", on_new<1>, system_new[1])});
  return true;
}

} // namespace pcc::runtime
