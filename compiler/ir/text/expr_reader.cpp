#include "ir/text/expr_reader.hpp"

#include "ir/typing.hpp"

#include <algorithm>
#include <charconv>
#include <fmt/format.h>

namespace pcc::ir::text {
namespace {

constexpr int deepest_text = 2000;

/// The node as the builders would make it.
expr built(const token& at, node n) {
  // The builder merges an advance with the one that it is applied to.
  if (n.op == op::advance && n.operands[1]->type == type::i64) return advance(n.operands[0], n.operands[1]);
  if (const std::string error = type_error(n); !error.empty()) fail(at, error);
  std::vector<expr> operands = n.operands;
  const expr raw = std::make_shared<const node>(std::move(n));
  return operands.empty() ? raw : with_operands(raw, std::move(operands));
}

/// Splits `1.5f32` or `inf_f32` into the number and its type.
std::pair<std::string_view, std::optional<type>> without_suffix(std::string_view spelling) {
  for (const std::size_t length : {2, 3})
    if (const std::size_t rest = spelling.size() - length; spelling.size() > length)
      if (const auto t = type_named(spelling.substr(rest)))
        return {spelling.substr(0, spelling[rest - 1] == '_' ? rest - 1 : rest), t};
  return {spelling, std::nullopt};
}

template <class Number> Number number_in(const token& at, const std::string& digits, type t) {
  Number value{};
  const char* end = digits.c_str() + digits.size();
  const auto [stop, error] = std::from_chars(digits.c_str(), end, value);
  if (error != std::errc() || stop != end) fail(at, fmt::format("'{}' is not a value of type {}", digits, name_of(t)));
  return value;
}

expr number_of(const token& at, bool negative, std::optional<type> implied) {
  const auto [plain, suffix] = without_suffix(at.spelling);
  const std::string digits = (negative ? "-" : "") + std::string(plain);
  if (implied == type::pointer || implied == type::boolean) implied.reset();
  const type t = suffix.value_or(implied.value_or(std::ranges::all_of(plain, is_digit) ? type::i64 : type::f64));
  if (t == type::f64) return real(number_in<double>(at, digits, t), t);
  if (is_float(t)) return real(number_in<float>(at, digits, t), t);
  if (t == type::u64) return integer(static_cast<std::int64_t>(number_in<std::uint64_t>(at, digits, t)), t);
  const auto value = number_in<std::int64_t>(at, digits, t);
  expr made = integer(value, t);
  if (made->integer != value) fail(at, fmt::format("'{}' is not a value of type {}", digits, name_of(t)));
  return made;
}

} // namespace

expr_reader::nesting::nesting(expr_reader& reader) : depth_(reader.depth_) {
  if (++depth_ > deepest_text) fail(reader.in.peek(), fmt::format("this is nested more than {} deep", deepest_text));
}

variable* expr_reader::declare_variable(const token& name, type t) {
  variable*& known = variables_[name.spelling];
  if (known) fail(name, fmt::format("the variable '{}' is declared already", name.spelling));
  return known = names.new_variable(name.value, t, name.spelling.starts_with('$'));
}

array* expr_reader::declare_array(const token& name, space where) {
  array*& known = arrays_[name.spelling];
  if (known) fail(name, fmt::format("the array '{}' is declared already", name.spelling));
  return known = names.new_array(name.value, where);
}

variable* expr_reader::find_variable(const token& name) const {
  const auto found = variables_.find(name.spelling);
  return found == variables_.end() ? nullptr : found->second;
}

variable* expr_reader::known_variable() {
  const token& name = in.name();
  variable* known = find_variable(name);
  if (!known) fail(name, fmt::format("there is no variable '{}'", name.spelling));
  return known;
}

array* expr_reader::known_array() {
  const token& name = in.name();
  const auto found = arrays_.find(name.spelling);
  if (found == arrays_.end()) fail(name, fmt::format("there is no array '{}'", name.spelling));
  return found->second;
}

expr expr_reader::settled(const term& t, std::optional<type> implied) {
  return t.value ? t.value : number_of(*t.number, t.negative, implied);
}

std::vector<expr> expr_reader::alike(const term& a, const term& b) {
  const auto type_of = [](const term& t) { return t.value ? std::optional(t.value->type) : std::nullopt; };
  return {settled(a, type_of(b)), settled(b, type_of(a))};
}

expr expr_reader::expression(std::optional<type> implied, int least_precedence) {
  return settled(infix_term(least_precedence), implied);
}

std::vector<expr> expr_reader::arguments() {
  std::vector<expr> all;
  in.list([&] { all.push_back(expression()); });
  return all;
}

expr_reader::term expr_reader::infix_term(int least_precedence) {
  const nesting level(*this);
  term left = prefix_term();
  while (true) {
    // The IR has no `>`: it is `<` with the operands swapped.
    const bool swaps = in.at(">") || in.at(">=");
    const std::string_view symbol = !swaps ? in.peek().spelling : in.at(">") ? "<" : "<=";
    const auto* known = std::ranges::find(infix_operators, symbol, &infix::symbol);
    if (known == infix_operators.end() || known->precedence < least_precedence) break;
    const token& sign = in.take();
    const term right = infix_term(known->precedence + 1);
    const bool shifts = known->op == op::shift_left || known->op == op::shift_right;
    std::vector<expr> x = shifts ? std::vector{settled(left), settled(right)} : alike(left, right);
    if (swaps) std::swap(x[0], x[1]);
    const op o = known->op == op::add && x[0]->type == type::pointer ? op::advance : known->op;
    const type t = o >= op::equal && o <= op::less_equal ? type::boolean : x[0]->type;
    left = {built(sign, {.op = o, .type = t, .operands = std::move(x)})};
  }
  if (least_precedence > selection_precedence || !in.accept("?")) return left;
  const token& sign = in.last();
  const term first = infix_term(selection_precedence);
  in.expect(":");
  const std::vector<expr> x = alike(first, infix_term(selection_precedence));
  return {built(sign, {.op = op::select, .type = x[0]->type, .operands = {settled(left), x[0], x[1]}})};
}

expr_reader::term expr_reader::prefix_term() {
  const token& first = in.peek();
  if (in.at("-") && in.at(token::kind::constant, 1)) return in.take(), constant(true);
  if (in.at(token::kind::constant)) return constant(false);
  if (const auto o = in.accept_one_of(prefix_operators)) {
    const expr operand = expression(std::nullopt, prefix_precedence);
    return {built(first, {.op = *o, .type = operand->type, .operands = {operand}})};
  }
  if (in.accept("&")) return {address(known_array())};
  if (in.accept("(")) {
    term inner = infix_term(selection_precedence);
    in.expect(")");
    return inner;
  }
  if (in.at("*") || (in.at(token::kind::name) && in.at("[", 1))) return {access()};
  if (!in.at(token::kind::name)) in.expected("an expression");
  const bool takes_type = (in.at("narrow") || in.at("bit_cast")) && in.at("<", 1) && in.at(">", 3);
  return {takes_type || in.at("(", 1) || in.at(token::kind::string, 1) ? named_operation() : use(known_variable())};
}

expr_reader::term expr_reader::constant(bool negative) {
  if (!negative && in.accept("null")) return {zero(type::pointer)};
  if (!negative && (in.at("true") || in.at("false"))) return {boolean(in.take().spelling == "true")};
  const term open{.number = &in.take(), .negative = negative};
  return without_suffix(open.number->spelling).second ? term{settled(open)} : open;
}

std::pair<array*, expr> expr_reader::place() {
  if (in.accept("*")) return {nullptr, expression(std::nullopt, primary_precedence)};
  array* a = known_array();
  in.expect("[");
  expr offset = expression();
  in.expect("]");
  return {a, std::move(offset)};
}

expr expr_reader::access() {
  const token& first = in.peek();
  const auto [a, offset] = place();
  const token& last = in.last();
  if (!in.accept(":")) in.expected("':' and the type that is loaded");
  node n{
      .op = a ? op::load : op::dereference, .type = in.type(), .operands = {offset}, .array = a, .where = here(first)};
  details(n);
  note_access(n.where, first, last);
  return built(first, std::move(n));
}

expr expr_reader::named_operation() {
  const token& name = in.peek();
  if (const auto o = in.accept_one_of(named_operations)) {
    std::vector<term> both;
    in.list([&] { both.push_back(infix_term(selection_precedence)); });
    if (both.size() != 2) fail(name, fmt::format("'{}' takes 2 arguments, not {}", name.spelling, both.size()));
    const std::vector<expr> x = alike(both[0], both[1]);
    return built(name, {.op = *o, .type = x[0]->type, .operands = x});
  }
  in.take();
  if (const auto t = type_named(name.spelling))
    return built(name, {.op = op::convert, .type = *t, .operands = arguments()});
  if (name.spelling == "bounded") {
    std::string container = in.string();
    return built(name,
                 {.op = op::bounded, .type = type::pointer, .operands = arguments(), .name = std::move(container)});
  }
  if (in.accept("<")) {
    const type t = in.type();
    in.expect(">");
    const bool narrows = name.spelling == "narrow";
    return built(name,
                 {.op = narrows ? op::convert : op::bit_cast, .type = t, .operands = arguments(), .sure = narrows});
  }
  const auto callee = find_intrinsic(name.spelling);
  if (!callee) fail(name, fmt::format("there is no intrinsic '{}'; a function needs 'call'", name.spelling));
  return intrinsic_call(name, *callee);
}

expr expr_reader::intrinsic_call(const token& name, intrinsic callee) {
  node n{.op = op::call, .callee = callee};
  if (in.at(token::kind::string)) n.name = in.string();
  n.operands = arguments();
  const std::optional<type> fixed = result_type(callee, n.operands);
  if (!fixed && !in.accept(":")) in.expected("':' and the type of the result");
  n.type = fixed ? *fixed : in.type();
  details(n);
  return built(name, std::move(n));
}

void expr_reader::details(node& n) {
  if (!in.accept("@")) return;
  in.expect("(");
  n.unaligned = in.accept("unaligned");
  n.sure = in.accept("live");
  if (in.at("line")) origin(n.where, &n.name);
  in.expect(")");
}

void expr_reader::origin(location& where, std::string* source_name) {
  in.expect("line");
  where = {.line = in.small_number()};
  where.file = in.accept("file") ? &*files_.insert(in.string()).first : where.line > 0 ? file : nullptr;
  if (in.accept("site")) where.site = in.small_number();
  if (source_name && in.accept("name")) *source_name = in.string();
}

void expr_reader::note_access(const location& where, const token& first, const token& last) {
  accesses[where.site] = std::string(first.spelling.begin(), last.spelling.end());
}

} // namespace pcc::ir::text
