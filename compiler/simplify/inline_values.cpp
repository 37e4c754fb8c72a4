#include "simplify/passes.hpp"

#include <algorithm>
#include <unordered_map>

namespace pcc::simplify {
namespace {

using namespace ir;

constexpr int largest_expression = 200;

class inliner {
public:
  inliner(const region& r, bool loads) : loads_(loads), assignments_(analysis::count_assignments(r.body)) {
    visit(r.body, [&](const expr& e) { ++appearances_[e->variable]; });
    for (const variable* v : r.live_out()) appearances_[v] += 2;
  }

  void run(block& body) {
    waiting_map waiting;
    std::set<const stmt*> moved;
    for (stmt& s : body) {
      for (expr* e : exprs_of(s)) *e = fill(*e, false, waiting, moved);
      for (block* inner : blocks_of(s)) run(*inner);
      const int now = ++clock_;
      const auto* a = s.as<assign>();
      if (changes_memory(s)) changed_at_[nullptr] = now;
      if (const variable* result = result_of(s)) changed_at_[result] = now;
      if (!a) continue;
      changed_at_[a->target] = now;
      if (appearances_[a->target] == 1 && assignments_[a->target] == 1 && node_count(a->value) < largest_expression &&
          (loads_ || !reads_memory(a->value)))
        waiting[a->target] = {&s, now};
    }
    if (moved.empty()) return;
    changed = true;
    block rest;
    for (stmt& s : body)
      if (!moved.contains(&s)) rest.push_back(std::move(s));
    body = std::move(rest);
  }

  bool changed = false;

private:
  using waiting_map = std::unordered_map<const variable*, std::pair<const stmt*, int>>;

  expr fill(const expr& e, bool conditional, const waiting_map& waiting, std::set<const stmt*>& moved) {
    if (const auto found = waiting.find(e->variable); found != waiting.end()) {
      const auto [definition, time] = found->second;
      const expr& value = definition->as<assign>()->value;
      // A load stays where it is sure to happen, which keeps its footprint exact.
      const bool stays = any_of(value, [&, since = time](const expr& part) {
        const bool loads = part->op == op::load || part->op == op::dereference;
        return (loads && conditional) || ((loads || part->variable) && changed_at_[part->variable] >= since);
      });
      if (stays) return e;
      moved.insert(definition);
      return value;
    }
    std::vector<expr> operands;
    for (const expr& operand : e->operands)
      operands.push_back(
          fill(operand, conditional || operands.size() >= analysis::certain_operands(e), waiting, moved));
    return operands == e->operands ? e : with_operands(e, std::move(operands));
  }

  bool loads_;
  std::map<const variable*, int> assignments_;
  std::unordered_map<const variable*, int> appearances_;
  std::unordered_map<const variable*, int> changed_at_; ///< memory is under null
  int clock_ = 0;
};

} // namespace

bool inline_values(region& r, bool loads) {
  inliner pass(r, loads);
  pass.run(r.body);
  return pass.changed;
}

} // namespace pcc::simplify
