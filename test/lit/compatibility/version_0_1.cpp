// What version 0.1 promised: its API, flags, settings and counters. Later versions must pass this file as it is.
// RUN: rm -rf %t && mkdir %t
// RUN: %pcc-c++ -std=c++20 --strict-fp --explain --openmp --no-spirv %s -o %t/program 2> /dev/null
// RUN: export PCC_CACHE_DIR=%t/cache PCC_CACHE_LIMIT=10M PCC_MEMORY_LIMIT=2G PCC_OPENCL_FORMAT=source PCC_TUNE=0
// RUN: export PCC_SPECIALIZE=auto PCC_REPRODUCIBLE=1 PCC_PROFILE=1 PCC_TRACE=%t/trace PCC_STATS=%t/stats
// RUN: env PCC_DEVICE=auto PCC_CHECK=1 %t/program
// RUN: env PCC_DEVICE=opencl:0 %t/program
// RUN: FileCheck %s < %t/stats
// RUN: grep traceEvents %t/trace
// RUN: %pcc-info --cache && %pcc-info --clear-cache

// CHECK-DAG: "bytes_to_device":{{[1-9]}}
// CHECK-DAG: "bytes_to_host":{{[1-9]}}
// CHECK-DAG: "compilations":{{[1-9]}}
// CHECK-DAG: "peak_device_bytes":{{[1-9]}}
// CHECK-DAG: "launches":{
// CHECK-DAG: "cpu":{{[1-9]}}
// CHECK-DAG: "opencl":{{[1-9]}}
// CHECK-DAG: "cuda":0
// CHECK-DAG: "level_zero":0
// CHECK-DAG: "serial":0
#include <pcc/pcc.hpp>

#include <atomic>
#include <cassert>
#include <numeric>

void add(int* values, int count, int amount) {
  [[pcc::parallel]] for (int i = 0; i < count; ++i) values[i] += amount;
}

void data_and_order() {
  pcc::buffer<int> zeros(64), ones(64, 1), none;
  const pcc::slice<int> half = zeros.slice(32, 32);
  pcc::host_task(pcc::out(half), [](std::span<int> values) { std::iota(values.begin(), values.end(), 0); });
  pcc::stream_task(pcc::in(half), pcc::inout(ones.slice(0, 32)),
                   [](pcc::stream& stream, pcc::device_span<const int> from, pcc::device_span<int> to) {
                     assert((stream.backend() == pcc::backend::cpu) == (stream.native() == nullptr));
                     assert(from.size() == 32 && to.native() != nullptr && to.offset() % sizeof(int) == 0);
                     stream.copy(to, from);
                   });
  pcc::graph step{[&](int amount) { add(ones.data(), pcc::specialize(64), amount); }};
  step(2);
  pcc::wait();
  const pcc::view<const int> seen = ones.view();
  assert(seen[31] == 33 && ones[32] == 3 && none.empty() && step.graphviz().starts_with("digraph"));
  zeros.edit()[0] = 1;
  zeros.slice(1, 1).overwrite()[0] = 2;
  assert(std::accumulate(zeros.begin(), zeros.end(), 0) == 3 + 31 * 16);

  std::vector<int> memory(8);
  const pcc::buffer<int> wrapped = pcc::wrap(memory);
  wrapped.put();
  add(memory.data(), 8, 5);
  wrapped.get();
  assert(memory[7] == 5);
  try {
    (void)pcc::wrap(memory.data(), 1);
    assert(false);
  } catch (const pcc::error&) {
  }
}

void devices() {
  const pcc::device cpu = pcc::devices().front();
  assert(cpu.id == "cpu" && !cpu.name.empty() && !cpu.driver.empty() && !cpu.is_gpu && cpu.has_double);
  assert(cpu.memory > 0 && cpu.local_memory > 0 && cpu.compute_units > 0 && cpu.max_group_size > 0);
  const pcc::device_scope by_value(cpu), by_name("cpu");
  int values[4]{};
  [[parallel("cpu")]] for (int& value : values) value = 1;
  [[parallel("independent")]] for (int& value : values) value += 1;
  assert(values[3] == 2 && pcc::last_device().id == "cpu");
}

void work_groups() {
  pcc::buffer<int> total(1);
  pcc::launch(pcc::grid{8, 4}.with_local(4, 2), [&](pcc::kernel_context context) {
    auto tile = context.local_array<int, 8>();
    const auto self = context.local_id(1) * context.local_size(0) + context.local_id(0);
    tile[self] = int(context.global_id(0) + context.group_id(1) * context.global_size(0));
    context.barrier();
    std::atomic_ref<int>(total[0]) += tile[7 - self];
  });
  assert(total[0] == 4 * 28 + 16 * 8);
}

int main() {
  work_groups();
  data_and_order();
  devices();
}
