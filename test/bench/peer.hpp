// Where peers run. A benchmark is linked twice: with peer_cpu.cpp and its peers.cpp, and with peer_gpu.cu and its
// peers.cu.
#pragma once
#include <cstddef>

namespace bench::peer {

bool is_gpu();
void* allocate(std::size_t bytes);
void release(void* memory);
/// In either direction between the host and the peer's memory.
void copy(void* to, const void* from, std::size_t bytes);
/// Waits for the peer's work, and throws if any of it failed.
void wait();

} // namespace bench::peer
