#include "ir/print.hpp"

#include <fmt/ranges.h>
#include <map>

namespace pcc::ir {
namespace {

std::string_view symbol_of(op o) {
  static const std::map<op, std::string_view> symbols{
      {op::negate, "-"},      {op::bit_not, "~"},      {op::logical_not, "!"},  {op::add, "+"},
      {op::subtract, "-"},    {op::multiply, "*"},     {op::divide, "/"},       {op::remainder, "%"},
      {op::shift_left, "<<"}, {op::shift_right, ">>"}, {op::bit_and, "&"},      {op::bit_or, "|"},
      {op::bit_xor, "^"},     {op::minimum, "min"},    {op::maximum, "max"},    {op::equal, "=="},
      {op::not_equal, "!="},  {op::less, "<"},         {op::less_equal, "<="},  {op::logical_and, "&&"},
      {op::logical_or, "||"}, {op::advance, "+"},      {op::bounded, "bounded"}};
  const auto found = symbols.find(o);
  return found == symbols.end() ? "?" : found->second;
}

/// Gives symbols that share a name a number each, in order of appearance.
class text_writer {
public:
  std::string name(const void* symbol, const std::string& wanted) {
    const auto [known, added] = names_.try_emplace(symbol, wanted);
    if (const int earlier = added ? uses_[wanted]++ : 0) known->second += fmt::format(".{}", earlier);
    return known->second;
  }
  std::string name(const variable* v) { return name(v, v->name); }
  std::string name(const array* a) { return name(a, a->name); }

  std::string text(const expr& e) {
    std::vector<std::string> parts;
    for (const expr& operand : e->operands) parts.push_back(text(operand));
    const std::string_view type = name_of(e->type);
    switch (e->op) {
    case op::constant: return is_float(e->type) ? fmt::format("{}{}", e->real, type) : std::to_string(e->integer);
    case op::variable: return name(e->variable);
    case op::load: return fmt::format("{}[{}]:{}", name(e->array), parts[0], type);
    case op::convert: return fmt::format("{}({})", type, parts[0]);
    case op::bit_cast: return fmt::format("bit_cast<{}>({})", type, parts[0]);
    case op::select: return fmt::format("({} ? {} : {})", parts[0], parts[1], parts[2]);
    case op::call:
      return fmt::format("{}{}({})", facts_of(e->callee).name, e->name.empty() ? "" : "<" + e->name + ">",
                         fmt::join(parts, ", "));
    case op::address: return "&" + name(e->array);
    case op::dereference: return fmt::format("[{}]:{}", parts[0], type);
    case op::minimum:
    case op::maximum:
    case op::bounded: return fmt::format("{}({})", symbol_of(e->op), fmt::join(parts, ", "));
    default: break;
    }
    if (parts.size() == 1) return fmt::format("{}{}", symbol_of(e->op), parts[0]);
    return fmt::format("({})", fmt::join(parts, fmt::format(" {} ", symbol_of(e->op))));
  }

  std::string text(const block& body, int indent) {
    std::string result;
    for (const stmt& s : body) {
      result += fmt::format("{:{}}{}\n", "", indent, heading(s));
      const auto inner = blocks_of(s);
      if (!inner.empty()) result += text(*inner[0], indent + 2);
      if (inner.size() > 1 && !inner[1]->empty())
        result += fmt::format("{:{}}else\n{}", "", indent, text(*inner[1], indent + 2));
    }
    return result;
  }

  std::string heading(const counted_loop& loop) {
    const std::string index = name(loop.index);
    return fmt::format("{} {} < {}", loop.bound ? "parallel" : "for", index, text(loop.count));
  }

private:
  std::string heading(const stmt& s) {
    if (const auto* a = s.as<assign>()) return fmt::format("{} = {}", name(a->target), text(a->value));
    if (const auto* write = s.as<store>())
      return fmt::format("{}[{}] = {}", write->target ? name(write->target) : "", text(write->offset),
                         text(write->value));
    if (const auto* update = s.as<atomic_update>())
      return fmt::format("{}atomic {}[{}] {}= {}{}", update->result ? name(update->result) + " = " : "",
                         update->target ? name(update->target) : "", text(update->offset),
                         update->operation == op::exchange ? "" : symbol_of(update->operation), text(update->value),
                         update->expected ? " if it is " + text(update->expected) : "");
    if (const auto* exchange = s.as<shuffle>())
      return fmt::format("{} = shuffle({}, {})", name(exchange->result), text(exchange->value), text(exchange->lane));
    if (const auto* wait = s.as<barrier>(); wait && wait->role == barrier::role::fence) return "fence";
    if (const auto* b = s.as<branch>()) return "if " + text(b->condition);
    if (const auto* loop = s.as<counted_loop>()) return heading(*loop);
    if (const auto* inner = s.as<scope>()) return fmt::format("scope {}", label(inner->label));
    if (const auto* jump = s.as<leave>()) return fmt::format("leave {}", label(jump->label));
    return s.as<endless_loop>() ? "loop" : "barrier";
  }

  std::size_t label(int id) { return labels_.try_emplace(id, labels_.size()).first->second; }

  std::map<const void*, std::string> names_;
  std::map<std::string, int> uses_;
  std::map<int, std::size_t> labels_;
};

} // namespace

std::string to_string(const expr& e) { return text_writer().text(e); }
std::string to_string(const block& body, int indent) { return text_writer().text(body, indent); }

std::string to_string(const kernel& k) {
  text_writer writer;
  std::string result = fmt::format("kernel {}\n", k.name);
  for (const array* a : k.arrays) result += fmt::format("  array {}\n", writer.name(a));
  for (const variable* v : k.scalars) result += fmt::format("  scalar {}: {}\n", writer.name(v), name_of(v->type));
  for (const accumulator& a : k.accumulators)
    result += fmt::format("  accumulator {}: {} = {}\n", writer.name(a.value), name_of(a.value->type),
                          writer.text(a.identity));
  result += fmt::format("  {}\n", writer.heading(k.loop));
  result += writer.text(k.loop.body, 4);
  if (!k.combine.empty()) {
    constexpr std::array orders{"any", "increasing", "contiguous"};
    result += fmt::format("  combine in {} order\n", orders.at(static_cast<std::size_t>(k.order)));
    result += writer.text(k.combine, 4);
  }
  return result;
}

} // namespace pcc::ir
