// A launch on tracked memory returns at once, and each of the program's clocks waits for it.
//
// REQUIRES: mpirun.mpich
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 -fopenmp %s $(pkg-config --cflags --libs mpich) -l:libOpenCL.so.1 -o %t
// RUN: env PCC_DEVICE=opencl PCC_TRACKING=on PCC_TUNE=0 PCC_SPECIALIZE=off timeout 120 %t
#define CL_TARGET_OPENCL_VERSION 120
#include "Inputs/stirred.hpp"

#include <CL/cl.h>
#include <mpi.h>
#include <omp.h>
#include <pcc/pcc.hpp>
#include <sys/time.h>

#include <atomic>
#include <chrono>
#include <ctime>
#include <functional>
#include <thread>

/// Nothing runs on this memory until the event is set.
cl_event block_device(std::vector<unsigned>& values) {
  cl_event gate = nullptr;
  pcc::buffer<unsigned> wrapped = pcc::wrap(values);
  pcc::stream_task(pcc::inout(wrapped), [&](pcc::stream& stream, auto /*values*/) {
    auto* queue = static_cast<cl_command_queue>(stream.native());
    cl_context context = nullptr;
    clGetCommandQueueInfo(queue, CL_QUEUE_CONTEXT, sizeof(void*), &context, nullptr);
    gate = clCreateUserEvent(context, nullptr);
    clEnqueueBarrierWithWaitList(queue, 1, &gate, nullptr);
  });
  return gate;
}

void expect_wait(const std::function<void()>& read_clock) {
  stirred data;
  data.stir();
  cl_event gate = block_device(data.values);
  data.stir();
  std::atomic<bool> is_open = false;
  const std::jthread opener([&] {
    std::this_thread::sleep_for(std::chrono::milliseconds(50));
    is_open = true;
    clSetUserEventStatus(gate, CL_COMPLETE);
  });
  read_clock();
  REQUIRE(is_open && data.is_right());
}

int main(int argc, char** argv) {
  MPI_Init(&argc, &argv);
  timespec fine{};
  timeval coarse{};
  expect_wait([] { (void)std::chrono::steady_clock::now(); });
  expect_wait([] { (void)std::chrono::high_resolution_clock::now(); });
  expect_wait([&] { clock_gettime(CLOCK_MONOTONIC, &fine); });
  expect_wait([&] { gettimeofday(&coarse, nullptr); });
  expect_wait(omp_get_wtime);
  expect_wait(MPI_Wtime);
  MPI_Finalize();
}
