// Edits to the user's files, and the one file that results: the main file with every edited header written into it.
#pragma once

#include "frontend/source/token_log.hpp"

namespace pcc::frontend {

class source_editor {
public:
  /// Must be made before preprocessing starts, and outlive it.
  explicit source_editor(clang::Preprocessor& preprocessor);

  /// The place for an edit just before or after the token at `where`. A use of a macro that is edited is replaced by
  /// its expansion. The place is invalid if that would lose a _Pragma, or is inside a macro in a system header.
  clang::SourceLocation before(clang::SourceLocation where) const;
  clang::SourceLocation after(clang::SourceLocation where) const;
  /// The same after a statement, with its semicolon.
  clang::SourceLocation after(const clang::Stmt* s) const;

  /// The tokens between two such places, on one line.
  std::string copy(clang::SourceLocation from, clang::SourceLocation to) const;
  std::string copy(const clang::Expr* e) const { return copy(before(e->getBeginLoc()), after(e->getEndLoc())); }
  /// Also removes them.
  std::string cut(clang::SourceLocation from, clang::SourceLocation to);
  /// Removes these tokens where they are spelt, which may be in the definition of a macro.
  void erase_everywhere(clang::SourceRange range);

  /// Texts that are inserted at one place keep their order, unless `first` is set. No edit may change the number of
  /// lines before a statement.
  void insert(clang::SourceLocation at, std::string text, bool first = false);
  /// What follows `at` starts a line, and keeps its number.
  void insert_line_break(clang::SourceLocation at);
  /// Both places are in one file.
  void remove(clang::SourceLocation from, clang::SourceLocation to);

  bool has_edits() const { return !edits_.empty() || !expanded_.empty(); }
  /// Whether `place` is in the main file, or in a header that has edits.
  bool rewrites_file_of(clang::SourceLocation place) const {
    return sources_.isWrittenInMainFile(place) || edits_.contains(sources_.getFileID(place));
  }

  /// Has the result hold the user's headers too, apart from forced ones.
  void take_in_headers();

  /// The edited main file, which compiles alike in any folder. Reports a header that is edited but cannot be written
  /// into it.
  std::string result();

  /// The files that were read, apart from system headers.
  std::set<std::string> dependencies() const;

  token_log tokens;

  struct inclusion {
    clang::SourceLocation start, end; ///< of the directive
    clang::FileEntryRef file;
    clang::FileID entered; ///< invalid if it was skipped
  };

  /// A name in `#include` or `__has_include` that is found beside the file which has it.
  struct sibling {
    clang::SourceLocation start, end;
    std::string path; ///< absolute
  };

private:
  struct edit {
    unsigned offset = 0, length = 0;
    std::string text;
  };

  clang::SourceLocation place_at(clang::SourceLocation where, bool is_after) const;
  void blank(clang::SourceLocation from, clang::SourceLocation to);
  void write_out(std::size_t first, std::size_t end);
  std::string text_of(clang::FileID file);

  clang::Preprocessor& preprocessor_;
  const clang::SourceManager& sources_;
  std::vector<inclusion> inclusions_;
  std::vector<sibling> siblings_;
  std::map<clang::FileID, std::deque<edit>> edits_;

  // Edits inside macros, by the numbers of their tokens.
  std::set<std::pair<std::size_t, std::size_t>> expanded_;
  std::map<std::size_t, std::string> inserted_;
  std::set<std::size_t> dropped_;
};

} // namespace pcc::frontend
