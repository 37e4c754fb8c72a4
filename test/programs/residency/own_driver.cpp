// The program's own calls to CUDA and cuBLAS see current data, in plain and in wrapped memory.
// DEVICES: cuda
// FLAGS: -ldl
// WARNS: the program itself uses CUDA
#include "case.hpp"

#include <dlfcn.h>
#include <pcc/pcc.hpp>

#include <vector>

template <class... Arguments> void call(void* library, const char* name, Arguments... arguments) {
  REQUIRE(reinterpret_cast<int (*)(Arguments...)>(dlsym(library, name))(arguments...) == 0);
}

void add_one(std::vector<float>& values) {
  [[parallel]] for (float& value : values)
    value += 1;
}

int main() {
  void* cuda = dlopen("libcuda.so.1", RTLD_NOW);
  void* blas = dlopen("libcublas.so", RTLD_NOW);
  void* runtime = dlopen("libcudart.so", RTLD_NOW);
  void* context = nullptr;
  call(cuda, "cuInit", 0);
  call(cuda, "cuDevicePrimaryCtxRetain", &context, 0);
  call(cuda, "cuCtxSetCurrent", context);
  for (const std::size_t n : {5000, 100'000, 10'000'000})
    for (const bool wraps : {false, true}) {
      std::vector<float> from(n), to(n);
      const pcc::buffer<float> first = pcc::wrap(from.data(), wraps ? n : 0),
                               second = pcc::wrap(to.data(), wraps ? n : 0);
      void* own = nullptr;
      call(cuda, "cuMemAlloc_v2", &own, n * sizeof(float));
      add_one(from), add_one(to), add_one(from);
      call(cuda, "cuMemcpyHtoD_v2", own, from.data(), n * sizeof(float));
      call(cuda, "cuMemcpyDtoH_v2", to.data(), own, n * sizeof(float));
      add_one(to);
      REQUIRE(to == std::vector<float>(n, 3));
      if (runtime != nullptr && blas != nullptr) {
        constexpr int either_way = 4;
        const std::size_t row = 1000 * sizeof(float);
        add_one(from), add_one(to), add_one(to);
        call(runtime, "cudaMemcpy", own, from.data(), n * sizeof(float), either_way);
        call(runtime, "cudaMemcpy2D", to.data(), row, own, row, row, n / 1000, either_way);
        add_one(to);
        REQUIRE(to == std::vector<float>(n, 4));
        add_one(from), add_one(to), add_one(to);
        call(blas, "cublasSetVector", int(n), 4, from.data(), 1, own, 1);
        call(blas, "cublasGetVector", int(n), 4, own, 1, to.data(), 1);
        add_one(to);
        REQUIRE(to == std::vector<float>(n, 5));
      }
      call(cuda, "cuMemFree_v2", own);
    }
}
