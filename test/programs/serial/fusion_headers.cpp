// Loops with the same header text need not have the same range.
#include "case.hpp"
#include <vector>

constexpr int n = 1000;
int offset = 0;
int next_offset() { return offset += 100; }

void from_memory(int* a, const int* start) {
  [[parallel]] for (int i = *start; i < n; ++i)
    a[i] = 7;
  [[parallel]] for (int i = *start; i < n; ++i)
    a[i] += 1;
}

int main() {
  std::vector<int> a(n), b(n);
  int from = 0;
  [[parallel]] for (int i = from; i < n; ++i) {
    a[i] = i % 400;
    if (a[i] == 0) from = i;
  }
  [[parallel]] for (int i = from; i < n; ++i)
    a[i] = -1;
  show("a start that the first loop changes", from, a);

  [[parallel]] for (int i = next_offset(); i < n; ++i)
    b[i] += 5;
  [[parallel]] for (int i = next_offset(); i < n; ++i)
    b[i] += 2;
  show("a start with an effect", offset, b);

  int steps = 0;
  [[parallel]] for (int i = 0; i < n; ++i, ++steps)
    b[i] += 1;
  [[parallel]] for (int i = 0; i < n; ++i, ++steps)
    b[i] *= 2;
  show("a step with an effect", steps, b);

  a.assign(n, 0);
  from_memory(a.data(), &a[3]);
  show("a start behind a pointer", a);
  b.assign(n, 0);
  [[parallel]] for (int i = b[0]; i < n; ++i)
    b[i] = 9;
  [[parallel]] for (int i = b[0]; i < n; ++i)
    b[i] += 1;
  show("a start in the array", b);
}
