// The functions of this translation unit that a call may reach without naming them.
#pragma once

#include "frontend/source/effects.hpp"

namespace pcc::frontend::sharing {

class indirect_calls {
public:
  explicit indirect_calls(clang::ASTContext& context) : context_(context) {}

  /// The call operators of a class, or the functions of this type whose addresses are taken.
  function_list callables_of(clang::QualType type);

  /// The same for all that is put into this specialisation of std::function.
  function_list erased_in(const clang::CXXRecordDecl* function);

  /// With the method itself, unless it is pure.
  function_list overriders_of(const clang::CXXMethodDecl* method);

  /// What a library function calls that its summary does not cover, apart from destructors. A null one stands for a
  /// call through a pointer, or for a default value that may do anything.
  const function_list& callbacks_of(const clang::FunctionDecl* callee);

  /// Whether the program's own code in this file has a `try`, to which a throw may lead.
  bool has_handlers();

private:
  void scan_once();
  void scan(const clang::Decl* d);
  void scan(const clang::Stmt* s);

  clang::ASTContext& context_;
  std::set<const clang::Decl*> scanned_;
  bool has_handlers_ = false;
  std::map<const clang::FunctionDecl*, int> addressed_; ///< how often each is named without being called
  std::vector<const clang::CXXMethodDecl*> virtuals_;
  std::map<const clang::FunctionDecl*, function_list> callbacks_;
};

} // namespace pcc::frontend::sharing
