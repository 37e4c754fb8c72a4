/// A ray tracer: virtual calls, recursion and shared_ptr, in several files.
///
/// Nothing here is written for a GPU. Each virtual call becomes a switch over the program's classes, `trace` gets a
/// stack in each thread, and the scene is copied to the device when the kernel first reaches it, and then stays there.
/// For a picture worth timing, add a width and a number of rays for each pixel, such as 1920 64.
///
/// Run:  LDLIBS="examples/ray_tracer/*s.cpp -lstb" tools/run examples/ray_tracer/main.cpp spheres.png
/// See:  docs/calls.md
#include "../picture.hpp"
#include "../stopwatch.hpp"
#include "shapes.hpp"

#include <algorithm>
#include <cstdio>
#include <string>

constexpr int most_bounces = 12;

colour trace(const shape& scene, ray r, int bounces, sampler& random) {
  const intersection found = scene.hit(r, {});
  if (!found.surface) return colour{0.75F, 0.85F, 1} - r.direction.y * colour{0.4F, 0.25F, 0};
  if (bounces == most_bounces) return {};
  const bounce next = found.surface->scatter(r.direction, found.normal, random);
  return next.filter * trace(scene, {r.at(found.distance), next.direction}, bounces + 1, random);
}

struct camera {
  vec3 eye, target;
  int width, height, rays;

  pixel see(const shape& scene, int x, int y) const {
    const vec3 forward = unit(target - eye), right = unit(cross(forward, {0, 1, 0})), down = cross(forward, right);
    const float pixel_size = 0.7F / width;
    sampler random(y * width + x);
    colour sum;
    for (int k = 0; k < rays; ++k) {
      const float across = x - 0.5F * width + random.number(), below = y - 0.5F * height + random.number();
      sum = sum + trace(scene, {eye, unit(forward + pixel_size * (across * right + below * down))}, 0, random);
    }
    const auto byte = [&](float light) { return std::uint8_t(255 * std::sqrt(std::min(light / rays, 1.0F))); };
    return {byte(sum.x), byte(sum.y), byte(sum.z)};
  }
};

void render(const shape& scene, const camera& view, picture& image) {
  [[parallel]] for (int y = 0; y < image.height; ++y)
    for (int x = 0; x < image.width; ++x) image(x, y) = view.see(scene, x, y);
}

/// A spiral of beads around a glass ball.
group make_scene() {
  const std::shared_ptr<material> clear = make_glass(1.5F);
  group scene;
  scene.add(std::make_shared<ground>(make_matte({0.55F, 0.5F, 0.45F})));
  scene.add(std::make_shared<sphere>(vec3{0, 1.2F, 0}, 1.2F, clear));
  sampler random(1);
  for (int k = 0; k < 200; ++k) {
    const float angle = 2.39996F * k, away = 0.5F * std::sqrt(k + 12.0F), radius = 0.2F + 0.2F * random.number();
    const colour tint = colour{0.55F, 0.55F, 0.55F} + 0.4F * random.direction();
    const auto surface = k % 9 == 0 ? clear : k % 3 == 0 ? make_metal(tint, 0.1F) : make_matte(tint * tint);
    scene.add(std::make_shared<sphere>(vec3{away * std::cos(angle), radius, away * std::sin(angle)}, radius, surface));
  }
  return scene;
}

int main(int argc, char** argv) try {
  const int width = argc == 4 ? std::stoi(argv[2]) : 240, rays = argc == 4 ? std::stoi(argv[3]) : 4;
  if ((argc != 2 && argc != 4) || width < 16 || width > 16384 || rays < 1)
    throw std::runtime_error("usage: ray_tracer OUTPUT.png [WIDTH RAYS], with a width from 16 to 16384");
  const group scene = make_scene();
  const camera view{{11, 4, 7}, {0, 0.4F, 0}, width, width * 9 / 16, rays};
  picture image{view.width, view.height};
  for (const char* which : {"first", "second", "third"})
    std::printf("the %s frame took %.1f ms\n", which, milliseconds([&] { render(scene, view, image); }));
  write_png(image, argv[1]);

  // Rounding sends a few rays another way.
  double error = 0;
  for (int x = 0, y = image.height / 2; x < width; ++x)
    error += std::abs(view.see(scene, x, y).green - image(x, y).green) / double(width);
  std::printf("wrote %s; its middle row is %.2f in 255 from the host's\n", argv[1], error);
  if (error > 2) throw std::runtime_error("the picture is wrong");
} catch (const std::exception& error) {
  std::fprintf(stderr, "ray_tracer: %s\n", error.what());
  return 1;
}
