// SPIR-V, specialisation and the cache, as a translated program meets them.
// RUN: rm -rf %t && mkdir %t
// RUN: %pcc --emit=spirv %s -o %t/all.spv -- -std=c++20 -isystem %include
// RUN: spirv-val %t/all.spv && spirv-dis %t/all.spv | FileCheck --check-prefix=MODULE %s
// MODULE: OpEntryPoint Kernel {{.*}} "smooth_line
// MODULE: SpecId

// Processes that start at once share one cache, and the next run compiles nothing.
// RUN: %pcc-c++ -std=c++20 %s -o %t/program
// RUN: export PCC_DEVICE=opencl PCC_CACHE_DIR=%t/cache PCC_STATS=%t/stats
// RUN: seq 3 | xargs -P3 -n1 %t/program
// RUN: %t/program && grep '"compilations":0' %t/stats
// RUN: %pcc-info --cache | FileCheck --check-prefix=ENTRIES %s
// ENTRIES: 2 entries
// ENTRIES: variants.cpp:{{.*}}, specialised

// RUN: truncate --size=40 %t/cache/*.pcc
// RUN: %t/program && grep '"compilations":2' %t/stats
// RUN: %pcc-info --clear-cache
// RUN: env PCC_SPECIALIZE=off %t/program && grep '"compilations":1' %t/stats
// RUN: env PCC_CACHE_DIR=%t/program/cache %t/program 2>&1 | FileCheck --check-prefix=UNWRITABLE %s
// UNWRITABLE: warning: {{.*}}the cache cannot be written
// UNWRITABLE-NOT: warning
#include <pcc/pcc.hpp>

#include <vector>

bool smooth(int taps) {
  const std::vector<long> in(100 + taps, 0x103);
  std::vector<int> out(100);
  [[parallel]] for (int i = 0; i < 100; ++i)
    for (int k = 0; k < taps; ++k) out[i] += static_cast<unsigned char>(in[i + k]);
  return out == std::vector<int>(100, 3 * taps);
}

int main() { return smooth(3) && smooth(pcc::specialize(5)) && smooth(7) ? 0 : 1; }
