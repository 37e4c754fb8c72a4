// The program's calls that tracking must know about. Each function returns false if some would go unnoticed.
#pragma once

#include "memory/loaded_object.hpp"

namespace pcc::runtime {

bool hook_allocator(const object_list& objects);
bool hook_signals(const object_list& objects);
bool hook_system_calls(const object_list& objects);
void hook_openmp(const object_list& objects);

/// These may be called again, for libraries that have been loaded since.
bool hook_mpi(const object_list& objects);
bool hook_clocks(const object_list& objects);
bool hook_fork(const object_list& objects);
bool hook_opencl(const object_list& objects);

/// Loads CUDA's driver, if there is one. Whoever has asked it for its functions earlier keeps the originals.
void hook_cuda();

/// Gives a driver's compiler a generator of its own.
void hook_random_numbers();

} // namespace pcc::runtime
