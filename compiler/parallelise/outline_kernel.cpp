#include "parallelise/inspect/shadow_marks.hpp"
#include "parallelise/passes.hpp"
#include "parallelise/translate_addresses.hpp"
#include "simplify/passes.hpp"
#include <algorithm>

namespace pcc::parallelise {
namespace {

using namespace ir;

void collapse_loops(region& r, const analysis::domain& nest, std::size_t levels) {
  counted_loop* loop = &r.loop();
  expr position = use(loop->index);
  for (std::size_t level = 1; level < levels; ++level) {
    loop = loop->body[0].as<counted_loop>();
    loop->bound = nest.loops[level].count;
    position = position * loop->bound + use(loop->index);
  }
  rewrite(r.body, [&](const expr& e) { return e->variable == r.position ? position : e; });
}

} // namespace

void outline_kernel(region& r, parallel_loop& out) {
  collapse_loops(r, out.nest, out.dependences.collapsed_loops);
  kernel& k = out.kernel;
  out.count = r.loop().count;
  k.scalars = {r.symbols->new_variable("first", type::i64), r.symbols->new_variable("end", type::i64)};
  r.loop().count = r.loop().bound = use(k.scalars[1]);
  simplify::hoist_invariants(r, r.body);
  simplify::hoist_invariants(r, k.combine);
  variable_set used;
  const auto see = [&](const expr& e) {
    if (e->variable && r.find_host(e->variable)) used.insert(e->variable);
  };
  for (accumulator& a : k.accumulators) {
    if (a.identity->op != op::constant) a.identity = use(r.on_host(a.identity, a.value->name));
    see(a.identity);
  }
  visit(r.body, see);
  visit(k.combine, see);
  for (const touch& t : touches_of(r.body))
    if (t.array->run_time_bytes) used.insert(t.array->run_time_bytes);
  if (k.counter.first) visit(k.counter.first, see);
  for (const expr& e : grid_values(k)) visit(e, see);
  k.scalars.insert(k.scalars.end(), used.begin(), used.end());
  for (const region::global& g : r.globals)
    if (g.array != out.rows && std::ranges::count(out.accesses.list, g.array, &analysis::access::array) != 0)
      k.arrays.push_back(g.array);
  for (const region::global& g : r.globals)
    if (r.output && g.address == r.output && std::ranges::count(k.arrays, g.array) != 0) k.output = g.array;
  if (!r.failure.empty() && assigns(r.body, r.failure[0])) k.failure = r.failure[0];
  k.loop = r.loop();
  if (out.dependence_test) keep_last_stores(r, *out.dependence_test, k);
  if (out.rows) translate_addresses(k, out.rows);
}

} // namespace pcc::parallelise
