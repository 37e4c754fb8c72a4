#include "backends/opencl/api.hpp"

#include "support/messages.hpp"

namespace pcc::runtime::opencl {
namespace {

const char* name_of(cl_int status) {
#define PCC_NAME(name)                                                                                                 \
  case name: return #name
  switch (status) {
    PCC_NAME(CL_DEVICE_NOT_AVAILABLE);
    PCC_NAME(CL_COMPILER_NOT_AVAILABLE);
    PCC_NAME(CL_MEM_OBJECT_ALLOCATION_FAILURE);
    PCC_NAME(CL_OUT_OF_RESOURCES);
    PCC_NAME(CL_OUT_OF_HOST_MEMORY);
    PCC_NAME(CL_BUILD_PROGRAM_FAILURE);
    PCC_NAME(CL_EXEC_STATUS_ERROR_FOR_EVENTS_IN_WAIT_LIST);
    PCC_NAME(CL_MAP_FAILURE);
    PCC_NAME(CL_INVALID_VALUE);
    PCC_NAME(CL_INVALID_DEVICE);
    PCC_NAME(CL_INVALID_CONTEXT);
    PCC_NAME(CL_INVALID_OPERATION);
    PCC_NAME(CL_INVALID_MEM_OBJECT);
    PCC_NAME(CL_INVALID_BUFFER_SIZE);
    PCC_NAME(CL_INVALID_EVENT);
    PCC_NAME(CL_INVALID_BUILD_OPTIONS);
    PCC_NAME(CL_INVALID_PROGRAM);
    PCC_NAME(CL_INVALID_PROGRAM_EXECUTABLE);
    PCC_NAME(CL_INVALID_KERNEL_DEFINITION);
    PCC_NAME(CL_INVALID_ARG_VALUE);
    PCC_NAME(CL_INVALID_COMMAND_QUEUE);
    PCC_NAME(CL_INVALID_BINARY);
    PCC_NAME(CL_INVALID_KERNEL_NAME);
    PCC_NAME(CL_INVALID_ARG_INDEX);
    PCC_NAME(CL_INVALID_ARG_SIZE);
    PCC_NAME(CL_INVALID_KERNEL_ARGS);
    PCC_NAME(CL_INVALID_WORK_GROUP_SIZE);
    PCC_NAME(CL_INVALID_WORK_ITEM_SIZE);
    PCC_NAME(CL_INVALID_GLOBAL_WORK_SIZE);
  default: return "error";
  }
#undef PCC_NAME
}

} // namespace

const api& cl() {
  static const api loaded;
  return loaded;
}

void check(cl_int status, const char* action) {
  if (status != CL_SUCCESS) throw error(concat("OpenCL could not ", action, ": ", name_of(status), " (", status, ")"));
}

} // namespace pcc::runtime::opencl
