#include "materials.hpp"

namespace {

vec3 mirrored(vec3 incoming, vec3 normal) { return incoming - 2 * dot(incoming, normal) * normal; }

class matte : public material {
public:
  explicit matte(colour albedo) : albedo_(albedo) {}

  bounce scatter(vec3 /*incoming*/, vec3 normal, sampler& random) const override {
    return {unit(normal + 0.999F * random.direction()), albedo_};
  }

private:
  colour albedo_;
};

class metal : public material {
public:
  metal(colour albedo, float roughness) : albedo_(albedo), roughness_(roughness) {}

  bounce scatter(vec3 incoming, vec3 normal, sampler& random) const override {
    const vec3 outgoing = unit(mirrored(incoming, normal) + roughness_ * random.direction());
    return {outgoing, dot(outgoing, normal) > 0 ? albedo_ : colour{}};
  }

private:
  colour albedo_;
  float roughness_;
};

class glass : public material {
public:
  explicit glass(float refractive_index) : index_(refractive_index) {}

  bounce scatter(vec3 incoming, vec3 normal, sampler& random) const override {
    constexpr colour clear{1, 1, 1};
    const bool enters = dot(incoming, normal) < 0;
    const vec3 facing = enters ? normal : -1 * normal;
    const float ratio = enters ? 1 / index_ : index_, cosine = -dot(incoming, facing);
    const float squared_cosine_after = 1 - ratio * ratio * (1 - cosine * cosine);
    if (squared_cosine_after < 0 || random.number() < reflectance(cosine)) return {mirrored(incoming, facing), clear};
    return {unit(ratio * incoming + (ratio * cosine - std::sqrt(squared_cosine_after)) * facing), clear};
  }

private:
  /// Schlick's approximation.
  float reflectance(float cosine) const {
    const float amplitude = (index_ - 1) / (index_ + 1), head_on = amplitude * amplitude, slant = 1 - cosine;
    return head_on + (1 - head_on) * slant * slant * slant * slant * slant;
  }

  float index_;
};

} // namespace

std::shared_ptr<material> make_matte(colour albedo) { return std::make_shared<matte>(albedo); }
std::shared_ptr<material> make_metal(colour albedo, float roughness) {
  return std::make_shared<metal>(albedo, roughness);
}
std::shared_ptr<material> make_glass(float refractive_index) { return std::make_shared<glass>(refractive_index); }
