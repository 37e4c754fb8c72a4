// What a translated file calls in place of OpenMP's device routines. pcc is one device, number 0, which shares the
// host's memory. So the number after it, which stands for the host, means the same.
#include <omp.h>
#include <pcc/abi.h>

#include <algorithm>

namespace {

int real_device(int number) { return number == 1 && omp_get_num_devices() == 0 ? omp_get_initial_device() : number; }

} // namespace

// The program's <omp.h> declares these, under a macro.
// NOLINTBEGIN(misc-use-internal-linkage)
extern "C" {

PCC_API int pcc_omp_get_num_devices() { return std::max(omp_get_num_devices(), 1); }

PCC_API void* pcc_omp_target_alloc(std::size_t bytes, int device) {
  return omp_target_alloc(bytes, real_device(device));
}

PCC_API void pcc_omp_target_free(void* start, int device) { omp_target_free(start, real_device(device)); }

PCC_API int pcc_omp_target_is_present(const void* start, int device) {
  return omp_target_is_present(start, real_device(device));
}

PCC_API int pcc_omp_target_memcpy(void* to, const void* from, std::size_t bytes, std::size_t to_offset,
                                  std::size_t from_offset, int to_device, int from_device) {
  return omp_target_memcpy(to, from, bytes, to_offset, from_offset, real_device(to_device), real_device(from_device));
}

PCC_API int pcc_omp_target_memcpy_rect(void* to, const void* from, std::size_t element, int rank,
                                       const std::size_t* volume, const std::size_t* to_offsets,
                                       const std::size_t* from_offsets, const std::size_t* to_sizes,
                                       const std::size_t* from_sizes, int to_device, int from_device) {
  return omp_target_memcpy_rect(to, from, element, rank, volume, to_offsets, from_offsets, to_sizes, from_sizes,
                                real_device(to_device), real_device(from_device));
}
}
// NOLINTEND(misc-use-internal-linkage)
