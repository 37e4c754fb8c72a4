#include "ir/memory.hpp"
#include "simplify/passes.hpp"

#include <algorithm>

namespace pcc::simplify {

using namespace ir;

void move_tables(region& r) {
  // OpenCL promises 64 KiB of constant memory, and a driver may want some of that for itself.
  std::int64_t room = 48 << 10;
  std::set<array*, by_id> used;
  visit(r.body, [&](const expr& e) {
    if (e->op == op::address && e->array->space == space::constant) used.insert(e->array);
  });
  std::vector<array*> tables(used.begin(), used.end());
  std::ranges::stable_sort(tables, {}, &array::bytes);
  for (array* table : tables) {
    room -= (table->bytes + 15) / 16 * 16;
    if (room >= 0) continue;
    const expr on_host = convert(type::pointer, call(type::i64, intrinsic::to_integer, {address(table)}));
    variable* start = r.on_host(on_host, table->name, integer(table->bytes));
    rewrite(r.body, [&](const expr& e) { return e->op == op::address && e->array == table ? use(start) : e; });
  }
}

} // namespace pcc::simplify
