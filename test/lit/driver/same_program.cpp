// The translator sees the program that the host compiler sees: a kernel computes what the same code does on the host.
//
// RUN: %pcc-c++ %s -o %t -O1 -funsigned-char -Wp,-DHIDDEN=3 -DGONE -UGONE -pthread
// RUN: env PCC_DEVICE=opencl %t
//
// Flags and extensions of g++ that Clang would object to.
// RUN: echo -mfpmath=both -fconcepts -fno-tree-loop-distribute-patterns --param max-unroll-times=2 -Wlogical-op > %t.rsp
// RUN: env PCC_CXX=g++ %pcc-c++ %s -o %t @%t.rsp -std=c++2a -DHIDDEN=4 -fopenmp -march=native -Wall 2>&1 | count 0
// RUN: env PCC_DEVICE=opencl %t
//
// RUN: env PCC_CXX=clang++ %pcc-c++ %s -o %t -DHIDDEN=5 -Wall -Werror
// RUN: env PCC_DEVICE=opencl %t
#include <cfloat>
#include <climits>
#include <cstdint>
#include <cstdio>
#include <immintrin.h>
#ifdef _OPENMP
#include <omp.h>
#endif

constexpr long flags = 0
#ifdef __clang__
                       | 1
#endif
#ifdef __OPTIMIZE__
                       | 2
#endif
#ifdef __STRICT_ANSI__
                       | 4
#endif
#ifdef _OPENMP
                       | 8
#endif
#ifdef __AVX2__
                       | 16
#endif
#if defined GONE || defined __LITTLE_ENDIAN__
                       | 32
#endif
    ;

long fact(int which) {
  if (which == 0) return flags;
  if (which == 1) return __cplusplus;
  if (which == 2) return __GNUC__ * 100 + __GNUC_MINOR__;
  if (which == 3) return __cpp_constexpr;
  if (which == 4) return char(200) + CHAR_MAX;
  if (which == 5) return HIDDEN;
  return INT64_C(1) + PATH_MAX + (DBL_MAX > 1);
}

int main() {
  long facts[7];
  [[parallel]] for (int i = 0; i < 7; ++i) facts[i] = fact(i);
  int wrong = 0;
  for (int i = 0; i < 7; ++i)
    if (facts[i] != fact(i)) wrong += std::printf("fact %d is %ld in the kernel, not %ld\n", i, facts[i], fact(i));
  return wrong;
}
