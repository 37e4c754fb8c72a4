// Truncating a maximum makes the order of the candidates matter.
// RUN: %pcc --verify %s -- -std=c++20
#include <algorithm>

unsigned char of_bytes(const unsigned char* x, int n) {
  unsigned char most = 0;
  [[parallel]] for (int i = 0; i < n; ++i) most = std::max<int>(most, x[i]);
  return most;
}

unsigned char of_ints(const int* x, int n) {
  unsigned char most = 0;
  // expected-error@+2 {{depend on each other through 'most'}}
  // expected-note@+1 + {{'most'}}
  [[parallel]] for (int i = 0; i < n; ++i) most = std::max<int>(most, x[i]);
  return most;
}
