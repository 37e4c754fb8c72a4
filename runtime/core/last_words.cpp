// What the serial loop would leave in a scratch array of which each iteration fills a part.
#include "core/host_run.hpp"
#include "core/messages.hpp"

#include <cstring>

pcc_last_word* pcc_open_last_words(pcc_i64 count) { return new pcc_last_word[count](); }

void pcc_close_last_words(pcc_last_word* words, pcc_i64 count) {
  pcc_forget(pcc::runtime::address_of(words), count * sizeof *words, 1);
  delete[] words;
}

void pcc_store_last_words(const pcc_last_word* words, pcc_i64 count, int size, void* to, const char* name,
                          const pcc_kernel* kernel) {
  using namespace pcc::runtime;
  use_host_bytes(range_at(words, count * pcc_i64{sizeof *words}), PCC_READS);
  range_set written;
  for (pcc_i64 k = 0; k < count; ++k) {
    if (~words[k].first < words[k].stale)
      throw pcc::error(concat(location(*kernel), "iterations of this parallel loop depend on each other through '",
                              name, "': iteration ", words[k].stale - 1, " reads what iteration ", ~words[k].first - 1,
                              " may have left there; set each element before reading it, or remove [[parallel]]"));
    if (words[k].last != 0) written.append({address_of(to) + (k * size), address_of(to) + ((k + 1) * size)});
  }
  for (const range& part : written) {
    use_host_bytes(part, PCC_READS | PCC_WRITES);
    for (std::int64_t at = part.low; at < part.high; at += size)
      std::memcpy(pointer_to(at), &words[(at - address_of(to)) / size].last, size);
  }
}
