#include "precompiled.hpp"
#include "companion.hpp"
#include "system.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/Support/MemoryBuffer.h>

namespace pcc::driver {
namespace {

std::unique_ptr<llvm::MemoryBuffer> open_precompiled(const std::string& file) {
  if (!std::filesystem::is_regular_file(file)) return nullptr;
  auto bytes = llvm::MemoryBuffer::getFile(file, false, false);
  return bytes && (*bytes)->getBuffer().starts_with("gpch") ? std::move(*bytes) : nullptr;
}

} // namespace

void note_origin_if_precompiled(const command_line& command) {
  if (command.has({opt::OPT_fsyntax_only})) return;
  for (const sorted_argument& each : command.arguments)
    if (const std::string output = command.output().value_or(each.text[0] + ".gch");
        each.is_header() && open_precompiled(output))
      attach({current_folder(), each.text[0]}, false, output);
}

words path_to_precompiled_source(std::string_view preprocessed, const driver_kind& driver) {
  const std::string file =
      llvm::StringRef(preprocessed).split("#pragma GCC pch_preprocess \"").second.split("\"\n").first.str();
  const auto bytes = open_precompiled(file);
  if (!bytes) return {};
  if (!has_companion(bytes->getBuffer()))
    throw std::runtime_error("cannot find the header that '" + file + "' was made from; precompile it with " +
                             driver.name + ", or add its folder with -I");
  const companion origin = companion_of(bytes->getBuffer());
  return {"-I", origin.resolve(origin.source).parent_path()};
}

} // namespace pcc::driver
