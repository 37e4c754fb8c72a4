#include "analysis/inspector.hpp"

#include "analysis/conflicts.hpp"
#include "analysis/liveness.hpp"
#include "ir/functions.hpp"
#include "transform/passes.hpp"

#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

/// `body` without its stores to the user's memory, and with `note` before the statement `owner`.
block with_note(const block& body, const stmt* owner, const stmt& note) {
  block copy;
  for (const stmt& s : body) {
    if (&s == owner) copy.push_back(note);
    const auto* write = s.as<store>();
    if (s.as<atomic_update>() || s.as<barrier>() || s.as<shuffle>() || (write && write->target->space == space::global))
      continue;
    const std::vector<const block*> inner = blocks_of(s);
    const std::vector<block*> copies = blocks_of(copy.emplace_back(s));
    for (std::size_t k = 0; k < inner.size(); ++k) *copies[k] = with_note(*inner[k], owner, note);
  }
  return copy;
}

/// Also removes the private arrays that nothing reads.
void keep_only(block& body, const variable* sink) {
  for (bool changed = true; changed;) {
    changed = transform::remove_dead_code(body, {sink});
    std::set<const array*> read;
    visit(body, [&](const expr& e) { read.insert(e->array); });
    replace_statements(body, [&](stmt& s, block& out) {
      const auto* write = s.as<store>();
      if (write && !read.contains(write->target)) changed = true;
      else out.push_back(std::move(s));
    });
  }
}

/// Whether the load `e` may see what its own iteration has stored. No iteration sees what another has.
bool may_follow_store(const expr& e, const std::vector<access>& all, const region& r) {
  const auto read = std::ranges::find_if(all, [&](const access& a) {
    return !a.writes && a.array == e->array && a.where.site == e->where.site && same(a.offset, e->operands[0]);
  });
  if (read == all.end()) return true;
  // All that is behind loaded pointers is one array, in which only types tell objects apart.
  const bool gathered = !std::ranges::find(r.globals, e->array, &region::global::array)->address;
  return std::ranges::any_of(all, [&](const access& write) {
    if (!write.writes || write.array != e->array || are_different_members(write, *read)) return false;
    if (gathered && (size_of(write.type) != size_of(e->type) || is_float(write.type) != is_float(e->type)))
      return false;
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
    const function* called = e->op == op::call ? find_function(e->function) : nullptr;
    constexpr int dearest_exact_function = 8;
    found |= called && called->cost > dearest_exact_function && e->function != "fmod" && e->function != "remainder";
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
  bool regular = true;
  walk(once, [&](stmt& s) {
    regular &= !s.as<store>();
    auto* a = s.as<assign>();
    if (!a || a->target != sink) return;
    std::vector<expr> x = a->value->operands;
    for (const int end : {1, 2})
      if (const auto stride = polynomial::of(x[end]).stride_of(loop.index))
        x[end] =
            substitute(x[end], loop.index, integer(0)) +
            binary(end == 1 ? op::minimum : op::maximum, stride->to_expr() * (use(count) - integer(1)), integer(0));
    a->value = with_operands(a->value, std::move(x));
  });
  if (!regular || mentions(once, loop.index)) return false;
  out.push_back({assign{count, loop.count}, where});
  out.push_back({branch{less(integer(0), use(count)), std::move(once)}, where});
  return true;
}

} // namespace

std::optional<block> inspect(const region& r, const counted_loop& loop, const access& target,
                             const std::vector<access>& all, const std::vector<accumulator>& accumulators) {
  variable* sink = r.symbols->new_variable("noted", type::i64);
  stmt note{
      assign{sink, call(type::i64, "note", {use(sink), target.offset, target.offset + integer(size_of(target.type))})}};
  for (auto condition = target.conditions.rbegin(); condition != target.conditions.rend(); ++condition)
    note = {branch{*condition, {note}}};
  block body = with_note(loop.body, target.owner, note);
  keep_only(body, sink);

  const auto carried = read_before_written(body);
  if (std::ranges::any_of(accumulators, [&](const accumulator& a) { return carried.contains(a.value); }))
    return std::nullopt;
  bool stale = false;
  walk(loop.body, [&](const stmt& s) { stale |= result_of(s) && mentions(body, result_of(s)); });
  visit(body, [&](const expr& e) {
    stale |= e->op == op::load && e->array->space == space::local;
    stale |= e->op == op::load && e->array->space == space::global && may_follow_store(e, all, r);
    stale |= e->array && e->array->run_time_bytes;
  });
  if (stale) return std::nullopt;
  if (depends_on_rounding(body, r.strict_fp)) return std::nullopt;
  replace_statements(body, [&](stmt& s, block& out) {
    auto* inner = s.as<counted_loop>();
    if (!inner || !collapse(*inner, s.where, sink, *r.symbols, out)) out.push_back(std::move(s));
  });
  return body;
}

} // namespace pcc::analysis
