#include "parallelise/inspect/inspector.hpp"

#include "analysis/aborts.hpp"
#include "analysis/bounds.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/liveness.hpp"
#include "simplify/slice.hpp"

#include <algorithm>
#include <ranges>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Whether `read` may see what `write` has stored in the same iteration.
bool may_follow(const access& read, const access& write, const region& r) {
  // A store that has no value stands for later accesses too.
  if (&write < &read || (!write.stored && !write.atomic && same(write.offset, read.offset))) return true;
  const auto shared = std::ranges::mismatch(write.inner_loops, read.inner_loops).in1 - write.inner_loops.begin();
  if ((r.launch && r.launch->cooperates) || shared > 1) return true;
  if (shared == 0) return false;
  const auto* loop = read.inner_loops[0]->as<counted_loop>();
  const auto stride = loop ? polynomial::of(read.offset).stride_of(loop->index) : std::nullopt;
  return !stride || stride->constant().value_or(0) == 0 || !same(write.offset, read.offset);
}

/// Whether `is_seen` holds for the load `e` and some write that it may meet.
bool may_see(const expr& e, const std::vector<access>& all, const region& r, const row_origins& origins,
             const std::function<bool(const access& read, const access& write)>& is_seen) {
  bool is_listed = false;
  for (const access& read : all) {
    if (read.writes || read.array != e->array || read.where.site != e->where.site || !same(read.offset, e->operands[0]))
      continue;
    is_listed = true;
    for (const access& write : all) {
      if (!write.writes || write.array != e->array || are_different_members(write, read)) continue;
      if (is_gathered(r, e->array) && (have_different_types(write, read) || origins.differ(write, read))) continue;
      if (is_seen(read, write)) return true;
    }
  }
  return !is_listed && std::ranges::any_of(all, [&](const access& a) { return a.writes && a.array == e->array; });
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

struct slicer {
  const region& r;
  const counted_loop& loop;
  const std::vector<access>& all;
  const std::vector<accumulator>& accumulators;
  row_origins origins{r, loop.body};

  std::optional<block> slice(const access& target) const {
    variable* sink = r.symbols->new_variable("noted", type::i64);
    const expr end = target.offset + integer(size_of(target.type));
    stmt note{assign{sink, call(type::i64, intrinsic::note, {use(sink), target.offset, end})}};
    for (const expr& condition : std::views::reverse(target.conditions)) note = {branch{condition, {note}}};
    // An iteration that goes on where the kernel aborts touches more, and is safe unless it reads what was not there.
    const auto aborts = [&](const block& side) { return abort_in(r, side).has_value(); };
    const auto only_lacks_room = [&](const block& side) {
      return aborts(side) && !meets_unknown(abort_in(r, side).value());
    };
    block body = simplify::slice_for(loop.body, {{target.owner, {note}}}, sink, aborts);
    if (!touches_of(body).empty() && !abort_reasons(r, loop.body).empty())
      body = simplify::slice_for(loop.body, {{target.owner, {note}}}, sink, only_lacks_room);
    if (is_stale(body) || depends_on_rounding(body, r.strict_fp)) return std::nullopt;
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
    // What another iteration stores, unless atomically, is left to the launch: see steering_loads.hpp.
    const auto is_seen = [&](const access& read, const access& write) {
      return write.atomic || may_follow(read, write, r);
    };
    visit(body, [&](const expr& e) {
      stale |= e->op == op::load && e->array->space == space::local;
      stale |= e->op == op::load && e->array->space == space::global && may_see(e, all, r, origins, is_seen);
      stale |= e->array && e->array->run_time_bytes;
    });
    return stale;
  }
};

} // namespace

std::optional<block> inspect(const region& r, const counted_loop& loop, const access& target,
                             const std::vector<access>& all, const std::vector<accumulator>& accumulators) {
  return slicer{r, loop, all, accumulators}.slice(target);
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

bool is_gathered(const region& r, const array* a) {
  return !std::ranges::find(r.globals, a, &region::global::array)->address;
}

bool may_follow_store(const expr& e, const std::vector<access>& all, const region& r, const row_origins& origins) {
  return may_see(e, all, r, origins,
                 [&](const access& read, const access& write) { return may_follow(read, write, r); });
}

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

} // namespace pcc::parallelise
