#include "parallelise/inspect/steering_loads.hpp"

#include "analysis/effects.hpp"
#include "ir/updates.hpp"

#include <algorithm>

namespace pcc::parallelise {
namespace {

using namespace ir;

class steering_finder {
public:
  explicit steering_finder(const block& slice) {
    for (std::size_t known = 0;; known = variables_.size()) {
      loads.clear();
      follow(slice);
      if (variables_.size() == known) break;
    }
  }

  std::vector<expr> loads;

private:
  void steers(const expr& whole) {
    visit(whole, [&](const expr& e) {
      if (e->variable) variables_.insert(e->variable);
      if (e->op == op::load && e->array->space == space::global) loads.push_back(e);
    });
  }

  /// Returns whether it can do harm to evaluate `e` where the loop does not.
  bool follow(const expr& e, bool is_certain) {
    const auto& x = e->operands;
    const bool chooses = e->op == op::select || e->op == op::logical_and || e->op == op::logical_or;
    bool is_risky = false;
    for (std::size_t k = 0; k < x.size(); ++k) {
      const bool is_guarded = chooses && k > 0;
      if (!follow(x[k], is_certain && !is_guarded)) continue;
      is_risky = true;
      if (is_guarded) steers(x[0]);
    }
    if (e->op != op::load && same(without_trap(e), e)) return is_risky;
    for (const expr& operand : x) steers(operand);
    if (std::ranges::any_of(evaluated_, [&](const expr& earlier) { return same(earlier, e); })) return is_risky;
    if (is_certain) evaluated_.push_back(e);
    return true;
  }

  /// Likewise.
  bool follow(const block& body) {
    const std::size_t outer = evaluated_.size();
    bool is_risky = false;
    for (const stmt& s : body) {
      for (const expr* e : exprs_of(s)) is_risky |= follow(*e, true);
      const auto* set = s.as<assign>();
      bool matters = set ? variables_.contains(set->target) : !s.as<branch>();
      for (const block* inner : blocks_of(s)) matters |= follow(*inner);
      if (!matters) continue;
      is_risky = true;
      for (const expr* e : exprs_of(s)) steers(*e);
    }
    evaluated_.resize(outer);
    return is_risky;
  }

  std::set<const variable*> variables_;
  std::vector<expr> evaluated_; ///< the loads and divisions that are sure to have happened
};

} // namespace

std::vector<expr> steering_loads(const block& slice) { return steering_finder(slice).loads; }

expr is_suspect(const expr& load, const analysis::dependences& found, const std::vector<analysis::access>& all) {
  const auto suspect = found.suspects.find(load->array);
  const auto is_it = [&](std::size_t k) { return !all[k].writes && all[k].where.site == load->where.site; };
  return suspect != found.suspects.end() && std::ranges::any_of(suspect->second.accesses, is_it)
             ? suspect->second.condition
             : boolean(false);
}

} // namespace pcc::parallelise
