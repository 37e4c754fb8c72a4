// The translator: pcc in.cpp -o out.cpp [-p build] [-- compiler flags]
#include "driver/pipeline.hpp"
#include "driver/semantic_options.hpp"
#include "driver/suggestions.hpp"
#include "emit/dialect.hpp"
#include "frontend/rewrite/translation.hpp"
#include "frontend/source/array_casts.hpp"
#include "ir/internal_error.hpp"
#include "link/other_files.hpp"

#include <clang/AST/ASTConsumer.h>
#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/FrontendAction.h>
#include <clang/Lex/HeaderSearchOptions.h>
#include <clang/Tooling/CompilationDatabase.h>
#include <clang/Tooling/Tooling.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/Path.h>
#include <llvm/Support/Signals.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/WithColor.h>

namespace {

namespace cl = llvm::cl;
namespace tooling = clang::tooling;
using pcc::frontend::listing;

std::string listing_names() {
  std::string names = "ir";
  for (const pcc::emit::dialect& each : pcc::emit::device_dialects()) names.append(", ").append(each.name);
  return names + " or spirv";
}

enum detail : std::uint8_t { silent, brief, verbose };

// NOLINTBEGIN(cert-err58-cpp,bugprone-throwing-static-initialization): this is how LLVM declares options.
cl::OptionCategory category("Options");
cl::opt<std::string> input(cl::Positional, cl::desc("<source> [-- <compiler flags>]"), cl::cat(category));
cl::opt<std::string> output("o", cl::init("-"), cl::value_desc("file"), cl::desc("Write to this file"),
                            cl::cat(category));
cl::opt<std::string> build("p", cl::value_desc("folder"),
                           cl::desc("Take the flags from this folder's compile_commands.json"), cl::cat(category));
cl::opt<bool> strict_fp("strict-fp", cl::desc("Do not fuse or reorder floating-point operations within an iteration"),
                        cl::cat(category));
cl::opt<detail> explain("explain", cl::ValueOptional, cl::desc("Say how each loop runs, and what holds it back"),
                        cl::values(clEnumValN(brief, "", ""),
                                   clEnumValN(verbose, "verbose", "With its schedules and ranges")),
                        cl::cat(category));
cl::opt<bool>
    suggest("suggest", cl::cat(category),
            cl::desc("List the unmarked loops that would run in parallel; with only -p, those of every file"));
cl::opt<bool> fix("fix", cl::desc("With --suggest: mark those loops, in place"), cl::cat(category));
cl::opt<bool> openmp("openmp", cl::desc("Translate OpenMP's parallel loops too"), cl::cat(category));
cl::opt<bool> embed_spirv("embed-spirv", cl::desc("Embed SPIR-V, so that Level Zero needs no translator at run time"),
                          cl::cat(category));
cl::opt<bool> no_spirv("no-spirv", cl::desc("Embed no SPIR-V (the default); it overrides --embed-spirv"),
                       cl::cat(category));
const std::string emit_help = "Write the kernels instead of the translated source, as " + listing_names();
cl::opt<std::string> emit("emit", cl::value_desc("form"), cl::desc(emit_help), cl::cat(category));
cl::opt<std::string> depfile("depfile", cl::value_desc("file"), cl::desc("Write a Make rule for the output"),
                             cl::cat(category));
cl::opt<bool> verify("verify", cl::Hidden, cl::desc("Compare the diagnostics with the source's expected-* comments"),
                     cl::cat(category));
cl::opt<bool> only_kernels("only-kernels", cl::Hidden, cl::desc("Write nothing for a file that needs no translation"),
                           cl::cat(category));
cl::opt<std::string> unfinished_mark("unfinished-mark", cl::Hidden, cl::cat(category),
                                     cl::desc("A link step is to come: make this file if it has loops to finish"));
cl::opt<std::string> link_folder("link-folder", cl::Hidden, cl::desc("That of pcc-link"), cl::cat(category));
cl::opt<unsigned> link_object("link-object", cl::Hidden, cl::desc("Translate this one's source"), cl::cat(category));
cl::opt<bool> link_shared("link-shared", cl::Hidden, cl::desc("The link makes a shared library"), cl::cat(category));
// NOLINTEND(cert-err58-cpp,bugprone-throwing-static-initialization)

struct job {
  pcc::frontend::options settings;
  pcc::frontend::translation result;
  pcc::frontend::array_casts casts;
};

/// Clang has <omp.h> only if its own OpenMP is installed. The GCC whose library it has found has one too.
void add_openmp_header(clang::HeaderSearchOptions& search) {
  for (const clang::HeaderSearchOptions::Entry& each : search.UserEntries)
    for (llvm::StringRef path = each.Path; path.contains("/gcc/"); path = llvm::sys::path::parent_path(path))
      if (const std::string folder = path.str() + "/include"; llvm::sys::fs::exists(folder + "/omp.h"))
        return search.AddPath(folder, clang::frontend::After, false, true);
}

class translate_action : public clang::ASTFrontendAction {
public:
  explicit translate_action(job& state) : state_(state) {}

protected:
  bool BeginInvocation(clang::CompilerInstance& compiler) override {
    add_openmp_header(compiler.getHeaderSearchOpts());
    // A suggestion needs places in the text as it is.
    if (!state_.settings.only_parse && !state_.settings.suggests) state_.casts.attach(compiler);
    return true;
  }

  std::unique_ptr<clang::ASTConsumer> CreateASTConsumer(clang::CompilerInstance& compiler, llvm::StringRef) override {
    return pcc::frontend::make_translator(compiler.getPreprocessor(), state_.settings, state_.result);
  }

private:
  job& state_;
};

bool translate(const tooling::CommandLineArguments& arguments, job& state, clang::FileManager* files) {
  while (tooling::ToolInvocation(arguments, std::make_unique<translate_action>(state), files).run())
    if (!state.casts.need_another_parse()) return true;
  return false;
}

int fail(const llvm::Twine& message) {
  llvm::WithColor::error(llvm::errs(), "pcc") << message << '\n';
  return 1;
}

/// Sets the listing that --emit names. False if there is no such listing.
bool choose_listing(pcc::frontend::options& settings) {
  if (emit == "ir") settings.listing = listing::ir;
  if (emit == "spirv") settings.listing = listing::spirv;
  for (const pcc::emit::dialect& each : pcc::emit::device_dialects())
    if (each.name == emit.getValue()) settings.listing = listing::source, settings.language = each.language;
  return settings.listing != listing::none || emit.getNumOccurrences() == 0;
}

/// All or nothing: the text goes to a temporary file first.
int write(const std::string& path, const std::string& text) {
  std::error_code shown_on_opening;
  std::filesystem::create_directories(std::filesystem::path(path).parent_path(), shown_on_opening);
  llvm::Error error = llvm::writeToOutput(path, [&](llvm::raw_ostream& out) {
    out << text;
    return llvm::Error::success();
  });
  return error ? fail("cannot write " + llvm::toString(std::move(error))) : 0;
}

std::string make_rule(const std::set<std::string>& dependencies) {
  const auto escaped = [](const std::string& path) {
    std::string text;
    for (const char c : path) text += std::string(c == ' ' || c == '#' ? "\\" : c == '$' ? "$" : "") + c;
    return text;
  };
  std::string rule = escaped(output) + ":";
  for (const std::string& file : dependencies) rule += " \\\n  " + escaped(file);
  return rule + "\n";
}

/// Clang reads directives only for --openmp. The program must see the host compiler's macro in any case.
tooling::ArgumentsAdjuster choose_openmp(bool reads_directives) {
  return [reads_directives](tooling::CommandLineArguments arguments, llvm::StringRef) {
    const auto enables = [](llvm::StringRef word) { return word == "-fopenmp" || word.starts_with("-fopenmp="); };
    const char* macro = "-D_OPENMP=201511";
    std::ranges::replace_if(arguments, enables, macro);
    // These come first, so that the host compiler's own value wins.
    if (reads_directives)
      arguments.insert(std::next(arguments.begin()),
                       {"-fopenmp=libomp", "-Wno-openmp", "-Wno-macro-redefined", "-U_OPENMP", macro});
    std::erase(arguments, "-fopenmp-simd");
    return arguments;
  };
}

bool compiles_as_c(const tooling::CompileCommand& command, const tooling::CommandLineArguments& arguments) {
  bool is_c = command.Filename.ends_with(".c") && !llvm::is_contained(arguments, "--driver-mode=g++");
  for (const pcc::driver::argument& each : pcc::driver::unwrapped_arguments(arguments))
    if (each.is({pcc::driver::opt::OPT_x})) is_c = each.values[0] == "c";
  return is_c;
}

/// Those of GCC 12, which only warns about these.
tooling::CommandLineArguments defaults_for_c() {
  return {"-std=gnu17",
          "-Wno-error=implicit-function-declaration",
          "-Wno-error=implicit-int",
          "-Wno-error=int-conversion",
          "-Wno-error=incompatible-pointer-types",
          "-Wno-error=return-mismatch",
          "-Wno-deprecated-non-prototype"};
}

tooling::ArgumentsAdjuster own_arguments(const char* program, bool is_c) {
  static int anchor = 0;
  const std::string self = llvm::sys::fs::getMainExecutable(program, &anchor);
  const std::string folder = llvm::sys::path::parent_path(self).str();
  // The user's flags come later, and win. The headers are one folder up in a build, and two in an installation.
  tooling::CommandLineArguments first = is_c ? defaults_for_c() : tooling::CommandLineArguments{"-std=gnu++20"};
  first.insert(first.end(), {"-resource-dir=" PCC_CLANG_RESOURCE_DIR, "-Wno-unknown-warning-option"});
  tooling::CommandLineArguments last{"-idirafter",      folder + "/../include", "-idirafter", folder + "/../../include",
                                     "-ferror-limit=0", "-DPCC_TRANSLATING"};
  if (verify) last.insert(last.end(), {"-Xclang", "-verify"});
  return tooling::combineAdjusters(tooling::getInsertArgumentAdjuster(first, tooling::ArgumentInsertPosition::BEGIN),
                                   tooling::getInsertArgumentAdjuster(last, tooling::ArgumentInsertPosition::END));
}

tooling::CommandLineArguments arguments_for(const tooling::CompileCommand& command,
                                            const tooling::CommandLineArguments& extra, const char* program,
                                            bool reads_openmp) {
  tooling::CommandLineArguments arguments = command.CommandLine;
  for (const auto& adjust : {tooling::getClangStripOutputAdjuster(), tooling::getClangSyntaxOnlyAdjuster(),
                             tooling::getClangStripDependencyFileAdjuster(),
                             tooling::getInsertArgumentAdjuster(extra, tooling::ArgumentInsertPosition::END),
                             choose_openmp(reads_openmp), own_arguments(program, compiles_as_c(command, arguments))})
    arguments = adjust(arguments, command.Filename);
  return arguments;
}

/// Another file is parsed as it would be for its own translation.
pcc::link::reading read_other_file(const pcc::driver::companion& other, const char* program) {
  static job only_parse{{.only_parse = true}};
  const tooling::FixedCompilationDatabase commands(other.folder, other.clang_flags);
  const tooling::CommandLineArguments arguments =
      arguments_for(commands.getCompileCommands(other.source)[0], {}, program,
                    llvm::is_contained(other.translator_options, "--openmp"));
  const pcc::driver::semantic_options meaning = pcc::driver::read_semantic_options(arguments);
  const bool is_strict = llvm::is_contained(other.translator_options, "--strict-fp") || !meaning.may_fuse;
  return {arguments, std::make_unique<translate_action>(only_parse), {is_strict, meaning.strict_aliasing}};
}

llvm::IntrusiveRefCntPtr<clang::FileManager> files_in(const std::string& folder) {
  const llvm::IntrusiveRefCntPtr<llvm::vfs::FileSystem> system(llvm::vfs::createPhysicalFileSystem().release());
  if (system->setCurrentWorkingDirectory(folder)) throw std::runtime_error("cannot enter '" + folder + "'");
  return llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions(), system);
}

/// If a file does not compile, none is changed.
int make_suggestions(const std::vector<tooling::CompileCommand>& commands, const tooling::CommandLineArguments& extra,
                     const char* program) {
  pcc::driver::suggestions found;
  for (const tooling::CompileCommand& command : commands) {
    tooling::CommandLineArguments arguments = arguments_for(command, extra, program, false);
    arguments.emplace_back("-w");
    job state{{.compile = pcc::driver::compile, .only_diagnose = true, .suggests = true}};
    if (!translate(arguments, state, files_in(command.Directory).get())) return 1;
    found.add(state.result.suggestions, command.Directory);
  }
  if (fix)
    for (const auto& [file, text] : found.marked_files()) {
      const std::filesystem::perms mode = status(file).permissions();
      if (write(file, text) != 0) return 1;
      permissions(file, mode);
    }
  llvm::outs() << found.listing(fix);
  return 0;
}

} // namespace

int main(int argc, const char** argv) try {
  const llvm::InitLLVM stack_traces(argc, argv);
  llvm::setBugReportMsg("pcc has crashed. Please report this, with the source file and the trace below.\n");
  llvm::sys::AddSignalHandler([](void*) { pcc::ir::report_crash(); }, nullptr);
  const pcc::driver::words flags(std::find(argv, argv + argc, llvm::StringRef("--")), argv + argc);
  std::string problem;
  std::unique_ptr<tooling::CompilationDatabase> commands =
      tooling::FixedCompilationDatabase::loadFromCommandLine(argc, argv, problem);
  cl::HideUnrelatedOptions(category);
  cl::SetVersionPrinter([](llvm::raw_ostream& out) { out << "pcc " PCC_VERSION "\n"; });
  cl::ParseCommandLineOptions(argc, argv,
                              "Translates the [[parallel]] loops of a C or C++ file into kernels and launches.\n");
  // For an option that Clang does not know, this has the better message.
  if (!problem.empty()) pcc::driver::read_semantic_options({std::next(flags.begin()), flags.end()});
  if (!problem.empty()) return fail(problem);
  if (fix && !suggest) return fail("--fix goes with --suggest");
  const bool takes_all_files = input.empty() && suggest && !build.empty();
  if (input.empty() && !takes_all_files) return fail("no source file; see --help");
  std::optional<pcc::link::other_files> link;
  if (!link_folder.empty())
    link.emplace(pcc::link::link_folder{link_folder.getValue()}, link_object, link_shared,
                 [&](const auto& other) { return read_other_file(other, argv[0]); });
  else if (const auto readable = llvm::MemoryBuffer::getFile(input); !readable && !takes_all_files)
    return fail("cannot read '" + input + "': " + readable.getError().message());
  if (llvm::sys::fs::equivalent(input, output)) return fail("the output would replace the source '" + input + "'");

  tooling::CommandLineArguments extra;
  if (!build.empty()) {
    if (commands) extra = commands->getCompileCommands(input)[0].CommandLine;
    if (!extra.empty()) extra = {std::next(extra.begin()), std::prev(extra.end())};
    commands = tooling::CompilationDatabase::loadFromDirectory(build, problem);
    if (!commands) return fail("cannot read compile_commands.json in '" + build + "'");
  }
  if (!commands) commands = std::make_unique<tooling::FixedCompilationDatabase>(".", tooling::CommandLineArguments());
  if (takes_all_files) return make_suggestions(commands->getAllCompileCommands(), extra, argv[0]);
  const auto matching = commands->getCompileCommands(tooling::getAbsolutePath(input));
  if (matching.empty()) return fail("'" + input + "' is not in the compile_commands.json of '" + build + "'");

  // Without a database the file keeps the name that the user gave it, in messages and in __FILE__.
  const tooling::CompileCommand command = build.empty() ? commands->getCompileCommands(input)[0] : matching[0];
  if (suggest) return make_suggestions({command}, extra, argv[0]);
  const tooling::CommandLineArguments arguments = arguments_for(command, extra, argv[0], openmp);
  const pcc::driver::semantic_options meaning = pcc::driver::read_semantic_options(arguments);
  const auto files = link ? link->own_file_system() : files_in(command.Directory);
  const bool only_explains = explain != silent && output.getNumOccurrences() == 0 && emit.empty();
  job state{{.compile = pcc::driver::compile,
             .strict_fp = strict_fp || !meaning.may_fuse,
             .strict_aliasing = meaning.strict_aliasing,
             .explain = explain != silent,
             .explains_schedules = explain == verbose,
             .openmp = openmp,
             .embed_spirv = embed_spirv && !no_spirv && !only_explains && emit.empty(),
             .only_diagnose = verify,
             .link = {!unfinished_mark.empty(), link ? &*link : nullptr}}};
  if (!choose_listing(state.settings)) return fail("--emit takes " + listing_names() + ", not '" + emit + "'");
  if (!translate(arguments, state, files.get())) return 1;
  if (verify) return 0;

  const pcc::frontend::translation& result = state.result;
  (only_explains ? llvm::outs() : llvm::errs()) << result.explanation;
  if (result.is_unfinished && write(unfinished_mark, "") != 0) return 1;
  if (only_explains || (only_kernels && !result.changed)) return 0;
  if (!depfile.empty() && write(depfile, make_rule(result.dependencies)) != 0) return 1;
  return write(output, emit.empty() ? result.source : result.listing);
} catch (const std::runtime_error& cause) {
  return fail(cause.what());
}
