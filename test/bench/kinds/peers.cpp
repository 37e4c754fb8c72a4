#include "peers.hpp"

template <class Kind, class T> void peer_elements(T* c, const T* a, const T* b, int n, int batches) {
#pragma omp parallel for collapse(2)
  for (int batch = 0; batch < batches; ++batch)
    for (int i = 0; i < n; ++i)
      for (int j = 0; j < n; ++j) c[(batch * n + i) * n + j] = Kind::template at<T>(a, b, n, batch, i, j);
}
BENCH_INSTANTIATE_PEERS

void peer_pulls(float* pulls, const body* bodies, int n) {
#pragma omp parallel for
  for (int i = 0; i < n; ++i) {
    const pull_on<float> pull(bodies, n, i);
    pulls[i] = pull.x, pulls[n + i] = pull.y, pulls[2 * n + i] = pull.z;
  }
}
