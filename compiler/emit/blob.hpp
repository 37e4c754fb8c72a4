// The device code of a translation unit, as the compressed bytes that its kernels share.
#pragma once

#include "emit/device_code.hpp"

namespace pcc::emit {

/// Defines the pcc_blob with these kernels' programs. It must come before the kernels. Empty if there are none.
std::string blob_definition(const std::vector<device_code>& kernels);

/// The initialiser of a kernel's pcc_device_code, which refers to that blob.
std::string blob_reference(const device_code& code);

} // namespace pcc::emit
