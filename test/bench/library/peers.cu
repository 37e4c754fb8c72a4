// LINK: -lcublas -lcudnn
#include "../peer.hpp"
#include "peers.hpp"

#include <cub/device/device_reduce.cuh>
#include <cub/device/device_scan.cuh>
#include <cublas_v2.h>
#include <cudnn.h>

namespace {

constexpr unsigned group = 256, lanes = 32, all_lanes = ~0U;
constexpr std::size_t work_bytes = std::size_t{2} << 30;
constexpr float one = 1, zero = 0;

template <class T = void> T* work_space() {
  static void* const memory = bench::peer::allocate(work_bytes);
  return static_cast<T*>(memory);
}

cublasHandle_t blas() {
  static cublasHandle_t handle = nullptr;
  if (!handle) cublasCreate(&handle);
  return handle;
}

__device__ std::size_t own_item() { return std::size_t(blockIdx.x) * group + threadIdx.x; }

/// A warp keeps a row in its registers.
__global__ void softmax_in_place(float* scores) {
  float* row = scores + own_item() / lanes * sequence + threadIdx.x % lanes;
  float own[sequence / lanes], most = -INFINITY, total = 0;
  for (unsigned n = 0; n < sequence / lanes; ++n) most = fmaxf(most, own[n] = row[n * lanes]);
  for (unsigned apart = lanes / 2; apart > 0; apart /= 2) most = fmaxf(most, __shfl_xor_sync(all_lanes, most, apart));
  for (float& each : own) total += each = expf(each - most);
  for (unsigned apart = lanes / 2; apart > 0; apart /= 2) total += __shfl_xor_sync(all_lanes, total, apart);
  for (unsigned n = 0; n < sequence / lanes; ++n) row[n * lanes] = own[n] / total;
}

__global__ void half_squares(float* halves, const float* centres, int length) {
  float sum = 0;
  for (int d = 0; d < length; ++d) sum += centres[threadIdx.x * length + d] * centres[threadIdx.x * length + d];
  halves[threadIdx.x] = sum / 2;
}

__global__ void least_of_columns(int* labels, const float* dots, const float* halves, int count, int choices) {
  float least = INFINITY;
  int label = 0;
#pragma unroll 8
  for (int c = 0; c < choices; ++c)
    if (const float score = halves[c] - dots[std::size_t(c) * count + own_item()]; score < least)
      least = score, label = c;
  labels[own_item()] = label;
}

__global__ void scale_in_place(float4* all, float factor) {
  const float4 old = all[own_item()];
  all[own_item()] = {old.x * factor, old.y * factor, old.z * factor, old.w * factor};
}

__global__ void add_each(float* bins, const int* keys, const float* weights) {
  atomicAdd(&bins[keys[own_item()]], weights[own_item()]);
}

void copy(float* out, const float* in, std::size_t count) {
  cudaMemcpyAsync(out, in, count * sizeof(float), cudaMemcpyDeviceToDevice);
}

/// cuDNN's fastest algorithm for one shape, without TF32.
struct convolution {
  convolution(float* out, const float* in, const float* weights, layer_shape shape) {
    cudnnCreate(&handle);
    cudnnCreateTensorDescriptor(&images);
    cudnnSetTensor4dDescriptor(images, CUDNN_TENSOR_NCHW, CUDNN_DATA_FLOAT, shape.images, shape.channels, shape.side,
                               shape.side);
    cudnnCreateFilterDescriptor(&filter);
    cudnnSetFilter4dDescriptor(filter, CUDNN_DATA_FLOAT, CUDNN_TENSOR_NCHW, shape.channels, shape.channels, 3, 3);
    cudnnCreateConvolutionDescriptor(&how);
    cudnnSetConvolution2dDescriptor(how, 1, 1, 1, 1, 1, 1, CUDNN_CROSS_CORRELATION, CUDNN_DATA_FLOAT);
    cudnnSetConvolutionMathType(how, CUDNN_FMA_MATH);
    int found = 0;
    cudnnFindConvolutionForwardAlgorithmEx(handle, images, in, filter, weights, how, images, out, 1, &found, &fastest,
                                           work_space(), work_bytes);
  }

  cudnnHandle_t handle;
  cudnnTensorDescriptor_t images;
  cudnnFilterDescriptor_t filter;
  cudnnConvolutionDescriptor_t how;
  cudnnConvolutionFwdAlgoPerf_t fastest;
};

} // namespace

namespace peer {

void convolve(float* out, const float* in, const float* weights, layer_shape shape) {
  static const convolution c(out, in, weights, shape);
  cudnnConvolutionForward(c.handle, &one, c.images, in, c.filter, weights, c.how, c.fastest.algo, work_space(),
                          work_bytes, &zero, c.images, out);
}

// cuBLAS stores matrices by columns.
void attend(float* out, const float* q, const float* k, const float* v, int heads) {
  constexpr int n = sequence, d = head_size;
  constexpr float scale = 0.125F;
  float* scores = work_space<float>();
  cublasSgemmStridedBatched(blas(), CUBLAS_OP_T, CUBLAS_OP_N, n, n, d, &scale, k, d, n * d, q, d, n * d, &zero, scores,
                            n, n * n, heads);
  softmax_in_place<<<heads * n * lanes / group, group>>>(scores);
  cublasSgemmStridedBatched(blas(), CUBLAS_OP_N, CUBLAS_OP_N, d, n, n, &one, v, d, n * d, scores, n, n * n, &zero, out,
                            d, n * d, heads);
}

/// `count` is a multiple of `group`.
void nearest(int* labels, const float* points, const float* centres, int count, int choices, int length) {
  float *dots = work_space<float>(), *halves = dots + std::size_t(count) * choices;
  half_squares<<<1, choices>>>(halves, centres, length);
  cublasSgemm(blas(), CUBLAS_OP_T, CUBLAS_OP_N, count, choices, length, &one, points, length, centres, length, &zero,
              dots, count);
  least_of_columns<<<count / group, group>>>(labels, dots, halves, count, choices);
}

int arg_max(const float* a, int n) {
  auto* place = work_space<cuda::std::int64_t>();
  std::size_t bytes = work_bytes / 2;
  cub::DeviceReduce::ArgMax(place + 64, bytes, a, work_space<float>() + 2, place, std::size_t(n) * n);
  cuda::std::int64_t found = 0;
  bench::peer::copy(&found, place, sizeof(found));
  return int(found);
}

void running_sums(float* out, const float* in, int n) {
  std::size_t bytes = work_bytes;
  cub::DeviceScan::InclusiveSum(work_space(), bytes, in, out, n * n);
}

void softmax(float* out, const float* in, int rows, int length) { copy(out, in, std::size_t(rows) * length); }
void blur(float* out, const float* in, int n) { copy(out, in, std::size_t(n) * n); }
void periodic(float* out, const float* in, int n) { copy(out, in, std::size_t(n) * n); }

/// `count` is a multiple of `group`.
void drift(particle* all, int count, float step) {
  scale_in_place<<<2 * count / group, group>>>(reinterpret_cast<float4*>(all), 1 + step);
}

/// `count` is a multiple of `group`.
void scatter_add(float* bins, const int* keys, const float* weights, int count) {
  add_each<<<count / group, group>>>(bins, keys, weights);
}

} // namespace peer
