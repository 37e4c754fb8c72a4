#include "memory/forced_access.hpp"

#include "memory/pages.hpp"
#include "memory/system_call.hpp"
#include "support/failure.hpp"
#include "support/messages.hpp"
#include "support/process.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/stat.h>

#include <cstring>
#include <utility>

namespace pcc::runtime {
namespace {

/// It stays open, since a program that drops its privileges could not open it again.
class memory_file {
public:
  /// The program may have closed it and given its number to another file, and after a fork it is the parent's.
  int descriptor() {
    const std::lock_guard lock(mutex_);
    struct stat now{};
    const bool is_same = fstat(number_, &now) == 0 && now.st_dev == opened_.st_dev && now.st_ino == opened_.st_ino;
    if (is_same && process_ == getpid()) return number_;
    if (is_same) close(number_);
    number_ = open("/proc/self/mem", O_RDWR | O_CLOEXEC);
    if (number_ < 0 || fstat(number_, &opened_) != 0)
      throw error(concat("cannot open /proc/self/mem: ", std::strerror(errno)));
    process_ = getpid();
    return number_;
  }

private:
  process_mutex mutex_;
  int number_ = -1;
  struct stat opened_{};
  pid_t process_ = 0;
};

bool fills_a_closed_page() {
  void* page = mmap(nullptr, page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  bool works = true;
  try {
    forced_access().write(range_at(page, 1), "");
  } catch (const error&) {
    works = false;
  }
  munmap(page, page_size);
  return works;
}

} // namespace

bool can_force_access() {
  static const bool works = sysconf(_SC_PAGESIZE) == page_size && fills_a_closed_page();
  return works;
}

forced_access::forced_access() : file_(immortal<memory_file>().descriptor()) {}

void forced_access::read(char* to, range from) const { copy(SYS_pread64, to, from); }
void forced_access::write(range to, const char* from) const { copy(SYS_pwrite64, from, to); }

pages_aside::pages_aside(range pages) : pages_(pages) {
  // Huge pages move whole if they keep their alignment.
  const std::int64_t size = pages.size();
  void* room = mmap(nullptr, size + huge_page_size, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
  if (room == MAP_FAILED) return;
  const std::int64_t lead = (pages.low - address_of(room)) & (huge_page_size - 1);
  char* const target = static_cast<char*>(room) + lead;
  munmap(room, lead);
  munmap(target + size, huge_page_size - lead);
  if (system_call(SYS_mremap, pages.low, size, size, MREMAP_MAYMOVE | MREMAP_FIXED | MREMAP_DONTUNMAP, target) < 0) {
    // Some failures leave the target unmapped, and another thread may then have taken its place.
    return;
  }
  first_ = target;
  if (system_call(SYS_mprotect, first_, size, PROT_READ | PROT_WRITE) != 0) move_back();
}

pages_aside::~pages_aside() {
  if (first_ != nullptr) move_back();
}

void pages_aside::move_back() {
  const std::int64_t size = pages_.size();
  if (system_call(SYS_mprotect, first_, size, PROT_NONE) != 0 ||
      system_call(SYS_mremap, std::exchange(first_, nullptr), size, size, MREMAP_MAYMOVE | MREMAP_FIXED, pages_.low) <
          0)
    end_program(concat("the pages of an array cannot be put back: ", std::strerror(errno)));
}

void forced_access::copy(long call, const char* other, range bytes) const {
  for (std::int64_t done = 0; done < bytes.size();) {
    const long count = system_call(call, file_, other + done, bytes.size() - done, bytes.low + done);
    if (count <= 0 && errno != EINTR) throw error(concat("cannot copy through /proc/self/mem: ", std::strerror(errno)));
    done += std::max(count, 0L);
  }
}

} // namespace pcc::runtime
