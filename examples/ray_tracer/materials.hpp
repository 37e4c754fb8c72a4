/// What surfaces do to light.
#pragma once

#include "geometry.hpp"

#include <memory>

struct bounce {
  vec3 direction;
  colour filter;
};

class material {
public:
  virtual ~material() = default;
  /// `normal` points out of the solid.
  virtual bounce scatter(vec3 incoming, vec3 normal, sampler& random) const = 0;
};

std::shared_ptr<material> make_matte(colour albedo);
std::shared_ptr<material> make_metal(colour albedo, float roughness);
std::shared_ptr<material> make_glass(float refractive_index);
