#include "analysis/alternatives.hpp"

#include "analysis/effects.hpp"
#include "analysis/index_arithmetic.hpp"

#include <algorithm>
#include <deque>
#include <utility>

namespace pcc::analysis {
namespace {

using namespace ir;

/// Each launch measures every case.
constexpr std::size_t most_cases = 64, most_cases_in_loop = 256;

/// Writes offsets out in terms of loop indices and host values, with a `select` where paths meet. All else, such as a
/// load, becomes a new unknown each time that it is evaluated.
class offset_expander {
public:
  offset_expander(const region& r, const std::vector<access>& all) : region_(r), all_(all) {
    for (std::size_t k = 0; k < all.size(); ++k)
      if (!is_affine(all[k], r)) wanted_.emplace(all[k].owner, k);
  }

  std::map<std::size_t, expr> run(const counted_loop& loop) {
    if (!wanted_.empty()) repeat(loop.body, loop.index);
    return std::move(offsets_);
  }

private:
  using value_map = std::map<const variable*, expr, by_id>;

  expr unknown(type t) { return use(&unknowns_.emplace_back("unknown", t, -1 - static_cast<int>(unknowns_.size()))); }

  expr expanded(const expr& e) {
    if (region_.is_invariant(e)) return e;
    if (e->variable && values_.contains(e->variable)) return values_[e->variable];
    if (e->variable || e->array || e->op == op::call || is_float(e->type)) return unknown(e->type);
    std::vector<expr> operands = e->operands;
    for (expr& operand : operands) operand = expanded(operand);
    return with_operands(e, std::move(operands));
  }

  void set(const variable* v, expr value) {
    constexpr int largest_value = 200;
    if (is_float(v->type) || node_count(value) > largest_value) values_.erase(v);
    else values_[v] = std::move(value);
  }

  /// The present path meets one that was taken if `condition` held.
  void merge(const expr& condition, const value_map& other) {
    for (auto& [v, value] : std::exchange(values_, {}))
      if (const auto found = other.find(v); found != other.end())
        set(v, found->second == value ? value : select(condition, found->second, value));
  }

  void repeat(const block& body, variable* index) {
    variable_set changing = assigned_in(body);
    if (index) changing.insert(index);
    const auto forget = [&](value_map& values) {
      for (const variable* v : changing) values.erase(v);
    };
    forget(values_);
    if (index) values_[index] = use(index);
    follow(body);
    forget(values_);
    for (auto& exit : exits_) forget(exit.second);
  }

  void follow(const block& body) {
    for (const stmt& s : body) {
      for (auto [each, end] = wanted_.equal_range(&s); each != end; ++each)
        offsets_[each->second] = expanded(all_[each->second].offset);
      if (const variable* result = result_of(s)) values_.erase(result);
      if (const auto* a = s.as<assign>()) set(a->target, expanded(a->value));
      if (const auto* loop = s.as<counted_loop>()) repeat(loop->body, loop->index);
      if (const auto* loop = s.as<endless_loop>()) repeat(loop->body, nullptr);
      if (const auto* jump = s.as<leave>()) exits_.emplace(jump->label, values_);
      if (const auto* choice = s.as<branch>()) {
        const expr condition = expanded(choice->condition);
        value_map other = values_;
        follow(choice->then);
        std::swap(values_, other);
        follow(choice->otherwise);
        merge(condition, other);
      }
      if (const auto* inner = s.as<scope>()) {
        follow(inner->body);
        while (const auto exit = exits_.extract(inner->label)) merge(unknown(type::boolean), exit.mapped());
      }
    }
  }

  const region& region_;
  const std::vector<access>& all_;
  std::multimap<const stmt*, std::size_t> wanted_;
  std::map<std::size_t, expr> offsets_;
  std::deque<variable> unknowns_;
  value_map values_;
  std::multimap<int, value_map> exits_; ///< by the labels that they go to
};

/// The first test, minimum or maximum that `e` evaluates, outside the parts that the host can compute whole. Or null.
expr first_pick(const expr& e, const region& r) {
  if (r.is_invariant(e)) return nullptr;
  const bool chooses = certain_operands(e) < e->operands.size();
  if (chooses && r.is_invariant(e->operands[0]) && !constant_of(e->operands[0])) return e->operands[0];
  for (const expr& operand : e->operands)
    if (expr found = first_pick(operand, r)) return found;
  return e->type == type::boolean || e->op == op::minimum || e->op == op::maximum ? e : nullptr;
}

/// Adds the cases of `offset`. False if one is not affine, or they are too many.
bool add_cases(const expr& offset, const domain& in, const region& r, alternatives& found) {
  const expr pick = first_pick(offset, r);
  if (!pick) {
    found.cases.push_back({index_arithmetic(r, in, {}, found.assumptions).value(offset), in});
    return found.cases.size() <= most_cases && affine_of(found.cases.back().offset, in, r);
  }
  const bool is_test = pick->type == type::boolean && pick->op != op::minimum && pick->op != op::maximum;
  const auto& x = pick->operands;
  const expr test = is_test ? pick : pick->op == op::minimum ? less(x[0], x[1]) : less(x[1], x[0]);
  return std::ranges::all_of(std::array{true, false}, [&](bool holds) {
    domain inside = in;
    const expr guard = index_arithmetic(r, in, {}, found.assumptions).condition(holds ? test : negation(test));
    if (guard) inside.guards.push_back(guard);
    else inside.exact = false;
    const expr picked = is_test ? boolean(holds) : x[holds ? 0 : 1];
    return add_cases(rewrite(offset, [&](const expr& e) { return same(e, pick) ? picked : e; }), inside, r, found);
  });
}

} // namespace

std::map<std::size_t, alternatives> find_alternatives(const region& r, const counted_loop& loop,
                                                      const std::vector<access>& all) {
  std::map<std::size_t, alternatives> found;
  std::size_t cases = 0;
  offset_expander expander(r, all);
  for (const auto& [k, offset] : expander.run(loop)) {
    alternatives own;
    if (!add_cases(offset, all[k].domain, r, own)) continue;
    cases += own.cases.size();
    if (cases > most_cases_in_loop) return {};
    found[k] = std::move(own);
  }
  return found;
}

} // namespace pcc::analysis
