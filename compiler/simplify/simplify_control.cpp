#include "simplify/passes.hpp"

#include <algorithm>

namespace pcc::simplify {
namespace {

using namespace ir;

/// Each early exit that becomes a branch nests the rest one level deeper.
constexpr int deepest_branch = 48;

bool never_ends(const block& body) {
  if (body.empty()) return false;
  const auto* choice = body.back().as<branch>();
  return body.back().as<leave>() || (choice && never_ends(choice->then) && never_ends(choice->otherwise));
}

bool leaves_to(const block& body, int label);

bool leaves_to(const stmt& s, int label) {
  if (const auto* jump = s.as<leave>()) return jump->label == label;
  return std::ranges::any_of(blocks_of(s), [&](const block* inner) { return leaves_to(*inner, label); });
}

bool leaves_to(const block& body, int label) {
  return std::ranges::any_of(body, [&](const stmt& s) { return leaves_to(s, label); });
}

/// As in `bins[k] += 0`, which would otherwise race with the atomic updates of other iterations.
bool changes_nothing(const stmt& s) {
  const auto* write = s.as<store>();
  return write && (write->value->op == op::load || write->value->op == op::dereference) &&
         write->value->array == write->target && same(write->value->operands[0], write->offset);
}

class simplifier {
public:
  void add(stmt& s, block& out) {
    if (never_ends(out) || changes_nothing(s)) {
      changed = true;
    } else if (auto* choice = s.as<branch>()) {
      add_branch(*choice, s.where, out);
    } else if (auto* inner = s.as<scope>()) {
      drop_exits(inner->body, inner->label, 0);
      if (leaves_to(inner->body, inner->label)) out.push_back(std::move(s));
      else splice(inner->body, out);
    } else if (const auto* a = s.as<assign>(); !a || !add_conditional_update(*a, s.where, out)) {
      out.push_back(std::move(s));
    }
  }

  bool changed = false;

private:
  void splice(block& body, block& out) {
    append(out, std::move(body));
    changed = true;
  }

  /// Removes the jumps to `label` that it can from `body`, whose end is that label.
  void drop_exits(block& body, int label, int depth) {
    for (std::size_t k = 0; k < body.size() && depth < deepest_branch; ++k) {
      auto* choice = body[k].as<branch>();
      if (!choice || k + 1 == body.size() || !leaves_to(body[k], label)) continue;
      if (!never_ends(choice->then) && !never_ends(choice->otherwise)) continue;
      block& continuing = never_ends(choice->then) ? choice->otherwise : choice->then;
      std::move(body.begin() + static_cast<std::ptrdiff_t>(k) + 1, body.end(), std::back_inserter(continuing));
      body.resize(k + 1);
      changed = true;
    }
    if (body.empty()) return;
    stmt& last = body.back();
    if (const auto* jump = last.as<leave>(); jump && jump->label == label) {
      body.pop_back();
      changed = true;
    } else if (last.as<branch>() || last.as<scope>()) {
      for (block* inner : blocks_of(last)) drop_exits(*inner, label, depth + 1);
    }
  }

  void add_branch(branch& s, const location& where, block& out) {
    if (const auto known = constant_of(s.condition)) return splice(*known != 0 ? s.then : s.otherwise, out);
    if (s.then.empty()) {
      changed = true;
      if (s.otherwise.empty()) return;
      s = {negation(s.condition), std::move(s.otherwise)};
    }
    const auto only_assignment = [](const block& side) { return side.size() == 1 ? side[0].as<assign>() : nullptr; };
    const assign *first = only_assignment(s.then), *second = only_assignment(s.otherwise);
    auto* previous = out.empty() ? nullptr : out.back().as<branch>();
    if (first && second && first->target == second->target) {
      out.push_back({assign{first->target, select(s.condition, first->value, second->value)}, s.then[0].where});
    } else if (previous && same(previous->condition, s.condition) && keeps_condition(*previous)) {
      append(previous->then, std::move(s.then));
      append(previous->otherwise, std::move(s.otherwise));
    } else {
      out.push_back({std::move(s), where});
      return;
    }
    changed = true;
  }

  static bool keeps_condition(const branch& s) {
    return !reads_memory(s.condition) && !any_of(s.condition, [&](const expr& e) {
      return e->variable && (assigns(s.then, e->variable) || assigns(s.otherwise, e->variable));
    });
  }

  /// `v = c ? x : v` only seems to read `v`.
  bool add_conditional_update(const assign& s, const location& where, block& out) {
    const auto& choice = s.value->operands;
    if (s.value->variable != s.target) {
      if (s.value->op != op::select || (choice[1]->variable != s.target && choice[2]->variable != s.target))
        return false;
      const bool keeps_first = choice[1]->variable == s.target;
      branch update{keeps_first ? negation(choice[0]) : choice[0],
                    {{assign{s.target, choice[keeps_first ? 2 : 1]}, where}}};
      add_branch(update, where, out);
    }
    return changed = true;
  }
};

} // namespace

bool simplify_control(region& r) {
  simplifier pass;
  replace_statements(r.body, [&](stmt& s, block& out) { pass.add(s, out); });
  return pass.changed;
}

} // namespace pcc::simplify
