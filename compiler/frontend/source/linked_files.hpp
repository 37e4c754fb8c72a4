// What the link step tells a translation about the other files of the program. It shows none of Clang's headers.
#pragma once

#include <string>
#include <vector>

namespace clang {
class ASTContext;
} // namespace clang

namespace pcc::frontend {

struct missing_body {
  std::string cause, fix;
};

/// The options of a file that change what its code means, and do not show in its AST.
struct file_semantics {
  bool strict_fp = false, strict_aliasing = true;
};

/// A file is parsed when it is first asked for.
class linked_files {
public:
  struct owner {
    clang::ASTContext* file = nullptr;
    missing_body otherwise;
  };

  linked_files() = default;
  linked_files(const linked_files&) = delete;
  linked_files& operator=(const linked_files&) = delete;
  virtual ~linked_files() = default;

  /// The file whose definition of `symbol` the linker has picked. `own` is the one that is being translated.
  virtual owner file_defining(const std::string& symbol, clang::ASTContext& own) = 0;
  virtual std::vector<clang::ASTContext*> others_mentioning(std::string_view word) = 0;
  virtual bool makes_shared_library() const = 0;
  virtual file_semantics semantics_of(const clang::ASTContext& other) const = 0;
  /// The same in all translations of one link.
  virtual std::size_t number_of(const clang::ASTContext& other) const = 0;
  /// Has `code` compiled at the end of another file, which alone can name its variables.
  virtual void append_to(const clang::ASTContext& other, const std::string& code) = 0;
};

struct link_stage {
  bool is_to_come = false;       ///< the link step may translate the file again
  linked_files* files = nullptr; ///< set when it does
};

} // namespace pcc::frontend
