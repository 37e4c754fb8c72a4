// The tokens of the user's files as the parser sees them, with macros expanded.
#pragma once

#include "frontend/source/clang.hpp"

namespace clang {
class Preprocessor;
}

namespace pcc::frontend {

class token_log {
public:
  /// Must be made before preprocessing starts, and outlive it.
  explicit token_log(clang::Preprocessor& preprocessor);

  struct token {
    clang::Token lexed;
    bool follows_pragma = false;

    clang::SourceLocation start() const { return lexed.getLocation(); }
    clang::SourceLocation end() const { return lexed.getEndLoc(); }
  };
  const token& operator[](std::size_t number) const { return tokens_[number]; }
  std::size_t size() const { return tokens_.size(); }
  std::string spelling(std::size_t number) const;

  /// The number of the token that starts at `place`, or that follows the one which ends there. A macro's name starts
  /// its expansion, and its last parenthesis ends it.
  std::optional<std::size_t> number_at(clang::SourceLocation place) const;

  /// The half-open range of the tokens that come from the same use of a macro as this one.
  std::pair<std::size_t, std::size_t> expansion_around(std::size_t number) const;

  /// The text of `range` in the OpenMP pragma that begins at `start`, whose tokens are not among the others.
  std::optional<std::string> text_in_pragma(clang::SourceLocation start, clang::SourceRange range) const;
  bool starts_pragma(clang::SourceLocation start) const { return pragmas_.contains(start); }
  bool has_openmp_in_system_header = false;

private:
  class callbacks;

  const clang::Preprocessor& preprocessor_;
  std::vector<token> tokens_;
  std::map<clang::SourceLocation, std::vector<clang::Token>> pragmas_;
  std::vector<clang::Token>* open_pragma_ = nullptr;
  mutable llvm::DenseMap<clang::SourceLocation, std::size_t> numbers_;
  bool in_system_header_ = false, saw_pragma_ = false;
};

} // namespace pcc::frontend
