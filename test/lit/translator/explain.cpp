// RUN: %pcc --explain %s -- -std=c++20 | FileCheck %s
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
