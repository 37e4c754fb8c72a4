#include "finish.hpp"
#include "../driver/system.hpp"
#include "link_inputs.hpp"

#include <llvm/ADT/ScopeExit.h>
#include <llvm/ADT/StringExtras.h>
#include <llvm/BinaryFormat/Magic.h>
#include <llvm/Object/ArchiveWriter.h>
#include <unistd.h>

#include <cstdio>

namespace pcc::link {
namespace {

namespace fs = std::filesystem;
using namespace driver;

/// What the linker gets of an argument.
words parts_of(llvm::StringRef argument) {
  if (!argument.starts_with("-Wl,")) return {argument.str()};
  const auto parts = llvm::split(argument, ',');
  return {parts.begin(), parts.end()};
}

bool passes_option(const words& arguments, std::initializer_list<std::string_view> names) {
  return llvm::any_of(arguments, [&](const std::string& argument) {
    return llvm::any_of(parts_of(argument), [&](const std::string& part) {
      return llvm::is_contained(names, part.substr(0, part.find('=')));
    });
  });
}

class finisher {
public:
  finisher(const link_command& command, fs::path prefix)
      : command_(command), prefix_(std::move(prefix)), folder_{scratch_.new_folder()} {}

  void link() {
    words arguments = command_.arguments;
    arguments.emplace_back("-Wl,-t,-t");
    const int status = run_compiler(command_.host, arguments, scratch_, {.output_file = folder_.trace()});
    const std::string trace = read_file(folder_.trace());
    const link_inputs inputs(trace);
    const bool wants_trace = passes_option(command_.arguments, {"-t", "--trace", "--verbose"});
    std::fputs((wants_trace ? trace : inputs.other_output).c_str(), stdout);
    const auto needs_finishing = [](const linked_object& each) { return is_unfinished(each.bytes.getBuffer()); };
    if (llvm::none_of(inputs.objects, needs_finishing)) return require_success(status);

    // A build tool would take what the first link wrote for the finished program.
    llvm::scope_exit remove_output([&] {
      if (std::error_code ignored; fs::is_regular_file(command_.output, ignored)) fs::remove(command_.output, ignored);
    });
    // After a failed link too, since this names the loop that needs an undefined function.
    bool is_translated = true;
    for (const auto [number, each] : llvm::enumerate(inputs.objects))
      if (needs_finishing(each)) is_translated &= translate(each, number);
    require_success(is_translated ? status : 1);
    for (const auto [number, each] : llvm::enumerate(inputs.objects))
      if (exists(folder_.additions(number)) && !needs_finishing(each) && !translate(each, number))
        throw child_failed{1};
    link_again(compile_replacements(inputs));
    remove_output.release();
  }

private:
  struct translation {
    companion carried;
    fs::path file;
    fs::path object_name; // the files that --coverage writes are named after it
  };
  /// New objects and archives, by the old ones.
  using replacements = std::map<fs::path, fs::path>;

  static companion current_companion(const linked_object& object) try {
    companion carried = companion_of(object.bytes.getBuffer());
    if (const std::string header = carried.changed_header(); !header.empty())
      throw std::runtime_error("'" + header + "' has changed");
    return carried;
  } catch (const std::runtime_error& cause) {
    throw std::runtime_error("cannot finish the loops of '" + object.name + "': " + cause.what() +
                             "; compile that object again");
  }

  bool translate(const linked_object& object, std::size_t number) {
    translation& made = translations_[number] = {current_companion(object)};
    made.file = scratch_.new_folder() / fs::path(made.carried.source).filename();
    made.object_name = fs::path(object.bytes.getBufferIdentifier().str()).filename();
    words command{prefix_ / "bin" / "pcc-translate", made.carried.source, "-o", made.file};
    append(command, {"--link-folder=" + folder_.root.string(), "--link-object=" + std::to_string(number)});
    if (command_.makes_shared_library) command.emplace_back("--link-shared");
    append(command, made.carried.translator_options);
    // A file that only exports variables has nothing new to say.
    const bool is_quiet = !is_unfinished(object.bytes.getBuffer());
    if (is_quiet) std::erase_if(command, [](const std::string& word) { return word.starts_with("--explain"); });
    command.emplace_back("--");
    if (is_quiet) command.emplace_back("-w");
    if (isatty(STDERR_FILENO) != 0) command.emplace_back("-fdiagnostics-color");
    append(command, made.carried.clang_flags);
    return run(command) == 0;
  }

  /// The translation holds the user's headers, so their folder need not be there any more.
  fs::path compile(const translation& made, const fs::path& additions) {
    if (exists(additions)) {
      std::string text = read_file(made.file);
      for (const fs::path& each : std::set<fs::path>(fs::directory_iterator(additions), {})) text += read_file(each);
      write_file(made.file, text);
    }
    const companion& carried = made.carried;
    fs::path object = made.file.parent_path() / "object" / made.object_name;
    create_directory(object.parent_path());
    words arguments = options_in_place_of(carried.source, made.file, carried.folder);
    // The first compilation gave the warnings.
    append(arguments, {"-isystem", prefix_ / "include", "-w"});
    append(arguments, carried.host_options);
    append(arguments, {"-c", made.file, "-o", object});
    require_success(run_compiler(carried.host, arguments, scratch_,
                                 {.environment = without_dependency_variables(),
                                  .folder = fs::is_directory(carried.folder) ? carried.folder : ""}));
    return object;
  }

  replacements compile_replacements(const link_inputs& inputs) {
    replacements made;
    std::map<fs::path, std::map<int, fs::path>> members;
    for (const auto& [number, each] : translations_) {
      const linked_object& old = inputs.objects[number];
      (old.member < 0 ? made[old.file] : members[old.file][old.member]) = compile(each, folder_.additions(number));
    }
    for (const auto& [archive, changed] : members) {
      words files;
      for (const auto [place, old] : llvm::enumerate(inputs.members_of(archive))) {
        const auto found = changed.find(static_cast<int>(place));
        const fs::path copy = scratch_.new_folder() / fs::path(old.getBufferIdentifier().str()).filename();
        write_file(copy, found == changed.end() ? old.getBuffer().str() : read_file(found->second));
        files.push_back(copy);
      }
      write_archive(made[archive] = scratch_.new_folder() / archive.filename(), files);
    }
    return made;
  }

  /// With -flto, only ar can index GCC's objects, and only LLVM is sure to read Clang's.
  void write_archive(const fs::path& archive, const words& files) {
    std::vector<llvm::NewArchiveMember> members;
    for (const std::string& each : files)
      members.push_back(llvm::cantFail(llvm::NewArchiveMember::getFile(each, true)));
    const auto is_bitcode = [](const llvm::NewArchiveMember& each) {
      return llvm::identify_magic(each.Buf->getBuffer()) == llvm::file_magic::bitcode;
    };
    if (llvm::none_of(members, is_bitcode))
      return require_success(run_compiler({"ar", "qcs", archive}, files, scratch_));
    prepare_to_read_bitcode();
    if (llvm::Error error = llvm::writeArchive(archive.native(), members, llvm::SymtabWritingMode::NormalSymtab,
                                               llvm::object::Archive::K_GNU, true, false))
      throw std::runtime_error("cannot write '" + archive.string() + "': " + toString(std::move(error)));
  }

  void link_again(const replacements& made) {
    words arguments;
    for (const auto& [old, replacement] : made)
      if (replacement.filename() == old.filename()) arguments.push_back("-L" + replacement.parent_path().string());
    for (const std::string& argument : command_.arguments) {
      words parts = parts_of(argument);
      for (std::string& part : parts)
        for (const auto& [old, replacement] : made)
          if (std::error_code ignored; fs::equivalent(part, old, ignored)) part = replacement;
      arguments.push_back(llvm::join(parts, ","));
    }
    // The first link has listed the user's files, and given the warnings.
    if (passes_option(arguments, {"--dependency-file"})) arguments.emplace_back("-Wl,--dependency-file=/dev/null");
    const fs::path log = folder_.root / "log";
    const int status =
        run_compiler(command_.host, arguments, scratch_, {.output_file = "/dev/null", .error_file = log});
    if (status != 0) std::fputs(read_file(log).c_str(), stderr);
    require_success(status);
  }

  const link_command& command_;
  fs::path prefix_;
  scratch_space scratch_;
  link_folder folder_;
  std::map<std::size_t, translation> translations_; // by the numbers of their objects
};

} // namespace

void link_and_finish(const link_command& command, const fs::path& prefix) { finisher(command, prefix).link(); }

} // namespace pcc::link
