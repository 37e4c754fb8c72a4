#include "peer.hpp"

#include <cstring>
#include <new>

namespace bench::peer {

constexpr std::align_val_t cache_line{64};

bool is_gpu() { return false; }
void* allocate(std::size_t bytes) { return operator new(bytes, cache_line); }
void release(void* memory) { operator delete(memory, cache_line); }
void copy(void* to, const void* from, std::size_t bytes) { std::memcpy(to, from, bytes); }
void wait() {}

} // namespace bench::peer
