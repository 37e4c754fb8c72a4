#include "host_view.hpp"
#include "system.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>

#include <map>
#include <stdexcept>

namespace pcc::driver {
namespace {

using llvm::StringRef;

bool ends_inside_attribute(StringRef text) {
  const std::size_t last = text.find_last_of("[];{}");
  return last != StringRef::npos && text[last] == '[' && text.take_front(last).rtrim().ends_with("[");
}

/// The macros that are set before the first line of the file.
struct initial_macros {
  std::map<StringRef, StringRef> lines; // the #define of each name
  words options;                        // -D and -U, in whichever way the user gave them

  explicit initial_macros(StringRef text) {
    StringRef file;
    for (StringRef line : llvm::split(text, '\n')) {
      if (line.starts_with("# ")) file = line.split('"').second.rsplit('"').first;
      const bool from_options = file == "<command-line>" || file == "<command line>";
      if (from_options || file == "<built-in>") add(line, from_options);
    }
  }

  void add(StringRef line, bool from_options) {
    const auto [directive, rest] = line.split(' ');
    const auto [head, value] = rest.split(' ');
    if (directive == "#define") {
      lines[head.split('(').first] = line;
      if (from_options) options.push_back(("-D" + head + "=" + value).str());
    } else if (directive == "#undef") {
      lines.erase(head);
      if (from_options) options.push_back(("-U" + head).str());
    }
  }

  /// Going by __cplusplus covers the host's default, and names of standards that Clang does not know.
  std::string standard() const {
    const auto version = lines.find("__cplusplus");
    if (version == lines.end()) throw std::runtime_error("the host compiler did not report its C++ standard");
    const StringRef date = version->second.rsplit(' ').second.rtrim('L');
    const std::string dialect = lines.contains("__STRICT_ANSI__") ? "-std=c++" : "-std=gnu++";
    for (const auto& [last_date, year] :
         {std::pair{"199711", "98"}, {"201103", "11"}, {"201402", "14"}, {"201703", "17"}, {"202002", "20"}})
      if (date <= last_date) return dialect + year;
    return dialect + (date <= "202302" ? "23" : "26");
  }

  /// host_macros.cpp, in the translator, handles the pragma.
  std::string header() const {
    std::string result;
    for (const auto& [name, line] : lines) result += line.str() + '\n';
    return result + "#pragma pcc host_macros\n";
  }
};

/// The folder of <stddef.h>, the intrinsics and so on, which suit only the compiler that they came with.
bool belongs_to_compiler(const std::filesystem::path& folder) {
  return exists(folder / "stdarg.h") || folder.filename() == "include-fixed";
}

words include_options(const host_view& view) {
  const StringRef list = StringRef(view.log).split("#include \"...\" search starts here:\n").second;
  if (list.empty()) throw std::runtime_error("the host compiler did not report its include paths");
  words result{"-nostdlibinc"}, last;
  const char* option = "-iquote";
  for (StringRef line : llvm::split(list.split("\nEnd of search list.").first, '\n')) {
    const std::string folder = line.drop_front().str();
    if (!line.starts_with(" ")) option = "-I";
    else if (folder == view.first_system_path) option = "-isystem";
    else if (option == StringRef("-isystem") && belongs_to_compiler(folder)) {
      // Clang's own headers take this place in the order. The host's stay at the end, for <omp.h> and the like.
      option = "-idirafter";
      append(last, {option, folder});
    } else append(result, {option, folder});
  }
  append(result, last);
  return result;
}

/// Options that both compilers know, and that change a program's meaning or how diagnostics look.
bool matters_to_clang(StringRef option) {
  // clang-format off
  static constexpr StringRef features[] = {
      "exceptions", "rtti", "signed-char", "unsigned-char", "short-enums", "short-wchar", "pack-struct", "char8_t",
      "wrapv", "fast-math", "finite-math-only", "math-errno", "pic", "PIC", "pie", "PIE", "ms-extensions", "builtin",
      "access-control", "operator-names", "gnu-keywords", "asm", "coroutines", "sized-deallocation", "aligned-new",
      "dollars-in-identifiers", "diagnostics-color"};
  static constexpr StringRef whole[] = {
      "-w", "-m32", "-m64", "-mx32", "-mms-bitfields", "-mlong-double-64", "-mlong-double-128", "-trigraphs",
      "-include", "--include", "-imacros", "-target"};
  static constexpr StringRef prefixes[] = {
      "-O", "--target=", "-fpack-struct=", "-ftemplate-depth=", "-fconstexpr-depth=", "-fdiagnostics-color=",
      "--include=", "-fmacro-prefix-map=", "-ffile-prefix-map="};
  // clang-format on
  if (llvm::is_contained(whole, option)) return true;
  if (llvm::any_of(prefixes, [&](StringRef prefix) { return option.starts_with(prefix); })) return true;
  return (option.consume_front("-fno-") || option.consume_front("-f")) && llvm::is_contained(features, option);
}

} // namespace

bool has_marked_loops(std::string_view preprocessed) {
  const StringRef text = preprocessed, word = "parallel";
  for (std::size_t at = text.find(word); at != StringRef::npos; at = text.find(word, at + 1))
    if (ends_inside_attribute(text.take_front(at))) return true;
  return false;
}

bool may_use_pcc(const host_view& view) {
  return has_marked_loops(view.text) || StringRef(view.text).contains("namespace pcc");
}

bool may_have_openmp_loops(const host_view& view, const command_line& command) {
  return llvm::is_contained(command.translator_options, "--openmp") && StringRef(view.text).contains("#pragma omp ");
}

words clang_flags(const host_view& view, const command_line& command, const std::filesystem::path& folder) {
  const initial_macros macros(view.text);
  const std::filesystem::path header = folder / "host-macros.h";
  write_file(header, macros.header());

  // Warnings about C++ are the host compiler's to give. Clang's limits on constant evaluation are raised to g++'s.
  words flags{"-x", "c++", macros.standard(), "-Wno-everything", "-fconstexpr-steps=33554432", "-imacros", header};
  append(flags, macros.options);
  append(flags, include_options(view));
  for (const argument& each : command.arguments)
    if (each.kind == role::compiling && matters_to_clang(each.text[0])) append(flags, each.text);
  return flags;
}

} // namespace pcc::driver
