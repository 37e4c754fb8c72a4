#include "schedule/loops/offsets.hpp"

#include "ir/polynomial.hpp"

namespace pcc::schedule {
namespace {

constexpr int most_nodes = 100;

class speller {
public:
  explicit speller(const block& body) {
    walk(body, [&](const stmt& s) {
      if (const auto* a = s.as<ir::assign>()) ++assignments_[a->target];
    });
  }

  /// `known` has each variable whose only assignment has been passed, with its formula if it has one.
  void run(block& body, std::map<const variable*, expr> known) const {
    const auto expanded = [&](const expr& e) {
      return rewrite(e, [&](const expr& part) {
        const auto found = known.find(part->variable);
        return found != known.end() && found->second ? found->second : part;
      });
    };
    const auto spelt = [&](const expr& offset) {
      const expr whole = expanded(offset);
      return whole == offset ? offset : ir::polynomial::of(whole).to_expr();
    };
    const auto is_obstacle = [&](const expr& e) {
      if (e->variable) return assignments_.contains(e->variable) && !known.contains(e->variable);
      const bool plain = e->op == op::constant || (e->op >= op::convert && e->op <= op::multiply);
      return !plain || !is_integer(e->type);
    };
    for (stmt& s : body) {
      for (expr* e : exprs_of(s))
        *e = rewrite(*e, [&](const expr& part) {
          return part->op == op::load ? with_operands(part, {spelt(part->operands[0])}) : part;
        });
      if (auto* w = s.as<ir::store>()) w->offset = spelt(w->offset);
      if (auto* u = s.as<ir::atomic_update>()) u->offset = spelt(u->offset);
      for (block* inner : blocks_of(s)) run(*inner, known);
      if (const auto* a = s.as<ir::assign>(); a && assignments_.at(a->target) == 1) {
        const expr formula =
            is_integer(a->target->type) && !any_of(a->value, is_obstacle) ? expanded(a->value) : nullptr;
        known[a->target] = formula && node_count(formula) <= most_nodes ? formula : nullptr;
      }
    }
  }

private:
  std::map<const variable*, int> assignments_;
};

} // namespace

void spell_out_offsets(block& body) { speller(body).run(body, {}); }

} // namespace pcc::schedule
