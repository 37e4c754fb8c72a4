#include "parallelise/translate_addresses.hpp"
#include "simplify/passes.hpp"

#include "analysis/definitions.hpp"
#include "analysis/effects.hpp"
#include "ir/polynomial.hpp"
#include <utility>

#include <pcc/abi.h>

#include <algorithm>

namespace pcc::parallelise {
namespace {

using namespace ir;

class translator {
public:
  translator(symbols& names, const array* rows)
      : table(names.new_array("segments", space::global)), names_(names), rows_(rows) {}

  /// The first `collapsed` loops must stay perfectly nested.
  void translate(block& body, int collapsed) {
    for (stmt& s : std::exchange(body, {})) {
      auto* loop = s.as<counted_loop>();
      const std::size_t outer_shifts = shifts_.size();
      if (loop && collapsed <= 0) look_up_rows(*loop, s.where, body);
      for (block* inner : blocks_of(s)) translate(*inner, collapsed - 1);
      shifts_.resize(outer_shifts);
      add(s, body);
    }
  }

  array* table;

private:
  void add(stmt& s, block& out) {
    where_ = s.where;
    for (expr* e : exprs_of(s)) *e = translated(*e, boolean(true), out);
    if (auto* write = s.as<store>(); write && write->target == rows_) write->offset = offset_of(write->offset, out);
    if (auto* update = s.as<atomic_update>(); update && update->target == rows_)
      update->offset = offset_of(update->offset, out);
    out.push_back(std::move(s));
  }

  /// An access that every iteration makes, in short steps, stays in the segment where it starts.
  void look_up_rows(const counted_loop& loop, const location& where, block& out) {
    where_ = where;
    const analysis::array_set written = analysis::written_in(loop.body);
    const auto changes = [&](const expr& e) {
      return e->array == rows_ || (e->array && written.contains(e->array)) || e->op == op::call ||
             (e->variable && e->variable != loop.index && assigns(loop.body, e->variable));
    };
    const auto known = analysis::definitions::exact(loop.body, [](const expr&) { return true; });
    for (const expr& as_written : certain_addresses(loop.body)) {
      const expr address = known.expanded(as_written);
      const auto stride = polynomial::of(address).stride_of(loop.index);
      const auto bytes = stride ? stride->constant() : std::nullopt;
      if (!bytes || std::abs(*bytes) > PCC_SEGMENT_GAP || any_of(address, changes) || known_shift(as_written)) continue;
      const expr runs = less(integer(0), translated(loop.count, boolean(true), out));
      const expr start = select(runs, substitute(address, loop.index, integer(0)), integer(0));
      const expr shift = shift_of(use(set("row", start, out)), out);
      shifts_.emplace_back(as_written, use(set("shift", shift, out)));
    }
  }

  /// Those in the rows that `body` reaches before it can first be left, and under no condition.
  std::vector<expr> certain_addresses(const block& body) const {
    std::vector<expr> found;
    for (const stmt& s : body) {
      analysis::visit_certain(s, [&](const expr& e) {
        if (e->array == rows_) found.push_back(e->operands[0]);
      });
      if (const auto* write = s.as<store>(); write && write->target == rows_) found.push_back(write->offset);
      if (const auto* update = s.as<atomic_update>(); update && update->target == rows_)
        found.push_back(update->offset);
      if (escapes(s)) break;
    }
    return found;
  }

  expr known_shift(const expr& address) const {
    const auto found = std::ranges::find_if(shifts_, [&](const auto& each) { return same(each.first, address); });
    return found == shifts_.end() ? nullptr : found->second;
  }

  /// `e` is evaluated only if `reached` holds.
  expr translated(const expr& e, const expr& reached, block& out) {
    if (!any_of(e, [&](const expr& part) { return part->array == rows_; })) return e;
    std::vector<expr> x = e->operands;
    for (std::size_t k = 0; k < x.size(); ++k)
      x[k] = translated(x[k], both(reached, analysis::guard_of_operand(e, k, x[0])), out);
    if (e->array == rows_) x[0] = offset_of(known_shift(x[0]) ? x[0] : select(reached, x[0], integer(0)), out);
    return with_operands(e, std::move(x));
  }

  variable* set(const char* name, expr value, block& out) {
    variable* v = names_.new_variable(name, type::i64);
    out.push_back({assign{v, std::move(value)}, where_});
    return v;
  }

  expr offset_of(const expr& address, block& out) {
    if (const expr shift = known_shift(address)) return address + shift;
    const expr wanted = use(set("address", address, out));
    return use(set("offset", wanted + shift_of(wanted, out), out));
  }

  /// A binary search. Neighbouring allocations share a segment, so there are seldom more than a few.
  expr shift_of(const expr& wanted, block& out) {
    const auto entry = [&](const expr& segment, int part) {
      return load(type::i64, table, segment * integer(16) + integer(8 + (8 * part)));
    };
    variable *low = set("low", integer(0), out), *high = set("high", load(type::i64, table, integer(0)), out);
    const int done = names_.new_label();
    block step{{branch{less_equal(use(high), use(low) + integer(1)), {{leave{done}, where_}}}, where_}};
    const expr middle = use(set("middle", (use(low) + use(high)) / integer(2), step));
    step.push_back(
        {branch{less(wanted, entry(middle, 0)), {{assign{high, middle}, where_}}, {{assign{low, middle}, where_}}},
         where_});
    out.push_back({scope{done, {{endless_loop{std::move(step)}, where_}}}, where_});
    return entry(use(low), 1);
  }

  symbols& names_;
  const array* rows_;
  location where_;
  std::vector<std::pair<expr, expr>> shifts_; ///< for addresses in the loops around the present statement
};

} // namespace

void translate_addresses(kernel& k, array* rows) {
  translator pass(*k.symbols, rows);
  k.rows = rows;
  k.direct_loop = k.loop;
  pass.translate(k.loop.body, k.collapsed_loops - 1);
  k.arrays.insert(k.arrays.end(), {rows, pass.table});
}

} // namespace pcc::parallelise
