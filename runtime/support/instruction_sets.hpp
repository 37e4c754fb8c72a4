// Whether this processor can run code that is marked PCC_VECTORS or PCC_WIDE_VECTORS.
#pragma once

namespace pcc::runtime {

#if defined(__x86_64__)
inline bool can_use_vectors() { return __builtin_cpu_supports("avx2") && __builtin_cpu_supports("fma"); }
inline bool can_use_wide_vectors() { return __builtin_cpu_supports("avx512bw") && __builtin_cpu_supports("avx512vl"); }
#else
inline bool can_use_vectors() { return true; }
inline bool can_use_wide_vectors() { return false; }
#endif

} // namespace pcc::runtime
