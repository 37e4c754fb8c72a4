// An OpenCL layer that lets one call through at a time. OpenCL allows calls from several threads, but Oclgrind keeps
// its commands in tables that have no lock. It runs them in the call that waits for them, so holding a lock there is
// safe.
#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl_layer.h>

#include <cstring>
#include <mutex>

namespace {

const cl_icd_dispatch* driver = nullptr;
cl_icd_dispatch layer{}; // The loader passes by an entry that is null.
std::recursive_mutex turn;

template <auto Entry> void serialise_one() {
  layer.*Entry = [](auto... arguments) {
    const std::lock_guard lock(turn);
    return (driver->*Entry)(arguments...);
  };
}

template <auto... Entries> void serialise() { (serialise_one<Entries>(), ...); }

} // namespace

cl_int clGetLayerInfo(cl_layer_info param_name, size_t param_value_size, void* param_value,
                      size_t* param_value_size_ret) {
  constexpr cl_layer_api_version version = CL_LAYER_API_VERSION_100;
  if (param_name != CL_LAYER_API_VERSION || (param_value != nullptr && param_value_size < sizeof version))
    return CL_INVALID_VALUE;
  if (param_value != nullptr) std::memcpy(param_value, &version, sizeof version);
  if (param_value_size_ret != nullptr) *param_value_size_ret = sizeof version;
  return CL_SUCCESS;
}

cl_int clInitLayer(cl_uint /*num_entries*/, const cl_icd_dispatch* target_dispatch, cl_uint* num_entries_ret,
                   const cl_icd_dispatch** layer_dispatch_ret) {
  using cl = cl_icd_dispatch;
  driver = target_dispatch;
  serialise<&cl::clCreateCommandQueue, &cl::clCreateBuffer, &cl::clReleaseMemObject, &cl::clEnqueueMapBuffer,
            &cl::clEnqueueUnmapMemObject, &cl::clEnqueueWriteBuffer, &cl::clEnqueueWriteBufferRect,
            &cl::clEnqueueReadBuffer, &cl::clEnqueueReadBufferRect, &cl::clEnqueueCopyBuffer, &cl::clEnqueueFillBuffer,
            &cl::clCreateProgramWithSource, &cl::clCreateProgramWithBinary, &cl::clBuildProgram, &cl::clGetProgramInfo,
            &cl::clReleaseProgram, &cl::clCreateKernel, &cl::clReleaseKernel, &cl::clSetKernelArg,
            &cl::clEnqueueNDRangeKernel, &cl::clEnqueueMarkerWithWaitList, &cl::clEnqueueBarrierWithWaitList,
            &cl::clWaitForEvents, &cl::clGetEventInfo, &cl::clReleaseEvent, &cl::clFlush, &cl::clFinish>();
  *num_entries_ret = sizeof layer / sizeof(void*);
  *layer_dispatch_ret = &layer;
  return CL_SUCCESS;
}
