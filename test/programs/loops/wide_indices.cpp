// Loops whose subscripts have parts that do not fit in 32 bits, so that devices take each schedule with 64-bit indices.
// AGAIN: PCC_CANDIDATE=1 PCC_CANDIDATE=2
#include "case.hpp"

#include <vector>

using numbers = std::vector<int>;
constexpr long side = 150;

long digest(const numbers& values) {
  long sum = 0;
  for (std::size_t k = 0; k < values.size(); ++k) sum += values[k] * long(k % 97 + 1);
  return sum;
}

// `up` and `down` are equal, and a multiple of 2 to the 32nd.
void run_all(const numbers& x, numbers& y, long n, long up, long down) {
  [[parallel]] for (long i = 0; i < n * n; ++i)
    y[i] = 3 * x[(i + up) % down] + x[i + up - down];
  show("stream", digest(y));

  [[parallel]] for (long i = 0; i < n * n; ++i)
    y[i] = x[static_cast<int>(i * i + up) % 1000] + 1;
  show("truncated", digest(y));

  long total = 0;
  [[parallel]] for (long i = 0; i < n * n; ++i)
    total += x[i + up - down] * (i + up);
  show("sum", total);

  [[parallel]] for (long i = 0; i < n; ++i) {
    int sum = 0;
    for (long j = 0; j < n; ++j) sum += x[i * n + j + up - down];
    y[i] = sum;
  }
  show("rows", digest(y));

  [[parallel]] for (long i = 0; i < n; ++i)
    for (long j = 0; j < n; ++j) y[i * n + j] = x[j * n + i + up - down];
  show("transposed", digest(y));

  [[parallel]] for (long i = 0; i < n; ++i)
    for (long j = 0; j < n; ++j) {
      int sum = 0;
      for (long k = 0; k < n; ++k) sum += x[i * n + k + up - down] * x[k * n + j];
      y[i * n + j] = sum;
    }
  show("product", digest(y));
}

int main() {
  numbers x(side * side), y(side * side);
  for (std::size_t k = 0; k < x.size(); ++k) x[k] = int(k * k % 13) - 6;
  run_all(x, y, side, 1L << 34, 1L << 34);
}
