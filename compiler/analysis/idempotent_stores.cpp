#include "analysis/idempotent_stores.hpp"

#include "analysis/conflicts.hpp"

#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

int count_uses(const block& body, const variable* v) {
  int uses = 0;
  visit(body, [&](const expr& e) { uses += e->variable == v ? 1 : 0; });
  return uses;
}

} // namespace

idempotent_stores::idempotent_stores(const region& r, const counted_loop& loop)
    : region_(r), loop_(loop), written_(written_in(loop.body)), known_(loop.body, true),
      exact_(definitions::exact(loop.body, [&](const expr& e) { return !e->array || !written_.contains(e->array); })) {
  walk(loop.body, [&](const stmt& s) {
    if (const auto* choice = s.as<branch>(); choice && choice->otherwise.empty())
      for (const stmt& inner : choice->then) branch_around_[&inner] = choice;
  });
}

expr idempotent_stores::steady(const expr& e) const { return reads_any(e, written_) ? nullptr : exact_.expanded(e); }

bool idempotent_stores::is_same_place(const expr& offset, const expr& other) const {
  const expr a = steady(offset), b = steady(other);
  return a && b && polynomial::of(a) == polynomial::of(b);
}

// Another value would make it matter which store comes first, and which iterations make one.
bool idempotent_stores::has_one_value(const array* target, const expr& offset, const expr& value) const {
  bool is_alone = true;
  walk(loop_.body, [&](const stmt& s) {
    if (array_of(s) != target) return;
    const auto* set = s.as<store>();
    is_alone &=
        set && (same(set->value, value) || are_different_members({.offset = set->offset, .type = set->value->type},
                                                                 {.offset = offset, .type = value->type}));
  });
  return is_alone;
}

// It ends the same, however many of the iterations that pick the element at `offset` run it.
bool idempotent_stores::only_sets_flag(const block& then, const expr& offset) const {
  const auto varying_part = [&](const expr& e) {
    const polynomial whole = polynomial::of(steady(e) ? steady(e) : integer(0));
    polynomial part;
    for (const auto& [unknowns, coefficient] : whole.terms())
      if (!std::ranges::all_of(unknowns, invariance_in(region_))) part.add(unknowns, coefficient);
    return part;
  };
  const auto follows_from_flag = [&](const expr& place) {
    const polynomial ours = varying_part(offset), theirs = varying_part(place);
    if (ours.terms().empty() || theirs.terms().empty()) return region_.is_invariant(place);
    return ours * polynomial(theirs.terms().begin()->second) == theirs * polynomial(ours.terms().begin()->second);
  };
  const std::set<const variable*> results = region_.live_out();
  return std::ranges::all_of(then, [&](const stmt& s) {
    if (const auto* set = s.as<store>())
      return set->target->space == space::global && region_.is_invariant(set->value) &&
             follows_from_flag(set->offset) && has_one_value(set->target, set->offset, set->value);
    const auto* a = s.as<assign>();
    if (!a || known_.is_unsteady(use(a->target))) return false;
    if (results.contains(a->target)) return region_.is_invariant(a->value);
    const int uses = count_uses(then, a->target);
    return uses > 0 && uses == count_uses(loop_.body, a->target);
  });
}

// Whether `read` only decides if its iteration makes a store like `write`, to the element that it reads.
bool idempotent_stores::guards_same_store(const access& read, const access& write) const {
  const auto* choice = read.owner->as<branch>();
  if (!choice || !choice->otherwise.empty() || !only_sets_flag(choice->then, read.offset)) return false;
  return std::ranges::any_of(choice->then, [&](const stmt& s) {
    const auto* set = s.as<store>();
    // A store from elsewhere would stand for this one, but not for the rest of the branch.
    return set && set->target == read.array && set->value->type == read.type && same(set->value, write.stored) &&
           is_same_place(set->offset, read.offset) && (&s == write.owner || choice->then.size() == 1);
  });
}

// A breadth-first search reads `level[v] == depth`, while others do `if (level[u] < 0) level[u] = depth + 1`.
expr idempotent_stores::may_change_comparison(const access& write, const access& read) const {
  const auto around = branch_around_.find(write.owner);
  if (around == branch_around_.end() || !is_integer(read.type) ||
      mentions_any(around->second->condition, assigned_in(around->second->then)))
    return boolean(true);
  const auto with_element = [&](const expr& e, const access& at, const expr& value) {
    return rewrite(e, [&](const expr& part) {
      const bool is_element = part->op == op::load && part->array == at.array && part->type == at.type;
      return is_element && is_same_place(part->operands[0], at.offset) ? value : part;
    });
  };
  const auto may_overwrite = [&](const expr& old) {
    expr test = with_element(around->second->condition, write, old);
    while (test->op == op::logical_and && !region_.is_invariant(test))
      test = test->operands[region_.is_invariant(test->operands[1]) ? 1 : 0];
    return region_.is_invariant(test) ? test : boolean(true);
  };
  expr changes = boolean(false);
  for (const expr* whole : exprs_of(*read.owner)) {
    const expr rest = rewrite(*whole, [&](const expr& e) {
      const auto& x = e->operands;
      for (int side = 0; side < 2 && (e->op == op::equal || e->op == op::not_equal); ++side) {
        const expr& sought = x[1 - side];
        if (!region_.is_invariant(sought) || with_element(x[side], read, sought) != sought) continue;
        changes = either(changes, either(equal(write.stored, sought), may_overwrite(sought)));
        return call(type::boolean, intrinsic::opaque);
      }
      return e;
    });
    if (any_of(rest, [&](const expr& e) { return e->array == read.array; })) return boolean(true);
  }
  return changes;
}

expr idempotent_stores::may_matter(const access& write, const access& read) const {
  if (read.writes || write.type != read.type || !write.stored || !region_.is_invariant(write.stored))
    return boolean(true);
  if (!has_one_value(write.array, write.offset, write.stored)) return boolean(true);
  return guards_same_store(read, write) ? boolean(false) : may_change_comparison(write, read);
}

} // namespace pcc::analysis
