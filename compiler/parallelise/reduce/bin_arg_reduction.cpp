#include "parallelise/reduce/bin_arg_reduction.hpp"

#include "analysis/conflicts.hpp"
#include "analysis/liveness.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/bin_update.hpp"
#include "parallelise/reduce/speculation.hpp"
#include "simplify/slice.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <numeric>
#include <pcc/abi.h>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

expr word(std::uint64_t value) { return integer(static_cast<std::int64_t>(value), type::u64); }
expr shifted(const expr& e, int bits) { return binary(op::shift_left, e, integer(bits)); }

/// A u64 that rises with a number that is no NaN. It fits in 32 bits if the number does.
expr rank_of(const expr& number, bool least) {
  const type t = widened(number->type), bits = unsigned_of(t);
  const expr top = integer(static_cast<std::int64_t>(1ULL << ((8 * size_of(t)) - 1)), bits);
  expr rank = convert(t, number);
  if (is_float(t)) {
    // The two zeros are equal.
    const expr all = select(equal(rank, zero(t)), zero(bits), bit_cast(bits, rank));
    rank = binary(op::bit_xor, all, select(less(all, top), top, integer(-1, bits)));
  } else if (is_signed(t)) {
    rank = binary(op::bit_xor, convert(bits, rank), top);
  }
  return convert(type::u64, least ? unary(op::bit_not, rank) : rank);
}

/// The statements and tests for one array of bins. A record has a word for each bin, after one that says whether a
/// candidate has spoilt the selection. The first pass leaves a bin's best rank, and the second 32 bits of rank above a
/// ticket.
class bin_passes {
public:
  bin_passes(region& r, const counted_loop& loop, const bin_updates& rivals, std::size_t number)
      : region_(r), model_(rivals[0]), number_(number), where_(model_.place->where),
        position_(convert(type::u64, use(loop.index))), raised_(record("raised")), earlier_(record("earlier")),
        low_(from_host("low")) {
    for (const bin_update& update : rivals) {
      const polynomial offset = polynomial::of(update.bin.offset);
      for (const auto& [unknowns, coefficient] : offset.terms())
        if (!unknowns.empty()) period = std::gcd(period, coefficient);
      period = std::gcd(period, offset.constant_term() - polynomial::of(model_.bin.offset).constant_term());
    }
    ticket_ = model_.rule.on_ties ? position_ + word(1) : word(UINT32_MAX) - position_;
  }

  bool has_long_key() const { return !model_.rule.keys.empty() && size_of(model_.rule.keys[0].best->type) == 8; }

  expr is_selected(const bin_update& update) const {
    return equal(convert(type::u32, load(type::u64, earlier_, place_of(update), where_)), convert(type::u32, ticket_));
  }

  /// For a candidate that would beat what the bin starts with.
  block enter(const bin_update& update, const expr& pass) const {
    const expr place = place_of(update);
    block head, first, second;
    expr rank = word(0);
    for (const auto& [best, candidate, least] : update.rule.keys) {
      variable* key = region_.symbols->new_variable("key", candidate->type);
      head = {{assign{key, candidate}, where_}};
      rank = rank_of(use(key), least);
    }
    if (has_long_key()) {
      // Rounding may differ between the passes, so no rank has to equal the best.
      first = {raise(place, rank)};
      const expr best = load(type::u64, earlier_, place, where_), reach = word(INT32_MAX);
      rank = select(less(rank, best), reach - minimum(best - rank, reach), reach + minimum(rank - best, reach));
    }
    second = {raise(place, binary(op::bit_or, shifted(rank, 32), ticket_))};
    if (constant_of(update.spoils) != 0) second.push_back(when(update.spoils, {raise(integer(0), word(1))}));
    head.push_back(when(equal(pass, integer(PCC_FIRST_PASS)), std::move(first)));
    head.push_back(when(equal(pass, integer(PCC_SECOND_PASS)), std::move(second)));
    return head;
  }

  std::int64_t period = 0;

private:
  expr place_of(const bin_update& update) const {
    return (update.bin.offset - low_) / integer(period) * integer(8) + integer(8);
  }
  expr member(const std::string& name) const {
    return call_external(type::i64, "bins_" + name, {integer(static_cast<std::int64_t>(number_))});
  }
  expr from_host(const std::string& name) const { return use(region_.on_host(member(name), name)); }
  array* record(const std::string& name) {
    array* made = region_.symbols->new_array(fmt::format("{}_{}", model_.bin.array->name, name), space::global);
    region_.globals.push_back({made, region_.on_host(member(name), made->name, member(name + "_bytes"))});
    return made;
  }

  stmt when(const expr& condition, block then) const { return {branch{condition, std::move(then)}, where_}; }
  stmt raise(const expr& offset, const expr& value) const {
    return {atomic_update{raised_, offset, op::maximum, value}, where_};
  }

  region& region_;
  const bin_update& model_;
  std::size_t number_;
  location where_;
  expr position_, ticket_;
  array *raised_, *earlier_;
  expr low_;
};

/// Whether the early passes see the values that the serial loop does, but for the bins themselves.
bool has_serial_values(const region& r, const block& early, const block& whole,
                       const std::vector<bin_update>& updates) {
  const std::set<const variable*> inputs = read_before_written(early);
  // A variable that has no value before the loop is read first only on a path that is never taken.
  for (const stmt& s : r.body)
    if (const auto* start = s.as<assign>(); start && inputs.contains(start->target) && assigns(whole, start->target))
      return false;
  bool is_sound = !uses_results_of(early, whole);
  auto end = whole.begin();
  for (auto s = whole.begin(); s != whole.end(); ++s) {
    const auto see = [&](const stmt& inner) {
      if (std::ranges::count(updates, &inner, &bin_update::place) != 0) end = std::next(s);
    };
    see(*s);
    for (const block* part : blocks_of(*s)) walk(*part, see);
  }
  const std::vector<touch> reads = touches_of(early);
  for (const touch& write : touches_of({whole.begin(), end})) {
    const auto is_written = [&](const touch& other) { return may_meet(write, other); };
    const auto is_bin = [&](const bin_update& update) { return std::ranges::any_of(update.members, is_written); };
    if (write.writes && write.array->space == space::global && std::ranges::none_of(updates, is_bin))
      is_sound &= std::ranges::none_of(reads, is_written);
  }
  return is_sound;
}

/// Whether one iteration may change what the early passes read for another. The dependence test would miss that, since
/// the last pass reads it only for the selected candidates.
bool may_change_candidates(const region& r, const counted_loop& loop, const block& early,
                           const std::vector<bin_update>& updates) {
  const std::vector<access> all = find_accesses(r, loop).list;
  std::set<int> sites;
  visit(early, [&](const expr& e) {
    if (e->op == op::load) sites.insert(e->where.site);
  });
  return std::ranges::any_of(all, [&](const access& write) {
    if (!write.writes || std::ranges::any_of(updates, [&](const bin_update& update) {
          return std::ranges::any_of(update.members, [&](const touch& member) {
            return may_meet({write.array, write.offset, write.type}, member);
          });
        }))
      return false;
    return std::ranges::any_of(all, [&](const access& read) {
      if (read.writes || read.array != write.array || !sites.contains(read.where.site)) return false;
      const conflict c = find_conflict(write, read, 1, r, true);
      return !c.analysed || constant_of(c.at_level[0]) != 0 || constant_of(c.undecided) != 0;
    });
  });
}

/// The updates that may take several candidates of one iteration into one bin.
std::set<const stmt*> repeated_updates(const block& body, const std::vector<bin_updates>& groups) {
  std::set<const stmt*> in_loops, repeated;
  walk(body, [&](const stmt& s) {
    if (s.as<counted_loop>() || s.as<endless_loop>())
      walk(*blocks_of(s)[0], [&](const stmt& inner) { in_loops.insert(&inner); });
  });
  for (const bin_updates& rivals : groups)
    for (const bin_update& update : rivals)
      if (!update.rule.keys.empty() && (rivals.size() > 1 || in_loops.contains(update.place)))
        repeated.insert(update.place);
  return repeated;
}

/// So that the analyses do not take each variable for one that is assigned in several places.
void rename_variables(block& body, symbols& names) {
  std::map<const variable*, variable*> renamed;
  walk(body, [&](stmt& s) {
    auto* a = s.as<assign>();
    variable** v = a ? &a->target : s.as<counted_loop>() ? &s.as<counted_loop>()->index : nullptr;
    if (v && !renamed.contains(*v)) renamed[*v] = names.new_variable((*v)->name, (*v)->type, (*v)->temporary);
    if (v) *v = renamed[*v];
  });
  rewrite(body, [&](const expr& e) { return renamed.contains(e->variable) ? use(renamed[e->variable]) : e; });
}

} // namespace

bin_arg_reduction arg_reduce_bins(region& r, counted_loop& original) {
  if (!r.is_invariant(original.count) || r.attribute == attribute::independent) return {};
  counted_loop loop = original;
  const std::vector<bin_updates> groups = find_bin_updates(r, loop);
  if (groups.empty()) return {};

  bin_arg_reduction found;
  const expr pass = use(r.on_host(call_external(type::i64, "pass_number"), "pass"));
  found.is_open =
      not_equal(use(r.on_host(call_external(type::i64, "pass_selects_nothing"), "selects_nothing")), integer(0));
  std::map<const stmt*, block> entries;
  std::map<const stmt*, expr> conditions;
  std::vector<bin_update> updates;
  for (const bin_updates& rivals : groups) {
    const bin_passes each(r, loop, rivals, found.arrays.size());
    for (const bin_update& update : rivals) {
      const expr& condition = update.place->as<branch>()->condition;
      entries[update.place] = {{branch{condition, each.enter(update, pass)}, update.place->where}};
      conditions[update.place] =
          both(both(both(update.rule.guard, either(found.is_open, each.is_selected(update))), update.rule.test),
               update.rule.late_guard);
      found.may_be_spoilt |= constant_of(update.spoils) != 0;
      // Rivals for a first candidate may differ in their effects, so that those of two bins can meet.
      const bool are_alike = rivals.size() == 1 || !update.rule.keys.empty();
      std::ranges::copy(are_alike ? update.stores_in_bin : update.members, std::back_inserter(found.decided));
      updates.push_back(update);
    }
    found.arrays.push_back({rivals[0].bin.array, each.period});
    found.needs_first_pass |= each.has_long_key();
    found.explanation.push_back(fmt::format("each bin of '{}' keeps its {} candidate, which the loop finds in a pass "
                                            "of its own",
                                            rivals[0].bin.array->name, rivals[0].rule.keys.empty() ? "first" : "best"));
  }
  block early = simplify::slice_for(loop.body, entries);
  if (!has_serial_values(r, early, loop.body, updates) || may_change_candidates(r, loop, early, updates)) return {};
  rename_variables(early, *r.symbols);
  const speculation speculated(r, loop.body);
  const std::set<const stmt*> repeated = repeated_updates(loop.body, groups);
  bool is_safe = true;
  walk(loop.body, [&](stmt& s) {
    if (!conditions.contains(&s)) return;
    branch& choice = *s.as<branch>();
    const expr tested = std::exchange(choice.condition, conditions.at(&s));
    // The selected iteration also takes its lesser candidates, which the serial loop may have passed over.
    is_safe &= !repeated.contains(&s) || speculated.make_harmless(choice.then, tested);
  });
  if (!is_safe) return {};
  original.body = {{branch{less(pass, integer(PCC_LAST_PASS)), std::move(early), std::move(loop.body)}, r.where}};
  return found;
}

bool bin_arg_reduction::decides(const access& a) const {
  return std::ranges::any_of(decided,
                             [&](const touch& member) { return may_meet({a.array, a.offset, a.type}, member); });
}

void bin_arg_reduction::spare_dependence_tests(dependences& found, const std::vector<access>& all) const {
  for (auto& entry : found.suspects)
    if (std::ranges::all_of(entry.second.accesses, [&](std::size_t k) { return decides(all[k]); }))
      entry.second.condition = both(is_open, entry.second.condition);
}

} // namespace pcc::parallelise
