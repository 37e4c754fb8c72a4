// Atomic updates: as one call where the dialect has it, and otherwise as a loop around compare-and-swap.
#include "emit/printer.hpp"

#include "ir/updates.hpp"

namespace pcc::emit {
namespace {

using ir::expr;
using ir::op;

ir::intrinsic intrinsic_for(op operation) {
  switch (operation) {
  case op::add: return ir::intrinsic::atomic_add;
  case op::minimum: return ir::intrinsic::atomic_min;
  case op::maximum: return ir::intrinsic::atomic_max;
  case op::bit_and: return ir::intrinsic::atomic_and;
  case op::bit_or: return ir::intrinsic::atomic_or;
  case op::bit_xor: return ir::intrinsic::atomic_xor;
  case op::exchange: return ir::intrinsic::atomic_exchange;
  default: return ir::intrinsic::atomic_multiply;
  }
}

} // namespace

void printer::statement(const ir::atomic_update& s) {
  const ir::type t = s.value->type;
  const bool ordered = s.operation == op::minimum || s.operation == op::maximum;
  const ir::type native = ordered || ir::is_float(t) ? t : ir::unsigned_of(t);
  const bool lacking = ir::size_of(t) < 4 || (ordered && ir::is_float(t));
  // The loop stores nothing where nothing changes, so a load needs no more than its first step.
  const bool only_loads = s.operation == op::bit_or && ir::constant_of(s.value) == 0;
  const auto* pattern = lacking || only_loads ? nullptr : pattern_for(intrinsic_for(s.operation), native);
  if (!pattern) {
    compare_and_swap(s);
    return;
  }
  const std::string pointer = pointer_cast(s.target, type(native)) + pointer_to(s.target, s.offset, t);
  const std::string call = fill(*pattern, {pointer, print(ir::convert(native, s.value))});
  line(s.result ? fill("$0 = ($1)$2;", {defined(s.result), type(t), call}) : call + ';');
}

void printer::compare_and_swap(const ir::atomic_update& s) {
  // Devices swap nothing smaller than a word, so there the loop works on the word that holds the element.
  const ir::type t = s.value->type, bits = ir::unsigned_of(t);
  const ir::type word = pattern_for(ir::intrinsic::compare_exchange, bits) ? bits : ir::type::u32;
  ir::variable old{.type = word, .id = -1}, value{.type = t, .id = -2}, shift{.type = ir::type::i32, .id = -3};
  const std::string at = unique_name("at"), seen = unique_name("seen"), updated = unique_name("updated");
  const std::string old_name = names_[&old] = unique_name("old"), value_name = names_[&value] = unique_name("value");
  const auto operate = [&](const expr& element) {
    ir::atomic_update once = s;
    once.value = ir::use(&value);
    return ir::bit_cast(bits, ir::updated(once, ir::bit_cast(t, element)));
  };

  std::string address = pointer_to(s.target, s.offset, t);
  expr result, before = ir::use(&old);
  if (word == bits) {
    result = operate(ir::use(&old));
  } else {
    const std::string bytes = pointer_cast(s.target, "char"), element = unique_name("element");
    names_[&shift] = unique_name("shift");
    line(fill("$0 $1 = $2$3;", {bytes.substr(1, bytes.size() - 2), element, bytes, address}));
    line(fill("int $0 = (int)(($1)$2 & 3) * 8;", {name(&shift), type(ir::type::u64), element}));
    address = fill("($0 - $1 / 8)", {element, name(&shift)});
    before = ir::convert(bits, ir::binary(op::shift_right, ir::use(&old), ir::use(&shift)));
    const expr change = ir::binary(op::bit_xor, ir::convert(word, before), ir::convert(word, operate(before)));
    result = ir::binary(op::bit_xor, ir::use(&old), ir::binary(op::shift_left, change, ir::use(&shift)));
  }

  const std::string cast = pointer_cast(s.target, type(word));
  line(fill("$0 $1 = $2$3;", {cast.substr(1, cast.size() - 2), at, cast, address}));
  line(type(t) + ' ' + value_name + " = " + print(s.value) + ';');
  if (s.result) line(defined(s.result) + " = 0;");
  line(fill("$0 $1 = $2, $3 = ~$1;",
            {type(word), seen, fill(*pattern_for(ir::intrinsic::atomic_load, word), {at}), old_name}));
  line(fill("while ($0 != $1) {", {seen, old_name}));
  line(fill("  $0 = $1;", {old_name, seen}));
  if (s.result) line(fill("  $0 = $1;", {name(s.result), print(ir::bit_cast(t, before))}));
  line(fill("  $0 $1 = $2;", {type(word), updated, print(result)}));
  line(fill(
      "  if ($0 != $1) $2 = $3;",
      {updated, old_name, seen, fill(*pattern_for(ir::intrinsic::compare_exchange, word), {at, old_name, updated})}));
  line("}");
  for (const ir::variable* own : {&old, &value, &shift}) names_.erase(own);
}

} // namespace pcc::emit
