/// N-body: follow a cluster of stars, each pulled by all the others.
///
/// Kernels take your own types as they are: here a vector with operators, and an array of structs. In the first loop
/// every iteration reads all positions but writes only its own velocity, and pcc tells the two members apart. The
/// bodies are a pcc::buffer, so they stay on the device from the first step to the last.
///
/// Run:  tools/run examples/nbody.cpp
/// See:  docs/tutorial.md
#include "stopwatch.hpp"

#include <pcc/pcc.hpp>

#include <cmath>
#include <cstdio>
#include <random>

struct vec3 {
  float x = 0, y = 0, z = 0;

  vec3& operator+=(vec3 other) { return *this = {x + other.x, y + other.y, z + other.z}; }
  friend vec3 operator-(vec3 a, vec3 b) { return {a.x - b.x, a.y - b.y, a.z - b.z}; }
  friend vec3 operator*(float scale, vec3 a) { return {scale * a.x, scale * a.y, scale * a.z}; }
  float squared() const { return x * x + y * y + z * z; }
};

struct body {
  vec3 position, velocity;
};

constexpr int count = 2048;
constexpr float mass = 1.0F / count;

/// Softened, so that close encounters need no shorter steps.
float inverse_distance(vec3 offset) { return 1 / std::sqrt(offset.squared() + 0.01F); }

void accelerate(pcc::buffer<body>& bodies, float time) {
  [[parallel]] for (int i = 0; i < count; ++i) {
    vec3 pull;
    for (int j = 0; j < count; ++j) {
      const vec3 offset = bodies[j].position - bodies[i].position;
      const float inverse = inverse_distance(offset);
      pull += mass * inverse * inverse * inverse * offset;
    }
    bodies[i].velocity += time * pull;
  }
}

void drift(pcc::buffer<body>& bodies, float time) {
  [[parallel]] for (int i = 0; i < count; ++i)
    bodies[i].position += time * bodies[i].velocity;
}

double kinetic_energy(const pcc::buffer<body>& bodies) {
  double sum = 0;
  [[parallel]] for (int i = 0; i < count; ++i)
    sum += mass * bodies[i].velocity.squared() / 2;
  return sum;
}

double potential_energy(const pcc::buffer<body>& bodies) {
  double sum = 0;
  [[parallel]] for (int i = 0; i < count; ++i)
    for (int j = 0; j < i; ++j) sum -= mass * mass * inverse_distance(bodies[j].position - bodies[i].position);
  return sum;
}

int main() {
  pcc::buffer<body> bodies(count);
  std::mt19937 random(1);
  std::normal_distribution<float> place;
  for (body& star : bodies.overwrite()) star = {{place(random), place(random), place(random)}, {}};
  const double energy = potential_energy(bodies);

  const int steps = 50;
  const float step = 0.02F;
  const double time = milliseconds([&] {
    for (int s = 0; s < steps; ++s) {
      drift(bodies, step / 2);
      accelerate(bodies, step);
      drift(bodies, step / 2);
    }
    pcc::wait();
  });

  // The stars start at rest. What they gain in speed as they fall must come out of the potential.
  const double kinetic = kinetic_energy(bodies), change = (kinetic + potential_energy(bodies)) / energy - 1;
  std::printf("%d steps of %d bodies on %s: %.1f ms\n", steps, count, pcc::last_device().id.c_str(), time);
  std::printf("kinetic energy %.5f; the total changed by %.1e\n", kinetic, change);
  return kinetic > 0.01 && std::abs(change) < 1e-4 ? 0 : 1;
}
