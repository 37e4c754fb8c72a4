// The rest of the program, as the file that is being translated sees it. Each other file has an AST of its own, so its
// declarations, types and locations compare only with those of the same file.
#pragma once

#include "frontend/source/clang.hpp"
#include "frontend/source/linked_files.hpp"

namespace pcc::frontend {

/// Until the program is linked, it consists of one file. A question that other files could answer differently is
/// counted, and a file whose loops ask one is translated again by the link step.
class program {
public:
  /// While it lasts, it is the whole_program().
  program(clang::ASTContext& own, link_stage stage);
  program(const program&) = delete;
  program& operator=(const program&) = delete;
  ~program();

  /// The declaration with the body that a call of `function` runs, in any file. Null if none is known.
  const clang::FunctionDecl* definition_of(const clang::FunctionDecl* function);
  /// Why there is none, as the end of "a device cannot call 'f', ", and what the user can do about it.
  missing_body why_undefined(const clang::FunctionDecl* function);

  /// The own file, and then the other files whose text has `word`: a search for the overriders of a method needs only
  /// those that have its name.
  std::vector<clang::ASTContext*> files(std::string_view word = "");

  /// The one declaration that stands for a variable in all files. It is in the own file, if that has one.
  const clang::VarDecl* representative(const clang::VarDecl* variable);

  /// Likewise for a class or an enumeration, and for a member, though these may be in any file.
  const clang::TagDecl* representative(const clang::TagDecl* tag);
  const clang::FieldDecl* representative(const clang::FieldDecl* field);

  bool is_own(const clang::Decl* d) const { return &d->getASTContext() == &own_; }
  const link_stage& stage() const { return stage_; }

  int questions = 0;
  bool may_ask = true; ///< false while the own file must do

private:
  using declarations = std::multimap<std::string_view, const clang::ValueDecl*>; ///< by their identifiers

  bool asks();
  /// The function with a body, or the variable, that `file` has for the same symbol.
  const clang::ValueDecl* counterpart(const clang::ValueDecl* d, clang::ASTContext& file);

  clang::ASTContext& own_;
  link_stage stage_;
  std::map<const clang::ASTContext*, declarations> declarations_;
  std::map<const clang::FunctionDecl*, const clang::FunctionDecl*> definitions_;
  std::map<std::string, const clang::VarDecl*> variables_;
  std::map<const clang::TagDecl*, const clang::TagDecl*> tags_;
  std::map<std::string, const clang::TagDecl*> tags_by_name_;
  std::map<std::tuple<const clang::TagDecl*, unsigned, std::string_view>, const clang::FieldDecl*> fields_;
};

program& whole_program();

/// The linker's name for a function or a variable. A constructor or a destructor has that of its base variant.
std::string linker_name(const clang::ValueDecl* d);

/// The name by which the end of its file can refer to a variable outside functions, without the leading `::`.
std::string qualified_name(const clang::ValueDecl* variable);

/// Whether the two declare the same function or variable, in one file or in two.
bool are_same_entity(const clang::ValueDecl* a, const clang::ValueDecl* b);

} // namespace pcc::frontend
