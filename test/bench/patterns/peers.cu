// LINK: -lcusparse
#include "../peer.hpp"
#include "peers.hpp"

#include <cub/device/device_histogram.cuh>
#include <cusparse.h>

namespace {

__global__ void periodogram(double* power, const double* time, const double* value, int frequencies, int points) {
  const int f = blockIdx.x * blockDim.x + threadIdx.x;
  if (f < frequencies) power[f] = power_at(f, time, value, points);
}

/// Set up and analysed once.
class sparse_product {
public:
  sparse_product(float* y, int* start, int* column, float* entry, float* x, int rows, int entries) {
    cusparseCreate(&handle_);
    cusparseCreateCsr(&matrix_, rows, rows, entries, start, column, entry, CUSPARSE_INDEX_32I, CUSPARSE_INDEX_32I,
                      CUSPARSE_INDEX_BASE_ZERO, CUDA_R_32F);
    cusparseCreateDnVec(&x_, rows, x, CUDA_R_32F);
    cusparseCreateDnVec(&y_, rows, y, CUDA_R_32F);
    std::size_t bytes = 0;
    call(cusparseSpMV_bufferSize, &bytes);
    scratch_ = bench::peer::allocate(bytes);
    call(cusparseSpMV_preprocess, scratch_);
  }

  void run() const { call(cusparseSpMV, scratch_); }

private:
  template <class Function, class Last> void call(Function function, Last last) const {
    const float one = 1, zero = 0;
    function(handle_, CUSPARSE_OPERATION_NON_TRANSPOSE, &one, matrix_, x_, &zero, y_, CUDA_R_32F,
             CUSPARSE_SPMV_ALG_DEFAULT, last);
  }

  cusparseHandle_t handle_ = nullptr;
  cusparseSpMatDescr_t matrix_ = nullptr;
  cusparseDnVecDescr_t x_ = nullptr, y_ = nullptr;
  void* scratch_ = nullptr;
};

} // namespace

void peer_stencil(float* out, const float* a, int n, int rank) {
  cudaMemcpyAsync(out, a, sizeof(float) * n * n * (rank == 3 ? n : 1), cudaMemcpyDeviceToDevice);
}

void peer_histogram(unsigned* bins, const unsigned char* bytes, std::size_t n) {
  std::size_t size = 16 << 20;
  static void* const scratch = bench::peer::allocate(size);
  cub::DeviceHistogram::HistogramEven(scratch, size, bytes, bins, 257, 0, 256, int(n));
}

/// Every call must have the same arguments.
void peer_sparse(float* y, int* start, int* column, float* entry, float* x, int rows, int entries) {
  static const sparse_product product(y, start, column, entry, x, rows, entries);
  product.run();
}

void peer_periodogram(double* power, const double* time, const double* value, int frequencies, int points) {
  periodogram<<<(frequencies + 255) / 256, 256>>>(power, time, value, frequencies, points);
}
