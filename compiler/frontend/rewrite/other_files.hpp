// The sites of loops that depend on other files: before the link, and at it.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/rewrite/site_context.hpp"

namespace pcc::frontend {

/// Drops the refusals that other files may lift, if the link step is to come. Returns whether there were any.
bool defer_to_link(lowered_loop& lowered);

/// What stands in place of a launch until then.
std::string unfinished_launch(const marked_loop& loop, site_context& context);

/// Makes the loop honour the options of the files whose code it has, and refuses what only those files could set up.
void adopt_other_files(lowered_loop& lowered);

bool is_in_other_file(const root_source& root);
/// An expression for the address of such a variable.
std::string address_in_other_file(const root_source& root, const marked_loop& loop, generated_code& code);

/// Has an inline function's file emit it. `declarator` is what follows the name in the definition of a pointer to it.
void keep_in_other_file(const clang::FunctionDecl* function, const std::string& declarator);

} // namespace pcc::frontend
