#include "parallelise/reduce/selection.hpp"
#include "ir/updates.hpp"
#include <algorithm>
#include <numeric>
#include <ranges>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

constexpr std::size_t most_keys = 3;

std::vector<expr> terms_of(const expr& e, op connective) {
  if (e->op != connective) return {e};
  std::vector<expr> terms = terms_of(e->operands[0], connective);
  std::ranges::copy(terms_of(e->operands[1], connective), std::back_inserter(terms));
  return terms;
}

bool is_same_value(const expr& a, const expr& b) {
  // A constant has no conversion to look through.
  if (a->op == op::constant && b->op == op::constant)
    return same(convert(b->type, a), b) && same(convert(a->type, b), a);
  return same(bare(a), bare(b));
}

/// Whether `e` picks one of a few constants.
bool is_three_way(const expr& e) {
  const expr value = bare(e);
  const auto is_outcome = [](const expr& part) { return part->op == op::constant || is_three_way(part); };
  return value->op == op::select && is_outcome(value->operands[1]) && is_outcome(value->operands[2]);
}

/// A condition as a function of how each of the candidate's keys compares with the best one.
class truth_table {
public:
  truth_table(expr condition, const update& u, const running_state& state) : condition_(std::move(condition)) {
    find_keys(condition_, u, state);
  }

  /// Whether the first key that is not equal decides the condition. If so, it fills in `found`.
  bool ranks(selection& found) {
    if (keys_.empty() || keys_.size() > most_keys) return false;
    std::vector<std::size_t> order(keys_.size());
    std::iota(order.begin(), order.end(), 0);
    for (const std::size_t k : order) keys_[k].least = value_if(k, relation::below) == 1;
    found.on_ties = value_if(0, relation::equal) == 1;
    found.on_nan = keys_.size() == 1 && is_float(keys_[0].best->type) && value_if(0, relation::unordered) == 1;
    found.rounds = rounds_;
    do {
      if (!agrees(found, order, 0, std::nullopt)) continue;
      for (const std::size_t k : order) found.keys.push_back(keys_[k]);
      return true;
    } while (std::ranges::next_permutation(order).found);
    return false;
  }

private:
  enum class relation : std::uint8_t { below, equal, above, unordered };
  struct atom {
    std::size_t key = 0;
    int best_side = 0;
  };

  void find_keys(const expr& e, const update& u, const running_state& state) {
    const auto& x = e->operands;
    const bool compares =
        e->op >= op::equal && e->op <= op::less_equal && state.is_read_by(x[0]) != state.is_read_by(x[1]);
    // The result of a three-way comparison is no key, even where a constant candidate makes it known.
    if (compares && !is_three_way(x[0]) && !is_three_way(x[1]) && add_if_key(e, state.is_read_by(x[0]) ? 0 : 1, u))
      return;
    for (const expr& operand : x) find_keys(operand, u, state);
  }

  bool add_if_key(const expr& comparison, int side, const update& u) {
    const expr best = bare(comparison->operands[side]), candidate = comparison->operands[1 - side];
    const expr stored = u.after(best);
    if (!stored) return false;
    const auto is_candidate = [&](const expr& e) {
      return is_same_value(e, candidate) || is_same_value(u.spelled(e), u.spelled(candidate));
    };
    if (!is_candidate(stored)) {
      // Rounding keeps the order of numbers, which truncating an integer does not.
      if (stored->op != op::convert || !is_float(stored->type) || !is_candidate(stored->operands[0])) return false;
      rounds_ = true;
    }
    const auto known = std::ranges::find_if(keys_, [&](const selection::key& k) { return same(k.best, best); });
    atoms_[comparison] = {static_cast<std::size_t>(known - keys_.begin()), side};
    if (known == keys_.end()) keys_.push_back({best, convert(best->type, bare(candidate))});
    return true;
  }

  std::optional<std::int64_t> value() const {
    return constant_of(rewrite(condition_, [&](const expr& e) {
      const auto found = atoms_.find(e);
      if (found == atoms_.end()) return e;
      const relation supposed = supposed_.at(found->second.key);
      const bool ascends = supposed == (found->second.best_side == 1 ? relation::below : relation::above);
      if (e->op == op::not_equal) return boolean(supposed != relation::equal);
      return boolean((ascends && e->op != op::equal) || (supposed == relation::equal && e->op != op::less));
    }));
  }

  /// With all other keys equal.
  std::optional<std::int64_t> value_if(std::size_t key, relation supposed) {
    supposed_.fill(relation::equal);
    supposed_.at(key) = supposed;
    return value();
  }

  /// Tries every relation for the keys from `rank` on. `wins` is set if an earlier key has decided.
  bool agrees(const selection& rule, const std::vector<std::size_t>& order, std::size_t rank,
              std::optional<bool> wins) {
    if (rank == order.size()) return value() == (wins.value_or(rule.on_ties) ? 1 : 0);
    const selection::key& k = keys_[order[rank]];
    // A NaN in a later key would make the order of the candidates matter.
    if (rank > 0 && is_float(k.best->type)) return false;
    return std::ranges::all_of(
        std::array{relation::below, relation::equal, relation::above, relation::unordered}, [&](relation each) {
          if (each == relation::unordered && !is_float(k.best->type)) return true;
          supposed_.at(order[rank]) = each;
          const bool is_better = each == relation::unordered ? rule.on_nan : (each == relation::below) == k.least;
          return agrees(rule, order, rank + 1, wins || each == relation::equal ? wins : is_better);
        });
  }

  expr condition_;
  std::vector<selection::key> keys_;
  std::map<expr, atom, expr_order> atoms_;
  std::array<relation, most_keys> supposed_{};
  bool rounds_ = false;
};

} // namespace

expr selection::is_better(const expr& breaks_tie) const {
  expr wins = breaks_tie;
  for (const key& k : std::views::reverse(keys)) {
    const type t = widened(k.best->type);
    const expr low = convert(t, k.least ? k.candidate : k.best), high = convert(t, k.least ? k.best : k.candidate);
    wins = constant_of(wins) == 1 ? less_equal(low, high) : either(less(low, high), both(equal(low, high), wins));
  }
  return wins;
}

bool selection::ranks_like(const selection& other) const {
  const auto kind = [](const key& k) { return std::pair(k.best->type, k.least); };
  return on_ties == other.on_ties && on_nan == other.on_nan && !is_empty == !other.is_empty &&
         std::ranges::equal(keys, other.keys, {}, kind, kind);
}

update update_of(const branch& choice, const running_state& state, const available_values& before) {
  available_values stored(nullptr, [](const array*) { return true; });
  for (const stmt& s : choice.then) stored.step(s);
  std::map<expr, expr, expr_order> values;
  for (const auto& [place, value] : stored.values()) {
    const auto is_late = [&](const expr& e) { return e->variable && assigns(choice.then, e->variable); };
    if (state.is_place(place) && !any_of(value, is_late)) values[before.expanded(place)] = value;
  }
  const auto after = [=](const expr& e) {
    const expr changed = rewrite(e, [&](const expr& part) {
      const auto found = state.is_place(part) ? values.find(before.expanded(part)) : values.end();
      return found == values.end() ? part : found->second;
    });
    return state.is_read_by(changed) ? nullptr : changed;
  };
  return {choice.condition, after, [=](const expr& e) { return before.expanded(e); }};
}

std::optional<selection> match_selection(const update& u, const running_state& state) {
  selection guarded;
  for (const expr& term : terms_of(u.condition, op::logical_and)) {
    expr& part = state.is_read_by(term) ? guarded.test : guarded.test ? guarded.late_guard : guarded.guard;
    part = part ? both(part, term) : term;
  }
  if (!guarded.test) return std::nullopt;

  // The first attempt has no term for an empty state.
  const std::vector<expr> terms = terms_of(guarded.test, op::logical_or);
  for (std::size_t empty = terms.size() + 1; empty-- > 0;) {
    selection found = guarded;
    expr comparison = boolean(false);
    for (std::size_t k = 0; k < terms.size(); ++k)
      if (k == empty) found.is_empty = terms[k];
      else comparison = either(comparison, terms[k]);
    if (truth_table(comparison, u, state).ranks(found)) return found;
  }
  guarded.is_empty = guarded.test;
  return guarded;
}

} // namespace pcc::parallelise
