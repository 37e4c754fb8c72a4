#include "schedule/loops/usage.hpp"

namespace pcc::schedule {

bool has_loop(const block& body) {
  bool found = false;
  walk(body, [&](const stmt& s) { found = found || s.as<ir::counted_loop>() || s.as<ir::endless_loop>(); });
  return found;
}

bool has_atomics(const block& body) { return std::ranges::any_of(touches_of(body), &ir::touch::atomic); }

bool calls_costly_functions(const block& body) {
  bool found = false;
  visit(body, [&](const expr& e) { found = found || facts_of(e->callee).cost >= 20; });
  return found;
}

int operations_in(const block& body) {
  int count = 0;
  visit(body, [&](const expr& e) {
    if (e->op == op::call) count += is_math(e->callee) ? std::min(facts_of(e->callee).cost, 10) : 10;
    else if (!e->operands.empty() && e->type != type::i64) ++count;
  });
  return count;
}

bool is_harmless(const block& body) {
  bool harmless = true;
  visit(body, [&](const expr& e) {
    const bool divides = (e->op == op::divide || e->op == op::remainder) && !is_float(e->type);
    harmless = harmless && e->op != op::load && !divides;
  });
  return harmless;
}

bool writes_thread_arrays(const block& body) {
  return std::ranges::any_of(written_in(body), [](const array* a) { return a->space == ir::space::thread; });
}

void replace(block& body, const expr& old, const expr& value) {
  rewrite(body, [&](const expr& e) { return same(e, old) ? value : e; });
}

} // namespace pcc::schedule
