// Without the translator, work-items run one after another and a barrier throws.
// RUN: %cxx -std=c++20 -Wall -Wextra -Werror -I%include %s -L%lib -Wl,-rpath,%lib -lpcc -o %t
// RUN: %t | FileCheck %s
#include <pcc/launch.hpp>

#include <cstdio>

int main() {
  // CHECK: 000 010 100 001 011 101
  pcc::launch(pcc::grid{3, 2}.with_local(2), [](pcc::kernel_context context) {
    const auto own = context.local_array<std::size_t>(1);
    own[0] = context.global_id(1);
    std::printf("%zu%zu%zu ", context.group_id(0), context.local_id(0), own[0]);
  });
  try {
    pcc::launch(pcc::grid{2}.with_local(2), [](pcc::kernel_context context) { context.barrier(); });
  } catch (const pcc::error& error) {
    // CHECK-SAME: barrier needs work-items that run together
    std::puts(error.what());
  }
}
