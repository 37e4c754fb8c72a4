// Mesa's rusticl allows a kernel 32 work-items, and has neither double nor 64-bit atomic operations.
// REQUIRES: rusticl
// RUN: rm -rf %t && mkdir -p %t/vendors && cp /etc/OpenCL/vendors/rusticl.icd %t/vendors && cd %t
// RUN: %pcc-c++ -std=c++20 -O1 %s -o program
// RUN: export OCL_ICD_VENDORS=%t/vendors LP_CL=1 RUSTICL_ENABLE=llvmpipe MESA_SHADER_CACHE_DISABLE=true
// RUN: env PCC_DEVICE=opencl PCC_STATS=stats.json ./program | FileCheck %s
// RUN: grep -E '"opencl": *4\b' stats.json

#include <cstdio>
#include <stdexcept>
#include <vector>

int main() {
  constexpr int n = 1000;
  std::vector<int> a(n), sums(n), bins(7);
  int total = 0, running = 0;
  [[parallel]] for (int i = 0; i < n; ++i) a[i] = i % 10;
  [[parallel]] for (int i = n - 1; i > 0; --i) total += a[i] * i;
  [[parallel]] for (int i = 0; i < n; ++i) sums[i] = running += a[i];
  [[parallel]] for (int i = 0; i < n / 2; ++i) ++bins[a[i] % 7];
  // CHECK: 2256000 2250 100
  std::printf("%d %d %d\n", total, sums[n / 2], bins[2]);

  std::vector<long> wide(7);
  try {
    [[parallel]] for (int i = 0; i < n; ++i) wide[a[i] % 7] += i;
  } catch (const std::runtime_error& cause) {
    // CHECK-NEXT: rusticl.cpp:[[@LINE-2]]: {{.*}} the device lacks cl_khr_int64_base_atomics
    std::puts(cause.what());
  }
}
