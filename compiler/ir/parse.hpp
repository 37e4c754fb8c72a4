// Reads the text that ir/print.hpp writes, and its short forms. docs/ir.md describes both.
#pragma once

#include "ir/function.hpp"
#include "ir/text/tokens.hpp"

namespace pcc::ir {

struct parsed_text {
  std::vector<std::shared_ptr<const function>> functions;
  std::vector<std::variant<region, kernel>> loops;
  /// The names that their locations point to.
  std::unique_ptr<std::set<std::string>> files = std::make_unique<std::set<std::string>>();
};

/// Checks syntax, names and types, and throws a syntax_error. The other rules are left to the verifier.
parsed_text parse(std::string_view source, const std::string& file);

} // namespace pcc::ir
