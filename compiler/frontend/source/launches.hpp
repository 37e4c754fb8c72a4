// The calls of pcc::launch.
#pragma once

#include "frontend/source/source_editor.hpp"

namespace pcc::frontend {

bool is_launch(const clang::CallExpr* call);

/// Every instantiation of pcc::launch that the program uses.
std::vector<const clang::FunctionDecl*> launch_instances(clang::ASTContext& context);

/// The function of <pcc/launch.hpp> that runs one work-item of this call. It takes the grid, the kernel and a pointer.
const clang::FunctionDecl* work_item_function(const clang::CallExpr* call);

/// Has the call start its kernel by `launch`, an expression in the first two parameters of that function. False if
/// the editor cannot reach the call.
bool rewrite_launch(const clang::CallExpr* call, const std::string& launch, source_editor& editor);

} // namespace pcc::frontend
