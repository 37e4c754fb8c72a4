// What the dependence analysis settles without isl, with it, and when isl runs out of time.
// RUN: %pcc --no-spirv --explain=verbose %s -o %t.cpp -- -std=c++20 2>&1 | FileCheck %s
// RUN: %pcc-c++ -std=c++20 %s -o %t && env PCC_DEVICE=cpu %t
// RUN: not %pcc --no-spirv %s -o %t.cpp -- -std=c++20 -DOVERLAP 2>&1 | FileCheck %s --check-prefix=OVERLAP

void blocks(float* a, int n, int m) {
  // CHECK: hard_subscripts.cpp:[[@LINE+2]]: parallel loop
  // CHECK-NEXT: on a device: {{.*}} 'i' and 'j'
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < m; ++j) a[i * m + j] += a[n * m + i * m + j];
#ifdef OVERLAP
  // OVERLAP: hard_subscripts.cpp:[[@LINE+2]]:{{.*}} depend on each other through 'a'
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < 9; ++j) a[i * 8 + j] = float(j);
#endif
}

// The iterations meet, which is left to the launch to find.
void too_hard(unsigned* a, int n, int m, int p) {
  [[parallel]] for (int i = 0; i < m; ++i)
    for (int j = 0; j < n - i; ++j)
      for (int k = 0; k < i + 1; ++k)
        if (i != p) a[i % 7 * 3 + 2 * j] = a[i % 7 * 3 + 2 * j] * 3 + i;
}

int main() {
  constexpr int n = 300, m = 200, p = 5;
  unsigned a[2 * n + 20] = {}, expected[2 * n + 20] = {};
  too_hard(a, n, m, p);
  for (int i = 0; i < m; ++i)
    for (int j = 0; j < n - i; ++j)
      for (int k = 0; k < i + 1; ++k)
        if (i != p) expected[i % 7 * 3 + 2 * j] = expected[i % 7 * 3 + 2 * j] * 3 + i;
  return __builtin_memcmp(a, expected, sizeof a) != 0;
}
