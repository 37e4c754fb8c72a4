#include "parallelise/reduce/bin_update.hpp"

#include "analysis/conflicts.hpp"
#include "analysis/definitions.hpp"
#include "analysis/liveness.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/single_update.hpp"
#include "parallelise/reduce/speculation.hpp"

#include <algorithm>
#include <numeric>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class bin_matcher {
public:
  bin_matcher(const region& r, const counted_loop& loop, const stmt& place)
      : region_(r), loop_(loop), choice_(*place.as<branch>()), known_(loop.body, true), found_{&place} {
    for (const touch& t : touches_of(loop.body))
      if (t.writes) written_.insert(t.array);
    for (const stmt& s : choice_.then)
      if (const auto* write = s.as<store>(); write && write->target->space == space::global) stores_.push_back(write);
  }

  std::optional<bin_update> match() {
    found_.before = found_.after = boolean(true);
    if (!split(choice_.condition) || !found_.test || !find_members() || !is_safe(found_.after)) return {};
    const bool matches = match_best() || (is_about_bin(found_.test) && match_first());
    if (!matches || sets_only_flags() || constant_of(found_.spoils) == 1) return {};
    find_shape();
    return found_;
  }

private:
  /// The early passes evaluate it more often than the serial loop does.
  bool is_safe(const expr& e) const {
    return !any_of(e, [&](const expr& part) { return may_trap(part, known_, region_); });
  }

  bool match_first() {
    found_.rule.reset();
    found_.shape = {found_.test};
    found_.spoils = with_stores(found_.test);
    return found_.spoils && is_safe(found_.spoils) && has_plain_effects(true);
  }

  /// `x > best`, or `is_empty || x > best`.
  bool match_best() {
    const expr& test = found_.test;
    if (test->op != op::logical_or) return match_best(test, nullptr);
    const expr &a = test->operands[0], &b = test->operands[1];
    return (is_about_bin(a) && match_best(b, a)) || (is_about_bin(b) && match_best(a, b));
  }

  bool match_best(const expr& comparison, const expr& is_empty) {
    const auto rule = found_.rule = contest_in(comparison, [&](const expr& e) { return reads_bin(e); });
    if (!rule || comparison->op == op::logical_and || !is_about_bin(rule->best) || !has_plain_effects(false))
      return false;
    found_.shape = {rule->best, is_empty ? is_empty : boolean(false)};
    const expr candidate = in_full(bare(rule->candidate)), stored = with_stores(rule->best);
    const expr kept = stored ? in_full(stored) : nullptr;
    found_.spoils = is_empty ? with_stores(is_empty) : boolean(false);
    if (!found_.spoils || !is_safe(found_.spoils)) return false;
    // A NaN that gets into a bin wipes out what came before it, or keeps out all that comes after it.
    if (const expr key = bare(rule->candidate); is_float(key->type) && (is_empty || rule->on_nan))
      found_.spoils = either(found_.spoils, call(type::boolean, intrinsic::isnan, {convert(widened(key->type), key)}));
    return candidate && kept && is_same_value(candidate, kept);
  }

  /// `e` in terms that mean the same all through the iteration, or null.
  expr in_full(const expr& e) const {
    const auto is_changed = [&](const expr& part) { return written_.contains(part->array) && !may_be_stored(part); };
    expr whole = known_.expanded(e);
    if (any_of(whole, is_changed)) whole = definitions(loop_.body, false).expanded(e);
    const auto moves = [&](const expr& part) { return part->variable && assigns(choice_.then, part->variable); };
    return any_of(whole, is_changed) || any_of(whole, moves) ? nullptr : with_plain_offsets(whole);
  }

  static access member_of(const store& write) { return {write.target, write.offset, write.value->type}; }

  bool may_be_stored(const expr& e) const {
    return e->op == op::load && std::ranges::any_of(stores_, [&](const store* write) {
             return may_be_same_member({e->array, e->operands[0], e->type}, member_of(*write));
           });
  }
  bool reads_bin(const expr& e) const {
    return any_of(e, [&](const expr& part) { return may_be_stored(part); });
  }

  bool split(const expr& condition) {
    if (!reads_bin(condition)) {
      expr& guard = found_.test ? found_.after : found_.before;
      return guard = both(guard, condition), true;
    }
    if (condition->op == op::logical_and) return split(condition->operands[0]) && split(condition->operands[1]);
    return !std::exchange(found_.test, condition);
  }

  /// The store to the place that `read` loads, or null.
  const store* store_for(const expr& read) const {
    const store* write = *std::ranges::find_if(stores_, [&](const store* each) {
      return may_be_same_member({read->array, read->operands[0], read->type}, member_of(*each));
    });
    const expr ours = in_full(read->operands[0]), theirs = in_full(write->offset);
    const bool is_same = ours && theirs && polynomial::of(ours) == polynomial::of(theirs);
    return is_same && write->value->type == read->type ? write : nullptr;
  }

  /// The terms of an offset that change from bin to bin.
  std::optional<polynomial> bin_of(const expr& offset) const {
    const expr whole = reads_bin(offset) ? nullptr : in_full(offset);
    if (!whole) return {};
    const polynomial all = polynomial::of(whole);
    polynomial changing;
    for (const auto& [unknowns, coefficient] : all.terms())
      if (std::ranges::any_of(unknowns, [&](const expr& e) { return !region_.is_invariant(e); }))
        changing.add(unknowns, coefficient);
    return changing.terms().empty() ? std::nullopt : std::optional(changing);
  }

  bool is_in_bin(const store& write) const {
    const auto ours = bin_of(found_.offset), theirs = bin_of(write.offset);
    return ours && theirs &&
           *ours * polynomial(theirs->terms().begin()->second) == *theirs * polynomial(ours->terms().begin()->second);
  }

  bool find_members() {
    bool is_sound = true;
    visit(found_.test, [&](const expr& e) {
      if (!may_be_stored(e)) return;
      if (!found_.array) found_.array = e->array, found_.offset = e->operands[0];
      const store* write = store_for(e);
      is_sound &=
          write && is_in_bin(*write) && std::ranges::find(region_.globals, e->array, &region::global::array)->address;
      if (write) found_.members.push_back(member_of(*write));
    });
    for (const store* write : stores_) {
      found_.stores.push_back(member_of(*write));
      is_sound &= std::ranges::count_if(stores_, [&](const store* other) {
                    return may_be_same_member({other->target, other->offset, other->value->type}, member_of(*write));
                  }) == 1;
    }
    return is_sound;
  }

  /// An invariant that says how a member's offset follows from the bin's.
  expr relative_to_bin(const expr& offset) const {
    const std::int64_t ours = bin_of(found_.offset).value().terms().begin()->second;
    const std::int64_t theirs = bin_of(offset).value().terms().begin()->second;
    const std::int64_t common = ours < 0 ? -std::gcd(ours, theirs) : std::gcd(ours, theirs);
    const polynomial rest = (polynomial::of(in_full(offset)) * polynomial(ours / common)) -
                            (polynomial::of(in_full(found_.offset)) * polynomial(theirs / common));
    return call(type::i64, intrinsic::opaque, {integer(ours / common), integer(theirs / common), rest.to_expr()});
  }

  /// Adds the effects to the parts of the test that the shape has. A first candidate is the only one that has any.
  void find_shape() {
    std::vector<expr>& shape = found_.shape;
    const std::set<const variable*> results = region_.live_out();
    for (const stmt& s : found_.rule ? choice_.then : block()) {
      if (const auto* write = s.as<store>()) shape.push_back(load(write->value->type, write->target, write->offset));
      else if (results.contains(s.as<assign>()->target))
        shape.push_back(
            call(type::i64, intrinsic::opaque, {integer(s.as<assign>()->target->id), s.as<assign>()->value}));
    }
    for (expr& part : shape)
      part = rewrite(part, [&](const expr& e) {
        return may_be_stored(e) && bin_of(e->operands[0]) ? with_operands(e, {relative_to_bin(e->operands[0])}) : e;
      });
    const auto changes = [&](const expr& e) { return e->variable && !region_.is_invariant(e); };
    if (std::ranges::any_of(shape, [&](const expr& part) { return any_of(part, changes); })) shape.clear();
  }

  /// What `e` would be just after the branch, in values that the condition has, or null.
  expr with_stores(const expr& e) const {
    bool is_known = true;
    const expr changed = rewrite(e, [&](const expr& part) {
      const store* write = may_be_stored(part) ? store_for(part) : nullptr;
      const auto is_inside = [&](const expr& leaf) { return leaf->variable && assigns(choice_.then, leaf->variable); };
      const expr value = !write ? part : any_of(write->value, is_inside) ? in_full(write->value) : write->value;
      is_known &= value != nullptr && (!write || in_full(value) != nullptr);
      return value ? value : part;
    });
    return is_known ? changed : nullptr;
  }

  /// Whether `e` is the same for all the candidates of a bin, as long as none is taken.
  bool is_about_bin(const expr& e) const {
    const auto bin = bin_of(found_.offset);
    const auto& number = bin.value().terms().begin()->first;
    const std::function<bool(const expr&)> is_fixed = [&](const expr& part) {
      if (may_be_stored(part) || (bin->terms().size() == 1 && number.size() == 1 && same(part, number[0]))) return true;
      return part->variable ? region_.is_invariant(part) : std::ranges::all_of(part->operands, is_fixed);
    };
    const expr whole = in_full(e);
    return whole && reads_bin(e) && is_fixed(whole);
  }

  /// `if (!seen[k]) seen[k] = true` needs no winner.
  bool sets_only_flags() const {
    return std::ranges::all_of(choice_.then, [&](const stmt& s) {
      const auto* write = s.as<store>();
      return write ? region_.is_invariant(write->value) && is_in_bin(*write)
                   : region_.is_invariant(s.as<assign>()->value);
    });
  }

  /// Unless it `runs_once` for a bin, only its last run may leave a trace.
  bool has_plain_effects(bool runs_once) const {
    std::map<const variable*, int> reads_outside;
    visit(loop_.body, [&](const expr& e) { ++reads_outside[e->variable]; });
    visit(choice_.then, [&](const expr& e) { --reads_outside[e->variable]; });
    const std::set<const variable*> results = region_.live_out(), inputs = read_before_written(choice_.then);
    return std::ranges::all_of(choice_.then, [&](const stmt& s) {
      if (const auto* write = s.as<store>())
        return write->target->space == space::global && (runs_once || is_in_bin(*write));
      const assign& a = *s.as<assign>();
      const bool is_trace = inputs.contains(a.target) || (results.contains(a.target) && !region_.is_invariant(a.value));
      return reads_outside[a.target] == 0 && (runs_once || !is_trace);
    });
  }

  const region& region_;
  const counted_loop& loop_;
  const branch& choice_;
  definitions known_;
  bin_update found_;
  std::set<const array*> written_;
  std::vector<const store*> stores_;
};

} // namespace

bool may_be_same_member(const touch& a, const access& b) {
  return a.array == b.array && !are_different_members({.offset = a.offset, .type = a.type}, b);
}

std::optional<bin_update> match_bin_update(const region& r, const counted_loop& loop, const stmt& place) {
  return bin_matcher(r, loop, place).match();
}

} // namespace pcc::parallelise
