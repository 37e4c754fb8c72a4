#include "device/device_code.hpp"

#include <pcc/error.hpp>
#include <zstd.h>

#include <cstring>

namespace pcc::runtime {
namespace {

std::string decompressed(const pcc_blob& blob) {
  const unsigned long long size = ZSTD_getFrameContentSize(blob.bytes, blob.size);
  if (size != ZSTD_CONTENTSIZE_ERROR && size != ZSTD_CONTENTSIZE_UNKNOWN) {
    std::string content(size, '\0');
    if (ZSTD_decompress(content.data(), content.size(), blob.bytes, blob.size) == size) return content;
  }
  throw error("its device code cannot be decompressed");
}

} // namespace

variant_code blob_reader::find(const pcc_device_code& code, pcc_language language, int variant) {
  auto known = contents_.find(code.blob->id);
  if (known == contents_.end()) known = contents_.emplace(code.blob->id, decompressed(*code.blob)).first;

  variant_code found;
  pcc_program_header header{};
  for (std::string_view rest = known->second; rest.size() >= sizeof header;) {
    std::memcpy(&header, rest.data(), sizeof header);
    const std::string_view program = rest.substr(sizeof header, header.size);
    if (header.id == code.id && header.language == language && (header.variants >> variant & 1) != 0)
      (header.is_spirv != 0 ? found.spirv : found.source) = program;
    rest.remove_prefix(sizeof header + program.size());
  }
  if (found.source.empty()) throw error("it has no variant for this device");
  return found;
}

} // namespace pcc::runtime
