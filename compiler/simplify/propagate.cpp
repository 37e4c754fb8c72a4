#include "simplify/passes.hpp"

#include <unordered_map>
#include <utility>

namespace pcc::simplify {
namespace {

using namespace ir;

constexpr int largest_copied = 120;
constexpr int largest_invariant = 24;

/// The last assignment to a variable. Its value holds while nothing that it mentions has been assigned since.
struct fact {
  int time = 0;
  expr value;
  expr closed; ///< the value in terms of loop indices and host values alone
};

/// The side of a branch that is being visited.
struct decision {
  expr condition;
  bool holds = true;
  int time = 0;
};

class propagator {
public:
  explicit propagator(region& r) : region_(r) {
    for (const host_value& value : r.host) {
      fixed_.insert(value.target);
      if (value.current) uniforms_.insert(value.current);
    }
  }

  void run(block& body) {
    for (stmt& s : body) std::visit([&](auto& kind) { statement(kind); }, s.kind);
  }

  bool changed = false;

private:
  /// The key under which stores are recorded.
  static constexpr variable* memory = nullptr;
  using fact_map = std::map<const variable*, fact>;

  const fact& fact_of(const variable* v) { return facts_[v]; }
  void set(const variable* v, fact f) { undo_.emplace_back(v, std::exchange(facts_[v], std::move(f))); }

  bool holds_since(const expr& e, int time) {
    return e && !any_of(e, [&](const expr& part) {
             return (part->variable || part->op == op::dereference) && fact_of(part->variable).time >= time;
           });
  }

  bool is_closed(const expr& e) const {
    return !any_of(e, [&](const expr& part) {
      return part->op == op::dereference || (part->variable && !fixed_.contains(part->variable));
    });
  }

  static bool is_always_copied(const expr& value) {
    if (value->op == op::constant || value->op == op::variable) return true;
    return value->type == type::pointer && !reads_memory(value) && node_count(value) <= largest_copied;
  }

  /// A variable that holds `e` already.
  expr reuse(const expr& e) {
    const auto found = available_.find(e);
    if (found == available_.end()) return e;
    const fact& known = fact_of(found->second);
    return holds_since(known.value, known.time) && same(known.value, e) ? use(found->second) : e;
  }

  /// `(c ? a : b) += x` reads `c ? a : b` and then branches on `c`. Each side has read just one of them.
  expr chosen_uniform(const fact& known) {
    if (!known.value || known.value->op != op::select) return nullptr;
    expr value = known.value;
    for (const auto& [condition, holds, time] : decisions_)
      if (value->op == op::select && same(value->operands[0], condition) && holds_since(condition, time))
        value = value->operands[holds ? 1 : 2];
    return uniforms_.contains(value->variable) && holds_since(known.value, known.time) ? value : nullptr;
  }

  expr simplified(const expr& e, bool expand) {
    if (e->op == op::variable) {
      const fact& known = fact_of(e->variable);
      if (const expr uniform = chosen_uniform(known)) return uniform;
      if (holds_since(known.closed, known.time) && (expand || region_.is_invariant(known.closed))) return known.closed;
      return known.value && is_always_copied(known.value) && holds_since(known.value, known.time) ? known.value : e;
    }
    if (e->operands.empty()) return e;
    if (!expand && e->type == type::boolean && !is_float(e->operands[0]->type))
      if (expr whole = simplified(e, true); is_closed(whole)) return whole;
    std::vector<expr> operands;
    for (const expr& operand : e->operands) operands.push_back(simplified(operand, expand || e->type == type::pointer));
    const expr result = operands == e->operands ? e : with_operands(e, std::move(operands));
    return result->op == op::select || result->op == op::dereference ? reuse_loads(result) : result;
  }

  expr reuse_loads(const expr& e) {
    return rewrite(e, [&](const expr& part) { return part->op == op::dereference ? reuse(part) : part; });
  }

  void update(expr& e, expr with) {
    changed |= !same(e, with);
    e = std::move(with);
  }

  void statement(assign& s) {
    expr value = simplified(s.value, false);
    expr closed = simplified(value, true);
    if (!is_closed(closed) || node_count(closed) > largest_copied) closed = nullptr;
    const bool invariant = closed && region_.is_invariant(closed);
    if (invariant && !closed->operands.empty() && closed->type != type::pointer &&
        (is_float(closed->type) || node_count(closed) > largest_invariant)) {
      closed = use(region_.on_host(closed, s.target->name));
      fixed_.insert(closed->variable);
    }
    if (invariant || (closed && is_integer(value->type) && mentions(value, s.target))) value = closed;
    // A variable that steps must still be seen to.
    else if (!is_always_copied(value) && !mentions(value, s.target)) value = reuse(value);
    if (variable* source = value->variable; source && source->temporary && !s.target->temporary) {
      source->name = s.target->name;
      source->temporary = false;
    }
    update(s.value, value);
    // Later readers of the temporary in `t = c ? x : v; v = t` would hide that it updates `v`.
    const expr origin = value->variable ? fact_of(value->variable).value : nullptr;
    const bool is_choice =
        origin && origin->op == op::select && uniforms_.contains(s.target) && mentions(origin, s.target);
    set(s.target, {++clock_, is_choice ? nullptr : value, is_float(value->type) && !invariant ? nullptr : closed});
    if (!is_always_copied(value) && !uniforms_.contains(s.target)) available_[value] = s.target;
  }

  void statement(store& s) {
    update(s.offset, simplified(s.offset, true));
    update(s.value, simplified(s.value, false));
    set(memory, {++clock_});
  }

  /// Runs a block and takes back what it did. Returns the facts that it changed, as they were at its end.
  fact_map try_block(block& body) {
    const std::size_t start = undo_.size();
    run(body);
    fact_map result;
    for (std::size_t k = start; k < undo_.size(); ++k) result[undo_[k].first] = fact_of(undo_[k].first);
    for (auto& [v, known] : result)
      for (expr* e : {&known.value, &known.closed})
        if (!holds_since(*e, known.time)) *e = nullptr;
    for (; undo_.size() > start; undo_.pop_back()) facts_[undo_.back().first] = undo_.back().second;
    return result;
  }

  void statement(branch& s) {
    const expr expanded = simplified(s.condition, true);
    update(s.condition, is_closed(expanded) ? expanded : simplified(s.condition, false));
    const auto leaves = [](const block& side) { return !side.empty() && side.back().as<leave>(); };
    if (leaves(s.then) || leaves(s.otherwise)) {
      try_block(leaves(s.then) ? s.then : s.otherwise);
      return run(leaves(s.then) ? s.otherwise : s.then);
    }
    decisions_.push_back({s.condition, true, ++clock_});
    fact_map first = try_block(s.then);
    decisions_.back().holds = false;
    fact_map second = try_block(s.otherwise);
    decisions_.pop_back();
    const auto before = [&](const variable* v) {
      fact known = fact_of(v);
      for (expr* e : {&known.value, &known.closed})
        if (!holds_since(*e, known.time)) *e = nullptr;
      return known;
    };
    for (const auto& entry : first) second.try_emplace(entry.first, before(entry.first));
    for (const auto& entry : second) first.try_emplace(entry.first, before(entry.first));
    const auto either_of = [&](const expr& a, const expr& b) {
      const bool small = a && b && node_count(a) + node_count(b) <= largest_copied;
      return small ? select(s.condition, a, b) : nullptr;
    };
    const int now = ++clock_;
    for (const auto& [v, a] : first) {
      const fact& b = second.at(v);
      const expr value = either_of(a.value, b.value);
      set(v, {now, value && is_always_copied(value) ? value : nullptr,
              is_closed(s.condition) ? either_of(a.closed, b.closed) : nullptr});
    }
  }

  void forget_changes(const block& body) {
    const int now = ++clock_;
    walk(body, [&](const stmt& s) {
      if (const auto* a = s.as<assign>()) set(a->target, {now});
      if (const variable* result = result_of(s)) set(result, {now});
      if (changes_memory(s)) set(memory, {now});
    });
  }

  void repeat(block& body) {
    forget_changes(body);
    try_block(body);
  }

  void statement(counted_loop& s) {
    update(s.count, simplified(s.count, true));
    fixed_.insert(s.index);
    repeat(s.body);
    fixed_.erase(s.index);
  }

  void statement(endless_loop& s) { repeat(s.body); }

  void statement(scope& s) {
    try_block(s.body);
    forget_changes(s.body);
  }

  void statement(atomic_update& s) {
    update(s.offset, simplified(s.offset, true));
    update(s.value, simplified(s.value, false));
    if (s.expected) update(s.expected, simplified(s.expected, false));
    if (s.result) set(s.result, {++clock_});
    set(memory, {++clock_});
  }

  void statement(shuffle& s) {
    update(s.value, simplified(s.value, false));
    update(s.lane, simplified(s.lane, false));
    set(s.result, {++clock_});
  }

  void statement(function_call& s) {
    for (expr& argument : s.arguments) update(argument, simplified(argument, false));
    if (s.result) set(s.result, {++clock_});
    set(memory, {++clock_});
  }

  void statement(barrier&) { set(memory, {++clock_}); }

  template <class Other> void statement(Other&) {}

  region& region_;
  std::set<const variable*> fixed_;    ///< host values, and the indices of the enclosing loops
  std::set<const variable*> uniforms_; ///< never reused: a new read would hide a reduction
  std::unordered_map<const variable*, fact> facts_;
  std::vector<std::pair<const variable*, fact>> undo_;
  std::map<expr, variable*, expr_order> available_;
  std::vector<decision> decisions_;
  int clock_ = 0;
};

} // namespace

bool propagate(region& r) {
  propagator pass(r);
  pass.run(r.body);
  return pass.changed;
}

} // namespace pcc::simplify
