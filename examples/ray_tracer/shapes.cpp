#include "shapes.hpp"

/// A ray that leaves a surface must not hit it again by rounding.
constexpr float least_distance = 0.001F;

intersection sphere::hit(const ray& r, intersection nearest) const {
  const vec3 to_centre = centre_ - r.origin;
  const float middle = dot(to_centre, r.direction);
  const float squared_half_chord = radius_ * radius_ + middle * middle - dot(to_centre, to_centre);
  if (squared_half_chord < 0) return nearest;
  const float half_chord = std::sqrt(squared_half_chord);
  const float distance = middle - half_chord > least_distance ? middle - half_chord : middle + half_chord;
  if (distance <= least_distance || distance >= nearest.distance) return nearest;
  return {distance, (1 / radius_) * (r.at(distance) - centre_), surface_.get()};
}

intersection ground::hit(const ray& r, intersection nearest) const {
  if (r.direction.y >= 0) return nearest;
  const float distance = -r.origin.y / r.direction.y;
  if (distance <= least_distance || distance >= nearest.distance) return nearest;
  return {distance, {0, 1, 0}, surface_.get()};
}

intersection group::hit(const ray& r, intersection nearest) const {
  for (const std::shared_ptr<shape>& member : members_) nearest = member->hit(r, nearest);
  return nearest;
}
