// The variant of a kernel that tests the indices of rows needs little else, and checking mode runs it on one thread.
#include "parallelise/inspect/keep_index_checks.hpp"
#include "ir/memory.hpp"
#include "simplify/slice.hpp"

#include <algorithm>

namespace pcc::parallelise {
namespace {

using namespace ir;

/// An i64 that makes the tests which evaluating `e` makes.
expr checks_in(const expr& e) {
  if (e->callee == intrinsic::checked_index) return e;
  const bool chooses = e->op == op::select || e->op == op::logical_and || e->op == op::logical_or;
  expr all = integer(0);
  for (std::size_t k = 0; k < e->operands.size(); ++k) {
    expr part = checks_in(e->operands[k]);
    if (chooses && k > 0)
      part = select(k == 2 || e->op == op::logical_or ? negation(e->operands[0]) : e->operands[0], part, integer(0));
    all = binary(op::bit_or, all, part);
  }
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
  const std::vector<touch> needed = touches_of(slice);
  bool is_whole = std::ranges::none_of(touches_of(body), [&](const touch& t) {
    return t.writes && t.array->space != space::thread && std::ranges::count(needed, t.array, &touch::array) != 0;
  });
  walk(body, [&](const stmt& s) { is_whole &= !result_of(s) || !mentions(slice, result_of(s)); });
  if (is_whole) body = std::move(slice);
}

} // namespace pcc::parallelise
