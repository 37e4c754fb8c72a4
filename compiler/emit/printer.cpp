// Names, types and quoting.
#include "emit/printer.hpp"

namespace pcc::emit {
namespace {

bool is_digit(char c) { return c >= '0' && c <= '9'; }
bool is_letter(char c) { return (c >= 'a' && c <= 'z') || (c >= 'A' && c <= 'Z'); }

/// Runs of ASCII letters and digits, each followed by one underscore.
std::string stem_of(std::string_view wanted) {
  std::string stem;
  for (const char c : std::string(wanted) + '_') {
    if (is_letter(c) || is_digit(c)) stem += c;
    else if (!stem.empty() && stem.back() != '_') stem += '_';
  }
  if (stem.empty()) return "v_";
  return is_digit(stem.front()) ? 'v' + stem : stem;
}

} // namespace

std::string quote(std::string_view text, bool by_lines) {
  std::string literal = "\"";
  for (std::size_t k = 0; k < text.size(); ++k) {
    const auto c = static_cast<unsigned char>(text[k]);
    const bool may_be_trigraph = c == '?' && k > 0 && text[k - 1] == '?';
    if (c == '\n') literal += by_lines && k + 1 < text.size() ? "\\n\"\n\"" : "\\n";
    else if (c == '"' || c == '\\' || may_be_trigraph) literal += {'\\', text[k]};
    else if (c >= ' ' && c <= '~') literal += text[k];
    else literal += '\\' + std::to_string(c / 64) + std::to_string(c / 8 % 8) + std::to_string(c % 8);
  }
  return literal + '"';
}

std::string byte_list(const std::vector<std::uint8_t>& bytes) {
  std::string list = bytes.empty() ? "{0" : "{";
  for (std::size_t k = 0; k < bytes.size(); ++k)
    list += (k % 24 == 0 ? "\n      " : " ") + std::to_string(bytes[k]) + ',';
  return list + '}';
}

std::string printer::unique_name(std::string_view wanted) {
  const std::string stem = stem_of(wanted);
  for (;;) {
    const int use = ++uses_of_stem_[stem];
    std::string candidate = use == 1 ? stem : stem + std::to_string(use) + '_';
    if (taken_.insert(candidate).second) return candidate;
  }
}

const std::string& printer::name(const ir::variable* v) {
  std::string& known = names_[v];
  if (known.empty()) known = unique_name(v->name);
  return known;
}

const std::string& printer::name(const ir::array* a) {
  std::string& known = names_[a];
  if (known.empty()) known = unique_name(a->name);
  return known;
}

const std::string& printer::declare(const ir::variable* v, std::string spelling) {
  declared_.insert(v);
  if (!spelling.empty()) names_[v] = std::move(spelling);
  return name(v);
}

const std::string& printer::declare(const ir::array* a, std::string spelling) {
  declared_.insert(a);
  if (!spelling.empty()) names_[a] = std::move(spelling);
  return name(a);
}

ir::expr printer::verbatim(std::string spelling) {
  ir::variable& stand_in = stand_ins_.emplace_back();
  stand_in.id = -static_cast<int>(stand_ins_.size());
  declare(&stand_in, std::move(spelling));
  return ir::use(&stand_in);
}

std::string printer::pointer_type(const ir::array* a, const block_facts& facts) {
  const auto [element, written] = facts.of(a);
  element_types_[a] = element;
  return std::string(dialect_->pointer_spaces.at(static_cast<std::size_t>(a->space))) + (written ? "" : "const ") +
         type(element) + '*';
}

std::string printer::type(ir::type t) const {
  if (t == ir::type::pointer) return "const void*";
  return std::string(dialect_->types.at(static_cast<std::size_t>(t)));
}

std::string printer::from_slot(ir::type t, const std::string& slot) {
  return fill("pcc_from_slot_$0($1)", {std::string(ir::name_of(t)), slot});
}

std::string printer::stored_type(ir::type t) const { return type(in_memory(t)); }

std::string support_for(const dialect& language, std::string_view functions) {
  std::string text;
  const auto needs = [&](std::string_view key) { return functions.find(key) != std::string_view::npos; };
  for (const auto& [key, definition] : language.support)
    if (needs(key)) text += definition + '\n';
  for (std::size_t k = 0; k < language.types.size(); ++k) {
    const std::string type(language.types.at(k));
    const std::string alias = fill(language.any_alias, {type, std::string(ir::name_of(static_cast<ir::type>(k)))});
    if (needs(alias)) text += fill("typedef $0 __attribute__((may_alias)) $1;\n", {type, alias});
  }
  return text;
}

} // namespace pcc::emit
