// The parts of the CUDA driver API and of NVRTC that pcc uses, so that it builds without NVIDIA's headers.
#pragma once

#include "backends/shared_library.hpp"

#include <array>
#include <cstddef>

namespace pcc::runtime::cuda {

using result = int;
using object = void*; ///< A context, stream, event, module, function, graph or node.
using pointer = unsigned long long;

inline constexpr result out_of_memory = 2;
inline constexpr unsigned stream_non_blocking = 1, event_disable_timing = 2, host_portable_and_mapped = 3;
inline constexpr int function_max_threads = 0;

enum class attribute : int { // NOLINT(performance-enum-size): the driver takes an int
  max_threads_per_block = 1,
  shared_memory_per_block = 8,
  multiprocessors = 16,
  capability_major = 75,
  capability_minor = 76
};

/// One side of a CUDA_MEMCPY2D.
struct copy_side {
  static constexpr int on_host = 1, on_device = 2;
  std::size_t x = 0, y = 0;
  int memory_type = 0;
  const void* host = nullptr;
  pointer device = 0;
  object array = nullptr;
  std::size_t pitch = 0;
};

/// CUDA_MEMCPY2D
struct copy_2d {
  copy_side from, to;
  std::size_t width, height;
};

/// CUDA_KERNEL_NODE_PARAMS_v1
struct kernel_node {
  object function;
  std::array<unsigned, 3> grid, block;
  unsigned shared_bytes;
  void** arguments;
  void** extra;
};

struct driver_api {
  shared_library library{{"libcuda.so.1"}};
  result (*init)(unsigned) = library["cuInit"];
  result (*driver_version)(int*) = library["cuDriverGetVersion"];
  result (*error_name)(result, const char**) = library["cuGetErrorName"];
  result (*error_string)(result, const char**) = library["cuGetErrorString"];
  result (*device_count)(int*) = library["cuDeviceGetCount"];
  result (*device_get)(int*, int) = library["cuDeviceGet"];
  result (*device_name)(char*, int, int) = library["cuDeviceGetName"];
  result (*device_attribute)(int*, attribute, int) = library["cuDeviceGetAttribute"];
  result (*device_memory)(std::size_t*, int) = library["cuDeviceTotalMem_v2"];
  result (*retain_primary_context)(object*, int) = library["cuDevicePrimaryCtxRetain"];
  result (*get_context)(object*) = library["cuCtxGetCurrent"];
  result (*set_context)(object) = library["cuCtxSetCurrent"];
  result (*stream_create)(object*, unsigned) = library["cuStreamCreate"];
  result (*stream_synchronize)(object) = library["cuStreamSynchronize"];
  result (*stream_wait_event)(object, object, unsigned) = library["cuStreamWaitEvent"];
  result (*event_create)(object*, unsigned) = library["cuEventCreate"];
  result (*event_record)(object, object) = library["cuEventRecord"];
  result (*event_synchronize)(object) = library["cuEventSynchronize"];
  result (*event_elapsed)(float*, object, object) = library["cuEventElapsedTime"];
  result (*event_destroy)(object) = library["cuEventDestroy_v2"];
  result (*allocate)(void**, std::size_t) = library["cuMemAlloc_v2"];
  result (*free)(void*) = library["cuMemFree_v2"];
  result (*allocate_host)(void**, std::size_t, unsigned) = library["cuMemHostAlloc"];
  result (*free_host)(void*) = library["cuMemFreeHost"];
  result (*register_host)(void*, std::size_t, unsigned) = library["cuMemHostRegister_v2"];
  result (*unregister_host)(void*) = library["cuMemHostUnregister"];
  result (*copy_to_device)(pointer, const void*, std::size_t, object) = library["cuMemcpyHtoDAsync_v2"];
  result (*copy_to_host)(void*, pointer, std::size_t, object) = library["cuMemcpyDtoHAsync_v2"];
  result (*copy_on_device)(pointer, pointer, std::size_t, object) = library["cuMemcpyDtoDAsync_v2"];
  result (*copy_between)(pointer, object, pointer, object, std::size_t, object) = library["cuMemcpyPeerAsync"];
  result (*enable_peer)(object, unsigned) = library["cuCtxEnablePeerAccess"];
  result (*copy_rows)(const copy_2d*, object) = library["cuMemcpy2DAsync_v2"];
  result (*set_bytes)(pointer, unsigned char, std::size_t, object) = library["cuMemsetD8Async"];
  result (*module_load)(object*, const void*) = library["cuModuleLoadData"];
  result (*module_unload)(object) = library["cuModuleUnload"];
  result (*module_function)(object*, object, const char*) = library["cuModuleGetFunction"];
  result (*function_attribute)(int*, int, object) = library["cuFuncGetAttribute"];
  result (*launch)(object, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, unsigned, object, void**,
                   void**) = library["cuLaunchKernel"];
  result (*graph_create)(object*, unsigned) = library["cuGraphCreate"];
  result (*graph_destroy)(object) = library["cuGraphDestroy"];
  result (*graph_add_kernel)(object*, object, const object*, std::size_t,
                             const kernel_node*) = library["cuGraphAddKernelNode"];
  result (*graph_instantiate)(object*, object, unsigned long long) = library["cuGraphInstantiateWithFlags"];
  result (*graph_update_kernel)(object, object, const kernel_node*) = library["cuGraphExecKernelNodeSetParams"];
  result (*graph_launch)(object, object) = library["cuGraphLaunch"];
  result (*graph_destroy_instance)(object) = library["cuGraphExecDestroy"];
};

struct compiler_api {
  shared_library library;
  result (*version)(int*, int*) = library["nvrtcVersion"];
  const char* (*error_string)(result) = library["nvrtcGetErrorString"];
  result (*create)(object*, const char*, const char*, int, const char* const*,
                   const char* const*) = library["nvrtcCreateProgram"];
  result (*destroy)(object*) = library["nvrtcDestroyProgram"];
  result (*compile)(object, int, const char* const*) = library["nvrtcCompileProgram"];
  result (*log_size)(object, std::size_t*) = library["nvrtcGetProgramLogSize"];
  result (*log)(object, char*) = library["nvrtcGetProgramLog"];
  result (*architecture_count)(int*) = library["nvrtcGetNumSupportedArchs"];
  result (*architectures)(int*) = library["nvrtcGetSupportedArchs"];
  result (*ptx_size)(object, std::size_t*) = library["nvrtcGetPTXSize"];
  result (*ptx)(object, char*) = library["nvrtcGetPTX"];
  result (*cubin_size)(object, std::size_t*) = library["nvrtcGetCUBINSize"];
  result (*cubin)(object, char*) = library["nvrtcGetCUBIN"];
};

/// Each throws pcc::error if its library is missing.
const driver_api& cu();
const compiler_api& nvrtc();

/// Throws pcc::error unless `status` is CUDA_SUCCESS.
void check(result status, const char* action);

/// Compiles CUDA C++ to a cubin for a compute capability such as 90, or to PTX if the GPU is newer than NVRTC. Throws
/// pcc::error with the compiler's log.
std::string compile(const char* name, const char* source, int capability, std::vector<std::string> options);

} // namespace pcc::runtime::cuda
