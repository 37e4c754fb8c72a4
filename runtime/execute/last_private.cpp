// What the serial loop would leave in a scratch array of which each iteration fills a part.
#include "memory/host_access.hpp"
#include "memory/registry.hpp"
#include "memory/zeros.hpp"
#include "support/messages.hpp"

#include <cstring>

void* pcc_open_record(pcc_i64 bytes) {
  using namespace pcc::runtime;
  return pointer_to(allocate_zeros(std::max(bytes, 1LL), 1, density::sparse)->bytes().low);
}

void pcc_close_record(void* record) {
  if (record != nullptr) pcc::runtime::remove_allocation(pcc::runtime::address_of(record), false);
}

void pcc_copy_out_last_private(const void* record, pcc_i64 bytes, int size, void* to, const char* name,
                               const pcc_kernel* kernel) {
  using namespace pcc::runtime;
  const std::span words(static_cast<const pcc_last_private*>(record), bytes / sizeof(pcc_last_private));
  acquire_bytes_on_host(range_at(record, bytes), PCC_READS);
  range_set written;
  for (pcc_i64 k = 0; k < std::ssize(words); ++k) {
    if (~words[k].first < words[k].stale)
      throw pcc::error(concat(location(*kernel), "iterations of this parallel loop depend on each other through '",
                              name, "': iteration ", words[k].stale - 1, " reads what iteration ", ~words[k].first - 1,
                              " may have left there; set each element before reading it, or remove [[parallel]]"));
    if (words[k].last != 0) written.append({address_of(to) + (k * size), address_of(to) + ((k + 1) * size)});
  }
  for (const range& part : written) {
    acquire_bytes_on_host(part, PCC_READS | PCC_WRITES);
    for (std::int64_t at = part.low; at < part.high; at += size)
      std::memcpy(pointer_to(at), &words[(at - address_of(to)) / size].last, size);
  }
}
