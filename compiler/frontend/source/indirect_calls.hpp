// The functions of this translation unit that a call through a pointer, a virtual function or a std::function may
// reach.
#pragma once

#include "frontend/source/effects.hpp"

namespace pcc::frontend {

class indirect_calls {
public:
  explicit indirect_calls(clang::ASTContext& context) : context_(context) {}

  /// Their definitions. Empty for any other statement. A null one stands for a wrapper from the library, such as a
  /// result of std::bind, which may call anything.
  function_list targets_of(const clang::Stmt* s);

  /// The same for the program's own functions that a function of the library may call.
  const function_list& callbacks_of(const clang::FunctionDecl* callee);

private:
  void scan(const clang::Decl* d);
  void scan(const clang::Stmt* s);
  void add_callables(clang::QualType type, function_list& found) const;

  clang::ASTContext& context_;
  bool has_scanned_ = false;
  std::map<const clang::FunctionDecl*, int> addressed_; ///< how often each is named without being called
  std::vector<const clang::CXXMethodDecl*> virtuals_;
  std::map<const clang::FunctionDecl*, function_list> callbacks_;
};

} // namespace pcc::frontend
