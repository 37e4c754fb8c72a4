#include "other_files.hpp"
#include "../driver/system.hpp"

#include <clang/Frontend/CompilerInstance.h>
#include <clang/Frontend/TextDiagnosticBuffer.h>
#include <clang/Tooling/Tooling.h>
#include <fmt/format.h>
#include <llvm/Support/VirtualFileSystem.h>
#include <llvm/Support/xxhash.h>

namespace pcc::link {
namespace {

/// A file that is still as it was comes from the disk, where Clang can tell that two paths lead to it.
llvm::IntrusiveRefCntPtr<clang::FileManager> file_system_of(const driver::companion& carried) {
  const auto stored = llvm::makeIntrusiveRefCnt<llvm::vfs::InMemoryFileSystem>();
  for (const auto& [name, text] : carried.texts)
    if (const std::filesystem::path file = carried.resolve(name);
        !is_regular_file(file) || driver::read_file(file) != text)
      stored->addFile(file.native(), 0, llvm::MemoryBuffer::getMemBufferCopy(text, name));
  const auto both = llvm::makeIntrusiveRefCnt<llvm::vfs::OverlayFileSystem>(llvm::vfs::getRealFileSystem());
  both->pushOverlay(stored);
  return llvm::makeIntrusiveRefCnt<clang::FileManager>(clang::FileSystemOptions{carried.folder}, both);
}

} // namespace

/// Runs an action and does not end it, so that the AST stays.
struct other_files::parsed_file : clang::tooling::ToolAction {
  clang::TextDiagnosticBuffer messages;
  reading how;
  std::unique_ptr<clang::CompilerInstance> compiler;
  owner result;

  bool runInvocation(std::shared_ptr<clang::CompilerInvocation> invocation, clang::FileManager* files,
                     std::shared_ptr<clang::PCHContainerOperations> containers, clang::DiagnosticConsumer*) override {
    compiler = std::make_unique<clang::CompilerInstance>(std::move(invocation), std::move(containers));
    compiler->setVirtualFileSystem(files->getVirtualFileSystemPtr());
    compiler->setFileManager(files);
    compiler->createDiagnostics(&messages, false);
    compiler->createSourceManager();
    return compiler->createTarget() && how.action->BeginSourceFile(*compiler, compiler->getFrontendOpts().Inputs[0]) &&
           !llvm::errorToBool(how.action->Execute());
  }

  /// Throws the first error.
  void parse(const driver::companion& carried) {
    const auto files = file_system_of(carried);
    clang::tooling::ToolInvocation invocation(how.arguments, this, files.get(),
                                              std::make_shared<clang::PCHContainerOperations>());
    invocation.setDiagnosticConsumer(&messages);
    const bool has_run = invocation.run();
    if (messages.err_begin() != messages.err_end()) {
      const auto& [place, text] = *messages.err_begin();
      throw std::runtime_error(place.isValid() ? place.printToString(compiler->getSourceManager()) + ": " + text
                                               : text);
    }
    if (!has_run) throw std::runtime_error("Clang did not start");
    result.file = &compiler->getASTContext();
  }
};

other_files::other_files(link_folder folder, std::size_t own, bool makes_shared_library, reader read)
    : folder_(std::move(folder)), own_(own), makes_shared_library_(makes_shared_library), read_(std::move(read)),
      inputs_(driver::read_file(folder_.trace())), symbols_(defined_symbols(inputs_.objects)) {}

other_files::~other_files() = default;

llvm::IntrusiveRefCntPtr<clang::FileManager> other_files::own_file_system() const {
  return file_system_of(driver::companion_of(inputs_.objects.at(own_).bytes.getBuffer()));
}

other_files::owner other_files::parse(std::size_t object) {
  const auto [known, is_new] = parsed_.try_emplace(object, std::make_unique<parsed_file>());
  parsed_file& file = *known->second;
  if (!is_new) return file.result;
  const auto unusable = [&](const std::string& reason, const std::string& fix) {
    return file.result = {nullptr, {fmt::format("whose object '{}' {}", inputs_.objects[object].name, reason), fix}};
  };
  const std::string_view bytes = inputs_.objects[object].bytes.getBuffer();
  if (!driver::has_companion(bytes))
    return unusable("does not carry its source",
                    "compile that object with pcc-c++ or pcc-cc, or name its target in pcc_translate; do not strip it");
  try {
    const driver::companion carried = driver::companion_of(bytes);
    if (const std::string header = carried.changed_header(); !header.empty())
      return unusable(fmt::format("was compiled with another '{}'", header), "compile that object again");
    file.how = read_(carried);
    file.parse(carried);
  } catch (const std::runtime_error& cause) {
    return unusable(fmt::format("has a source that pcc cannot read: {}", cause.what()),
                    "move the function to a file that Clang can compile");
  }
  numbers_[file.result.file] = object;
  return file.result;
}

other_files::owner other_files::file_defining(const std::string& symbol, clang::ASTContext& own) {
  const auto found = symbols_.find(symbol);
  if (found == symbols_.end())
    return {nullptr,
            {"whose body is in none of the objects and static libraries of this link",
             "link the object or the static library that defines it; a kernel cannot call into a shared library"}};
  if (symbols_.contains("__wrap_" + symbol))
    return {nullptr, {"which the linker may replace with a wrapper", "link without --wrap, and without the wrapper"}};
  std::vector<definition> strong = found->second;
  std::erase_if(strong, [](const definition& each) { return each.is_weak; });
  if (strong.size() > 1)
    return {nullptr,
            {fmt::format("which both '{}' and '{}' define", inputs_.objects[strong[0].object].name,
                         inputs_.objects[strong[1].object].name),
             "keep one definition"}};
  const std::size_t picked = (strong.empty() ? found->second : strong).front().object;
  return picked == own_ ? owner{&own} : parse(picked);
}

std::vector<clang::ASTContext*> other_files::others_mentioning(std::string_view word) {
  const auto [known, is_new] = mentions_.try_emplace(std::string(word));
  const auto has_word = [&](const auto& file) { return llvm::StringRef(file.second).contains(word); };
  for (std::size_t k = 0; is_new && k < inputs_.objects.size(); ++k) {
    const std::string_view bytes = inputs_.objects[k].bytes.getBuffer();
    if (k != own_ && driver::has_companion(bytes) && llvm::any_of(driver::companion_of(bytes).texts, has_word))
      if (clang::ASTContext* file = parse(k).file) known->second.push_back(file);
  }
  return known->second;
}

frontend::file_semantics other_files::semantics_of(const clang::ASTContext& other) const {
  return parsed_.at(number_of(other))->how.semantics;
}

std::size_t other_files::number_of(const clang::ASTContext& other) const { return numbers_.at(&other); }

// Several translations may ask for the same code, which then has the same file.
void other_files::append_to(const clang::ASTContext& other, const std::string& code) {
  const std::filesystem::path folder = folder_.additions(number_of(other));
  create_directories(folder);
  driver::write_file(folder / fmt::format("{:016x}", llvm::xxh3_64bits(code)), code);
}

} // namespace pcc::link
