// The IR as text, which ir/parse.hpp reads back. docs/ir.md describes it.
#pragma once

#include "ir/region.hpp"
#include "ir/text/code_writer.hpp"

namespace pcc::ir {

std::string to_string(const expr& e);
std::string to_string(const block& body, int indent = 0);
std::string to_string(const kernel& k, detail wanted = detail::code);

/// The functions that it calls come first.
std::string to_string(const region& r, detail wanted = detail::code);

/// With a writer that goes on to print more about the same symbols.
std::string to_string(const kernel& k, text::code_writer& writer);
std::string to_string(const region& r, text::code_writer& writer);

/// The line that declares an array, without its address.
std::string declaration_of(const array& a, text::code_writer& writer);

} // namespace pcc::ir
