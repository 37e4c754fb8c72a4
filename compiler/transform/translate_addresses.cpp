#include "transform/passes.hpp"

namespace pcc::transform {
namespace {

using namespace ir;

class translator {
public:
  translator(symbols& names, const array* rows)
      : table(names.new_array("segments", space::global)), names_(names), rows_(rows) {}

  void add(stmt& s, block& out) {
    where_ = s.where;
    for (expr* e : exprs_of(s)) *e = translated(*e, boolean(true), out);
    if (auto* write = s.as<store>(); write && write->target == rows_) write->offset = look_up(write->offset, out);
    if (auto* update = s.as<atomic_update>(); update && update->target == rows_)
      update->offset = look_up(update->offset, out);
    out.push_back(std::move(s));
  }

  array* table;

private:
  /// `e` is evaluated only if `reached` holds.
  expr translated(const expr& e, const expr& reached, block& out) {
    if (!any_of(e, [&](const expr& part) { return part->array == rows_; })) return e;
    const bool chooses = e->op == op::select || e->op == op::logical_and || e->op == op::logical_or;
    std::vector<expr> x = e->operands;
    for (std::size_t k = 0; k < x.size(); ++k) {
      const expr taken = !chooses || k == 0 ? boolean(true) : k == 2 || e->op == op::logical_or ? negation(x[0]) : x[0];
      x[k] = translated(x[k], both(reached, taken), out);
    }
    if (e->array == rows_) x[0] = look_up(select(reached, x[0], integer(0)), out);
    return with_operands(e, std::move(x));
  }

  variable* set(const char* name, expr value, block& out) {
    variable* v = names_.new_variable(name, type::i64);
    out.push_back({assign{v, std::move(value)}, where_});
    return v;
  }

  /// A binary search. Neighbouring allocations share a segment, so there are seldom more than a few.
  expr look_up(const expr& address, block& out) {
    const auto entry = [&](const expr& segment, int part) {
      return load(type::i64, table, segment * integer(16) + integer(8 + (8 * part)));
    };
    const expr wanted = use(set("address", address, out));
    variable *low = set("low", integer(0), out), *high = set("high", load(type::i64, table, integer(0)), out);
    const int done = names_.new_label();
    block step{{branch{less_equal(use(high), use(low) + integer(1)), {{leave{done}, where_}}}, where_}};
    const expr middle = use(set("middle", (use(low) + use(high)) / integer(2), step));
    step.push_back(
        {branch{less(wanted, entry(middle, 0)), {{assign{high, middle}, where_}}, {{assign{low, middle}, where_}}},
         where_});
    out.push_back({scope{done, {{endless_loop{std::move(step)}, where_}}}, where_});
    return use(set("offset", wanted + entry(use(low), 1), out));
  }

  symbols& names_;
  const array* rows_;
  location where_;
};

} // namespace

array* translate_addresses(region& r, block& body, const array* rows) {
  translator pass(*r.symbols, rows);
  replace_statements(body, [&](stmt& s, block& out) { pass.add(s, out); });
  return pass.table;
}

} // namespace pcc::transform
