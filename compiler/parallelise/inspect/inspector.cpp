#include "parallelise/inspect/inspector.hpp"

#include "analysis/bounds.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/definitions.hpp"
#include "analysis/liveness.hpp"
#include "analysis/row_origins.hpp"
#include "ir/updates.hpp"
#include "simplify/slice.hpp"

#include <algorithm>
#include <deque>
#include <pcc/abi.h>
#include <ranges>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

using note_map = std::map<const stmt*, block>;

/// Whether the load `e` may see what its own iteration has stored. No iteration sees what another has.
bool may_follow_store(const expr& e, const std::vector<access>& all, const region& r, const row_origins& origins) {
  const auto read = std::ranges::find_if(all, [&](const access& a) {
    return !a.writes && a.array == e->array && a.where.site == e->where.site && same(a.offset, e->operands[0]);
  });
  if (read == all.end()) return true;
  const bool gathered = !std::ranges::find(r.globals, e->array, &region::global::array)->address;
  return std::ranges::any_of(all, [&](const access& write) {
    if (!write.writes || write.array != e->array || are_different_members(write, *read)) return false;
    if (gathered && (have_different_types(write, *read) || origins.differ(write, *read))) return false;
    const auto shared = std::ranges::mismatch(write.inner_loops, read->inner_loops).in1 - write.inner_loops.begin();
    if (write.atomic || (r.launch && r.launch->cooperates) || &write < &*read || shared > 1) return true;
    if (shared == 0) return false;
    const auto* loop = read->inner_loops[0]->as<counted_loop>();
    const auto stride = loop ? polynomial::of(read->offset).stride_of(loop->index) : std::nullopt;
    return !stride || stride->constant().value_or(0) == 0 || !same(write.offset, read->offset);
  });
}

/// Whether two compilers may round it differently: by fusing, by reordering a sum, or inside a math function.
bool depends_on_rounding(const block& body, bool strict) {
  std::set<const variable*> products;
  bool found = false;
  walk(body, [&](const stmt& s) {
    const auto* a = s.as<assign>();
    if (!a || !is_float(a->target->type)) return;
    if (any_of(a->value, [](const expr& e) { return e->op == op::multiply; })) products.insert(a->target);
    found |= !strict && mentions(a->value, a->target) && (a->value->op == op::add || a->value->op == op::subtract);
  });
  visit(body, [&](const expr& e) {
    constexpr int dearest_exact_function = 8;
    found |= facts_of(e->callee).cost > dearest_exact_function && e->callee != intrinsic::fmod &&
             e->callee != intrinsic::remainder;
    if (strict || !is_float(e->type) || (e->op != op::add && e->op != op::subtract)) return;
    for (expr operand : e->operands) {
      if (operand->op == op::negate) operand = operand->operands[0];
      found |= operand->op == op::multiply || products.contains(operand->variable);
    }
  });
  return found;
}

/// Replaces a loop that only moves the address in even steps by the ends of that run.
bool collapse(counted_loop& loop, const location& where, variable* sink, symbols& names, block& out) {
  if (escapes(loop.body)) return false;
  for (const variable* v : read_before_written(loop.body))
    if (v != sink && assigns(loop.body, v)) return false;
  block once = loop.body;
  variable* count = names.new_variable("count", type::i64);
  bounds run([&](const expr& e) { return !mentions(e, loop.index); });
  run.add_loop(loop.index, use(count));
  bool regular = true;
  walk(once, [&](stmt& s) {
    regular &= !s.as<store>();
    auto* a = s.as<assign>();
    if (!a || a->target != sink) return;
    std::vector<expr> x = a->value->operands;
    if (const bool must_be_dense = x.size() > 3; must_be_dense) {
      const auto stride = polynomial::of(x[1]).stride_of(loop.index);
      const auto step = stride ? stride->constant() : std::nullopt;
      regular &= step && std::abs(*step) <= (polynomial::of(x[2]) - polynomial::of(x[1])).constant();
    }
    for (const int end : {1, 2})
      if (const expr edge = end == 1 ? run.least(x[end]) : run.greatest(x[end]);
          edge && polynomial::of(x[end]).stride_of(loop.index))
        x[end] = edge;
    a->value = with_operands(a->value, std::move(x));
  });
  if (!regular || mentions(once, loop.index)) return false;
  out.push_back({assign{count, loop.count}, where});
  out.push_back({branch{less(integer(0), use(count)), std::move(once)}, where});
  return true;
}

/// An access, and for a dependence test the kind under which it is noted.
struct noted_access {
  const access* target = nullptr;
  int kind = 0;
};

struct slicer {
  const region& r;
  const counted_loop& loop;
  const std::vector<access>& all;
  const std::vector<accumulator>& accumulators;
  row_origins origins{r, loop.body};

  std::optional<block> slice(const std::vector<noted_access>& wanted) const {
    variable* sink = r.symbols->new_variable("noted", type::i64);
    note_map notes;
    for (const auto& [target, kind] : wanted) {
      std::vector<expr> arguments{use(sink), target->offset, target->offset + integer(size_of(target->type))};
      if (kind != 0) arguments.push_back(integer(kind, type::i32));
      stmt note{assign{sink, call(type::i64, intrinsic::note, std::move(arguments))}};
      for (const expr& condition : std::views::reverse(target->conditions)) note = {branch{condition, {note}}};
      notes[target->owner].push_back(std::move(note));
    }
    block body = simplify::slice_for(loop.body, notes, sink);

    // A dependence test that rounds differently is that of another serial program, which is as good.
    if (is_stale(body) || (!wanted.empty() && wanted[0].kind == 0 && depends_on_rounding(body, r.strict_fp)))
      return std::nullopt;
    replace_statements(body, [&](stmt& s, block& out) {
      auto* inner = s.as<counted_loop>();
      if (!inner || !collapse(*inner, s.where, sink, *r.symbols, out)) out.push_back(std::move(s));
    });
    return body;
  }

  bool is_stale(const block& body) const {
    const auto carried = read_before_written(body);
    bool stale = std::ranges::any_of(accumulators, [&](const accumulator& a) { return carried.contains(a.value); });
    stale |= uses_results_of(body, loop.body);
    visit(body, [&](const expr& e) {
      stale |= e->op == op::load && e->array->space == space::local;
      stale |= e->op == op::load && e->array->space == space::global && may_follow_store(e, all, r, origins);
      stale |= e->array && e->array->run_time_bytes;
    });
    return stale;
  }
};

/// Whether `first` has happened whenever `later`, which follows it in `body`, does.
bool always_precedes(const access& first, const access& later, const block& body) {
  const auto owner = std::ranges::find_if(body, [&](const stmt& s) { return &s == first.owner; });
  bool found = false;
  if (owner != body.end()) {
    walk(body, [&](const stmt& s) { found |= &s == later.owner; });
    return found && first.conditions.empty();
  }
  for (const stmt& s : body)
    for (const block* inner : blocks_of(s)) found = found || always_precedes(first, later, *inner);
  return found;
}

/// The branch that holds `s` itself, and the condition under which `s` runs there.
std::pair<const stmt*, expr> branch_around(const stmt* s, const block& body) {
  std::pair<const stmt*, expr> found;
  const auto holds = [&](const block& side) {
    return std::ranges::any_of(side, [&](const stmt& x) { return &x == s; });
  };
  walk(body, [&](const stmt& outer) {
    const auto* choice = outer.as<branch>();
    if (choice && holds(choice->then)) found = {&outer, choice->condition};
    if (choice && holds(choice->otherwise)) found = {&outer, negation(choice->condition)};
  });
  return found;
}

/// Whether evaluating `whole` is sure to evaluate `part`.
bool evaluates(const expr& whole, const expr& part) {
  bool found = false;
  visit_certain(whole, [&](const expr& e) { found = found || same(e, part); });
  return found;
}

/// `a` as if it happened whatever the tests say that read the iteration's own stores.
std::optional<access> without_stale_guards(access a, int kind, const slicer& slices) {
  do {
    const auto [outer, condition] = branch_around(a.owner, slices.loop.body);
    if (!outer) return {};
    a.owner = outer;
    // The longest start of the condition that the host can evaluate, and the test that follows it.
    expr next = condition;
    for (a.conditions = {condition}; !a.conditions.empty() && !slices.slice({{&a, kind}});) {
      next = a.conditions[0];
      a.conditions.clear();
      if (next->op == op::logical_and) a.conditions = {next->operands[0]}, next = next->operands[1];
    }
    const auto needs_branch = [&](const expr& e) {
      const bool may_fail = e->op == op::load || !same(without_trap(e), e);
      return (e->variable && assigns({*outer}, e->variable)) ||
             (may_fail && !evaluates(next, e) && (a.conditions.empty() || !evaluates(a.conditions[0], e)));
    };
    if (any_of(a.offset, needs_branch)) return {};
  } while (!slices.slice({{&a, kind}}));
  return a;
}

} // namespace

std::optional<block> inspect(const region& r, const counted_loop& loop, const access& target,
                             const std::vector<access>& all, const std::vector<accumulator>& accumulators) {
  return slicer{r, loop, all, accumulators}.slice({{&target}});
}

std::set<std::size_t> find_steering_reads(const region& r, const counted_loop& loop, const std::vector<access>& all,
                                          const array* rows, const std::vector<const block*>& slices) {
  const row_origins origins(r, loop.body);
  std::set<int> sites;
  for (const block* slice : slices)
    visit(*slice, [&](const expr& e) {
      if (e->op == op::load && e->array == rows) sites.insert(e->where.site);
    });
  std::set<std::size_t> steering;
  for (std::size_t k = 0; k < all.size(); ++k) {
    const access& read = all[k];
    const auto is_only_guessed_apart = [&](const access& write) {
      return write.writes && write.array == rows && !have_different_types(write, read) &&
             !are_different_members(write, read) && origins.differ(write, read);
    };
    if (!read.writes && read.array == rows && sites.contains(read.where.site) &&
        std::ranges::any_of(all, is_only_guessed_apart))
      steering.insert(k);
  }
  return steering;
}

dependence_test make_dependence_test(const region& r, const counted_loop& loop, const std::set<std::size_t>& targets,
                                     const std::vector<access>& all, const std::vector<accumulator>& accumulators) {
  const slicer slices{r, loop, all, accumulators};
  const definitions known(loop.body, true);
  const auto kind_of = [&](const access& a) -> int {
    const auto commutes = [&](std::size_t k) {
      return !all[k].atomic || all[k].atomic == a.atomic || are_different_members(a, all[k]);
    };
    return !a.writes                                            ? int{PCC_READS}
           : a.atomic && std::ranges::all_of(targets, commutes) ? int{PCC_UPDATES}
                                                                : PCC_WRITES;
  };
  const auto body_of = [&](bool exact) {
    std::vector<noted_access> noted;
    std::deque<access> loosened;
    for (const std::size_t k : targets) {
      const access& a = all[k];
      const expr offset = known.expanded(a.offset);
      const auto twin = std::ranges::find_if(noted, [&](const noted_access& earlier) {
        return size_of(earlier.target->type) >= size_of(a.type) &&
               same(known.expanded(earlier.target->offset), offset) && !known.is_unsteady(offset) &&
               always_precedes(*earlier.target, a, loop.body);
      });
      const noted_access own{&a, kind_of(a)};
      if ((exact || twin == noted.end()) && slices.slice({own})) noted.push_back(own);
      else if (twin != noted.end()) twin->kind = twin->kind == own.kind ? own.kind : PCC_WRITES;
      else if (auto loose = without_stale_guards(a, own.kind, slices))
        noted.push_back({&loosened.emplace_back(std::move(*loose)), own.kind});
    }
    return slices.slice(noted).value_or(block());
  };
  return {body_of(false), body_of(true)};
}

} // namespace pcc::parallelise
