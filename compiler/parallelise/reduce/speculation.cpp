#include "parallelise/reduce/speculation.hpp"

#include "ir/updates.hpp"
#include "parallelise/reduce/fold.hpp"
#include "parallelise/reduce/single_update.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <ranges>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// The bytes of an array, if they are known.
expr extent_of(const array* a, const region& r) {
  if (a->run_time_bytes) return use(a->run_time_bytes);
  if (a->space != space::global) return integer(std::max(a->bytes, std::ssize(a->data)));
  const variable* address = std::ranges::find(r.globals, a, &region::global::array)->address;
  return address ? r.find_host(address)->extent : nullptr;
}

std::ptrdiff_t assignments_to(const variable* v, const block& side) {
  return std::ranges::count_if(side, [&](const stmt& s) { return s.as<assign>() && s.as<assign>()->target == v; });
}

class speculation {
public:
  speculation(carried_state& state, reductions& found)
      : state_(state), region_(state.region), found_(found), known_(state.body, true) {}

  void run(block& body) {
    for (stmt& s : body) {
      auto* choice = s.as<branch>();
      if (!choice || !is_contest(*choice)) {
        for (block* inner : blocks_of(s)) run(*inner);
        continue;
      }
      for (block* side : blocks_of(s)) {
        if (!changes_a_key(*side, choice->condition)) continue;
        doubt_error_paths(*side, s.where);
        defer_look_ups(*side, s.where);
        const expr tested =
            known_.expanded(with_late_guards(choice->condition, [](const expr&) { return boolean(true); }));
        rewrite(*side, [&](const expr& e) {
          const auto is_this = [&](const expr& part) { return same(part, known_.expanded(e)); };
          const expr safe = harmless(e, known_, region_);
          return safe == e || any_of(tested, is_this) ? e : safe;
        });
      }
      choice->condition = with_late_guards(choice->condition, [&](const expr& guard) {
        return rewrite(guard, [&](const expr& e) { return harmless(e, known_, region_); });
      });
      run(choice->otherwise);
    }
  }

  /// A winner from another place of the search needs that place's look-ups, and no other.
  void cancel_look_ups() {
    walk(state_.body, [&](stmt& s) {
      for (block* side : s.as<branch>() ? blocks_of(s) : std::vector<block*>())
        for (const look_up& each : look_ups_)
          if (assignments_to(each.target, *side) != 0 && assignments_to(each.taken, *side) == 0)
            append(*side, each.cancel);
    });
  }

  block for_host;

private:
  struct look_up {
    const variable *target = nullptr, *taken = nullptr;
    block cancel;
  };

  bool changes_a_key(const block& side, const expr& condition) const {
    return std::ranges::any_of(state_.carried, [&](const variable* v) {
      if (!assigns(side, v)) return false;
      const std::set<const variable*> derived = derived_from(v, state_.body);
      return any_of(condition, [&](const expr& e) { return derived.contains(e->variable); });
    });
  }
  bool is_contest(const branch& s) const {
    return changes_a_key(s.then, s.condition) || changes_a_key(s.otherwise, s.condition);
  }

  /// Changes the guard in `x[i] > best && guard`.
  expr with_late_guards(const expr& condition, const std::function<expr(const expr&)>& change) const {
    if (condition->op != op::logical_and) return condition;
    const expr &first = condition->operands[0], &second = condition->operands[1];
    return both(with_late_guards(first, change), reads_a_key(first) && !reads_a_key(second) ? change(second) : second);
  }
  bool reads_a_key(const expr& e) const {
    return any_of(e, [&](const expr& part) { return part->variable && state_.carried.contains(part->variable); });
  }

  /// Whether the serial loop would get there, only the serial loop can tell.
  void doubt_error_paths(block& side, const location& where) {
    walk(side, [&](stmt& s) {
      if (region_.failure.empty() || !s.as<branch>() || !mentions(s.as<branch>()->condition, region_.failure[0]))
        return;
      variable* doubt = region_.symbols->new_variable("failed", type::boolean);
      const expr other = found_.add(*region_.symbols, doubt, boolean(false), boolean(false));
      found_.combine.push_back({assign{doubt, either(use(doubt), other)}, where});
      found_.faults.emplace_back(
          doubt, fmt::format("a test on line {} fails for a candidate that the search on line {} may or may not take; "
                             "make that test for every candidate, or for the winner after the loop",
                             s.where.line, where.line));
      state_.doubts.insert(doubt);
      s.kind = assign{doubt, boolean(true)};
    });
  }

  /// The host looks after the loop, and any element that the loop stores to may be the same memory.
  bool can_wait(const expr& value) const {
    const auto is_store = [](const touch& t) { return t.writes && t.array->space == space::global; };
    const auto is_element = [](const host_value& uniform) { return uniform.current && uniform.root < 0; };
    return std::ranges::none_of(touches_of(state_.body), is_store) && std::ranges::none_of(region_.host, is_element) &&
           !reads_a_key(value) &&
           !any_of(value, [](const expr& e) { return e->array && e->array->space != space::global; });
  }

  /// With a bare pointer, `label = names[index[i]]` becomes a copy of `i`, and the host looks up the winner's.
  void defer_look_ups(block& side, const location& where) {
    if (!only_assigns(side)) return;
    std::map<variable*, variable*, by_id> copies;
    const auto copy_of = [&](const expr& e) {
      if (!e->variable || region_.is_invariant(e)) return e;
      variable*& copy = copies[e->variable];
      return use(copy = copy ? copy : region_.symbols->new_variable("winner_" + e->variable->name, e->type));
    };
    block deferred;
    for (auto s = side.begin(); s != side.end(); ++s) {
      variable* target = s->as<assign>()->target;
      const expr value = written_out(s->as<assign>()->value, side, s, [](const assign&) { return true; });
      const auto looks_up = [&](const expr& e) { return is_unbounded_look_up(e, known_, region_); };
      const auto moves = [&](const expr& e) { return e->variable && assigns(side, e->variable); };
      if (!state_.results.contains(target) || assignments_to(target, side) != 1 || mentions(state_.body, target) ||
          !any_of(value, looks_up) || !can_wait(value) || any_of(value, moves))
        continue;
      deferred.push_back({assign{target, rewrite(value, copy_of)}, s->where});
      s->as<assign>()->value = zero(target->type);
    }
    if (deferred.empty()) return;
    variable* taken = region_.symbols->new_variable("taken", type::boolean);
    const std::size_t before = side.size();
    side.push_back({assign{taken, boolean(true)}, where});
    for (const auto& [source, copy] : copies) side.push_back({assign{copy, use(source)}, where});
    look_up& made = look_ups_.emplace_back(deferred[0].as<assign>()->target, taken);
    for (const stmt& s : side | std::views::drop(before)) {
      variable* kept = s.as<assign>()->target;
      state_.results.insert(kept);
      made.cancel.push_back({assign{kept, zero(kept->type)}, where});
    }
    remove_unread(side);
    for_host.push_back({branch{use(taken), std::move(deferred)}, where});
  }

  void remove_unread(block& side) const {
    for (std::size_t k = side.size(); k-- > 0;)
      if (variable* v = side[k].as<assign>()->target;
          !state_.results.contains(v) && !state_.doubts.contains(v) && !mentions(state_.body, v))
        side.erase(side.begin() + static_cast<std::ptrdiff_t>(k));
  }

  carried_state& state_;
  region& region_;
  reductions& found_;
  definitions known_;
  std::vector<look_up> look_ups_;
};

} // namespace

bool may_trap(const expr& e, const definitions& known, const region& r) {
  if (e->op == op::divide || e->op == op::remainder) return is_integer(e->type) && !r.is_invariant(e->operands[1]);
  return e->op == op::load && reads_memory(known.expanded(e->operands[0]));
}

bool is_unbounded_look_up(const expr& e, const definitions& known, const region& r) {
  return e->op == op::load && may_trap(e, known, r) && !extent_of(e->array, r);
}

expr harmless(const expr& e, const definitions& known, const region& r) {
  const expr extent = e->op == op::load && may_trap(e, known, r) ? extent_of(e->array, r) : nullptr;
  if (!extent) return without_trap(e);
  const expr& offset = e->operands[0];
  return select(both(less_equal(integer(0), offset), less_equal(offset, extent - integer(size_of(e->type)))), e,
                zero(e->type));
}

block make_winners_harmless(carried_state& state, reductions& found) {
  speculation pass(state, found);
  pass.run(state.body);
  pass.cancel_look_ups();
  return std::move(pass.for_host);
}

block without_doubts(block body, const carried_state& state) {
  const auto fails = [&](const block& side) {
    return std::ranges::any_of(
        side, [&](const stmt& s) { return s.as<assign>() && state.doubts.contains(s.as<assign>()->target); });
  };
  replace_statements(body, [&](stmt& s, block& out) {
    auto* choice = s.as<branch>();
    if (choice && (fails(choice->then) || fails(choice->otherwise)))
      append(out, std::move(fails(choice->then) ? choice->otherwise : choice->then));
    else out.push_back(std::move(s));
  });
  return body;
}

} // namespace pcc::parallelise
