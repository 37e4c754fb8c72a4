#include "parallelise/speculate/aborts.hpp"

#include "analysis/effects.hpp"

#include <algorithm>
#include <utility>

namespace pcc::parallelise {

using namespace ir;

namespace {

/// An object that an iteration makes has one of a few classes, whatever others the program has.
class vtable_comparer {
public:
  explicit vtable_comparer(region& r) : region_(r) {
    walk(r.body, [&](const stmt& s) {
      for (const variable* v : defined_by(s)) values_.emplace(v, s.as<assign>() ? s.as<assign>()->value : nullptr);
    });
  }

  bool run() {
    bool changed = false;
    rewrite(region_.body, [&](const expr& e) {
      if ((e->op != op::equal && e->op != op::not_equal) || !analysis::is_vtable(region_, e->operands[1])) return e;
      std::set<const variable*> seen;
      return may_be(e->operands[0], e->operands[1], seen) ? e : (changed = true, boolean(e->op == op::not_equal));
    });
    return changed;
  }

private:
  bool may_be(const expr& e, const expr& vtable, std::set<const variable*>& seen) const {
    if (!e || analysis::is_vtable(region_, e)) return !e || same(e, vtable);
    if (e->op == op::select) return may_be(e->operands[1], vtable, seen) || may_be(e->operands[2], vtable, seen);
    if (!values_.contains(e->variable)) return true;
    const auto [first, end] = values_.equal_range(e->variable);
    return seen.insert(e->variable).second &&
           std::any_of(first, end, [&](const auto& each) { return may_be(each.second, vtable, seen); });
  }

  region& region_;
  std::multimap<const variable*, expr> values_; ///< null for what is not an assignment
};

/// `reached` holds the conditions around `body` that the host knows.
bool hoist_from(block& body, const expr& reached, region& r, analysis::dependences& out) {
  bool changed = false;
  for (stmt& s : body) {
    auto* choice = s.as<branch>();
    const bool is_uniform = choice && r.is_invariant(choice->condition);
    for (block* side : blocks_of(s)) {
      const expr taken = !is_uniform
                             ? reached
                             : both(reached, side == &choice->then ? choice->condition : negation(choice->condition));
      const auto reason = is_uniform ? analysis::abort_in(r, *side) : std::nullopt;
      // A stack or an arena grows when an iteration asks for more.
      if (!reason || reason == abort_reason::arena_overflow || reason == abort_reason::stack_overflow) {
        changed |= hoist_from(*side, taken, r, out);
        continue;
      }
      out.limits.push_back({use(r.on_host(taken, "aborts")), 0, table::text_of(*reason), true});
      choice->condition = boolean(side != &choice->then);
      return true;
    }
  }
  return changed;
}

/// Moves the assignments that start `body`, as that of a loop's variable does, into the statement that ends it.
void sink_assignments(block& body, const std::function<bool(const assign&)>& may_move) {
  const auto is_in_place = [&](const stmt& s) {
    const auto* a = s.as<assign>();
    const auto uses_it = [&](const expr* e) { return mentions(*e, a->target); };
    return !a || !may_move(*a) || std::ranges::any_of(exprs_of(std::as_const(body.back())), uses_it);
  };
  if (body.empty() || !(body.back().as<counted_loop>() || body.back().as<scope>()) ||
      std::any_of(body.begin(), std::prev(body.end()), is_in_place))
    return;
  block& inner = *blocks_of(body.back())[0];
  inner.insert(inner.begin(), body.begin(), std::prev(body.end()));
  body.erase(body.begin(), std::prev(body.end()));
}

} // namespace

variable* failure_variable(region& r, std::size_t number) {
  while (r.failure.size() <= number) {
    const char* name = r.failure.empty() ? "error_path" : r.failure.size() == 1 ? "error_position" : "error_argument";
    r.failure.push_back(r.symbols->new_variable(name, type::i64));
  }
  return r.failure[number];
}

block take_error_path(region& r, std::int64_t number, const std::vector<expr>& arguments, int iteration,
                      const location& where) {
  std::vector<expr> values{integer(number), use(r.position)};
  values.insert(values.end(), arguments.begin(), arguments.end());
  block record;
  for (std::size_t k = 0; k < values.size(); ++k) record.push_back({assign{failure_variable(r, k), values[k]}, where});
  return {{branch{equal(use(r.failure[0]), integer(0)), std::move(record)}, where}, {leave{iteration}, where}};
}

block abort_iteration(region& r, abort_reason reason, const expr& argument, int iteration, const location& where) {
  return take_error_path(r, -static_cast<std::int64_t>(reason), {argument}, iteration, where);
}

bool hoist_aborts(region& r, analysis::dependences& out) {
  return !r.failure.empty() && (vtable_comparer(r).run() || hoist_from(r.body, boolean(true), r, out));
}

scope& innermost_iteration(region& r) {
  const expr has_failed = not_equal(use(failure_variable(r, 0)), integer(0));
  // The scopes that only error paths leave, and the nest inside them.
  std::set<int> left_otherwise, exits;
  const auto note_exits = [&](const block& body) {
    for (std::size_t k = 0; k < body.size(); ++k) {
      const auto* before = k > 0 ? body[k - 1].as<branch>() : nullptr;
      const auto* jump = body[k].as<leave>();
      if (jump && !(before && same(before->condition, negation(has_failed)))) left_otherwise.insert(jump->label);
    }
  };
  block* body = &r.loop().body;
  std::set<const variable*> indices;
  note_exits(*body);
  walk(*body, [&](const stmt& s) {
    for (const block* inner : blocks_of(s)) note_exits(*inner);
  });
  const auto assignments = analysis::count_assignments(*body);
  const std::set<const variable*> results = r.live_out();
  const auto may_move = [&](const assign& s) {
    const auto varies = [&](const expr& e) {
      return e->op == op::load || (assignments.contains(e->variable) && !indices.contains(e->variable));
    };
    return assignments.at(s.target) == 1 && !results.contains(s.target) && !any_of(s.value, varies);
  };
  while (sink_assignments(*body, may_move), body->size() == 1) {
    if (auto* inner = body->front().as<counted_loop>()) {
      indices.insert(inner->index);
      body = &inner->body;
    } else if (auto* outer = body->front().as<scope>(); outer && !left_otherwise.contains(outer->label)) {
      exits.insert(outer->label);
      *body = block(std::move(outer->body));
    } else {
      break;
    }
  }
  const int label = r.symbols->new_label();
  walk(*body, [&](stmt& s) {
    if (auto* jump = s.as<leave>(); jump && exits.contains(jump->label)) jump->label = label;
  });
  // What follows an aborted iteration in the same thread may depend on what that has left undone.
  body->insert(body->begin(), {branch{has_failed, {{leave{label}, r.where}}}, r.where});
  stmt whole{scope{label, std::move(*body)}, r.where};
  body->clear();
  return *body->emplace_back(std::move(whole)).as<scope>();
}

bool sink_aborts(region& r) {
  const block& body = r.loop().body;
  const auto* outer = body.empty() ? nullptr : body.back().as<scope>();
  if (!outer || outer->body.empty() || !outer->body.back().as<counted_loop>() ||
      analysis::abort_reasons(r, body).empty())
    return false;
  return innermost_iteration(r), true;
}

} // namespace pcc::parallelise
