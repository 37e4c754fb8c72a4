// The IR as text, for --emit=ir, for hashing and for debugging.
#pragma once

#include "ir/kernel.hpp"

namespace pcc::ir {

std::string to_string(const expr& e);
std::string to_string(const block& body, int indent = 0);
std::string to_string(const kernel& k);

} // namespace pcc::ir
