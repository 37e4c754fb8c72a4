/// Image blur: replace each pixel by a weighted mean of its neighbours, first along rows and then along columns.
///
/// A stencil reads one array and writes another. Here both are pictures, a class with operator(), and the indices are
/// clamped at the edges. Try blurring in place, with `image(x, y) =` in the loop: pcc refuses it, because iterations
/// would then read what their neighbours write.
///
/// The first argument may be a PNG or JPEG file to blur. Without one, the program draws a chequerboard.
///
/// Run:  LDLIBS=-lstb tools/run examples/blur.cpp blurred.png
/// See:  docs/tutorial.md
#include "picture.hpp"

#include <algorithm>
#include <cstdio>

constexpr int radius = 4;
constexpr int weights[2 * radius + 1] = {1, 8, 28, 56, 70, 56, 28, 8, 1}; // they add up to 256

pixel mean_along(const picture& image, int x, int y, int dx, int dy) {
  int red = 128, green = 128, blue = 128; // half of the divisor, to round
  for (int k = -radius; k <= radius; ++k) {
    const pixel p = image(std::clamp(x + k * dx, 0, image.width - 1), std::clamp(y + k * dy, 0, image.height - 1));
    red += weights[k + radius] * p.red;
    green += weights[k + radius] * p.green;
    blue += weights[k + radius] * p.blue;
  }
  return {std::uint8_t(red / 256), std::uint8_t(green / 256), std::uint8_t(blue / 256)};
}

picture blur_along(const picture& image, int dx, int dy) {
  picture result{image.width, image.height};
  [[parallel]] for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x) result(x, y) = mean_along(image, x, y, dx, dy);
  return result;
}

picture chequerboard() {
  picture image{800, 600};
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x)
      image(x, y) = (x / 20 + y / 20) % 2 ? pixel{250, 200, 40} : pixel{20, 60, 140};
  return image;
}

void check(const picture& result, const picture& image, int dx, int dy) {
  for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x)
      if (result(x, y) != mean_along(image, x, y, dx, dy)) throw std::runtime_error("the serial loop disagrees");
}

int main(int argc, char** argv) try {
  if (argc != 2 && argc != 3) throw std::runtime_error("usage: blur [INPUT] OUTPUT.png");
  const picture image = argc == 3 ? read_picture(argv[1]) : chequerboard();
  const picture across = blur_along(image, 1, 0), blurred = blur_along(across, 0, 1);
  check(across, image, 1, 0);
  check(blurred, across, 0, 1);
  write_png(blurred, argv[argc - 1]);
  std::printf("wrote %s, of %d by %d pixels\n", argv[argc - 1], blurred.width, blurred.height);
} catch (const std::exception& error) {
  std::fprintf(stderr, "blur: %s\n", error.what());
  return 1;
}
