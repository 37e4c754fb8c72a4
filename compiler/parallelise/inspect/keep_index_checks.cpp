// The variant of a kernel that tests the indices of rows needs little else, and checking mode runs it on one thread.
#include "parallelise/inspect/keep_index_checks.hpp"

#include "analysis/effects.hpp"
#include "simplify/slice.hpp"

#include <algorithm>

namespace pcc::parallelise {
namespace {

using namespace ir;

/// An i64 that makes the tests which evaluating `e` makes.
expr checks_in(const expr& e) {
  if (e->callee == intrinsic::checked_index) return e;
  const auto& x = e->operands;
  expr all = integer(0);
  for (std::size_t k = 0; k < x.size(); ++k)
    all = binary(op::bit_or, all, select(analysis::guard_of_operand(e, k, x[0]), checks_in(x[k]), integer(0)));
  return all;
}

} // namespace

void keep_index_checks(region& r) {
  block& body = r.loop().body;
  variable* sink = r.symbols->new_variable("checked", type::i64);
  std::map<const stmt*, block> notes;
  walk(body, [&](const stmt& s) {
    // The checks end where the program would.
    if (const auto* a = s.as<assign>(); a && !r.failure.empty() && a->target == r.failure[0])
      notes[&s] = {s, {assign{sink, binary(op::bit_or, use(sink), use(a->target))}, s.where}};
    for (const expr* e : exprs_of(s))
      if (const expr checks = checks_in(*e); checks->op != op::constant)
        notes[&s].push_back({assign{sink, binary(op::bit_or, use(sink), checks)}, s.where});
  });
  block slice = simplify::slice_for(body, notes, sink);

  // An index may depend on what the kernel stores, or on what other work-items hand over.
  analysis::array_set stored = analysis::written_in(body);
  std::erase_if(stored, [](const array* a) { return a->space == space::thread; });
  if (!analysis::intersects(stored, analysis::touched_in(slice)) && !analysis::uses_results_of(slice, body))
    body = std::move(slice);
}

} // namespace pcc::parallelise
