// Math functions in lanes, along the marked loop and along an inner one, keep their special values.
// TOLERANCE: 2e-5
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

#include <cmath>

void each(double* out, const double* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] = std::log(x[i]) + std::pow(1.5, std::sin(x[i]));
}

void all_pairs(float* force, const float* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i) {
    float sum = 0;
    for (int j = 0; j < n; ++j) sum += std::exp(-std::fabs(x[i] - x[j])) / std::sqrt(1 + x[j] * x[j]);
    force[i] = sum;
  }
}

void softmax(float* out, const float* a, int rows, int columns) {
  [[parallel]] for (int i = 0; i < rows; ++i) {
    float sum = 0;
    for (int j = 0; j < columns; ++j) sum += std::exp(a[i * columns + j]);
    for (int j = 0; j < columns; ++j) out[i * columns + j] = std::exp(a[i * columns + j]) / sum;
  }
}

int main() {
  for (const int n : {1, 67, 150}) {
    std::vector<double> values(n);
    each(values.data(), numbers<double>(n, -1, 30).data(), n);
    for (double& value : values)
      value = std::isnan(value) ? 1e3 : std::isinf(value) ? std::copysign(2e3, value) : value;
    show("each", values);

    std::vector<float> out(3 * n);
    all_pairs(out.data(), numbers<float>(n).data(), n);
    show("all pairs", out);
    softmax(out.data(), numbers<float>(3 * n).data(), 3, n);
    show("softmax", out);
  }
}
