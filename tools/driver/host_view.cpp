#include "host_view.hpp"
#include "../../compiler/frontend/source/mark_spelling.hpp"
#include "system.hpp"

#include <llvm/ADT/STLExtras.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/Support/Regex.h>

#include <map>
#include <stdexcept>

namespace pcc::driver {
namespace {

using llvm::StringRef;

bool ends_inside_attribute(StringRef text) {
  const std::size_t last = text.find_last_of("[];{}");
  return last != StringRef::npos && text[last] == '[' && text.take_front(last).rtrim().ends_with("[");
}

bool has_misspelt_mark(StringRef text) {
  for (StringRef rest : llvm::drop_begin(llvm::split(text, "[["))) {
    rest = rest.ltrim();
    rest.consume_front("pcc::");
    if (frontend::resembles_mark(rest.take_while(llvm::isAlnum))) return true;
  }
  return false;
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

  /// Empty if the macro is not defined.
  StringRef number(StringRef name) const {
    return lines.contains(name) ? lines.at(name).rsplit(' ').second.rtrim('L') : "";
  }

  bool is_c() const { return !lines.contains("__cplusplus"); }

  /// Going by the macros covers the host's default, and names of standards that Clang does not know.
  std::string standard() const {
    if (lines.empty()) throw std::runtime_error("the host compiler did not report its macros");
    const bool is_strict = lines.contains("__STRICT_ANSI__");
    if (is_c()) return (is_strict ? "-std=c" : "-std=gnu") + year_of_c();
    const StringRef date = number("__cplusplus");
    const std::string dialect = is_strict ? "-std=c++" : "-std=gnu++";
    for (const auto& [last_date, year] :
         {std::pair{"199711", "98"}, {"201103", "11"}, {"201402", "14"}, {"201703", "17"}, {"202002", "20"}})
      if (date <= last_date) return dialect + year;
    return dialect + (date <= "202302" ? "23" : "26");
  }

  std::string year_of_c() const {
    const StringRef date = number("__STDC_VERSION__");
    for (const auto& [last_date, year] :
         {std::pair{"199409", "89"}, {"199901", "99"}, {"201112", "11"}, {"201710", "17"}})
      if (date <= last_date) return year;
    // Up to GCC 12, C2x has none of the keywords of C23, and still has functions without prototypes.
    int gcc = 0;
    if (!lines.contains("__clang__") && llvm::to_integer(number("__GNUC__"), gcc) && gcc <= 12) return "17";
    return date <= "202311" ? "23" : "2y";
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

/// Each folder comes after a space. A line without one parts those for "name" from those for <name> too.
auto search_list(const host_view& view) {
  const StringRef list = StringRef(view.log).split("#include \"...\" search starts here:\n").second;
  if (list.empty()) throw std::runtime_error("the host compiler did not report its include paths");
  return llvm::split(list.split("\nEnd of search list.").first, "\n");
}

words include_options(const host_view& view) {
  words result{"-nostdlibinc"}, last;
  const char* option = "-iquote";
  for (StringRef line : search_list(view)) {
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

/// The paths of the headers that come before the first line of the file.
words forced_headers(StringRef text) {
  words found;
  int depth = 0; // inside such a header
  StringRef file;
  for (StringRef line : llvm::split(text, '\n')) {
    if (!line.starts_with("# ")) continue;
    const auto [name, flags] = line.split('"').second.rsplit('"');
    const bool enters = flags.starts_with(" 1");
    if (enters && depth == 0 && file.starts_with("<") && !name.starts_with("<")) found.push_back(name.str()), ++depth;
    else if (depth > 0) depth += enters ? 1 : flags.starts_with(" 2") ? -1 : 0;
    file = name;
  }
  return found;
}

/// CMake calls a precompiled header a system header, and so all that it includes. But the user's code in there must
/// see the host's macros, and is no library.
words without_system_pragma(const std::string& header, const std::filesystem::path& copy) {
  std::string text = std::filesystem::is_regular_file(header) ? read_file(header) : "";
  if (!StringRef(text).starts_with("/* generated by CMake */")) return {};
  write_file(copy, llvm::Regex("#pragma [a-zA-Z]+ system_header").sub("", text));
  return {"-Xclang", "-remap-file", "-Xclang", header + ";" + copy.string()};
}

/// For the front end, since Clang's driver would take the host's precompiled form of a header.
words forced_includes(const host_view& view, const std::vector<argument>& options,
                      const std::filesystem::path& folder) {
  const words seen = forced_headers(view.text);
  words flags;
  std::size_t count = 0;
  const auto add = [&](const char* option, const std::string& header) {
    append(flags, {"-Xclang", option, "-Xclang", header});
    ++count;
  };
  const auto any = [&](opt::ID id) {
    return llvm::make_filter_range(options, [id](auto& each) { return each.id == id; });
  };
  for (const argument& each : any(opt::OPT_imacros)) add("-imacros", each.values[0]);
  // Clang's preprocessor shows the source of a precompiled header at this place.
  if (!any(opt::OPT_include_pch).empty()) add("-include", seen.at(count));
  for (const argument& each : any(opt::OPT_include)) add("-include", each.values[0]);
  for (const std::string& header : seen)
    append(flags, without_system_pragma(header, folder / ("forced" + std::to_string(++count))));
  return flags;
}

} // namespace

bool has_marked_loops(std::string_view preprocessed) {
  const StringRef text = preprocessed, word = "parallel";
  for (std::size_t at = text.find(word); at != StringRef::npos; at = text.find(word, at + 1))
    if (ends_inside_attribute(text.take_front(at))) return true;
  return false;
}

bool may_use_pcc(const host_view& view) {
  return has_marked_loops(view.text) || has_misspelt_mark(view.text) || StringRef(view.text).contains("namespace pcc");
}

bool may_have_openmp_loops(const host_view& view, const command_line& command) {
  const StringRef text = view.text;
  // <omp.h> names each once. A file that calls one may need pcc's own.
  const auto is_called = [&](const char* routine) { return text.count(routine) > 1; };
  return llvm::is_contained(command.translator_options, "--openmp") &&
         (text.contains("#pragma omp ") || text.contains("omp::directive") ||
          llvm::any_of(std::array{"omp_get_num_devices", "omp_target_alloc", "omp_target_free"}, is_called));
}

std::string header_behind_barrier(const host_view& view) {
  std::filesystem::path includer;
  for (StringRef line : llvm::split(view.text, '\n')) {
    if (line.starts_with("# ")) includer = line.split('"').second.rsplit('"').first.str();
    if (!line.consume_front("#include \"")) continue;
    const std::string name = line.split('"').first.str();
    const std::filesystem::path beside = includer.parent_path() / name;
    if (!is_regular_file(beside)) continue;
    for (const StringRef folder : search_list(view)) {
      const std::filesystem::path found = std::filesystem::path(folder.drop_front().str()) / name;
      if (!is_regular_file(found)) continue;
      if (!equivalent(found, beside)) return beside;
      break;
    }
  }
  return "";
}

words clang_flags(const host_view& view, const std::vector<argument>& options, const std::filesystem::path& folder) {
  const initial_macros macros(view.text);
  const std::filesystem::path header = folder / "host-macros.h";
  write_file(header, macros.header());

  // Warnings about the language are the host compiler's to give. Clang's limits on constant evaluation are raised to
  // g++'s.
  words flags{"-x",
              macros.is_c() ? "c" : "c++",
              macros.standard(),
              "-Wno-everything",
              "-fconstexpr-steps=33554432",
              "-imacros",
              header};
  // Clang checks the operands of inline assembly against the size of the registers.
  if (macros.lines.contains("__AVX__"))
    flags.emplace_back(macros.lines.contains("__AVX512F__") ? "-mavx512f" : "-mavx");
  append(flags, macros.options);
  append(flags, include_options(view));
  append(flags, forced_includes(view, options, folder));
  return flags;
}

} // namespace pcc::driver
