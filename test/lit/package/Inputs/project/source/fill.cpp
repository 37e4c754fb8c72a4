#include <factor.hpp>

void fill(int* out, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) out[i] = factor * i + OFFSET;
}
