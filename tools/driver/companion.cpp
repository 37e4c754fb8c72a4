#include "companion.hpp"
#include "system.hpp"

#include <llvm/Support/Error.h>
#include <llvm/Support/raw_ostream.h>
#include <llvm/Support/xxhash.h>
#include <nlohmann/json.hpp>
#include <zstd.h>

#include <cstring>
#include <optional>

namespace pcc::driver {

NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(companion, folder, source, translator_options, clang_flags, host, host_options,
                                   texts, hashes)
NLOHMANN_DEFINE_TYPE_NON_INTRUSIVE(link_command, host, arguments, output, makes_shared_library)

namespace {

/// The last bytes of an object. The zstd frame comes before it, padded to whole words.
struct footer {
  std::uint32_t frame_bytes = 0, content_bytes = 0, hash = 0, is_unfinished = 0;
  std::array<char, 16> format{"pcc companion 1"};

  std::size_t padded_frame_bytes() const { return (std::size_t{frame_bytes} + 3) / 4 * 4; }
};

/// With clang's -flto an object is LLVM bitcode, whose readers skip a block that they do not know.
struct bitcode_block {
  std::uint32_t opening = 1 | 127 << 2 | 2 << 10, words = 0;
};

template <class Record> std::string_view bytes_of(const Record& record) {
  return {reinterpret_cast<const char*>(&record), sizeof record};
}

std::uint32_t short_hash(const std::string& content) { return static_cast<std::uint32_t>(llvm::xxh3_64bits(content)); }

std::optional<footer> footer_of(std::string_view object) {
  footer found;
  if (object.size() < sizeof found || !object.ends_with(bytes_of(found.format))) return std::nullopt;
  std::memcpy(&found, object.substr(object.size() - sizeof found).data(), sizeof found);
  return found;
}

/// CBOR, since a source or a path need not be UTF-8.
std::string as_cbor(const nlohmann::json& value) {
  std::string bytes;
  nlohmann::json::to_cbor(value, bytes);
  return bytes;
}

} // namespace

std::uint64_t hash_of_file(const std::filesystem::path& file) { return llvm::xxh3_64bits(read_file(file)); }

std::string companion::changed_header() const {
  for (const auto& [file, hash] : hashes)
    if (!is_regular_file(resolve(file)) || hash_of_file(resolve(file)) != hash) return file;
  return "";
}

void attach(const companion& carried, bool is_unfinished, const std::filesystem::path& object) {
  const std::string content = as_cbor(carried);
  std::string frame(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size =
      ZSTD_compress(frame.data(), frame.size(), content.data(), content.size(), ZSTD_CLEVEL_DEFAULT);
  if (ZSTD_isError(size) != 0) throw std::runtime_error(ZSTD_getErrorName(size));
  const footer last{static_cast<std::uint32_t>(size), static_cast<std::uint32_t>(content.size()), short_hash(content),
                    is_unfinished};
  frame.resize(last.padded_frame_bytes());
  const bitcode_block block{.words = static_cast<std::uint32_t>((frame.size() + sizeof last) / 4)};

  // A new file, since ccache may have linked the old one to its own copy.
  llvm::Error error = llvm::writeToOutput(canonical(object).native(), [&](llvm::raw_ostream& out) {
    out << read_file(object) << bytes_of(block) << frame << bytes_of(last);
    return llvm::Error::success();
  });
  if (error) throw std::runtime_error("cannot write " + toString(std::move(error)));
}

bool has_companion(std::string_view object) { return footer_of(object).has_value(); }
bool is_unfinished(std::string_view object) { return footer_of(object).value_or(footer()).is_unfinished != 0; }

companion companion_of(std::string_view object) {
  const auto damaged = [] { return std::runtime_error("what pcc has added to the object is damaged"); };
  const footer last = footer_of(object).value_or(footer());
  const std::size_t tail = last.padded_frame_bytes() + sizeof last;
  if (tail > object.size()) throw damaged();
  const std::string_view frame = object.substr(object.size() - tail, last.frame_bytes);
  if (ZSTD_getFrameContentSize(frame.data(), frame.size()) != last.content_bytes) throw damaged();
  std::string content(last.content_bytes, '\0');
  if (ZSTD_decompress(content.data(), content.size(), frame.data(), frame.size()) != content.size() ||
      short_hash(content) != last.hash)
    throw damaged();
  return nlohmann::json::from_cbor(content).get<companion>();
}

void write_link_command(const std::filesystem::path& file, const link_command& command) {
  write_file(file, as_cbor(command));
}

link_command read_link_command(const std::filesystem::path& file) {
  return nlohmann::json::from_cbor(read_file(file)).get<link_command>();
}

} // namespace pcc::driver
