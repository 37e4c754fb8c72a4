// Connects the IR's locations to Clang's, so that a pass's refusal becomes a diagnostic.
#pragma once

#include "frontend/source/clang.hpp"
#include "ir/region.hpp"

namespace pcc::frontend {

class sites {
public:
  explicit sites(clang::ASTContext& context) : context_(context) {}

  /// A location for `range`, reached through the chain of calls `call`. Site numbers grow with each one.
  /// Without a `file`, it is in that of the loop.
  ir::location add(clang::SourceLocation point, clang::SourceRange range, int call = -1,
                   const clang::ASTContext* file = nullptr);
  ir::location add(const clang::Stmt* s, int call = -1, const clang::ASTContext* file = nullptr);
  int next_site() const { return static_cast<int>(sites_.size()) + 1; }

  /// Extends the chain of calls that led to `at`. The empty chain is -1.
  int add_call(const ir::location& at, const clang::FunctionDecl* callee);

  /// For a function that is lowered by itself, from a call at no location.
  sites for_function(const clang::FunctionDecl* function) const;
  /// A location for a call of it at `at`, with the chain `call`, followed by its sites as that call reaches them.
  ir::location add_copy(const ir::location& at, const sites& function, int call);

  std::string text_at(const ir::location& where) const;
  /// The start of the text of `s`, short enough for a message.
  std::string excerpt(const clang::Stmt* s);

  /// Reports the error, its notes, the chain of calls and the instantiation, unless that place already has an error.
  /// For a loop that stays OpenMP, it is a warning at its `directive`.
  void report(const ir::refusal& refusal, const clang::FunctionDecl* function = nullptr,
              clang::SourceLocation directive = {});
  void warn(const ir::remark& remark, const std::vector<ir::remark>& notes = {});

private:
  struct site {
    clang::SourceLocation point;
    clang::SourceRange range;
    int call;
    const clang::ASTContext* file;
  };
  struct call {
    site at;
    const clang::FunctionDecl* callee;
  };

  site site_of(const ir::location& where) const;
  void say(clang::DiagnosticsEngine::Level level, clang::SourceLocation at, const std::string& text);
  void note(const site& at, const std::string& text);
  /// The innermost place on the way to `place` that is in the loop's file.
  site in_own_file(site place) const;

  clang::ASTContext& context_;
  std::vector<site> sites_;
  std::vector<call> calls_;
  std::shared_ptr<std::set<std::string>> files_ = std::make_shared<std::set<std::string>>();
  std::set<clang::SourceLocation> reported_;
};

/// What a message calls a function.
std::string display_name(const clang::FunctionDecl* function);

} // namespace pcc::frontend
