#include "build.hpp"
#include "host_view.hpp"
#include "make_companion.hpp"
#include "shared_options.hpp"
#include "system.hpp"

#include <llvm/Support/FileSystem.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace pcc::driver {
namespace {

namespace fs = std::filesystem;

class builder {
public:
  builder(command_line command, fs::path prefix) : command_(std::move(command)), prefix_(std::move(prefix)) {
    // Naming the system's main folder would move it ahead of the C++ library, which breaks #include_next.
    if (prefix_ != "/usr") command_.arguments.push_back({{{"-isystem", prefix_ / "include"}}});
    if (command_.has_stdpar) command_.arguments.push_back({{{"-I", prefix_ / "include" / "pcc" / "stdpar"}}});
    // Standard input is compiled from a copy, but its #include lines still refer to the current folder.
    if (std::ranges::any_of(command_.arguments, [](const argument& each) { return each.text[0] == "-"; }))
      command_.arguments.insert(command_.arguments.begin(), {{{"-iquote", "."}}});
  }

  void build() {
    const bool links = command_.links();
    const std::size_t sources = command_.count(role::source);
    const bool host_will_refuse = !links && sources > 1 && command_.output();
    if (!command_.compiles() || host_will_refuse) return run_last_command(command_.arguments);

    const bool has_other_inputs = command_.count(role::other_input) > 0 || command_.has({opt::OPT_l});
    std::vector<sorted_argument> rest;
    for (sorted_argument& each : command_.arguments) {
      if (each.kind != role::source) {
        warn_if_preprocessed(each);
        rest.push_back(each);
        continue;
      }
      const unit made = translate(each);
      if (sources == 1 && !(links && (has_other_inputs || made.is_unfinished))) return compile_in_place(each, made);
      if (const std::optional<fs::path> object = compile_alone(made)) rest.push_back({{{*object}}, role::other_input});
    }
    if (links || sources == 0 || std::ranges::any_of(rest, is_input)) run_last_command(rest);
  }

private:
  /// A source, ready for the host compiler.
  struct unit {
    fs::path file; // a translation has the source's name, from which the host derives the names of its outputs
    const char* language;
    companion carried;
    words options; // make a translation compile as if it stood in the source's folder
    bool is_translated = false, is_unfinished = false;
  };

  static bool is_input(const sorted_argument& each) {
    return each.kind == role::source || each.kind == role::other_input;
  }

  int run_host(words arguments, const run_options& options = {}) {
    return run_compiler(command_.host, std::move(arguments), scratch_, options);
  }

  /// Also writes the dependency file, if one is wanted: it must name the user's files and not the translation.
  host_view preprocess(const fs::path& source, const char* language, const fs::path& folder) {
    const fs::path text = folder / "preprocessed.ii", log = folder / "log", marker = scratch_.new_folder();
    words arguments{"-isystem", marker};
    append(arguments, command_.only({role::compiling, role::host_only}));
    append(arguments, command_.dependency_options(source));
    append(arguments, {"-w", "-E", "-x", language, source, "-o", text});

    words verbose = arguments;
    append(verbose, {"-dD", "-v"});
    if (const int status = run_host(verbose, {.error_file = log, .environment = {"LC_ALL=C"}}); status != 0) {
      run_host(arguments); // shows the error without the noise of -v
      throw child_failed{status};
    }
    return {read_file(text), read_file(log), marker};
  }

  /// With those that the host's own command has, as in PCC_CXX='g++ -fwrapv'.
  std::vector<argument> compiling_options() const {
    const auto is_option = [](const std::string& word) { return word.starts_with('-'); };
    words text(std::ranges::find_if(command_.host, is_option), command_.host.end());
    append(text, command_.only({role::compiling}));
    return unwrapped_arguments(text);
  }

  /// Clang prints only an error.
  std::string describe_gcc(const fs::path& file) {
    run_host({"--help=optimizers", "--help=common", "--help=common,undocumented"},
             {.output_file = file, .error_file = "/dev/null"});
    return read_file(file);
  }

  companion describe(const fs::path& source, const char* language, const host_view& view, const fs::path& folder) {
    llvm::SmallString<256> here;
    if (const std::error_code failure = llvm::sys::fs::current_path(here)) throw std::system_error(failure);
    const std::vector<argument> options = compiling_options();
    companion carried{here.str().str(),
                      source,
                      command_.translator_options,
                      clang_flags(view, options, folder),
                      command_.host,
                      command_.only({role::compiling, role::host_only})};
    append(carried.clang_flags, shared_options(options, [&] { return describe_gcc(folder / "help"); }));
    append(carried.host_options, side_file_options(source));
    append(carried.host_options, {"-x", language});
    return carried;
  }

  unit translate(sorted_argument& source) {
    const fs::path folder = scratch_.new_folder();
    if (source.text[0] == "-" || fs::is_fifo(source.text[0])) keep_stream(source, folder);
    unit made{source.text[0], source.is_c ? "c" : "c++"};
    const host_view view = preprocess(made.file, made.language, folder);
    made.carried = describe(made.file, made.language, view, folder);
    const bool uses_pcc = may_use_pcc(view);
    if (uses_pcc || may_have_openmp_loops(view, command_)) run_translator(made, uses_pcc, folder);
    add_files(made.carried, view, folder);
    return made;
  }

  void run_translator(unit& made, bool uses_pcc, const fs::path& folder) {
    const fs::path output = scratch_.new_folder() / made.file.filename(), mark = folder / "unfinished.mark";
    words command{prefix_ / "bin" / "pcc-translate", made.file, "-o", output, "--only-kernels"};
    if (command_.adds_companion) command.push_back("--unfinished-mark=" + mark.string());
    append(command, command_.translator_options);
    command.emplace_back("--");
    // The translator's messages may reach the terminal through a file.
    if (isatty(STDERR_FILENO) != 0) command.emplace_back("-fdiagnostics-color");
    append(command, made.carried.clang_flags);
    if (uses_pcc) require_success(run(command));
    else try_to_translate_openmp(command, made.file, folder / "messages");
    made.is_unfinished = exists(mark);
    if (!exists(output)) return;

    if (command_.links() && command_.has({opt::OPT_static, opt::OPT_static_pie}))
      throw std::runtime_error("a program with kernels cannot be linked statically, because it loads GPU drivers");
    made.options = options_in_place_of(made.file, output, made.carried.folder);
    made.file = output;
    made.is_translated = true;
  }

  /// A program that was never written for pcc must still build, even where it has extensions that only g++ takes.
  void try_to_translate_openmp(const words& command, const fs::path& file, const fs::path& log) const {
    const int status = run(command, {.error_file = log});
    std::string messages = read_file(log);
    if (status != 0) {
      if (command_.has({opt::OPT_w})) return;
      const std::string_view word = "error: ";
      if (const std::size_t error = messages.find(word); error != std::string::npos) {
        messages.resize(messages.find('\n', error) + 1);
        messages.replace(error, word.size(), "note: ").erase(0, messages.rfind('\n', error) + 1);
      }
      messages.insert(0,
                      file.string() + ": warning: the loops of this file stay OpenMP, since Clang cannot compile it\n");
    }
    std::fputs(messages.c_str(), stderr);
  }

  void warn_if_preprocessed(const sorted_argument& input) const {
    if (input.kind != role::other_input || command_.has({opt::OPT_w})) return;
    const fs::path file = input.text[0];
    const bool is_preprocessed = input.language == "none" ? file.extension() == ".ii" || file.extension() == ".i"
                                                          : input.language.ends_with("cpp-output");
    if (!is_preprocessed || !fs::is_regular_file(file) || !has_marked_loops(read_file(file))) return;
    const std::string message = file.string() +
                                ": warning: the parallel loops of a preprocessed file run in order on the host; give " +
                                command_.driver.name + " the source\n";
    std::fputs(message.c_str(), stderr);
  }

  /// A source is read three times, and a pipe can be read only once.
  static void keep_stream(argument& source, const fs::path& folder) {
    const fs::path name = source.text[0], copy = folder / name.filename();
    write_file(copy, "#line 1 \"<stdin>\"\n" + read_file(name == "-" ? "/dev/stdin" : name));
    source.text = {copy};
  }

  /// One command does it all, so that files beside the output, such as those of --coverage, get their usual names.
  void compile_in_place(argument& source, const unit& made) {
    source.text = {made.file};
    std::vector<sorted_argument> arguments{{{made.options}}};
    std::ranges::copy_if(command_.arguments, std::back_inserter(arguments), [&](const sorted_argument& each) {
      return each.kind != role::dependencies || !made.is_translated;
    });
    run_last_command(arguments);
    if (!command_.links()) add_companion(made, command_.output().value_or(object_name(made.file)));
  }

  /// Keeps one source's options from the others. Gives an object if there is a link to come.
  std::optional<fs::path> compile_alone(const unit& made) {
    words arguments = made.options;
    append(arguments, command_.only({role::compiling, role::host_only, role::reporting, role::stage}));
    append(arguments, {"-x", made.language, made.file});
    std::optional<fs::path> object;
    if (command_.links()) {
      object = scratch_.new_folder() / object_name(made.file);
      append(arguments, side_file_options(made.file));
      append(arguments, {"-c", "-o", *object});
    }
    require_success(run_host(arguments));
    add_companion(made, object.value_or(object_name(made.file)));
    return object;
  }

  static fs::path object_name(const fs::path& source) { return source.filename().replace_extension(".o"); }

  /// For an object in a temporary folder. They put the files beside it where the user's command would have them.
  words side_file_options(const fs::path& source) const {
    const auto writes_side_file = [](const argument& each) {
      return each.starts_with({"--coverage", "-coverage", "-ftest-coverage", "-fprofile-", "-gsplit-dwarf",
                               "-fstack-usage", "-save-temps", "-fdump-"});
    };
    if (std::ranges::none_of(command_.arguments, writes_side_file)) return {};
    const fs::path output = command_.output().value_or("a");
    const bool has_prefix = command_.links() && (command_.count(role::source) > 1 || output.stem() != source.stem());
    return {"-dumpdir", has_prefix ? output.string() + "-" : ("." / output.parent_path() / "").string()};
  }

  void add_companion(const unit& made, const fs::path& object) const {
    if (command_.adds_companion && !command_.has({opt::OPT_S, opt::OPT_fsyntax_only, opt::OPT_emit_llvm}) &&
        fs::is_regular_file(object))
      attach(made.carried, made.is_unfinished, object);
  }

  void run_last_command(const std::vector<sorted_argument>& arguments) {
    words text = spell(arguments);
    if (!command_.links() || command_.has({opt::OPT_r, opt::OPT_static, opt::OPT_static_pie}))
      return require_success(run_host(text));
    // -Xlinker, because -Wl would split a path at its commas.
    const fs::path lib = prefix_ / "lib";
    append(text, {"-L" + lib.string(), "-Wl,--push-state,-Bdynamic,--as-needed", "-lpcc"});
    // Generated code may call these, and the driver for C++ links them by itself.
    if (command_.driver.is_for_c) append(text, {"-lstdc++", "-lm"});
    text.emplace_back("-Wl,--pop-state");
    append(text, {"-Xlinker", "-rpath", "-Xlinker", lib});
    const fs::path file = scratch_.new_folder() / "link";
    write_link_command(file,
                       {command_.host, text, command_.output().value_or("a.out"), command_.has({opt::OPT_shared})});
    require_success(run({prefix_ / "libexec" / "pcc" / "pcc-link", file}));
  }

  command_line command_;
  fs::path prefix_;
  scratch_space scratch_;
};

} // namespace

void build(command_line command, const fs::path& prefix) { builder(std::move(command), prefix).build(); }

} // namespace pcc::driver
