#include "memory/mappings.hpp"

#include "memory/pages.hpp"
#include "support/messages.hpp"

#include <sys/mman.h>
#include <sys/uio.h>
#include <unistd.h>

#include <cerrno>
#include <cstring>
#include <fstream>
#include <limits>

namespace pcc::runtime {

// These name the calling thread, since the process's own number leads to no memory once its main thread has ended.

int private_protection_of(range bytes) {
  std::ifstream maps("/proc/thread-self/maps");
  maps.imbue(std::locale::classic());
  std::string common, permissions;
  range mapped;
  for (char dash = 0; !bytes.empty() && maps >> std::hex >> mapped.low >> dash >> mapped.high >> permissions;) {
    maps.ignore(std::numeric_limits<std::streamsize>::max(), '\n');
    if (mapped.high <= bytes.low) continue;
    if (mapped.low > bytes.low || (!common.empty() && permissions != common)) return 0;
    common = permissions;
    bytes.low = mapped.high;
  }
  if (!bytes.empty()) return 0;
  return common == "rw-p" ? PROT_READ | PROT_WRITE : common == "r--p" ? PROT_READ : 0;
}

bool try_to_read(void* to, const void* from, std::size_t size) {
  const iovec local{to, size}, remote{const_cast<void*>(from), size};
  const ssize_t copied = process_vm_readv(gettid(), &local, 1, &remote, 1, 0);
  if (copied < 0 && errno != EFAULT)
    throw error(concat("cannot test whether memory is readable: process_vm_readv: ", std::strerror(errno)));
  return copied == static_cast<ssize_t>(size);
}

bool has_hole(range bytes) {
  constexpr std::size_t batch = 256;
  std::array<iovec, batch> pages{};
  std::array<char, batch> samples{};
  for (std::int64_t next = bytes.low & -page_size; next < bytes.high;) {
    std::size_t count = 0;
    for (; count < batch && next < bytes.high; next += page_size) pages[count++] = {pointer_to(next), 1};
    const iovec local{samples.data(), count};
    if (process_vm_readv(gettid(), &local, 1, pages.data(), count, 0) != ssize_t(count)) return true;
  }
  return false;
}

void prefer_huge_pages(range bytes) {
  const range inside = inner_huge_pages(bytes);
  if (!inside.empty()) madvise(pointer_to(inside.low), inside.size(), MADV_HUGEPAGE);
}

} // namespace pcc::runtime
