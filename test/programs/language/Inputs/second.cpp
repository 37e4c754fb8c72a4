#include "matrix.hpp"

float doubled_sum(matrix<float>& m) {
  m.each([](int, int, float& value) { value *= 2; });
  return sum_of(m);
}
