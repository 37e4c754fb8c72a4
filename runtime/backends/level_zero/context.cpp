#include "backends/level_zero/context.hpp"

#include <unistd.h>

namespace pcc::runtime::level_zero {
namespace {

constexpr std::size_t alignment = 256;

} // namespace

struct context::allocation final : memory {
  allocation(context& owner, void* first, bool on_host, range mapped = {}) : home(owner), pages(mapped) {
    handle = first;
    if (on_host) host = static_cast<char*>(first);
  }
  ~allocation() override {
    ++home.releases_;
    ze().MemFree(home.handle_, handle);
    const std::lock_guard lock(home.mutex_);
    home.mapped_ -= pages;
  }

  context& home;
  range pages;
};

void context::open() {
  const ze_context_desc_t request{ZE_STRUCTURE_TYPE_CONTEXT_DESC};
  const std::lock_guard lock(mutex_);
  if (handle_ == nullptr) check(ze().ContextCreate(owner_, &request, &handle_), "create a context");
}

std::unique_ptr<memory> context::allocate(ze_device_handle_t device, std::size_t bytes) {
  const ze_device_mem_alloc_desc_t request{ZE_STRUCTURE_TYPE_DEVICE_MEM_ALLOC_DESC};
  void* made = nullptr;
  const ze_result_t status = ze().MemAllocDevice(handle_, &request, bytes, alignment, device, &made);
  if (status == ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY || status == ZE_RESULT_ERROR_UNSUPPORTED_SIZE) return nullptr;
  check(status, "allocate memory");
  return std::make_unique<allocation>(*this, made, false);
}

std::unique_ptr<memory> context::allocate_pinned(std::size_t bytes) {
  const ze_host_mem_alloc_desc_t request{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC};
  void* made = nullptr;
  check(ze().MemAllocHost(handle_, &request, bytes, alignment, &made), "allocate pinned memory");
  return std::make_unique<allocation>(*this, made, true);
}

std::unique_ptr<memory> context::map(range bytes) {
  const std::int64_t page = sysconf(_SC_PAGESIZE);
  const range pages{bytes.low & -page, (bytes.high + page - 1) & -page};
  const system_memory_request source{.first = pointer_to(pages.low), .bytes = std::uint64_t(pages.size())};
  const ze_host_mem_alloc_desc_t request{ZE_STRUCTURE_TYPE_HOST_MEM_ALLOC_DESC, &source};
  void* made = nullptr;
  const std::lock_guard lock(mutex_);
  if (mapped_.overlaps(pages) || ze().MemAllocHost(handle_, &request, pages.size(), page, &made) != ZE_RESULT_SUCCESS)
    return nullptr;
  mapped_ |= pages;
  return std::make_unique<allocation>(*this, made, true, pages);
}

} // namespace pcc::runtime::level_zero
