#include "make_companion.hpp"
#include "system.hpp"

#include <llvm/ADT/StringExtras.h>

namespace pcc::driver {
namespace {

using llvm::StringRef;

/// In a line marker, Clang writes each byte outside ASCII in octal.
std::string unescaped(StringRef name) {
  std::string text;
  for (; !name.empty(); name = name.drop_front()) {
    unsigned byte = 0;
    const bool is_octal = name.size() > 1 && name.consume_front("\\") && name.size() >= 3 &&
                          llvm::to_integer(name.take_front(3), byte, 8);
    text += is_octal ? static_cast<char>(byte) : name[0];
    if (is_octal) name = name.drop_front(2);
  }
  return text;
}

} // namespace

// Keeps the texts that source_editor::take_in_headers can write into a translation.
void add_headers(companion& carried, std::string_view preprocessed) {
  std::vector<bool> is_kept{true}; // for each file that is open
  for (const StringRef line : llvm::split(preprocessed, '\n')) {
    if (!line.starts_with("# ")) continue;
    const auto [name, flags] = line.split('"').second.rsplit('"');
    const bool is_before_source = name == "<built-in>" || name == "<command-line>" || name == "<command line>";
    if (flags.starts_with(" 2") && is_kept.size() > 1) is_kept.pop_back();
    if (!flags.starts_with(" 1")) {
      if (is_kept.size() == 1) is_kept[0] = !is_before_source;
      continue;
    }
    is_kept.push_back(is_kept.back() && !is_before_source && !flags.contains('3'));
    const std::string file = unescaped(name);
    if (!std::filesystem::is_regular_file(file)) continue;
    if (is_kept.back() && !carried.texts.contains(file)) carried.texts[file] = read_file(file);
    if (!is_kept.back() && !carried.hashes.contains(file)) carried.hashes[file] = hash_of_file(file);
  }
}

void add_files(companion& carried, const host_view& view, const std::filesystem::path& scratch) {
  const std::string prefix = scratch / "";
  const auto keep_if_temporary = [&](std::string& word) {
    const std::size_t start = word.find(prefix);
    if (start == std::string::npos) return false;
    const std::string text = read_file(word.substr(start));
    carried.texts[word.replace(start, prefix.size(), "/pcc-companion/").substr(start)] = text;
    return true;
  };
  if (!keep_if_temporary(carried.source)) carried.texts[carried.source] = read_file(carried.source);
  for (std::string& flag : carried.clang_flags) keep_if_temporary(flag);
  add_headers(carried, view.text);
}

} // namespace pcc::driver
