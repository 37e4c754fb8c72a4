/// Pictures, read and written by stb.
#pragma once

#include <stb/stb_image.h>
#include <stb/stb_image_write.h>

#include <cstdint>
#include <memory>
#include <stdexcept>
#include <string>
#include <vector>

struct pixel {
  std::uint8_t red, green, blue;

  bool operator==(const pixel&) const = default;
};

struct picture {
  int width, height;
  std::vector<pixel> pixels = std::vector<pixel>(std::size_t(width) * height);

  pixel& operator()(int x, int y) { return pixels[std::size_t(y) * width + x]; }
  const pixel& operator()(int x, int y) const { return pixels[std::size_t(y) * width + x]; }
};

inline picture read_picture(const std::string& path) {
  int width = 0, height = 0;
  const std::unique_ptr<void, void (*)(void*)> data(stbi_load(path.c_str(), &width, &height, nullptr, sizeof(pixel)),
                                                    stbi_image_free);
  if (!data) throw std::runtime_error(path + ": " + stbi_failure_reason());
  const auto* first = static_cast<const pixel*>(data.get());
  return {width, height, {first, first + std::size_t(width) * height}};
}

inline void write_png(const picture& image, const std::string& path) {
  if (!stbi_write_png(path.c_str(), image.width, image.height, sizeof(pixel), image.pixels.data(), 0))
    throw std::runtime_error(path + ": cannot be written");
}
