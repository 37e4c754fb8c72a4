// RUN: %pcc --verify %s -- -std=c++20 -isystem %include
#include <pcc/launch.hpp>

#include <atomic>
#include <cstdio>

void kernels(int* out, int** pointers, int n) {
  pcc::launch(pcc::grid{n}.with_local(8), [=](pcc::kernel_context context) {
    const auto tile = context.local_array<int>(n + context.local_size(0));
    out[context.global_id(0)] = tile[0] = n;
  });
  pcc::launch(pcc::grid{n}.with_local(8), [=](pcc::kernel_context context) { // expected-note {{called here}}
    // expected-error@+2 {{the size of a local array must be known when the launch starts}}
    // expected-note@+1 {{compute it from local_size}}
    const auto tile = context.local_array<int>(context.group_id(0) + 1);
    out[context.global_id(0)] = tile[0] = n;
  });
  [[parallel]] for (int i = 0; i < n; ++i) std::printf("%d", i);
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] = std::printf("%d", i); // expected-error {{cannot use the result of a call that prints}}
  [[parallel]] for (int i = 0; i < n; ++i) // expected-note {{move this out of the loop}}
    std::atomic_ref(pointers[0]).store(out + i); // expected-error {{update anything but a number atomically}}
}
