// RUN: %pcc --explain=verbose %s -- -std=c++20 | FileCheck %s
// RUN: %pcc --explain %s -- -std=c++20 | FileCheck %s --check-prefix=BRIEF
#include <cstdlib>
#include <vector>

float smooth(std::vector<float>& now, std::vector<float>& next, const int* index, const float* table, int n) {
  float total = 0;
  for (int step = 0; step < 100; ++step) {
    // CHECK: explain.cpp:[[@LINE+6]]: parallel loop in 'smooth'
    // CHECK-DAG: on a device:
    // CHECK-DAG: 'total' is reduced as a sum
    // CHECK-DAG: 'now' is read: its range comes from the index expressions
    // CHECK-DAG: 'next' is written:
    // CHECK-DAG: 'table' is read: its index is irregular, {{.*}} heap block {{.*}} an inspector finds it
    [[parallel]] for (int i = 0; i < n; ++i) total += next[i] = now[i] + table[index[i]];
    now.swap(next);
  }
  // CHECK: explain.cpp:[[@LINE+3]]: parallel loop in 'smooth'
  // CHECK-NEXT: its body stays C++
  // CHECK-NEXT: on line [[@LINE+1]], an iteration waits for all earlier ones
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) now[i] = float(std::rand());
  return total;
}

template <class T> struct grid {
  T& operator()(int i, int j) const { return data[i * width + j]; }
  T* data;
  int width;
};

// BRIEF: explain.cpp:[[@LINE+6]]: parallel loop in 'copy'
// BRIEF-NEXT: it runs in parallel over 'i' and 'j'
// BRIEF-NEXT: it reads 'from'
// BRIEF-NEXT: it writes 'to'
// BRIEF-NOT: parallel loop in 'copy'
template <class T> void copy(grid<T> to, grid<T> from, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j) to(i, j) = from(i, j);
}
template void copy(grid<float>, grid<float>, int);
template void copy(grid<double>, grid<double>, int);
