// Linked into the translator: the other files of a program that is being linked, parsed from their companions.
#pragma once
#include "../driver/companion.hpp"
#include "frontend/source/linked_files.hpp"
#include "symbols.hpp"

#include <clang/Basic/FileManager.h>
#include <clang/Frontend/FrontendAction.h>

namespace pcc::link {

/// How the translator would read a file.
struct reading {
  driver::words arguments;
  std::unique_ptr<clang::FrontendAction> action;
  frontend::file_semantics semantics;
};

class other_files final : public frontend::linked_files {
public:
  using reader = std::function<reading(const driver::companion&)>;

  other_files(link_folder folder, std::size_t own, bool makes_shared_library, reader read);
  ~other_files() override;

  /// The file system as it was when the own object was compiled.
  llvm::IntrusiveRefCntPtr<clang::FileManager> own_file_system() const;

  owner file_defining(const std::string& symbol, clang::ASTContext& own) override;
  std::vector<clang::ASTContext*> others_mentioning(std::string_view word) override;
  bool makes_shared_library() const override { return makes_shared_library_; }
  frontend::file_semantics semantics_of(const clang::ASTContext& other) const override;
  std::size_t number_of(const clang::ASTContext& other) const override;
  void append_to(const clang::ASTContext& other, const std::string& code) override;

private:
  struct parsed_file;

  owner parse(std::size_t object);

  link_folder folder_;
  std::size_t own_;
  bool makes_shared_library_;
  reader read_;
  link_inputs inputs_;
  symbol_table symbols_;
  std::map<std::size_t, std::unique_ptr<parsed_file>> parsed_;
  std::map<std::string, std::vector<clang::ASTContext*>> mentions_;
  std::map<const clang::ASTContext*, std::size_t> numbers_;
};

} // namespace pcc::link
