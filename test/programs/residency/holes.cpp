// Guarded stores through a bare pointer lie on both sides of a page that cannot be read.
// DEVICES: opencl cuda
// SERIAL-LAUNCHES: 2
// WARNS: both sides of memory that cannot be read
#include "case.hpp"

#include <sys/mman.h>

#include <vector>

void mark(int* marks, const int* wanted, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    if (wanted[i] != 0 && marks[i] == 0) marks[i] = i;
}

void mark_all(int* marks, const int* wanted, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    if (wanted[i] != 0) marks[i + 1] = i;
}

int main() {
  constexpr int page = 4096, per_page = page / sizeof(int);
  auto* marks = static_cast<int*>(mmap(nullptr, 3L * page, PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  std::vector<int> wanted(3L * per_page);
  wanted[5] = wanted[3000] = 1;
  mark(marks, wanted.data(), per_page);
  mprotect(marks + per_page, page, PROT_NONE);
  mark(marks, wanted.data(), 3 * per_page);
  mark_all(marks, wanted.data(), 3 * per_page);
  show("marks", marks[5], marks[3000], marks[3001]);
}
