#include "memory/page_lock.hpp"

#include "memory/pages.hpp"
#include "support/process.hpp"

#include <unistd.h>

#include <thread>

namespace pcc::runtime {
namespace {

struct locked_pages {
  process_mutex mutex;
  std::vector<page_lock*> all;
  std::int64_t allowance = sysconf(_SC_PHYS_PAGES) / 4 * sysconf(_SC_PAGESIZE);
  bool has_forked = false;
};

} // namespace

page_lock::~page_lock() {
  auto& pages = immortal<locked_pages>();
  const std::lock_guard lock(pages.mutex);
  if (std::erase(pages.all, this) != 0) pages.allowance += bytes_.size();
  locked_.reset();
}

// Locking and unlocking take as long as staging it all once.
void page_lock::lock_if_worthwhile() {
  if (has_tried_ || staged_ < bytes_.size()) return;
  auto& pages = immortal<locked_pages>();
  const std::lock_guard lock(pages.mutex);
  if (bytes_.size() > pages.allowance || pages.has_forked) return;
  has_tried_ = true;
  pages.all.push_back(this);
  pages.allowance -= bytes_.size();
  locked_ = backend_.lock_pages(pointer_to(outer_pages(bytes_).low), outer_pages(bytes_).size());
}

bool page_lock::enter(std::int64_t bytes) {
  const std::lock_guard lock(immortal<locked_pages>().mutex);
  staged_ += bytes;
  return is_copying_ = locked_ != nullptr;
}

bool page_lock::try_copy(std::int64_t bytes, const std::function<void()>& copy) {
  if (!enter(bytes)) return false;
  const std::unique_ptr<page_lock, void (*)(page_lock*)> leave(this,
                                                               [](page_lock* self) { self->is_copying_ = false; });
  copy();
  return true;
}

void page_lock::release_all() {
  auto& pages = immortal<locked_pages>();
  const std::lock_guard lock(pages.mutex);
  pages.has_forked = true;
  for (page_lock* each : pages.all) {
    while (each->is_copying_) std::this_thread::yield();
    each->locked_.reset();
  }
}

} // namespace pcc::runtime
