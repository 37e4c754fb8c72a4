// The small heap block that a pointer lies in says nothing of what a loop reads through it, even if the pointer is at
// its start: it may have been shifted there from another.
// RUN: %pcc-c++ -O1 %s -o %t
// RUN: env PCC_DEVICE=cpu %t | FileCheck %s --check-prefix=HOST
// RUN: env PCC_DEVICE=opencl %t | FileCheck %s --check-prefix=DEVICE

// HOST-COUNT-3: right
// DEVICE-COUNT-3: nothing shows which elements of 'table'

#include <cmath>
#include <cstdio>
#include <stdexcept>
#include <vector>

void look_up(const int* table, long first) try {
  long total = 0;
  [[parallel]] for (int i = 0; i < 1000; ++i) {
    int steps = 0;
    for (double x = i + 1.5; x > 1.25; x = std::log(x) + 0.0625) ++steps;
    total += table[first + steps];
  }
  std::puts(total == 3000 ? "right" : "wrong");
} catch (const std::runtime_error& cause) {
  std::puts(cause.what());
}

int main() {
  const std::vector<int> other(100, 7), values(100, 3);
  for (const long first : {values.data() - other.data(), 4L, 0L}) look_up(values.data() - first, first);
}
