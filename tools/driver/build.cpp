#include "build.hpp"
#include "host_view.hpp"
#include "make_companion.hpp"
#include "precompiled.hpp"
#include "shared_options.hpp"
#include "side_files.hpp"
#include "system.hpp"

#include <llvm/Support/Regex.h>
#include <unistd.h>

#include <algorithm>
#include <cstdio>

namespace pcc::driver {
namespace {

namespace fs = std::filesystem;

class builder {
public:
  builder(command_line command, fs::path prefix) : command_(std::move(command)), prefix_(std::move(prefix)) {
    command_.add_include_paths(prefix_);
    // Standard input is compiled from a copy, but its #include lines still refer to the current folder.
    if (std::ranges::any_of(command_.arguments, [](const argument& each) { return each.text[0] == "-"; }))
      command_.arguments.insert(command_.arguments.begin(), {{{"-iquote", "."}}});
  }

  void build() {
    const bool links = command_.links();
    const std::size_t sources = command_.count(role::source);
    const bool host_will_refuse = !links && sources > 1 && command_.output();
    if (!command_.compiles() || host_will_refuse) return run_last_command(command_.arguments);

    if (sources == 0) {
      for (const sorted_argument& each : command_.arguments) warn_if_preprocessed(each);
      run_last_command(command_.arguments);
      return note_origin_if_precompiled(command_);
    }

    side_files_.emplace(command_, scratch_);
    const bool is_alone = sources == 1 && command_.count(role::other_input) == 0;
    const bool has_one_output = !links && command_.output();
    std::vector<sorted_argument> rest;
    for (sorted_argument& each : command_.arguments) {
      if (each.kind != role::source) {
        warn_if_preprocessed(each);
        rest.push_back(each);
        continue;
      }
      const unit made = translate(each);
      if (has_one_output || (is_alone && !(links && (command_.has({opt::OPT_l}) || made.is_unfinished))))
        return compile_in_place(each, made);
      if (const std::optional<fs::path> object = compile_alone(made)) rest.push_back({{{*object}}, role::other_input});
    }
    if (std::ranges::any_of(rest, &sorted_argument::is_input)) run_last_command(rest);
  }

private:
  /// A source, ready for the host compiler.
  struct unit {
    fs::path file; // a translation has the source's name, from which the host derives the names of its outputs
    const char* language;
    companion carried;
    words search_path; // finds the source of a precompiled header
    words options;     // make a translation compile as if it stood in the source's folder
    bool is_stream = false, has_companion = true, is_unfinished = false;
  };

  int run_host(words arguments, const run_options& options = {}) {
    return run_compiler(command_.host, std::move(arguments), scratch_, options);
  }

  int run_preprocessor(const unit& made, words arguments, run_options options) {
    append(arguments, command_.only({role::compiling, role::host_only}));
    append(arguments, made.search_path);
    if (made.is_stream) options.input_file = made.file;
    append(arguments, {"-w", "-E", "-x", made.language, made.is_stream ? "-" : made.file});
    return run_host(arguments, options);
  }

  /// Only this step writes the dependency file, which must name the user's files and not the translation.
  host_view preprocess(unit& made, const fs::path& folder) {
    const fs::path text = folder / "preprocessed.ii", log = folder / "log", marker = scratch_.new_folder();
    words arguments = side_files_->dependency_options(made.file);
    append(arguments, {"-isystem", marker, "-o", text, "-dD", "-v"});
    if (command_.has({opt::OPT_I_})) arguments.emplace_back("-dI");
    const auto attempt = [&] {
      return run_preprocessor(made, arguments, {.error_file = log, .environment = {"LC_ALL=C"}});
    };
    if (attempt() == 0) return {read_file(text), read_file(log), marker};

    // A header may be on the path only in its precompiled form.
    const run_options quietly{.error_file = log, .environment = without_dependency_variables()};
    if (run_preprocessor(made, {"-o", text, "-fpch-preprocess"}, quietly) == 0)
      made.search_path = path_to_precompiled_source(read_file(text), command_.driver);
    const int status = attempt();
    if (status == 0) return {read_file(text), read_file(log), marker};
    run_preprocessor(made, {"-o", text}, {}); // shows the error without the noise of -v
    throw child_failed{status};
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

  companion describe(const unit& made, const host_view& view, const fs::path& folder) {
    const std::vector<argument> options = compiling_options();
    companion carried{current_folder(),
                      made.file,
                      command_.translator_options,
                      clang_flags(view, options, folder),
                      command_.host,
                      command_.only({role::compiling, role::host_only})};
    append(carried.clang_flags, shared_options(options, [&] { return describe_gcc(folder / "help"); }));
    append(carried.host_options, made.search_path);
    if (side_files_->are_named_in_object()) append(carried.host_options, side_files_->options(made.file));
    append(carried.host_options, {"-x", made.language});
    return carried;
  }

  unit translate(sorted_argument& source) {
    const fs::path folder = scratch_.new_folder();
    const bool is_stream = source.text[0] == "-" || fs::is_fifo(source.text[0]);
    if (is_stream) keep_stream(source, folder);
    unit made{.file = source.text[0],
              .language = source.is_c ? "c" : "c++",
              .is_stream = is_stream,
              .has_companion = command_.adds_companion};
    const host_view view = preprocess(made, folder);
    made.carried = describe(made, view, folder);
    const bool uses_pcc = may_use_pcc(view), needs_translator = uses_pcc || may_have_openmp_loops(view, command_);
    if (const std::string header = command_.has({opt::OPT_I_}) ? header_behind_barrier(view) : ""; !header.empty()) {
      if (needs_translator)
        throw std::runtime_error("a file with kernels cannot use '-I-' to hide '" + header +
                                 "' from the file beside it; include that header as <name>");
      made.has_companion = false;
    }
    if (needs_translator) run_translator(made, uses_pcc, folder);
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
    made.options = options_in_place_of(made.file, output, made.carried.folder);
    made.file = output;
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

  void compile_in_place(argument& source, const unit& made) {
    source.text = {made.file};
    std::vector<sorted_argument> arguments{{{made.options}}};
    std::ranges::copy_if(command_.arguments, std::back_inserter(arguments),
                         [](const sorted_argument& each) { return each.kind != role::dependencies; });
    arguments.push_back({{made.search_path}});
    run_last_command(arguments, {.environment = without_dependency_variables()});
    if (!command_.links()) add_companion(made, command_.output().value_or(object_name(made.file)));
  }

  /// Gives an object if there is a link to come.
  std::optional<fs::path> compile_alone(const unit& made) {
    words arguments = made.options;
    append(arguments, command_.only({role::compiling, role::host_only, role::reporting, role::stage}));
    append(arguments, made.search_path);
    append(arguments, side_files_->options(made.file));
    append(arguments, {"-x", made.language, made.file});
    std::optional<fs::path> object;
    if (command_.links()) {
      object = side_files_->kept_object(made.file).value_or(scratch_.new_folder() / object_name(made.file));
      append(arguments, {"-c", "-o", *object});
    }
    require_success(run_host(arguments, {.environment = without_dependency_variables()}));
    add_companion(made, object.value_or(object_name(made.file)));
    return object;
  }

  void add_companion(const unit& made, const fs::path& object) const {
    if (made.has_companion && !command_.has({opt::OPT_S, opt::OPT_fsyntax_only, opt::OPT_emit_llvm}) &&
        fs::is_regular_file(object))
      attach(made.carried, made.is_unfinished, object);
  }

  /// Only the linker knows whether the objects and libraries need libpcc.
  void link_statically(const words& arguments, run_options options) {
    options.error_file = scratch_.new_folder() / "log";
    options.environment.emplace_back("LANGUAGE=C");
    const int status = run_host(arguments, options);
    const std::string log = read_file(options.error_file);
    if (status != 0 && llvm::Regex("(undefined (reference to .|symbol: )pcc(_|::)|-lpcc|libpcc\\.so)").match(log))
      throw std::runtime_error("a program with kernels cannot be linked statically, because it loads GPU drivers; "
                               "leave out '-static', or use '-static-libstdc++ -static-libgcc'");
    std::fputs(log.c_str(), stderr);
    require_success(status);
  }

  void run_last_command(const std::vector<sorted_argument>& arguments, const run_options& options = {}) {
    words text = spell(arguments);
    if (!command_.links() || command_.has({opt::OPT_r})) return require_success(run_host(text, options));
    if (command_.has({opt::OPT_static, opt::OPT_static_pie})) return link_statically(text, options);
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
    require_success(run({prefix_ / "libexec" / "pcc" / "pcc-link", file}, options));
  }

  command_line command_;
  fs::path prefix_;
  scratch_space scratch_;
  std::optional<side_files> side_files_;
};

} // namespace

void build(command_line command, const fs::path& prefix) { builder(std::move(command), prefix).build(); }

} // namespace pcc::driver
