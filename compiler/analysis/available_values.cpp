#include "analysis/available_values.hpp"
#include "analysis/conflicts.hpp"
#include "ir/memory.hpp"
#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

/// Writes the offset of a load as a polynomial, and settles which array a pointer leads into where its tag shows.
expr canonical(const expr& e) {
  if (e->op == op::load) return with_operands(e, {polynomial::of(e->operands[0]).to_expr()});
  if (e->op != op::shift_right || e->type != type::i64 || constant_of(e->operands[1]) != tag_shift) return e;
  constexpr std::int64_t reach = std::int64_t{1} << 32, unit = std::int64_t{1} << tag_shift;
  const std::int64_t known = polynomial::of(e->operands[0]).constant_term();
  const bool is_tagged = known >= unit - reach && known < INT64_MAX - reach && (known + reach) % unit < 2 * reach;
  return is_tagged ? integer((known + reach) / unit) : e;
}

} // namespace

bool may_meet(const touch& a, const touch& b) {
  return a.array == b.array &&
         !are_different_members({.offset = a.offset, .type = a.type}, {.offset = b.offset, .type = b.type});
}

expr available_values::expanded(const expr& e) const {
  return rewrite(e, [&](const expr& part) {
    const expr plain = canonical(part);
    const auto found = values_.find(plain);
    return found == values_.end() ? plain : found->second;
  });
}

std::function<bool(const expr&)> available_values::changes_of(const stmt& s) const {
  const block whole{s};
  std::vector<touch> writes = touches_of(whole);
  std::erase_if(writes, [](const touch& t) { return !t.writes; });
  return [this, whole, writes](const expr& e) {
    return any_of(e, [&](const expr& part) {
      if (part->variable) return assigns(whole, part->variable);
      return part->op == op::load && std::ranges::any_of(writes, [&](const touch& write) {
               if (write.array == part->array) return may_meet(write, {part->array, part->operands[0], part->type});
               return write.array->space == space::global && part->array->space == space::global &&
                      !(is_unaliased_ && is_unaliased_(part->array));
             });
    });
  };
}

void available_values::forget(const stmt& s) {
  if (values_.empty()) return;
  const auto changes = changes_of(s);
  std::erase_if(values_, [&](const auto& entry) { return changes(entry.first) || changes(entry.second); });
}

void available_values::step(const stmt& s) {
  constexpr int largest_value = 400;
  expr place, value;
  if (const auto* a = s.as<assign>()) {
    place = use(a->target);
    value = expanded(a->value);
  } else if (const auto* write = s.as<store>(); write && !write->unaligned) {
    place = canonical(load(write->value->type, write->target, expanded(write->offset)));
    value = expanded(write->value);
  }
  forget(s);
  if (!place || (wanted_ && !wanted_(place, value)) || node_count(value) > largest_value) return;
  const auto changes = changes_of(s);
  if (!changes(value) && std::ranges::none_of(place->operands, changes)) values_[place] = value;
}

available_values available_values::inside(const stmt& s) const {
  available_values result = *this;
  if (s.as<counted_loop>() || s.as<endless_loop>()) result.forget(s);
  return result;
}

void available_values::walk(block& body, const std::function<void(stmt&, const available_values&)>& see) const {
  available_values here = *this;
  for (stmt& s : body) {
    see(s, here);
    for (block* inner : blocks_of(s)) here.inside(s).walk(*inner, see);
    here.step(s);
  }
}

} // namespace pcc::analysis
