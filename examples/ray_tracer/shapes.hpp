/// What a ray can hit.
#pragma once

#include "materials.hpp"

#include <limits>
#include <vector>

struct intersection {
  float distance = std::numeric_limits<float>::infinity();
  vec3 normal;
  const material* surface = nullptr;
};

class shape {
public:
  virtual ~shape() = default;
  /// Gives `nearest`, unless the ray meets this shape before that.
  virtual intersection hit(const ray& r, intersection nearest) const = 0;
};

class sphere : public shape {
public:
  sphere(vec3 centre, float radius, std::shared_ptr<material> surface)
      : centre_(centre), radius_(radius), surface_(std::move(surface)) {}

  intersection hit(const ray& r, intersection nearest) const override;

private:
  vec3 centre_;
  float radius_;
  std::shared_ptr<material> surface_;
};

/// The plane in which y is 0.
class ground : public shape {
public:
  explicit ground(std::shared_ptr<material> surface) : surface_(std::move(surface)) {}

  intersection hit(const ray& r, intersection nearest) const override;

private:
  std::shared_ptr<material> surface_;
};

class group : public shape {
public:
  void add(std::shared_ptr<shape> member) { members_.push_back(std::move(member)); }

  intersection hit(const ray& r, intersection nearest) const override;

private:
  std::vector<std::shared_ptr<shape>> members_;
};
