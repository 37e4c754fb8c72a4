#include "parallelise/reduce/speculation.hpp"
#include "ir/memory.hpp"
#include "ir/updates.hpp"
#include <algorithm>
#include <set>

namespace pcc::parallelise {

using namespace analysis;
using namespace ir;

bool may_trap(const expr& e, const definitions& known, const std::function<bool(const expr&)>& is_invariant) {
  if (e->op == op::divide || e->op == op::remainder) return is_integer(e->type) && !is_invariant(e->operands[1]);
  return e->op == op::load && reads_memory(known.expanded(e->operands[0]));
}

bool speculation::is_risky(const expr& node) const {
  return parallelise::may_trap(node, known_, [&](const expr& e) { return region_.is_invariant(e); });
}

expr speculation::extent_of(const array* a) const {
  if (a->run_time_bytes) return use(a->run_time_bytes);
  if (a->space != space::global) return integer(std::max(a->bytes, std::ssize(a->data)));
  const variable* address = std::ranges::find(region_.globals, a, &region::global::array)->address;
  return address ? region_.find_host(address)->extent : nullptr;
}

bool speculation::may_trap(const expr& e) const {
  return any_of(e, [&](const expr& part) { return is_risky(part); });
}

bool speculation::has_unbounded_look_up(const expr& e) const {
  bool is_safe = true;
  guarded(e, boolean(true), is_safe);
  return !is_safe;
}

expr speculation::guarded(const expr& e, const expr& tested, bool& is_safe) const {
  return rewrite(e, [&](const expr& part) {
    expr total = without_trap(part);
    if (total == part && !is_risky(part)) return part;
    const expr spelled = known_.expanded(part);
    if (any_of(known_.expanded(tested), [&](const expr& each) { return same(each, spelled); })) return part;
    if (part->op != op::load) return total;
    is_safe &= extent_of(part->array) != nullptr;
    return select(is_inside(part->array, part->operands[0], part->type), part, zero(part->type));
  });
}

expr speculation::is_inside(const array* a, const expr& offset, type t) const {
  expr extent = extent_of(a);
  if (!extent && region_.is_vouched_for()) return boolean(true);
  if (!extent) {
    variable* address = std::ranges::find(region_.globals, a, &region::global::array)->address;
    extent = call_external(type::i64, "block_bytes", {address ? use(address) : integer(0)});
  }
  return both(less_equal(integer(0), offset), less_equal(offset, extent - integer(size_of(t))));
}

expr speculation::harmless(const expr& e, const expr& tested) const {
  bool is_safe = true;
  return guarded(e, tested, is_safe);
}

bool speculation::make_harmless(block& body, const expr& tested) const {
  bool is_safe = true;
  walk(body, [&](stmt& s) {
    for (expr* e : exprs_of(s)) *e = guarded(*e, tested, is_safe);
  });
  return is_safe;
}

expr bound_look_ups(region& r, block& body) {
  std::set<variable*, by_id> sizes;
  rewrite(body, [&](const expr& e) {
    if (e->callee != intrinsic::external || e->name != "block_bytes") return e;
    return use(*sizes.insert(r.on_host(e, "bytes")).first);
  });
  expr is_unknown = boolean(false);
  for (variable* bytes : sizes) is_unknown = either(is_unknown, less(use(bytes), integer(0)));
  return is_unknown;
}

} // namespace pcc::parallelise
