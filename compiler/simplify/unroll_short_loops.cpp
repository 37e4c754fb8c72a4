#include "analysis/liveness.hpp"
#include "ir/memory.hpp"
#include "simplify/passes.hpp"

namespace pcc::simplify {
namespace {

using namespace ir;

constexpr std::int64_t most_iterations = 16, most_statements = 400;

/// The pointers through which something is read at an offset that unrolling would not make constant.
std::set<const variable*> true_arrays(const region& r) {
  std::set<const variable*> short_indices, arrays;
  walk(r.body, [&](const stmt& s) {
    const auto* loop = s.as<counted_loop>();
    if (loop && loop->index != r.index && constant_of(loop->count).value_or(INT64_MAX) <= most_iterations)
      short_indices.insert(loop->index);
  });
  const auto varies = [&](const expr& e) {
    return e->variable && !r.find_host(e->variable) && !short_indices.contains(e->variable);
  };
  visit(r.body, [&](const expr& e) {
    if (e->op == op::dereference && any_of(e->operands[0], varies)) arrays.insert(base_of(e->operands[0])->variable);
  });
  return arrays;
}

/// Whether the loop indexes a private object, or stores to places that are the same in every parallel iteration.
bool indexes_small_object(const region& r, const counted_loop& loop, const std::set<const variable*>& arrays) {
  bool found = false;
  const auto note = [&](const expr& pointer, bool stores) {
    if (!mentions(pointer, loop.index)) return;
    const expr fixed = substitute(pointer, loop.index, integer(0));
    const array* base = base_of(fixed)->array;
    found |= base ? base->space == space::thread && constant_of(offset_of(fixed))
                  : stores && r.is_invariant(fixed) && !arrays.contains(base_of(fixed)->variable);
  };
  visit(loop.body, [&](const expr& e) {
    if (e->op == op::dereference) note(e->operands[0], false);
  });
  walk(loop.body, [&](const stmt& s) {
    if (const auto* write = s.as<store>()) note(write->offset, true);
  });
  return found;
}

/// The variables that mean nothing outside one iteration.
std::set<variable*, by_id> locals_of(const block& body, std::map<const variable*, int> reads) {
  visit(body, [&](const expr& e) { --reads[e->variable]; });
  const auto carried = analysis::read_before_written(body);
  std::set<variable*, by_id> locals;
  walk(body, [&](const stmt& s) {
    if (const auto* inner = s.as<counted_loop>()) locals.insert(inner->index);
    if (const auto* a = s.as<assign>(); a && reads[a->target] == 0 && !carried.contains(a->target))
      locals.insert(a->target);
  });
  return locals;
}

/// A copy of the body for one value of the index, with labels and variables of its own.
block iteration(symbols& names, const counted_loop& loop, std::int64_t number,
                const std::set<variable*, by_id>& locals) {
  block copy = loop.body;
  std::map<const variable*, expr> values{{loop.index, integer(number)}};
  for (const variable* v : locals) values[v] = use(names.new_variable(v->name, v->type, v->temporary));
  std::map<int, int> labels;
  walk(copy, [&](stmt& s) {
    if (auto* inner = s.as<scope>()) inner->label = labels.try_emplace(inner->label, names.new_label()).first->second;
    if (auto* jump = s.as<leave>(); jump && labels.contains(jump->label)) jump->label = labels[jump->label];
    if (auto* inner = s.as<counted_loop>()) inner->index = values[inner->index]->variable;
    if (auto* a = s.as<assign>(); a && values.contains(a->target)) a->target = values[a->target]->variable;
  });
  rewrite(copy, [&](const expr& e) { return values.contains(e->variable) ? values[e->variable] : e; });
  return copy;
}

} // namespace

bool unroll_short_loops(region& r) {
  bool changed = false;
  std::map<const variable*, int> reads;
  visit(r.body, [&](const expr& e) { ++reads[e->variable]; });
  for (const variable* v : r.live_out()) ++reads[v];
  const std::set<const variable*> arrays = true_arrays(r);
  replace_statements(r.body, [&](stmt& s, block& out) {
    const auto* loop = s.as<counted_loop>();
    const auto count = loop && loop->index != r.index ? constant_of(loop->count) : std::nullopt;
    std::int64_t size = 0;
    if (count && *count <= most_iterations) walk(loop->body, [&](const stmt&) { size += *count; });
    // One at a time, since `reads` is then out of date.
    if (changed || !count || *count > most_iterations || size > most_statements ||
        !indexes_small_object(r, *loop, arrays)) {
      out.push_back(std::move(s));
      return;
    }
    const auto locals = locals_of(loop->body, reads);
    for (std::int64_t k = 0; k < *count; ++k) append(out, iteration(*r.symbols, *loop, k, locals));
    changed = true;
  });
  return changed;
}

} // namespace pcc::simplify
