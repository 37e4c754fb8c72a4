#include "ir/text/code_writer.hpp"

#include "ir/text/syntax.hpp"
#include "ir/typing.hpp"

#include <algorithm>
#include <cmath>
#include <fmt/ranges.h>

namespace pcc::ir::text {
namespace {

const infix* infix_for(op o) {
  const auto* found = std::ranges::find(infix_operators, o, &infix::op);
  return found == infix_operators.end() ? nullptr : found;
}

int precedence_of(const expr& e) {
  if (const infix* known = infix_for(e->op)) return known->precedence;
  if (e->op == op::select) return selection_precedence;
  const bool is_prefix = e->op == op::dereference || !word_for(prefix_operators, e->op).empty();
  return is_prefix ? prefix_precedence : primary_precedence;
}

std::string constant_text(const node& n, std::optional<type> implied) {
  if (n.type == type::boolean) return n.integer != 0 ? "true" : "false";
  if (n.type == type::pointer) return n.integer == 0 ? "null" : fmt::format("{}ptr", n.integer);
  const std::string_view suffix =
      n.type == implied.value_or(is_float(n.type) ? type::f64 : type::i64) ? "" : name_of(n.type);
  if (n.type == type::u64) return fmt::format("{}{}", static_cast<std::uint64_t>(n.integer), suffix);
  if (!is_float(n.type)) return fmt::format("{}{}", n.integer, suffix);
  const std::string digits = n.type == type::f64 ? fmt::to_string(n.real) : fmt::to_string(static_cast<float>(n.real));
  if (!std::isfinite(n.real)) return fmt::format("{}{}{}", digits, suffix.empty() ? "" : "_", suffix);
  return fmt::format("{}{}{}", digits, digits.find_first_of(".e") == std::string::npos ? ".0" : "", suffix);
}

/// The type that a constant takes from standing beside `other`.
std::optional<type> implied_by(const expr& other) {
  return other->op == op::constant ? std::nullopt : std::optional(other->type);
}

} // namespace

std::string quoted(std::string_view raw, char mark) {
  std::string result(1, mark);
  for (const char c : raw)
    if (c == mark || c == '\\' || c < ' ' || c > '~') result += fmt::format("\\{:02x}", static_cast<unsigned char>(c));
    else result += c;
  return result + mark;
}

std::string code_writer::name_table::name(const void* symbol, const std::string& wanted, std::string_view prefix) {
  const auto [known, added] = names_.try_emplace(symbol);
  if (!added) return known->second;
  const bool is_plain = !wanted.empty() && !is_digit(wanted[0]) && !is_constant_word(wanted) &&
                        std::ranges::all_of(wanted, is_word_character);
  known->second = std::string(prefix) + (is_plain ? wanted : quoted(wanted, '`'));
  if (const int earlier = uses_[known->second]++) known->second += fmt::format(".{}", earlier);
  return known->second;
}

void code_writer::mark(const variable* index, int label) {
  in_region_ = true;
  marked_index_ = index;
  marked_label_ = label;
}

std::string code_writer::name(const variable* v) { return variables_.name(v, v->name, v->temporary ? "$" : ""); }

std::string code_writer::text(const std::vector<expr>& list) {
  std::vector<std::string> parts;
  parts.reserve(list.size());
  for (const expr& e : list) parts.push_back(text(e));
  return fmt::to_string(fmt::join(parts, ", "));
}

std::string code_writer::operand(const expr& e, int least_precedence, std::optional<type> implied) {
  if (e->op == op::constant) return constant_text(*e, implied);
  return precedence_of(e) < least_precedence ? "(" + compound(e) + ")" : compound(e);
}

// Symbols are named as they appear, so each part is written in a statement of its own.
std::string code_writer::compound(const expr& e) {
  const std::vector<expr>& x = e->operands;
  const std::string_view type = name_of(e->type);
  if (const infix* known = infix_for(e->op); known && x.size() == 2) {
    const bool alike = e->op != op::shift_left && e->op != op::shift_right && e->op != op::advance;
    const std::string left = operand(x[0], known->precedence, alike ? implied_by(x[1]) : std::nullopt);
    return fmt::format("{} {} {}", left, known->symbol,
                       operand(x[1], known->precedence + 1, alike ? implied_by(x[0]) : std::nullopt));
  }
  switch (e->op) {
  case op::variable: return name(e->variable);
  case op::address: return "&" + name(e->array);
  case op::load:
  case op::dereference:
    return fmt::format("{}:{}{}", place(e->op == op::load ? e->array : nullptr, x[0]), type, access_details(*e));
  case op::convert: return fmt::format(fmt::runtime(e->sure ? "narrow<{}>({})" : "{}({})"), type, text(x));
  case op::bit_cast: return fmt::format("bit_cast<{}>({})", type, text(x));
  case op::bounded: return fmt::format("bounded {}({})", quoted(e->name), text(x));
  case op::call: return intrinsic_call(e);
  case op::minimum:
  case op::maximum: {
    const std::string first = text(x[0], implied_by(x[1]));
    return fmt::format("{}({}, {})", word_for(named_operations, e->op), first, text(x[1], implied_by(x[0])));
  }
  case op::select: {
    const std::string condition = operand(x[0], selection_precedence + 1);
    const std::string first = operand(x[1], selection_precedence + 1, implied_by(x[2]));
    return fmt::format("{} ? {} : {}", condition, first, text(x[2], implied_by(x[1])));
  }
  default: return fmt::format("{}{}", word_for(prefix_operators, e->op), operand(x.at(0), prefix_precedence));
  }
}

std::string code_writer::intrinsic_call(const expr& e) {
  std::string result(facts_of(e->callee).name);
  if (!e->name.empty()) result += " " + quoted(e->name);
  result += "(" + text(e->operands) + ")";
  if (!has_fixed_result(e->callee)) result += fmt::format(":{}", name_of(e->type));
  return has_locations() && e->where.file ? result + "@(" + origin(e->where, "") + ")" : result;
}

std::string code_writer::access_details(const node& n) const {
  std::vector<std::string> parts;
  if (n.unaligned) parts.emplace_back("unaligned");
  if (n.sure) parts.emplace_back("live");
  if (has_locations()) parts.push_back(origin(n.where, n.name));
  return parts.empty() ? "" : fmt::format("@({})", fmt::join(parts, " "));
}

std::string code_writer::origin(const location& where, const std::string& source_name) const {
  std::string result = fmt::format("line {}", where.line);
  if (where.file && (!file_ || *where.file != *file_ || where.line == 0)) result += " file " + quoted(*where.file);
  if (where.site != 0) result += fmt::format(" site {}", where.site);
  return source_name.empty() ? result : result + " name " + quoted(source_name);
}

std::string code_writer::annotation(const location& where, const std::string& source_name) const {
  return has_locations() ? " ; " + origin(where, source_name) : "";
}

std::string code_writer::place(const array* a, const expr& offset) {
  if (!a) return "*" + operand(offset, primary_precedence);
  const std::string array_name = name(a);
  return fmt::format("{}[{}]", array_name, text(offset));
}

std::string code_writer::text(const block& body, int indent) {
  const std::string margin(indent, ' ');
  std::string result;
  for (const stmt& s : body) {
    const auto inner = blocks_of(s);
    result += margin + heading(s) + (inner.empty() ? "" : " {");
    result += annotation(s.where, s.as<store>() ? s.as<store>()->name : "") + "\n";
    if (inner.empty()) continue;
    result += text(*inner[0], indent + 2);
    if (inner.size() > 1 && !inner[1]->empty()) result += margin + "} else {\n" + text(*inner[1], indent + 2);
    result += margin + "}\n";
  }
  return result;
}

std::string code_writer::heading(const stmt& s) {
  if (const auto* loop = s.as<counted_loop>()) return heading(*loop);
  std::string targets;
  for (const variable* target : defined_by(s)) targets += (targets.empty() ? "" : ", ") + name(target);
  if (!targets.empty()) targets += " = ";

  if (const auto* a = s.as<assign>()) return targets + text(a->value, a->target->type);
  if (const auto* write = s.as<store>()) {
    const std::string target = place(write->target, write->offset);
    return target + " = " + text(write->value) + (write->unaligned ? " unaligned" : "");
  }
  if (const auto* update = s.as<atomic_update>()) return targets + heading(*update);
  if (const auto* exchange = s.as<shuffle>())
    return targets + "shuffle(" + text({exchange->value, exchange->lane}) + ")";
  if (const auto* read = s.as<wide_load>())
    return fmt::format("{}wide {}:{}", targets, place(read->source, read->offset), name_of(read->targets.at(0)->type));
  if (const auto* write = s.as<wide_store>()) {
    const std::string target = place(write->target, write->offset);
    return "wide " + target + " = " + text(write->values);
  }
  if (const auto* invocation = s.as<function_call>())
    return fmt::format("{}call {}({})", targets, name(invocation->callee.get()), text(invocation->arguments));
  if (const auto* wait = s.as<barrier>()) return std::string(word_for(barriers, wait->role));
  if (const auto* choice = s.as<branch>()) return "if " + text(choice->condition);
  if (const auto* inner = s.as<scope>()) {
    // Copies of a scope may share a label.
    labels_[inner->label] = scopes_++;
    return (inner->label == marked_label_ ? "parallel scope " : "scope ") + label(inner->label);
  }
  if (const auto* jump = s.as<leave>()) return "leave " + label(jump->label);
  return "loop";
}

std::string code_writer::heading(const atomic_update& update) {
  std::string result =
      fmt::format("atomic {} {}, ", word_for(atomic_operations, update.operation), place(update.target, update.offset));
  result += text(update.value);
  if (update.keeps_nan) result += " keeps_nan";
  if (update.expected) result += " expected " + text(update.expected);
  return update.by_user ? result + " by_user" : result;
}

std::string code_writer::heading(const counted_loop& loop) {
  const bool is_parallel = in_region_ ? loop.index == marked_index_ : loop.bound != nullptr;
  std::string result = (is_parallel ? "parallel " : "for ") + name(loop.index) + " < ";
  result += operand(loop.count, infix_for(op::less)->precedence + 1);
  if (loop.first) result += " from " + text(loop.first);
  if (loop.step) result += " step " + text(loop.step);
  if (loop.bound && (in_region_ || !same(loop.bound, loop.count))) result += " bound " + text(loop.bound);
  return loop.hint == loop_hint::none ? result : fmt::format("{} {}", result, word_for(hints, loop.hint));
}

std::string code_writer::label(int id) const {
  return labels_.contains(id) ? fmt::format("L{}", labels_.at(id)) : "outside";
}

} // namespace pcc::ir::text
