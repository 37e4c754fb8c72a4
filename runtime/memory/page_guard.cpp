#include "memory/page_guard.hpp"

#include "memory/faults.hpp"
#include "memory/system_call.hpp"
#include "support/failure.hpp"
#include "support/process.hpp"

#include <sys/mman.h>

#include <atomic>
#include <fstream>

namespace pcc::runtime {
namespace {

/// A range in the middle of a mapping cuts it in three.
constexpr std::int64_t mappings_for_a_range = 2;

std::atomic<std::int64_t> guard_mappings = 0;

std::atomic<std::int64_t>& mapping_budget() {
  static std::atomic<std::int64_t> budget = [] {
    std::int64_t allowed = 65530;
    std::ifstream("/proc/sys/vm/max_map_count") >> allowed;
    return allowed / 2;
  }();
  return budget;
}

/// Mappings for the threads and the memory that bringing data back takes, once the process has no others.
class mapping_reserve {
public:
  mapping_reserve() : first_(address_of(mmap(nullptr, bytes, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0))) {
    for (std::int64_t at = 0; first_ > 0 && at < bytes; at += 2 * page_size)
      system_call(SYS_mprotect, first_ + at, page_size, PROT_READ);
  }
  void release() {
    if (const std::int64_t first = first_.exchange(0); first > 0) munmap(pointer_to(first), bytes);
  }

private:
  static constexpr std::int64_t bytes = 128 * page_size;
  std::atomic<std::int64_t> first_;
};

bool can_afford(const range_set& pages) {
  return guard_mappings + mappings_for_a_range * pages.count() <= mapping_budget();
}

} // namespace

void set_mapping_budget(std::int64_t mappings) { mapping_budget() = mappings; }

void page_guard::release() noexcept {
  if (!is_all_open()) {
    if (!protect(unwritable_.hull(), PROT_READ | PROT_WRITE) && !protect(pages_, PROT_READ | PROT_WRITE))
      end_program("the pages of an array cannot be opened again: the process has run out of mappings");
    note_released_pages();
  }
  pages_ = {};
}

range_set page_guard::to_restrict(const range_set& bytes, const range_set& spared, const range_set& done) const {
  constexpr std::int64_t few_calls = 32;
  const range hull = outer_pages(bytes.hull()).clipped(pages_);
  if (done.contains(hull)) return {};
  const range_set exact = (outer_pages(bytes) & hull) - done - outer_pages(spared);
  return exact.count() <= few_calls && can_afford(exact) ? exact : hull - outer_pages(spared);
}

bool page_guard::forbid_writes(const range_set& bytes, const range_set& spared) {
  const range_set pages = to_restrict(bytes, spared, unwritable_) - closed_;
  return pages.empty() || (catch_faults() && protect(pages, PROT_READ));
}

bool page_guard::forbid_access(const range_set& bytes, const range_set& spared) {
  const range_set pages = to_restrict(bytes, spared, closed_);
  return pages.empty() || (catch_faults() && protect(pages, PROT_NONE));
}

bool page_guard::allow_reads(const range_set& bytes) {
  const range_set pages = inner_pages(bytes) & closed_;
  return pages.empty() || ((bytes.contains(pages_) || can_afford(pages)) && protect(pages, PROT_READ));
}

bool page_guard::allow_writes(const range_set& bytes) {
  const range_set pages = inner_pages(bytes) & unwritable_;
  return pages.empty() || ((bytes.contains(pages_) || can_afford(pages)) && protect(pages, PROT_READ | PROT_WRITE));
}

bool page_guard::protect(const range_set& pages, int protection) {
  auto& reserve = immortal<mapping_reserve>();
  range_set done, doubtful;
  for (const range& each : pages) {
    if (system_call(SYS_mprotect, each.low, each.size(), protection) != 0) {
      doubtful = each; // The call may have changed a part of it.
      reserve.release();
      break;
    }
    done.append(each);
  }
  if (protection == PROT_NONE) closed_ |= done | doubtful;
  else closed_ -= done;
  if ((protection & PROT_WRITE) == 0) unwritable_ |= done | doubtful;
  else unwritable_ -= done;
  count_mappings();
  return doubtful.empty();
}

void page_guard::count_mappings() {
  const std::int64_t now = mappings_for_a_range * (closed_.count() + unwritable_.count());
  guard_mappings += now - mappings_;
  mappings_ = now;
}

} // namespace pcc::runtime
