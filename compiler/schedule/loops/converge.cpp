#include "schedule/loops/converge.hpp"

#include <pcc/abi.h>

namespace pcc::schedule {
namespace {

/// Finds the values and the statements on which the work-items of a group may disagree.
class divergence {
public:
  divergence(const work_groups& w, bool on_host)
      : varying(w.local_id.begin(), w.local_id.end()), unsteady_(written_in(w.body)), on_host_(on_host) {
    // Without a race, work-items that read one address between the same barriers get one value.
    if (!on_host) std::erase_if(unsteady_, [](const array* a) { return a->space != ir::space::thread; });
    for (std::size_t known = 0; known != varying.size() + divergent_.size();) {
      known = varying.size() + divergent_.size();
      run(w.body, false);
    }
  }

  /// Whether some work-items may get to `s` while others do not.
  bool is_divergent(const stmt& s) const { return divergent_.contains(&s); }

  /// Whether the whole group cannot evaluate the expressions of `s` as one.
  bool differs(const stmt& s) const {
    const auto may_trap = [](const expr& e) {
      return e->op == op::load || ((e->op == op::divide || e->op == op::remainder) && !constant_of(e->operands[1]));
    };
    return std::ranges::any_of(exprs_of(s), [&](const expr* e) {
      return mentions_any(*e, varying) || reads_any(*e, unsteady_) || (is_divergent(s) && any_of(*e, may_trap));
    });
  }

  /// Whether the group must go through `s` together: it waits there, or leaves it as one.
  bool is_common(const stmt& s) const {
    std::set<int> inside;
    bool leaves = false;
    const auto see = [&](const stmt& part) {
      if (const auto* inner = part.as<ir::scope>()) inside.insert(inner->label);
      if (const auto* jump = part.as<ir::leave>()) leaves |= !inside.contains(jump->label) && !is_divergent(part);
    };
    see(s);
    for (const block* inner : blocks_of(s)) walk(*inner, see);
    return leaves || synchronises(s);
  }

  variable_set varying;

private:
  void run(const block& body, bool divergent) {
    for (const stmt& s : body) {
      if (divergent || !left_.empty()) divergent_.insert(&s);
      const bool split = is_divergent(s) || differs(s);
      if (const auto* a = s.as<ir::assign>(); a && split) varying.insert(a->target);
      if (variable* result = result_of(s)) varying.insert(result);
      if (const auto* jump = s.as<ir::leave>(); jump && split) left_.insert(jump->label);

      const auto* counted = s.as<ir::counted_loop>();
      for (int round = counted || s.as<ir::endless_loop>() ? 0 : 1; round < 2; ++round) {
        const std::size_t before = left_.size();
        for (const block* inner : blocks_of(s)) run(*inner, divergent || differs(s));
        if (left_.size() == before) break;
      }
      if (const auto* inner = s.as<ir::scope>()) left_.erase(inner->label);
      if (counted && (differs(s) || (escapes(counted->body) && is_divergent(counted->body.front()))))
        varying.insert(counted->index);
      if (on_host_ && !blocks_of(s).empty() && !is_common(s)) {
        variable_set assigned = assigned_in({s});
        if (!written_in({s}).empty() || escapes(s) || intersects(assigned, varying)) varying.merge(assigned);
      }
    }
  }

  array_set unsteady_;
  bool on_host_;
  std::set<const stmt*> divergent_;
  std::set<int> left_; ///< the labels of the scopes that some work-items may have left
};

class converger {
public:
  converger(context& c, const work_groups& w, expr item, bool on_host)
      : found(w, on_host), context_(&c), item_(std::move(item)), on_host_(on_host),
        absent_(c.new_variable("absent", type::i32)) {
    found.varying.insert(absent_);
  }

  block run(const block& body) {
    block out = rewritten(body);
    return mentions(out, absent_) ? sequence(become(0), std::move(out)) : out;
  }

  divergence found;

private:
  // A work-item is absent until the end of the scope whose label `absent_` holds, or present if that is 0.
  expr is(int label) const { return equal(use(absent_), integer(label, type::i32)); }
  stmt become(int label) const { return set(absent_, integer(label, type::i32)); }
  block if_present(block body) const { return when(is(0), std::move(body)); }
  block come_back(int label) const { return when(is(label), {become(0)}); }
  int new_label() const { return context_->kernel.symbols->new_label(); }

  variable* new_varying(std::string name, type t) {
    return *found.varying.insert(context_->new_variable(std::move(name), t)).first;
  }

  block rewritten(const block& body) {
    block out;
    for (auto s = body.begin(); s != body.end();) {
      if (found.is_common(*s)) {
        append(out, common(*s++));
      } else if (!found.is_divergent(*s) && !escapes(*s)) {
        out.push_back(*s++);
      } else {
        const auto end = std::find_if(s, body.end(), [&](const stmt& next) { return found.is_common(next); });
        const block own = with_exits_noted({s, end});
        append(out, found.is_divergent(*s) ? if_present(own) : own);
        s = end;
      }
    }
    return out;
  }

  /// A work-item that would leave `body` skips the rest of it, and becomes absent.
  block with_exits_noted(block body) {
    if (!escapes(body)) return body;
    std::set<int> inside;
    walk(body, [&](const stmt& s) {
      if (const auto* inner = s.as<ir::scope>()) inside.insert(inner->label);
    });
    const int end = new_label();
    replace_statements(body, [&](stmt& s, block& out) {
      if (auto* jump = s.as<ir::leave>(); jump && !inside.contains(jump->label)) {
        noted_.insert(jump->label);
        out.push_back(become(std::exchange(jump->label, end)));
      }
      out.push_back(std::move(s));
    });
    return {{ir::scope{end, std::move(body)}}};
  }

  block common(const stmt& s) {
    if (const auto* exchange = s.as<ir::shuffle>()) return shuffle(*exchange, found.is_divergent(s));
    if (const auto* choice = s.as<ir::branch>(); choice && found.differs(s)) return both_sides(*choice);
    if (const auto* loop = s.as<ir::counted_loop>(); loop && found.varying.contains(loop->index)) {
      variable* count = new_varying("count", type::i64);
      const int end = new_label();
      const block body = sequence(rewritten(loop->body), set(loop->index, use(loop->index) + 1));
      return sequence(
          if_present({set(count, loop->count)}), set(loop->index, integer(0)),
          while_any_present(when(both(is(0), less_equal(use(count), use(loop->index))), {become(end)}), body),
          come_back(end));
    }
    if (const auto* loop = s.as<ir::endless_loop>(); loop && found.is_divergent(loop->body.front()))
      return while_any_present({}, rewritten(loop->body));
    stmt copy = s;
    for (std::size_t k = 0; k < blocks_of(s).size(); ++k) *blocks_of(copy)[k] = rewritten(*blocks_of(s)[k]);
    const auto* inner = s.as<ir::scope>();
    return inner && noted_.contains(inner->label) ? sequence(copy, come_back(inner->label)) : block{copy};
  }

  block both_sides(const ir::branch& s) {
    const int first = new_label(), second = new_label();
    const block to_first = sequence(when(both(is(0), negation(s.condition)), {become(first)}), rewritten(s.then));
    if (s.otherwise.empty()) return sequence(to_first, come_back(first));
    return sequence(to_first, if_present({become(second)}), come_back(first), rewritten(s.otherwise),
                    come_back(second));
  }

  block while_any_present(block test, block body) {
    if (!votes_) votes_ = context_->new_array("votes", ir::space::local, type::i32, 1);
    const int end = new_label();
    const auto vote = [&](int value) { return set_element(votes_, integer(0), integer(value, type::i32)); };
    const stmt wait{ir::barrier{}};
    block iteration =
        sequence(std::move(test), wait, when(is_zero(item_), {vote(0)}), wait, if_present({vote(1)}), wait,
                 when(is_zero(element(type::i32, votes_, integer(0))), {{ir::leave{end}}}), std::move(body));
    return {{ir::scope{end, {{ir::endless_loop{std::move(iteration)}}}}}};
  }

  block shuffle(const ir::shuffle& s, bool divergent) {
    const type t = s.value->type;
    const auto guarded = [&](const expr& e) { return divergent ? select(is(0), e, ir::zero(e->type)) : e; };
    variable* theirs = divergent ? new_varying("theirs", t) : s.result;
    array* slots = context_->kernel.grid.value().sub_group_slots;
    const expr first = binary(op::bit_and, item_, integer(-PCC_SUB_GROUP_SIZE));
    const stmt wait{ir::barrier{}};
    block exchange{set_element(slots, item_, guarded(s.value)), wait,
                   set(theirs, element(t, slots, first + convert(type::i64, guarded(s.lane)))), wait};
    if (!on_host_)
      exchange = when(at_least(power_of_two(built_in(intrinsic::shuffle_levels)), PCC_SUB_GROUP_SIZE),
                      {{ir::shuffle{theirs, guarded(s.value), guarded(s.lane)}}}, std::move(exchange));
    return divergent ? sequence(exchange, if_present({set(s.result, use(theirs))})) : exchange;
  }

  context* context_;
  expr item_;
  bool on_host_;
  variable* absent_;
  array* votes_ = nullptr;
  std::set<int> noted_;
};

} // namespace

bool synchronises(const stmt& s) {
  if (const auto* wait = s.as<ir::barrier>()) return wait->role != ir::barrier::role::fence;
  return s.as<ir::shuffle>() || std::ranges::any_of(blocks_of(s), [](const block* inner) {
           return std::ranges::any_of(*inner, synchronises);
         });
}

converged converge(context& c, work_groups w, const expr& item, bool on_host) {
  w.body = stopping_together(c, std::move(w.body), item);
  converger pass(c, w, item, on_host);
  block body = pass.run(w.body);
  return {std::move(body), std::move(pass.found.varying)};
}

} // namespace pcc::schedule
