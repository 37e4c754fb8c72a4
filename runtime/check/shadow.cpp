#include "check/shadow.hpp"

#include <pcc/error.hpp>
#include <sys/mman.h>

namespace pcc::runtime {

void shadow::unmap::operator()(char* memory) const { munmap(memory, bytes); }

char* shadow::find_chunk(std::int64_t number) {
  if (const auto known = chunks_.find(number); known != chunks_.end()) return known->second.get();
  const std::size_t bytes = (std::size_t{1} << chunk_bits) / granule_ * (cell::size + granule_);
  void* memory = mmap(nullptr, bytes, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS | MAP_NORESERVE, -1, 0);
  if (memory == MAP_FAILED)
    throw error("checking mode has no room for its record of the accesses; check a smaller case");
  // Small arrays lie in at most two chunks, and would pay for clearing pages that they never use.
  if (chunks_.size() >= 2) madvise(memory, bytes, MADV_HUGEPAGE);
  return chunks_.emplace(number, std::unique_ptr<char, unmap>(static_cast<char*>(memory), {bytes})).first->second.get();
}

} // namespace pcc::runtime
