// The OpenMP directives of a file. Clang's own OpenMP stays off, so that the AST is that of the serial program.
#pragma once

#include "frontend/source/token_log.hpp"

namespace pcc::frontend {

struct openmp_directive {
  struct clause {
    std::string name;
    std::vector<std::string> tokens; ///< between its parentheses
  };

  std::string name; ///< such as "parallel for simd"
  std::vector<clause> clauses;
  clang::SourceLocation start;
  clang::SourceLocation end;      ///< of the line of a #pragma. Invalid for _Pragma
  clang::SourceLocation previous; ///< the token or the directive before it
  clang::SourceLocation next;     ///< the token or the directive after it

  bool is(std::initializer_list<std::string_view> names) const { return llvm::is_contained(names, name); }
  bool has_word(std::string_view word) const;
  const clause* find(std::string_view clause_name) const;
  /// Whether one of the clauses with this name lists the variable.
  bool lists(std::string_view clause_name, const clang::NamedDecl* variable) const;
};

class openmp_directives {
public:
  /// Must be made before preprocessing starts, and outlive it.
  openmp_directives(clang::Preprocessor& preprocessor, token_log& tokens);

  /// The directives that stand before a statement, outermost first.
  llvm::ArrayRef<openmp_directive> before(const clang::Stmt* s) const;
  bool is_threadprivate(const clang::ValueDecl* variable) const;

private:
  class reader;

  std::map<clang::SourceLocation, std::vector<openmp_directive>> by_next_token_;
  std::set<std::string, std::less<>> threadprivate_;
};

} // namespace pcc::frontend
