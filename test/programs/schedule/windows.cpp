// Convolutions: contractions whose indices each stand for several loops, and whose loads have a guard.
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

#include <algorithm>
#include <cmath>

struct layer {
  int images, inputs, outputs, height, width;
};

void planes(float* out, const float* in, const float* weights, const float* bias, layer shape) {
  const auto [images, inputs, outputs, height, width] = shape;
  [[parallel]] for (int n = 0; n < images; ++n)
    for (int o = 0; o < outputs; ++o)
      for (int y = 0; y < height; ++y)
        for (int x = 0; x < width; ++x) {
          float sum = bias[o];
          for (int c = 0; c < inputs; ++c)
            for (int dy = 0; dy < 3; ++dy)
              for (int dx = 0; dx < 3; ++dx) {
                const int row = y + dy - 1, column = x + dx - 1;
                if (row >= 0 && row < height && column >= 0 && column < width)
                  sum += in[((n * inputs + c) * height + row) * width + column] *
                         weights[((o * inputs + c) * 3 + dy) * 3 + dx];
              }
          out[((n * outputs + o) * height + y) * width + x] = sum;
        }
}

// With the channels side by side, a stride, and the sum in memory.
void pixels(double* out, const double* in, const double* weights, layer shape, int side, int stride) {
  const auto [images, inputs, outputs, height, width] = shape;
  const int rows = height / stride, columns = width / stride;
  [[parallel]] for (int y = 0; y < rows; ++y)
    for (int x = 0; x < columns; ++x)
      for (int o = 0; o < outputs; ++o) {
        out[(y * columns + x) * outputs + o] *= 2;
        for (int dy = 0; dy < side; ++dy) {
          const int row = y * stride + dy - side / 2;
          if (row < 0 || row >= height) continue;
          for (int dx = 0; dx < side; ++dx) {
            const int column = x * stride + dx - side / 2;
            if (column < 0 || column >= width) continue;
            for (int c = 0; c < inputs; ++c)
              out[(y * columns + x) * outputs + o] -=
                  weights[((dy * side + dx) * inputs + c) * outputs + o] * in[(row * width + column) * inputs + c];
          }
        }
      }
}

void try_planes(layer shape) {
  const std::size_t area = 1UL * shape.images * shape.height * shape.width;
  auto out = numbers<float>(area * shape.outputs), in = numbers<float>(area * shape.inputs);
  auto weights = numbers<float>(9UL * shape.inputs * shape.outputs), bias = numbers<float>(shape.outputs);
  planes(out.data(), in.data(), weights.data(), bias.data(), shape);
  show("planes", digest(out));
  if (weights.empty()) return;

  // The first weight of a plane is skipped along two edges, where the sums stay finite, and keep the sign of zero.
  std::ranges::fill(in, 0.F), std::ranges::fill(weights, -1.F), std::ranges::fill(bias, -0.F);
  weights[0] = INFINITY;
  std::ranges::for_each(weights.end() - 9L * shape.inputs, weights.end(), [](float& w) { w = -2; });
  weights[weights.size() - 9] = 2;
  planes(out.data(), in.data(), weights.data(), bias.data(), shape);
  show("odd values", std::ranges::count_if(out, [](float v) { return std::isnan(v); }),
       std::ranges::count_if(out, [](float v) { return v == 0 && std::signbit(v); }));
}

int main() {
  for (const layer shape : {layer{3, 5, 70, 13, 11}, {2, 4, 130, 1, 90}, {1, 0, 40, 9, 9}, {1, 9, 3, 20, 20}}) {
    try_planes(shape);
    const std::size_t area = 1UL * shape.height * shape.width;
    for (const auto& [side, stride] : {std::pair{5, 1}, {2, 2}}) {
      auto out = numbers<double>(area * shape.outputs);
      pixels(out.data(), numbers<double>(area * shape.inputs).data(),
             numbers<double>(1UL * side * side * shape.inputs * shape.outputs).data(), shape, side, stride);
      show("pixels", digest(out));
    }
  }
}
