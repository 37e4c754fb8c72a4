// Finding a kernel's programs in the compressed device code of its translation unit.
#pragma once

#include <pcc/detail/call.h>

#include <string>
#include <string_view>
#include <unordered_map>

namespace pcc::runtime {

/// One variant in one language. `spirv` is empty unless the program was built with --embed-spirv.
struct variant_code {
  std::string_view source, spirv;
};

/// Decompresses each blob once, when it is first asked about. It serves one thread at a time.
class blob_reader {
public:
  /// The result lives as long as this does. Throws pcc::error.
  variant_code find(const pcc_device_code& code, pcc_language language, int variant);

private:
  std::unordered_map<pcc_u64, std::string> contents_; ///< By id, since a library may be loaded where another was.
};

} // namespace pcc::runtime
