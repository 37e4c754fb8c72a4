// A loop computes in the floating-point state of the thread that calls it, whichever threads run it.
// RUN: %pcc-c++ -std=c++20 -O2 -frounding-math -fopenmp -I%S/../../programs %s -o %t
// RUN: env PCC_DEVICE=cpu OMP_NUM_THREADS=2 %t
// RUN: env PCC_DEVICE=cpu OMP_NUM_THREADS=3 PCC_TRACKING=off %t
// RUN: env PCC_DEVICE=opencl %t rounding 2>&1 | FileCheck %s
#include "case.hpp"

#include <omp.h>
#include <pcc/pcc.hpp>
#include <unistd.h>

#include <algorithm>
#include <cfenv>
#include <vector>

#ifdef __x86_64__
#include <xmmintrin.h>
#endif

constexpr int count = 1 << 21, iterations = 16;
std::vector<double> in, out;

/// Returns how many products are zero.
long scale(double by) {
  // CHECK: float_state.cpp:[[@LINE+1]]: this loop runs in order on the host: the program has changed the rounding mode
  [[parallel]] for (int i = 0; i < count; ++i) out[i] = in[i] * by;
  return std::ranges::count(out, 0.0);
}

long double third() {
  usleep(1000);
  volatile long double one = 1;
  return one / 3;
}

void rounding() {
  REQUIRE(scale(1e-300) == count);
  std::fesetround(FE_UPWARD);
  REQUIRE(scale(1e-300) == 0);
  // CHECK: float_state.cpp:[[@LINE+1]]: this loop runs on the CPU, since opencl:0 lacks the rounding mode
  pcc::launch(pcc::grid{count}, [&](pcc::kernel_context item) { out[item.global_id(0)] = in[item.global_id(0)] * 1e-30; });
  REQUIRE(std::ranges::count(out, 0.0) == 0);
  std::fesetround(FE_TONEAREST);
  REQUIRE(scale(1e-300) == count);
}

void rounding_of_own_code() {
  for (const int mode : {FE_UPWARD, FE_DOWNWARD}) {
    std::fesetround(mode);
    std::vector<long double> thirds(iterations);
    [[parallel("cpu")]] for (int i = 0; i < iterations; ++i) thirds[i] = third();
    REQUIRE(std::ranges::count(thirds, third()) == iterations);

    pcc::buffer<int> seen(1);
    pcc::host_task(pcc::out(seen), [](std::span<int> place) { place[0] = std::fegetround(); });
    REQUIRE(seen[0] == mode);
  }
  std::fesetround(FE_TONEAREST);
#pragma omp parallel
  REQUIRE(std::fegetround() == FE_TONEAREST);
}

void flags() {
  in.back() = 1e300;
  for (int attempt = 0; attempt < 10; ++attempt)
    for (const double by : {1e10, 1.0}) {
      std::feclearexcept(FE_ALL_EXCEPT);
      scale(by);
      REQUIRE((std::fetestexcept(FE_OVERFLOW) != 0) == (by > 1));
    }
  for (int raiser = 0; raiser <= 4; ++raiser) {
    std::feclearexcept(FE_ALL_EXCEPT);
    [[parallel("cpu")]] for (int i = 0; i < 4; ++i) {
      volatile long double large = third() * 1e4000L;
      if (i == raiser) large = large * large;
    }
    REQUIRE((std::fetestexcept(FE_OVERFLOW) != 0) == (raiser < 4));
  }
}

int main(int argument_count, char**) {
  in.assign(count, 1e-300);
  out.resize(count);
  // OpenMP's threads start in the default state.
#pragma omp parallel
  REQUIRE(std::fegetround() == FE_TONEAREST);
#ifdef __x86_64__
  // pcc's own threads, or a driver's, start while subnormals are flushed. The first wait 0.1 s after a region.
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_ON);
  for (int attempt = 0; attempt < 2; ++attempt, usleep(110'000)) REQUIRE(scale(1e-10) == count || argument_count > 1);
  _MM_SET_FLUSH_ZERO_MODE(_MM_FLUSH_ZERO_OFF);
#endif
  REQUIRE(scale(1e-10) == 0);
  rounding();
  if (argument_count > 1) return 0;
  flags();
  rounding_of_own_code();
}
