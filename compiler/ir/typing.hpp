// The types that each operation takes and gives. The verifier and the parser both apply these rules.
#pragma once

#include "ir/stmt.hpp"

namespace pcc::ir {

/// What is wrong with the node itself, or nothing. Its operands are taken to be right.
std::string type_error(const node& n);

/// The same for a statement, without its expressions and the statements inside it.
std::string type_error(const stmt& s);

/// The type that the signature of `callee` gives a call with these arguments, if it fixes one.
std::optional<type> result_type(intrinsic callee, const std::vector<expr>& arguments);

/// Whether the signature of `callee` fixes the type of every call with the right arguments.
bool has_fixed_result(intrinsic callee);

} // namespace pcc::ir
