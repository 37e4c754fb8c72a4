#include "parallelise/reduce/histograms.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/definitions.hpp"
#include "analysis/dependences.hpp"
#include "ir/memory.hpp"
#include "parallelise/reduce/fold.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Unlike that of an atomic update, the neutral value of a comparison is no NaN.
expr neutral(op o, type t) {
  const double infinity = std::numeric_limits<double>::infinity();
  const int bits = (8 * size_of(t)) - (is_signed(t) ? 1 : 0);
  const auto greatest = static_cast<std::int64_t>(~0ULL >> (64 - bits));
  switch (o) {
  case op::multiply: return convert(t, integer(1));
  case op::minimum: return is_float(t) ? real(infinity, t) : integer(greatest, t);
  case op::maximum: return is_float(t) ? real(-infinity, t) : integer(is_signed(t) ? ~greatest : 0, t);
  case op::bit_and: return integer(-1, t);
  default: return is_float(t) ? real(-0.0, t) : zero(t);
  }
}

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
    block part(std::next(first), last);
    const auto meets = [&](const touch& other) {
      return other.array == write.target &&
             !are_different_members({.offset = other.offset, .type = other.type}, {.offset = write.offset, .type = t});
    };
    const auto moves = [&](const expr& e) {
      return e->variable && known_.is_unsteady(e) && assigns(part, e->variable);
    };
    const std::set<const variable*> group = derived_from(read.target, part);
    if (std::ranges::none_of(group, [&](const variable* v) { return assigns(part, v); }) || size_of(t) < 4 ||
        (is_float(t) && region_.strict_fp) || escapes(part) || std::ranges::any_of(touches_of(part), meets) ||
        any_of(known_.expanded(write.offset), moves))
      return;

    fold running(t, [&](const expr& e) { return group.contains(e->variable); }, whole_);
    int uses_elsewhere = 0;
    visit(whole_, [&](const expr& e) { uses_elsewhere += group.contains(e->variable) ? 1 : 0; });
    visit(block(first, std::next(last)), [&](const expr& e) { uses_elsewhere -= group.contains(e->variable) ? 1 : 0; });
    const auto is_result = [&](const variable* v) { return group.contains(v); };
    if (uses_elsewhere != 0 || std::ranges::any_of(region_.live_out(), is_result) || running.is_tainted(write.offset) ||
        !running.only_carries(part, group) || !running.carries(write.value) || !running.operation ||
        !running.is_sound() || running.skips_nan)
      return;
    std::ranges::move(part, std::next(first));
    first->as<assign>()->value = neutral(*running.operation, t);
    write.value =
        running.apply(*running.operation, load(t, write.target, write.offset, read.value->where), write.value);
  }

  const region& region_;
  const block& whole_;
  definitions known_;
};

/// Finds the statements that only apply an associative operation to an element, and makes atomic updates of them.
class update_finder {
public:
  update_finder(const block& whole, std::function<bool(int)> wanted) : whole_(whole), wanted_(std::move(wanted)) {}

  void run(block& body, std::map<const variable*, expr> loaded = {}) {
    for (stmt& s : body) {
      if (const auto update = match(s, loaded); update && wanted_(count_++)) {
        s = *update;
        numbers[s.as<branch>() ? &s.as<branch>()->otherwise[0] : &s] = count_ - 1;
      } else
        for (block* inner : blocks_of(s)) run(*inner, s.as<branch>() ? loaded : decltype(loaded)());
      const auto forget = [&](const stmt& done) {
        const auto* a = done.as<assign>();
        if (const auto* write = done.as<store>()) overwrite(loaded, write->target, write->offset, write->value->type);
        if (const auto* update = done.as<atomic_update>())
          overwrite(loaded, update->target, update->offset, update->value->type);
        if (a)
          std::erase_if(
              loaded, [&](const auto& entry) { return entry.first == a->target || mentions(entry.second, a->target); });
      };
      forget(s);
      for (const block* inner : blocks_of(std::as_const(s))) walk(*inner, forget);
      if (const auto* a = s.as<assign>(); a && a->value->op == op::load && !mentions(a->value, a->target))
        loaded[a->target] = a->value;
    }
  }

  std::map<const stmt*, int> numbers;

private:
  static void overwrite(std::map<const variable*, expr>& loaded, array* target, const expr& offset, type t) {
    std::erase_if(loaded, [&](const auto& entry) {
      const expr& read = entry.second;
      return read->array == target &&
             !are_different_members({.offset = offset, .type = t}, {.offset = read->operands[0], .type = read->type});
    });
  }

  std::optional<stmt> match(const stmt& s, const std::map<const variable*, expr>& loaded) const {
    const auto* choice = s.as<branch>();
    const stmt& inner = choice && choice->then.size() == 1 && choice->otherwise.empty() ? choice->then[0] : s;
    const auto* write = inner.as<store>();
    if (!write || write->target->space != space::global || write->unaligned) return std::nullopt;
    const type t = write->value->type;
    const expr element = load(t, write->target, write->offset);
    const auto is_element = [&](const expr& e) { return same(e, element); };
    const auto expanded = [&](const expr& e) {
      return rewrite(e, [&](const expr& part) {
        const auto found = loaded.find(part->variable);
        return found != loaded.end() && is_element(found->second) ? found->second : part;
      });
    };
    fold running(t, is_element, whole_);
    running.may_take_nan = true;
    const expr value = expanded(write->value), condition = choice ? expanded(choice->condition) : nullptr;
    if (!running.is_tainted(choice ? condition : value)) return std::nullopt;
    const bool carries = choice ? running.carries(condition, value, element) : running.carries(value);
    if (!carries || !running.operation || !running.is_sound() || t == type::f16) return std::nullopt;

    op o = *running.operation;
    if (o == op::logical_and || o == op::logical_or || o == op::not_equal) {
      if (t != type::boolean) return std::nullopt;
      o = o == op::logical_and ? op::bit_and : o == op::logical_or ? op::bit_or : op::bit_xor;
    }
    // What the statement makes of the operation's identity is what it contributes.
    const expr whole = choice ? select(condition, value, element) : value;
    const expr contribution =
        rewrite(whole, [&](const expr& e) { return is_element(e) ? neutral(o, t) : without_identity(e); });
    stmt update{atomic_update{write->target, write->offset, o, contribution}, inner.where};
    if (!running.takes_nan) return update;
    // An atomic minimum skips a NaN, which this statement stores. A dependence test finds the launches in which that
    // happens.
    const stmt stores_it{store{write->target, write->offset, contribution, false, write->name}, inner.where};
    return stmt{branch{call(type::boolean, intrinsic::isnan, {contribution}), {stores_it}, {update}}, s.where};
  }

  static expr without_identity(const expr& e) {
    if (e->op != op::add || !is_float(e->type)) return e;
    const expr nothing = real(-0.0, e->type);
    return same(e->operands[0], nothing) ? e->operands[1] : same(e->operands[1], nothing) ? e->operands[0] : e;
  }

  const block& whole_;
  std::function<bool(int)> wanted_;
  int count_ = 0;
};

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
  counted_loop trial = loop;
  update_finder all(loop.body, [](int) { return true; });
  all.run(trial.body);
  if (all.numbers.empty()) return {};

  std::vector<access> updates = find_accesses(r, trial).list;
  // Those that the program made atomic itself have no number.
  std::erase_if(updates, [&](const access& a) {
    return !a.atomic || !all.numbers.contains(a.owner) || walks_own_row(a, trial, r);
  });
  std::set<int> shared;
  std::set<std::string> names;
  for (const access& a : updates)
    for (const access& b : updates) {
      if (a.array != b.array || a.atomic != b.atomic || shared.contains(all.numbers.at(a.owner))) continue;
      const conflict c = find_conflict(a, b, 1, r, updates.size() < 20 || &a == &b);
      if (c.analysed && constant_of(c.at_level[0]) == 0) continue;
      shared.insert(all.numbers.at(a.owner));
      names.insert(a.array->name);
    }
  const block original = loop.body;
  update_finder(original, [&](int number) { return shared.contains(number); }).run(loop.body);
  return names;
}

} // namespace pcc::parallelise
