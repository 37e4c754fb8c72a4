// The program's own copies to and from a GPU. CUDA reads pageable memory with its locks held, so a fault there would
// wait for itself: each call borrows its memory first.
#include "memory/interpose/borrowing.hpp"
#include "memory/interpose/hooks.hpp"

#include <dlfcn.h>

#include <cstring>

namespace pcc::runtime {
namespace {

using driver_call = word_call<14>;

/// The arguments are where to, from where, and how many bytes. Either address may be the device's.
void flat_copy(loan& lent, const driver_call& call) {
  lent.add(bytes_at(call[1], call[2]), false);
  lent.add(bytes_at(call[0], call[2]), true);
}

/// The first argument is a structure in which these words may be the host's addresses.
template <int From, int To> void shaped_copy(loan& lent, const driver_call& call) {
  if (call[0] == 0) return;
  // The word after each is its address for unified memory.
  for (const int word : {From, From + 1, To, To + 1}) lent.add_allocation_at(call.pointer<long>(0)[word], word >= To);
}
constexpr auto plane_copy = shaped_copy<3, 10>, volume_copy = shaped_copy<5, 16>;

/// Nothing shows when the driver is done with the memory at this argument.
template <int Place> void kept(loan& /*lent*/, const driver_call& call) { stop_tracking(bytes_at(call[Place], 1)); }

using driver_function = borrowing_function<14>;

#define PCC_FOR_BOTH_STREAMS(name, suffix, borrow)                                                                     \
  {name, borrow}, { name suffix, borrow }
// clang-format off
constexpr auto cuda_functions = std::to_array<driver_function>({
    PCC_FOR_BOTH_STREAMS("cuMemcpy", "_ptds", flat_copy), PCC_FOR_BOTH_STREAMS("cuMemcpyAsync", "_ptsz", flat_copy),
    PCC_FOR_BOTH_STREAMS("cuMemcpyHtoD_v2", "_ptds", flat_copy), PCC_FOR_BOTH_STREAMS("cuMemcpyHtoDAsync_v2", "_ptsz", flat_copy),
    PCC_FOR_BOTH_STREAMS("cuMemcpyDtoH_v2", "_ptds", flat_copy), PCC_FOR_BOTH_STREAMS("cuMemcpyDtoHAsync_v2", "_ptsz", flat_copy),
    PCC_FOR_BOTH_STREAMS("cuMemcpy2D_v2", "_ptds", plane_copy), PCC_FOR_BOTH_STREAMS("cuMemcpy2DAsync_v2", "_ptsz", plane_copy),
    PCC_FOR_BOTH_STREAMS("cuMemcpy2DUnaligned_v2", "_ptds", plane_copy),
    PCC_FOR_BOTH_STREAMS("cuMemcpy3D_v2", "_ptds", volume_copy), PCC_FOR_BOTH_STREAMS("cuMemcpy3DAsync_v2", "_ptsz", volume_copy),
    {"cuMemHostRegister_v2", kept<0>},
});
constexpr auto opencl_functions = std::to_array<driver_function>({
    {"clCreateBuffer", kept<3>, callers::program},
    {"clEnqueueReadBuffer", kept<5>, callers::program}, {"clEnqueueWriteBuffer", kept<5>, callers::program},
    {"clEnqueueReadBufferRect", kept<10>, callers::program}, {"clEnqueueWriteBufferRect", kept<10>, callers::program},
    {"clEnqueueReadImage", kept<7>, callers::program}, {"clEnqueueWriteImage", kept<7>, callers::program},
});
// clang-format on
#undef PCC_FOR_BOTH_STREAMS

constinit void* cuda_library = nullptr;
using lookup_function = int(const char* name, void** function, int version, std::uint64_t flags, void* status);
constinit std::array<lookup_function*, 2> system_lookup{};

/// CUDA's runtime and libraries get the driver's functions from here, by names without a version.
template <int Kind> int on_lookup(const char* name, void** function, int version, std::uint64_t flags, void* status) {
  constexpr std::uint64_t per_thread_stream = 2;
  constexpr int first_with_status = 12000;
  const int result = system_lookup[Kind](name, function, version, flags, status);
  if (result != 0 || *function == nullptr) return result;
  if (std::strcmp(name, "cuGetProcAddress") == 0)
    *function = reinterpret_cast<void*>(version < first_with_status ? on_lookup<0> : on_lookup<1>);
  for (const driver_function& each : cuda_functions) {
    const std::string_view exported = each.name;
    if (exported.substr(0, exported.find('_')) != name) continue;
    *function = dlsym(cuda_library, each.name);
    if ((flags & per_thread_stream) == 0) break;
  }
  return result;
}

} // namespace

void hook_cuda() {
  static std::once_flag once;
  std::call_once(once, [] {
    cuda_library = dlopen("libcuda.so.1", RTLD_NOW | RTLD_LOCAL);
    if (cuda_library == nullptr) return;
    with_loaded_objects([](const object_list& objects) {
      word_hooks<cuda_functions, 14>::install(objects);
      redirect(objects, std::array{hook("cuGetProcAddress", on_lookup<0>, system_lookup[0]),
                                   hook("cuGetProcAddress_v2", on_lookup<1>, system_lookup[1])});
    });
  });
}

bool hook_opencl(const object_list& objects) { return word_hooks<opencl_functions, 14>::install(objects); }

} // namespace pcc::runtime
