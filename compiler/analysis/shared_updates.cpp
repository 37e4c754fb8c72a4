#include "analysis/shared_updates.hpp"

#include "analysis/conflicts.hpp"

#include <algorithm>

namespace pcc::analysis {

using namespace ir;

polynomial shared_updates::choice_of(const expr& offset) const {
  const polynomial whole = polynomial::of(known_.expanded(offset));
  polynomial choice;
  for (const auto& [unknowns, coefficient] : whole.terms())
    if (std::ranges::any_of(unknowns, [&](const expr& e) { return is_data(e) || mentions(e, loop_.index); }) ||
        std::ranges::all_of(unknowns, [&](const expr& e) { return region_.is_invariant(e); }))
      choice.add(unknowns, coefficient);
  return choice;
}

// A formula with several parts, such as that of a butterfly, is the user's word.
bool shared_updates::may_repeat(const polynomial& choice) const {
  const expr whole = choice.to_expr();
  if (is_data(whole)) return true;
  const auto loses_bits = [&](const expr& e) {
    const bool rounds = e->op == op::convert && is_float(e->operands[0]->type);
    return (rounds || e->op == op::divide || e->op == op::remainder || e->op == op::shift_right ||
            e->op == op::bit_and) &&
           mentions(e, loop_.index);
  };
  const auto parts = std::ranges::count_if(choice.terms(), [&](const auto& term) {
    return std::ranges::any_of(term.first, [&](const expr& e) { return mentions(e, loop_.index); });
  });
  return parts == 0 || (parts == 1 && any_of(whole, loses_bits));
}

// `if (!seen[k]) seen[k] = true` ends the same, however many iterations take the branch.
bool shared_updates::only_sets_flags(const access& write, const access& read) const {
  const auto* choice = read.owner->as<branch>();
  if (!choice || !choice->otherwise.empty() || read.writes) return false;
  const auto unknowns_of = [&](const expr& offset) {
    std::set<expr, expr_order> all;
    const polynomial chosen = choice_of(offset);
    for (const auto& term : chosen.terms()) all.insert(term.first.begin(), term.first.end());
    std::erase_if(all, [&](const expr& e) { return region_.is_invariant(e); });
    return all;
  };
  const std::set<const variable*> results = region_.live_out();
  bool has_write = false, has_one_value = true;
  walk(loop_.body, [&](const stmt& s) {
    const auto* set = s.as<store>();
    has_one_value &= !set || set->target != write.array || (write.stored && same(set->value, write.stored)) ||
                     are_different_members({.offset = set->offset, .type = set->value->type}, write);
  });
  const bool is_idempotent = std::ranges::all_of(choice->then, [&](const stmt& s) {
    has_write |= &s == write.owner;
    if (const auto* a = s.as<assign>())
      return region_.is_invariant(a->value) ? results.contains(a->target)
                                            : !results.contains(a->target) && !known_.is_unsteady(use(a->target));
    const auto* set = s.as<store>();
    return set && set->target->space == space::global && region_.is_invariant(set->value) &&
           std::ranges::equal(unknowns_of(set->offset), unknowns_of(write.offset), same);
  });
  return is_idempotent && has_write && has_one_value;
}

// Iterations mark places in an array that they all search, or mark places and clear them again.
bool shared_updates::is_workspace(const access& write, const access& read) const {
  const expr searched = choice_of(read.offset).to_expr();
  if (!mentions(searched, loop_.index) && !known_.is_unsteady(searched)) return true;
  if (!write.stored || !region_.is_invariant(write.stored) || &write < &read) return false;
  bool has_read = false, has_marked = false;
  walk(loop_.body, [&](const stmt& s) {
    has_read |= &s == read.owner;
    const auto* mark = s.as<store>();
    const auto* update = s.as<atomic_update>();
    has_marked |= !has_read && ((mark && mark->target == write.array && !same(mark->value, write.stored)) ||
                                (update && update->target == write.array));
  });
  return has_marked;
}

bool shared_updates::changes_one_bit(const access& a) const {
  const auto is_bit = [](const expr& e) { return e->op == op::shift_left && constant_of(e->operands[0]) == 1; };
  return (a.atomic == op::bit_and || a.atomic == op::bit_or || a.atomic == op::bit_xor) &&
         any_of(known_.expanded(a.owner->as<atomic_update>()->value), is_bit);
}

bool shared_updates::is_update(const access& write, const access& other, bool may_meet) const {
  // What the program makes atomic itself, it also orders itself.
  if (write.atomic == op::exchange || other.atomic == op::exchange) return false;
  if (other.writes && !other.atomic && !write.atomic) return false;
  const polynomial choice = choice_of(write.offset), theirs = choice_of(other.offset);
  if (choice != theirs) {
    if (!other.writes)
      return (changes_one_bit(write) ? reads_memory(choice.to_expr()) : may_repeat(choice)) &&
             is_workspace(write, other);
    // Updates of different kinds.
    const expr mine = choice.to_expr(), others = theirs.to_expr();
    return changes_one_bit(write) ? reads_memory(mine) || reads_memory(others) : is_data(mine) || is_data(others);
  }
  // The elements of a std::vector<bool> share words of 64 bits, which is all that a dependence test sees.
  const bool may_store_bool = write.type == type::u64 && changes_one_bit(other);
  if (changes_one_bit(write) && (may_store_bool || !reads_memory(choice.to_expr()))) return false;
  return (may_meet || may_repeat(choice)) && !only_sets_flags(write, other);
}

} // namespace pcc::analysis
