#include "parallelise/reduce/histograms.hpp"
#include "analysis/available_values.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/definitions.hpp"
#include "analysis/dependences.hpp"
#include "ir/memory.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/fold.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Rewrites `t = h[k]; ...; h[k] = t`, where `k` is data and what lies between only folds values into `t`, so that
/// `t` starts afresh and one statement updates the element.
class update_joiner {
public:
  update_joiner(const region& r, const block& whole) : region_(r), whole_(whole), known_(whole, true) {}

  void run(block& body) {
    for (auto s = body.begin(); s != body.end(); ++s) {
      for (block* inner : blocks_of(*s)) run(*inner);
      const auto* a = s->as<assign>();
      if (!a || a->value->op != op::load || a->value->array->space != space::global) continue;
      const expr offset = known_.expanded(a->value->operands[0]);
      if (!reads_memory(offset) && !known_.is_unsteady(offset)) continue;
      const auto last = std::find_if(std::next(s), body.end(), [&](const stmt& later) {
        const auto* write = later.as<store>();
        return write && write->target == a->value->array && write->value->type == a->value->type && !write->unaligned &&
               same(known_.expanded(write->offset), offset);
      });
      if (last != body.end()) join(s, last);
    }
  }

private:
  void join(block::iterator first, block::iterator last) {
    const assign read = *first->as<assign>();
    store& write = *last->as<store>();
    const type t = read.target->type;
    const block part(std::next(first), last);
    const auto meets = [&](const touch& other) { return may_meet(other, {write.target, write.offset, t}); };
    const auto moves = [&](const expr& e) {
      return e->variable && known_.is_unsteady(e) && assigns(part, e->variable);
    };
    const variable_set group = derived_from({read.target}, part);
    if (std::ranges::none_of(group, [&](const variable* v) { return assigns(part, v); }) || size_of(t) < 4 ||
        (is_float(t) && region_.strict_fp) || escapes(part) || std::ranges::any_of(touches_of(part), meets) ||
        any_of(known_.expanded(write.offset), moves))
      return;
    const variable_set seen = read_elsewhere(block(first, std::next(last)), whole_);
    const running_state state = running_state::of(group);
    fold running(t, state, whole_);
    if (std::ranges::any_of(group, [&](variable* v) { return seen.contains(v) || region_.live_out().contains(v); }) ||
        state.is_read_by(write.offset) || !running.only_carries(part) || !running.carries(write.value) ||
        !running.operation || !running.is_sound() || running.skips_nan || running.takes_nan ||
        running.is_real_product())
      return;
    first->as<assign>()->value = neutral(*running.operation, t);
    write.value = running.apply(load(t, write.target, write.offset, read.value->where), write.value);
  }

  const region& region_;
  const block& whole_;
  definitions known_;
};

expr without_identity(const expr& e) {
  if (e->op != op::add || !is_float(e->type)) return e;
  const expr nothing = real(-0.0, e->type);
  return same(e->operands[0], nothing) ? e->operands[1] : same(e->operands[1], nothing) ? e->operands[0] : e;
}

/// `s` as an atomic update, if it only folds a value into an element. `loaded` has the variables that hold elements.
std::optional<stmt> as_atomic_update(const stmt& s, const available_values& loaded, const block& whole,
                                     const region& r) {
  const auto* choice = s.as<branch>();
  const stmt& inner = choice && choice->then.size() == 1 && choice->otherwise.empty() ? choice->then[0] : s;
  const auto* write = inner.as<store>();
  if (!write || write->target->space != space::global || write->unaligned) return std::nullopt;
  const type t = write->value->type;
  const expr element = load(t, write->target, write->offset), spelled = loaded.expanded(element);
  const auto as_element = [&](const expr& e) {
    return (e->variable || e->array == write->target) && same(loaded.expanded(e), spelled) ? element : e;
  };
  const running_state state{[&](const expr& e) { return same(e, element); }};
  const expr value = rewrite(choice ? select(choice->condition, write->value, element) : write->value, as_element);
  if (!state.is_read_by(choice ? rewrite(choice->condition, as_element) : value)) return std::nullopt;
  fold running(t, state, whole);
  if (!running.carries(value) || !running.operation || !running.is_sound() || t == type::f16) return std::nullopt;
  // Where no dependence test would keep its order, it must at least be atomic.
  if (running.is_real_product() && r.attribute != attribute::independent && !r.has_directive) return std::nullopt;

  op o = *running.operation;
  if (running.is_logical()) {
    if (t != type::boolean) return std::nullopt;
    o = o == op::logical_and ? op::bit_and : o == op::logical_or ? op::bit_or : op::bit_xor;
  }
  // What the statement makes of the operation's identity is what it contributes.
  const expr identity = running.skips_nan ? identity_of(o, t) : neutral(o, t);
  const expr contribution =
      rewrite(value, [&](const expr& e) { return state.is_place(e) ? identity : without_identity(e); });
  const bool keeps_nan = is_float(t) && running.compares && !running.takes_nan;
  stmt update{atomic_update{write->target, write->offset, o, contribution, keeps_nan}, inner.where};
  if (!running.takes_nan) return update;
  // An atomic minimum skips a NaN, which this statement stores. A dependence test finds the launches where that
  // happens.
  const stmt stores_it{store{write->target, write->offset, contribution, false, write->name}, inner.where};
  return stmt{branch{call(type::boolean, intrinsic::isnan, {contribution}), {stores_it}, {update}}, s.where};
}

bool is_behind_loaded_pointers(const array* a, const region& r) {
  const auto found = std::ranges::find(r.globals, a, &region::global::array);
  return found != r.globals.end() && !found->address;
}

/// Whether `address` comes from a pointer that each value of `index` loads from another place, as in `rows[i][k]`.
bool follows_own_pointer(const expr& address, variable* index, const region& r) {
  const polynomial sum = polynomial::of(address);
  return std::ranges::any_of(sum.terms(), [&](const auto& term) {
    const expr pointer = term.first.size() == 1 && term.second == 1 ? term.first[0] : nullptr;
    if (!pointer || pointer->op != op::load || pointer->type != type::i64 || pointer->array->space != space::global)
      return false;
    if (!is_behind_loaded_pointers(pointer->array, r)) {
      const auto stride = polynomial::of(pointer->operands[0]).stride_of(index);
      return stride && stride->constant().value_or(0) != 0;
    }
    return follows_own_pointer(pointer->operands[0], index, r);
  });
}

/// Such rows are seldom shared, and a launch finds out when they are, unless it has the program's word for that.
bool walks_own_row(const access& a, const counted_loop& loop, const region& r) {
  if (r.attribute == attribute::independent || !is_behind_loaded_pointers(a.array, r)) return false;
  const expr address = definitions(loop.body, true).expanded(a.offset);
  bool walks = false;
  walk(loop.body, [&](const stmt& s) {
    const auto* inner = s.as<counted_loop>();
    walks = walks || (inner && mentions(address, inner->index));
  });
  return walks && follows_own_pointer(address, loop.index, r);
}

} // namespace

std::set<std::string> find_histograms(const region& r, counted_loop& loop) {
  update_joiner(r, loop.body).run(loop.body);
  const array_set written = written_in(loop.body);
  const auto holds_element = [&](const expr& place, const expr& value) {
    return place->variable && value->array && written.contains(value->array);
  };

  // All become atomic at first. Those that no two iterations share go back to what they were.
  std::map<const stmt*, std::pair<stmt*, stmt>> originals;
  const block whole = loop.body;
  available_values(holds_element, [](const array*) {
    return true;
  }).walk(loop.body, [&](stmt& s, const available_values& loaded) {
    const auto update = as_atomic_update(s, loaded, whole, r);
    if (!update) return;
    stmt original = std::exchange(s, *update);
    originals[s.as<branch>() ? s.as<branch>()->otherwise.data() : &s] = {&s, std::move(original)};
  });
  if (originals.empty()) return {};
  std::vector<access> updates = find_accesses(r, loop).list;
  std::erase_if(
      updates, [&](const access& a) { return !a.atomic || !originals.contains(a.owner) || walks_own_row(a, loop, r); });
  // Updates that keep a NaN do not commute with those that replace it.
  std::set<const array*> replace_nan;
  const auto keeps_nan = [](const access& a) { return a.owner->as<atomic_update>()->keeps_nan; };
  for (const access& a : updates)
    if ((a.atomic == op::minimum || a.atomic == op::maximum) && !keeps_nan(a)) replace_nan.insert(a.array);
  std::erase_if(updates, [&](const access& a) { return keeps_nan(a) && replace_nan.contains(a.array); });
  std::set<std::string> names;
  for (const access& a : updates) {
    const auto meets = [&](const access& b) {
      if (a.array != b.array || a.atomic != b.atomic) return false;
      const conflict c = find_conflict(a, b, 1, r, updates.size() < 20 || &a == &b);
      return !c.analysed || constant_of(c.at_level[0]) != 0;
    };
    if (std::ranges::none_of(updates, meets)) continue;
    originals.erase(a.owner);
    names.insert(a.array->name);
  }
  for (auto& [owner, original] : originals) *original.first = std::move(original.second);
  return names;
}

} // namespace pcc::parallelise
