// A pointer that lies before its block, in the heap, says nothing of what a loop reads through it.
// RUN: %pcc-c++ -O1 %s -o %t
// RUN: env PCC_DEVICE=opencl %t 0 | grep -x 'right'
// RUN: env PCC_DEVICE=opencl %t 4 | grep "nothing shows which elements of 'table'"

#include <cmath>
#include <cstdio>
#include <cstdlib>
#include <stdexcept>
#include <vector>

int main(int, char** argv) try {
  const int first = std::atoi(argv[1]);
  const std::vector<int> values(100, 3);
  const int* table = values.data() - first;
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
