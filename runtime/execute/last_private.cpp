#include "execute/last_private.hpp"

#include "memory/host_access.hpp"
#include "memory/registry.hpp"
#include "memory/zeros.hpp"

#include <cstring>

void* pcc_open_record(pcc_i64 bytes) {
  using namespace pcc::runtime;
  return pointer_to(allocate_zeros(std::max(bytes, 1LL), 1, density::sparse)->bytes().low);
}

void pcc_close_record(void* record) {
  if (record != nullptr) pcc::runtime::remove_allocation(pcc::runtime::address_of(record), false);
}

namespace pcc::runtime {

last_private::last_private(const void* record, pcc_i64 bytes, int size)
    : words_(static_cast<const pcc_last_private*>(record), bytes / sizeof(pcc_last_private)), size_(size) {
  acquire_bytes_on_host(range_at(record, bytes), PCC_READS);
}

bool last_private::has_dependence() const {
  return std::ranges::any_of(words_, [](const pcc_last_private& word) { return ~word.first < word.stale; });
}

void last_private::copy_out(std::int64_t to) const {
  range_set written;
  for (pcc_i64 k = 0; k < std::ssize(words_); ++k)
    if (words_[k].last != 0) written.append({to + (k * size_), to + ((k + 1) * size_)});
  for (const range& part : written) {
    acquire_bytes_on_host(part, PCC_READS | PCC_WRITES);
    for (std::int64_t at = part.low; at < part.high; at += size_)
      std::memcpy(pointer_to(at), &words_[(at - to) / size_].last, size_);
  }
}

} // namespace pcc::runtime
