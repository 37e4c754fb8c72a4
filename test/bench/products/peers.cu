// LINK: -lcublas
#include "peers.hpp"

#include <cublas_v2.h>

namespace {

/// cuBLAS stores matrices by columns.
template <class Sum>
void product(Sum* c, const void* a, const void* b, int n, bool transposed, cudaDataType factor, cudaDataType sum,
             cublasComputeType_t arithmetic) {
  static cublasHandle_t handle = nullptr;
  if (!handle) cublasCreate(&handle);
  const Sum one = 1, zero = 0;
  cublasGemmEx(handle, transposed ? CUBLAS_OP_T : CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, b, factor, n, a, factor, n,
               &zero, c, sum, n, arithmetic, CUBLAS_GEMM_DEFAULT);
}

} // namespace

void peer_product(double* c, const double* a, const double* b, int n, bool transposed) {
  product(c, a, b, n, transposed, CUDA_R_64F, CUDA_R_64F, CUBLAS_COMPUTE_64F);
}

void peer_product(int* c, const signed char* a, const signed char* b, int n, bool transposed) {
  product(c, a, b, n, transposed, CUDA_R_8I, CUDA_R_32I, CUBLAS_COMPUTE_32I);
}

void peer_product(float* c, const void* a, const void* b, int n, bool transposed) {
  product(c, a, b, n, transposed, CUDA_R_16F, CUDA_R_32F, CUBLAS_COMPUTE_32F);
}
