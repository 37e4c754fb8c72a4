/// A cuBLAS call between two loops, on data that stays on the GPU.
///
/// In a pcc::stream_task, pcc::stream::native is the CUDA stream and pcc::device_span::native a device pointer. The
/// library's work is then ordered with the loops by the task's accesses. pcc::device_scope keeps everything on CUDA.
/// The script beside it adds the CUDA toolkit's headers and -lcublas to tools/run.
///
/// Run:  examples/data/run_cublas
/// See:  docs/data.md
#include <pcc/pcc.hpp>

#include <cstdio>

#if __has_include(<cublas_v2.h>)
#include <cublas_v2.h>

#include <algorithm>
#include <string>

void require(cublasStatus_t status) {
  if (status != CUBLAS_STATUS_SUCCESS) throw pcc::error("cuBLAS failed with status " + std::to_string(status));
}

int main() {
  const auto all = pcc::devices();
  if (std::ranges::find(all, "cuda:0", &pcc::device::id) == all.end()) {
    std::puts("this example needs an NVIDIA GPU");
    return 77;
  }
  const pcc::device_scope on_gpu("cuda:0");
  cublasHandle_t handle = nullptr;
  require(cublasCreate(&handle));

  const int n = 512;
  pcc::buffer<float> matrix(n * n), square(n * n);
  [[parallel]] for (int i = 0; i < n * n; ++i)
    matrix[i] = 2;

  pcc::stream_task(pcc::in(matrix), pcc::out(square), [&](pcc::stream& stream, auto in, auto out) {
    const float one = 1, zero = 0;
    const auto* a = static_cast<const float*>(in.native());
    require(cublasSetStream(handle, static_cast<cudaStream_t>(stream.native())));
    require(cublasSgemm(handle, CUBLAS_OP_N, CUBLAS_OP_N, n, n, n, &one, a, n, a, n, &zero,
                        static_cast<float*>(out.native()), n));
  });

  double trace = 0;
  [[parallel]] for (int i = 0; i < n; ++i)
    trace += square[i * n + i];

  require(cublasDestroy(handle));
  std::printf("the trace of the square is %.0f\n", trace);
  return trace == 4.0 * n * n ? 0 : 1;
}
#else
int main() {
  std::puts("this example needs cuBLAS");
  return 77;
}
#endif
