/// Mandelbrot set: draw a picture in which every pixel takes a different amount of work.
///
/// Only the outer loop is marked. pcc finds that the loop over x is independent too, and gives each pixel a thread.
/// The body is ordinary C++, with calls, std::complex and an early return. The picture is only written, so nothing is
/// copied to the device, and `inside` is a sum.
///
/// Run:  LDLIBS=-lstb tools/run examples/mandelbrot.cpp mandelbrot.png
/// See:  docs/tutorial.md
#include "picture.hpp"

#include <cmath>
#include <complex>
#include <cstdio>

constexpr int most_steps = 500;

int steps_to_escape(std::complex<float> c) {
  std::complex<float> z = 0;
  for (int step = 0; step < most_steps; ++step) {
    if (std::norm(z) > 4) return step;
    z = z * z + c;
  }
  return most_steps;
}

pixel colour(int steps) {
  if (steps == most_steps) return {0, 0, 0};
  const auto wave = [=](float phase) { return std::uint8_t(127 + 127 * std::cos(std::sqrt(float(steps)) + phase)); };
  return {wave(2.0F), wave(2.6F), wave(3.2F)};
}

/// Draws the part of the plane from `corner` on, and gives the area of the set in it.
float draw(picture& image, std::complex<float> corner, float pixel_size) {
  int inside = 0;
  [[parallel]] for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x) {
      const int steps = steps_to_escape(corner + pixel_size * std::complex<float>(x, y));
      image(x, y) = colour(steps);
      inside += steps == most_steps;
    }
  return inside * pixel_size * pixel_size;
}

int main(int argc, char** argv) try {
  if (argc != 2) throw std::runtime_error("usage: mandelbrot OUTPUT.png");
  picture image{1200, 1000};
  const float area = draw(image, {-2.2F, -1.25F}, 0.0025F);
  write_png(image, argv[1]);
  std::printf("wrote %s; the set's area is about %.3f\n", argv[1], area);
  if (std::abs(area - 1.51) > 0.02) throw std::runtime_error("the area should be near 1.51");
} catch (const std::exception& error) {
  std::fprintf(stderr, "mandelbrot: %s\n", error.what());
  return 1;
}
