#include "emit/blob.hpp"

#include "emit/printer.hpp"

#include <fmt/format.h>
#include <zstd.h>

#include <stdexcept>

namespace pcc::emit {
namespace {

/// Higher levels take several times as long, for a tenth fewer bytes.
constexpr int compression_level = 7;

void append_program(std::string& content, std::uint64_t id, const device_program& program) {
  pcc_program_header header{.id = id,
                            .size = static_cast<unsigned>(program.text.size()),
                            .language = static_cast<unsigned char>(program.language),
                            .is_spirv = static_cast<unsigned char>(program.is_spirv)};
  for (const pcc_variant variant : program.variants) header.variants |= 1U << variant;
  content.append(reinterpret_cast<const char*>(&header), sizeof header).append(program.text);
}

std::string compressed(const std::string& content) {
  std::string bytes(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size = ZSTD_compress(bytes.data(), bytes.size(), content.data(), content.size(), compression_level);
  if (ZSTD_isError(size) != 0)
    throw std::runtime_error(fmt::format("cannot compress the device code: {}", ZSTD_getErrorName(size)));
  bytes.resize(size);
  return bytes;
}

} // namespace

std::string blob_definition(const std::vector<device_code>& kernels) {
  if (kernels.empty()) return "";
  std::string content;
  for (const device_code& code : kernels)
    for (const device_program& program : code.programs) append_program(content, code.id, program);
  const std::string bytes = compressed(content);
  return fmt::format("static const pcc_blob pcc_device_blob = {{{:#x}ULL,\n{}, {}}};\n",
                     std::hash<std::string>()(bytes), quote(bytes, true), bytes.size());
}

std::string blob_reference(const device_code& code) {
  return fmt::format("{{&pcc_device_blob, {:#x}ULL, {:#x}ULL}}", code.id, code.specialisable);
}

} // namespace pcc::emit
