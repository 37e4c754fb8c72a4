#include "backends/level_zero/api.hpp"

#include "support/messages.hpp"

#include <array>
#include <charconv>

namespace pcc::runtime::level_zero {
namespace {

const char* name_of(ze_result_t status) {
#define PCC_NAME(name)                                                                                                 \
  case name: return #name
  switch (status) {
    PCC_NAME(ZE_RESULT_ERROR_DEVICE_LOST);
    PCC_NAME(ZE_RESULT_ERROR_OUT_OF_HOST_MEMORY);
    PCC_NAME(ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY);
    PCC_NAME(ZE_RESULT_ERROR_MODULE_BUILD_FAILURE);
    PCC_NAME(ZE_RESULT_ERROR_MODULE_LINK_FAILURE);
    PCC_NAME(ZE_RESULT_ERROR_DEVICE_REQUIRES_RESET);
    PCC_NAME(ZE_RESULT_ERROR_INSUFFICIENT_PERMISSIONS);
    PCC_NAME(ZE_RESULT_ERROR_DEPENDENCY_UNAVAILABLE);
    PCC_NAME(ZE_RESULT_ERROR_UNKNOWN);
    PCC_NAME(ZE_RESULT_ERROR_UNINITIALIZED);
    PCC_NAME(ZE_RESULT_ERROR_UNSUPPORTED_VERSION);
    PCC_NAME(ZE_RESULT_ERROR_UNSUPPORTED_SIZE);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_SIZE);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_MODULE_UNLINKED);
    PCC_NAME(ZE_RESULT_ERROR_UNSUPPORTED_FEATURE);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_ARGUMENT);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_NATIVE_BINARY);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_NAME);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION);
    PCC_NAME(ZE_RESULT_ERROR_INVALID_KERNEL_ARGUMENT_SIZE);
  default: return "error";
  }
#undef PCC_NAME
}

} // namespace

const api& ze() {
  static const api loaded;
  return loaded;
}

void check(ze_result_t status, const char* action) {
  if (status == ZE_RESULT_SUCCESS) return;
  std::array<char, 16> digits{};
  std::to_chars(digits.data(), digits.data() + digits.size(), static_cast<unsigned>(status), 16);
  throw error(concat("Level Zero could not ", action, ": ", name_of(status), " (0x", digits.data(), ")"));
}

} // namespace pcc::runtime::level_zero
