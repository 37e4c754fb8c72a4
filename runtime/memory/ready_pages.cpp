#include "memory/ready_pages.hpp"

#include <pcc/abi.h>

namespace pcc::runtime {

unsigned char* ready_pages::cover(range bytes) {
  bytes_ = bytes;
  flags_.resize(bytes_.size() / page_size + 1);
  return flags_.data();
}

void ready_pages::mark(range bytes, bool to_write) {
  range pages = inner_pages(bytes.clipped(bytes_).shifted(-bytes_.low));
  if (bytes.high >= bytes_.high) pages.high = round_up_to_page(bytes_.size());
  marked_ |= pages;
  set_flags(pages, ~0, to_write ? PCC_READS | PCC_WRITES : PCC_READS);
}

void ready_pages::recall(range taken) {
  const range pages = outer_pages(taken.shifted(-bytes_.low));
  if (!marked_.overlaps(pages)) return;
  for (const range& each : marked_& pages) set_flags(each, 0, 0);
  marked_ -= pages;
}

void ready_pages::set_flags(range pages, int keep, int add) {
  for (std::int64_t k = pages.low / page_size; k < pages.high / page_size; ++k)
    __atomic_store_n(&flags_[k], (flags_[k] & keep) | add, __ATOMIC_RELEASE);
}

} // namespace pcc::runtime
