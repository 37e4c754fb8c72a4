#pragma once
#include <cstddef>

struct layer_shape {
  int images, channels, side;
};

constexpr int sequence = 1024, head_size = 64;

struct particle {
  float x, y, z, mass, vx, vy, vz, charge;
};

namespace peer {

void convolve(float* out, const float* in, const float* weights, layer_shape shape);
void attend(float* out, const float* q, const float* k, const float* v, int heads);
void nearest(int* labels, const float* points, const float* centres, int count, int choices, int length);
int arg_max(const float* a, int n);
/// On the CPU it is the serial loop.
void scatter_add(float* bins, const int* keys, const float* weights, int count);
// On a GPU these only move the same bytes.
void softmax(float* out, const float* in, int rows, int length);
void running_sums(float* out, const float* in, int n);
void blur(float* out, const float* in, int n);
void periodic(float* out, const float* in, int n);
void drift(particle* all, int count, float step);

} // namespace peer
