// Indices that conditions pick. The alternatives that are never taken may lie in memory that cannot be touched.
#include "case.hpp"

#include <algorithm>
#include <sys/mman.h>
#include <vector>

constexpr int page = 4096, n = page / sizeof(int);

/// Between two pages that cannot be read.
int* fenced_array(int factor) {
  char* pages = static_cast<char*>(mmap(nullptr, 3 * page, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page, page, PROT_READ | PROT_WRITE);
  int* values = reinterpret_cast<int*>(pages + page);
  for (int i = 0; i < n; ++i) values[i] = i * factor % 101 - 50;
  return values;
}

void upwind(const int* flux, const int* from, int* to, int count) {
  [[parallel]] for (int i = 0; i < count; ++i) {
    int donor, beyond;
    if (flux[i] > 0) donor = i - 1, beyond = std::max(i - 2, 0);
    else donor = i + 1, beyond = std::min(i + 2, count - 1);
    to[i] = from[donor] + 3 * from[beyond];
  }
}

void clamped(const int* from, int* to, int rows, int columns) {
  [[parallel]] for (int row = 0; row < rows; ++row)
    for (int column = 0; column < columns; ++column)
      to[row * columns + column] = from[std::clamp(row + 3, 0, rows - 1) * columns + std::max(column - 2, 0)];
}

// The elements that it does not pick keep their values.
void one_of_each_pair(const int* flux, int* to, int pairs) {
  [[parallel]] for (int i = 0; i < pairs; ++i)
    to[flux[i] > 0 ? 2 * i : 2 * i + 1] = i;
}

void wrapping(const int* flux, const int* from, int* to, unsigned count) {
  [[parallel]] for (unsigned i = 0; i < count; ++i)
    to[i] = from[flux[i] > 0 ? i - 1 : i];
}

int main() {
  int *flux = fenced_array(37), *from = fenced_array(11), *to = fenced_array(5);
  flux[0] = -1, flux[n - 1] = 1;
  upwind(flux, from, to, n);
  show("upwind", std::vector<int>(to, to + n));
  clamped(from, to, 16, n / 16);
  show("clamped", std::vector<int>(to, to + n));
  one_of_each_pair(flux, to, n / 2);
  show("pairs", std::vector<int>(to, to + n));
  wrapping(flux, from, to, n);
  show("wrapping", std::vector<int>(to, to + n));
}
