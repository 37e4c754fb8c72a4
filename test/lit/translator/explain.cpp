// RUN: %pcc --explain %s -- -std=c++20 | FileCheck %s
#include <cstdlib>
#include <vector>

void log_all(const std::vector<float>&);

float smooth(std::vector<float>& now, std::vector<float>& next, const int* index, const float* table, int n) {
  float total = 0;
  for (int step = 0; step < 100; ++step) {
    // CHECK: explain.cpp:[[@LINE+6]]: parallel loop in 'smooth'
    // CHECK-DAG: on a device:
    // CHECK-DAG: 'total' is reduced as a sum
    // CHECK-DAG: 'now' is copied in: its range comes from the index expressions
    // CHECK-DAG: 'next' is copied out
    // CHECK-DAG: 'table' is copied in: its index is irregular, so an inspector finds the range
    [[parallel]] for (int i = 0; i < n; ++i) total += next[i] = now[i] + table[index[i]];
    now.swap(next);
    if (step % 10 == 0) log_all(now);
  }
  // CHECK: explain.cpp:[[@LINE+3]]: parallel loop in 'smooth'
  // CHECK-NEXT: its body stays C++
  // CHECK-NEXT: on line [[@LINE+1]], an iteration waits for all earlier ones
  [[parallel("cpu")]] for (int i = 0; i < n; ++i) now[i] = float(std::rand());
  return total;
}
// CHECK: explain.cpp:9: plain memory stays on the device from here to line 23
// CHECK-NEXT: explain.cpp:18: this statement brings all plain memory back from the device, since it calls 'log_all'
// CHECK-NEXT: pcc::wrap

void with_label(float* x, int n) {
  // CHECK: explain.cpp:[[@LINE+2]]: this function moves its plain memory at every launch, since it has this label
  // CHECK-NEXT: pcc::wrap
again:
  [[parallel]] for (int i = 0; i < n; ++i) x[i] *= 2;
  [[parallel]] for (int i = 1; i < n; ++i) x[i] += 1;
  if (x[0] < 100) goto again;
}
