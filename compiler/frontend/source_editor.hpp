// Edits to the user's files, and the one file that results: the main file with every edited header written into it.
#pragma once

#include "frontend/clang.hpp"

namespace clang {
class Preprocessor;
}

namespace pcc::frontend {

class source_editor {
public:
  /// Must be made before preprocessing starts, and outlive it.
  explicit source_editor(clang::Preprocessor& preprocessor);

  /// The place in a file that is just before or after the token at `where`. It is invalid inside a macro's body.
  clang::SourceLocation before(clang::SourceLocation where) const;
  clang::SourceLocation after(clang::SourceLocation where) const;

  /// Texts that are inserted at one place keep their order, unless `first` is set. No edit may change the number of
  /// lines before a statement.
  void insert(clang::SourceLocation at, std::string text, bool first = false);
  /// What follows `at` starts a line, and keeps its number.
  void insert_line_break(clang::SourceLocation at);
  /// Returns what was there.
  std::string remove(clang::SourceLocation from, clang::SourceLocation to);
  void blank(clang::SourceLocation from, clang::SourceLocation to);

  bool has_edits() const { return !edits_.empty(); }

  /// The edited main file. With `movable`, its own includes work from any folder too. Reports a header that is edited
  /// but cannot be written into it.
  std::string result(bool movable);

  /// The files that were read, apart from system headers.
  std::set<std::string> dependencies() const;

  struct inclusion {
    clang::SourceLocation start, name, end; ///< of the directive, and of the file's name in it
    clang::FileEntryRef file;
    bool is_relative = false; ///< it was found beside the file that includes it
    clang::FileID entered;    ///< invalid if it was skipped
  };

private:
  struct edit {
    unsigned offset = 0, length = 0;
    std::string text;
  };

  std::string text_of(clang::FileID file, bool movable);

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  std::vector<inclusion> inclusions_;
  std::map<clang::FileID, std::deque<edit>> edits_;
};

} // namespace pcc::frontend
