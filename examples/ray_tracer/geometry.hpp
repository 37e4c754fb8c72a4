/// Vectors, rays, and the random numbers that scatter them.
#pragma once

#include <cmath>
#include <cstdint>
#include <numbers>

struct vec3 {
  float x = 0, y = 0, z = 0;

  friend vec3 operator+(vec3 a, vec3 b) { return {a.x + b.x, a.y + b.y, a.z + b.z}; }
  friend vec3 operator-(vec3 a, vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend vec3 operator*(vec3 a, vec3 b) { return {a.x * b.x, a.y * b.y, a.z * b.z}; }
  friend vec3 operator*(float s, vec3 a) { return {s * a.x, s * a.y, s * a.z}; }
};
using colour = vec3;

inline float dot(vec3 a, vec3 b) { return a.x * b.x + a.y * b.y + a.z * b.z; }
inline vec3 cross(vec3 a, vec3 b) { return {a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x}; }
inline vec3 unit(vec3 a) { return (1 / std::sqrt(dot(a, a))) * a; }

struct ray {
  vec3 origin;
  vec3 direction; ///< of length 1

  vec3 at(float distance) const { return origin + distance * direction; }
};

/// A generator that is cheap to seed, so that each pixel can have its own.
class sampler {
public:
  explicit sampler(std::uint32_t seed) : state_(seed * 2654435761U) {}

  /// In [0, 1).
  float number() {
    state_ = state_ * 1664525U + 1013904223U;
    const std::uint32_t mixed = (state_ ^ state_ >> 15) * 2246822519U;
    return float((mixed ^ mixed >> 13) >> 8) / (1 << 24);
  }

  vec3 direction() {
    const float z = 2 * number() - 1, radius = std::sqrt(1 - z * z), angle = 2 * std::numbers::pi_v<float> * number();
    return {radius * std::cos(angle), radius * std::sin(angle), z};
  }

private:
  std::uint32_t state_;
};
