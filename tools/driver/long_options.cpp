#include "long_options.hpp"

#include <llvm/ADT/StringRef.h>
#include <llvm/ADT/Twine.h>

namespace pcc::driver {
namespace {

/// Each name stands after two dashes. A space after the short form means a value in a word of its own, and a star one
/// that is joined to it. With a question mark, the value comes only after an equals sign.
// clang-format off
constexpr std::pair<std::string_view, std::string_view> spellings[] = {
    {"all-warnings", "-Wall"}, {"ansi", "-ansi"}, {"assemble", "-S"}, {"assert", "-A "}, {"comments", "-C"},
    {"comments-in-macros", "-CC"}, {"compile", "-c"}, {"coverage", "--coverage"}, {"debug", "-g?"},
    {"define-macro", "-D "}, {"dependencies", "-M"}, {"dump", "-d*"}, {"dumpbase", "-dumpbase "},
    {"dumpbase-ext", "-dumpbase-ext "}, {"dumpdir", "-dumpdir "}, {"entry", "-e "}, {"extra-warnings", "-Wextra"},
    {"for-assembler", "-Xassembler "}, {"for-linker", "-Xlinker "}, {"force-link", "-u "}, {"imacros", "-imacros "},
    {"include", "-include "}, {"include-barrier", "-I-"}, {"include-directory", "-I "},
    {"include-directory-after", "-idirafter "}, {"include-prefix", "-iprefix "},
    {"include-with-prefix", "-iwithprefix "}, {"include-with-prefix-after", "-iwithprefix "},
    {"include-with-prefix-before", "-iwithprefixbefore "}, {"language", "-x "}, {"library-directory", "-L "},
    {"machine", "-m*"}, {"no-canonical-prefixes", "-no-canonical-prefixes"},
    {"no-integrated-cpp", "-no-integrated-cpp"}, {"no-line-commands", "-P"}, {"no-standard-includes", "-nostdinc"},
    {"no-standard-libraries", "-nostdlib"}, {"no-sysroot-suffix", "--no-sysroot-suffix"}, {"no-warnings", "-w"},
    {"optimize", "-O?"}, {"output", "-o "}, {"pass-exit-codes", "-pass-exit-codes"}, {"pedantic", "-pedantic"},
    {"pedantic-errors", "-pedantic-errors"}, {"pie", "-pie"}, {"pipe", "-pipe"}, {"prefix", "-B "},
    {"preprocess", "-E"}, {"print-missing-file-dependencies", "-MG"}, {"profile", "-p"}, {"save-temps", "-save-temps"},
    {"shared", "-shared"}, {"specs", "-specs=*"}, {"static", "-static"}, {"static-pie", "-static-pie"},
    {"std", "-std=*"}, {"symbolic", "-symbolic"}, {"sysroot", "--sysroot=*"}, {"time", "-time"},
    {"trace-includes", "-H"}, {"traditional", "-traditional"}, {"traditional-cpp", "-traditional-cpp"},
    {"trigraphs", "-trigraphs"}, {"undefine-macro", "-U "}, {"user-dependencies", "-MM"}, {"verbose", "-v"},
    {"write-dependencies", "-MD"}, {"write-user-dependencies", "-MMD"}};
// clang-format on

/// Empty if there is none. A name may be cut short, as long as it starts no other.
std::string_view form_of(std::string_view name, bool may_be_cut) {
  std::vector<std::string_view> started;
  for (const auto& [whole, form] : spellings) {
    if (whole == name) return form;
    if (may_be_cut && whole.starts_with(name)) started.push_back(form);
  }
  return started.size() == 1 ? started[0] : "";
}

} // namespace

std::optional<short_option> shorten(std::span<const char* const> rest) {
  llvm::StringRef word = rest[0];
  if (!word.consume_front("--")) return std::nullopt;
  if (word.consume_front("machine-")) return short_option{{"-m" + word.str()}};
  const bool has_value = word.contains('=');
  llvm::StringRef form = form_of(word.split('=').first, !has_value);
  if (form.consume_back("?")) return short_option{{(form + word.split('=').second).str()}};
  const bool is_separate = form.consume_back(" ");
  if (!is_separate && !form.consume_back("*"))
    return form.empty() || has_value ? std::nullopt : std::optional(short_option{{form.str()}});
  if (!has_value && rest.size() == 1) lacks_value(rest[0]);
  const std::string value = has_value ? word.split('=').second.str() : rest[1];
  return short_option{is_separate ? words{form.str(), value} : words{form.str() + value}, has_value ? 1U : 2U};
}

} // namespace pcc::driver
