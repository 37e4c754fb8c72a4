// Predictive commoning: what one iteration stores and the next loads goes through a variable.
#include "analysis/available_values.hpp"
#include "analysis/index_arithmetic.hpp"
#include "analysis/liveness.hpp"
#include "parallelise/scan/passes.hpp"
#include "parallelise/scan/scans.hpp"

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

std::optional<polynomial> closed_offset(const touch& t, const domain& around, region& r) {
  if (!is_closed(t.offset, around, r)) return std::nullopt;
  // The launch tests those of the store, which stays.
  std::vector<assumption> assumptions;
  return index_arithmetic(r, around, r.where, assumptions).value(t.offset);
}

class element_carrier {
public:
  /// `code` is the body of the innermost of the loops `around` it.
  element_carrier(region& r, block code, domain around)
      : body(std::move(code)), region_(r), domain_(std::move(around)) {}

  /// Whether it finds elements to carry, and they all make scans. If not, the dependence analysis names the accesses.
  bool run() {
    const std::vector<touch> all = touches_of(body);
    for (const touch& write : all) {
      const auto is_other_read = [&](const touch& t) {
        return !t.writes && t.array == write.array && !same(t.offset, write.offset);
      };
      if (write.writes && write.array->space == space::global && std::ranges::any_of(all, is_other_read)) carry(write);
    }
    if (arrays.empty()) return false;
    variable_set carried = carried_variables(region_);
    for (const auto& entry : arrays) carried.insert(entry.first);
    const scan_map scans = find_scans(region_, body, carried);
    return std::ranges::all_of(arrays, [&](const auto& entry) { return scans.contains(entry.first); });
  }

  block body;
  std::map<variable*, array*, by_id> arrays;
  std::vector<std::pair<variable*, host_value>> starts;

private:
  /// Tries the element that `written` stores.
  void carry(const touch& written) {
    const auto own = offset_in(written);
    const auto stride = own ? own->stride_of(region_.index) : std::nullopt;
    variable* base = std::ranges::find(region_.globals, written.array, &region::global::array)->address;
    if (!stride || stride->constant() == 0 || !base) return;
    const auto is_at = [&](const touch& t, const polynomial& offset) {
      return t.array == written.array && t.type == written.type && !t.atomic && !t.unaligned && offset_in(t) == offset;
    };
    const polynomial previous = *own - *stride;
    const auto is_own = [&](const touch& t) { return is_at(t, *own); };
    const auto is_previous = [&](const touch& t) { return !t.writes && is_at(t, previous); };
    const auto disturbs = [&](const touch& t) { return t.writes && !is_own(t) && may_meet(t, written); };
    const std::vector<touch> all = touches_of(body);
    if (std::ranges::none_of(all, is_previous) || std::ranges::any_of(all, disturbs)) return;
    const bool is_stored = always_stores(body, is_own);
    if (!is_stored && !always_loads(is_own)) return;

    const type t = written.type;
    const std::string& name = written.array->name;
    const location& where = region_.where;
    variable *carried = region_.symbols->new_variable(name, t), *next = region_.symbols->new_variable(name, t, true);
    starts.emplace_back(carried,
                        host_value{.kind = host_value::kind::loaded,
                                   .target = region_.symbols->new_variable(name, t),
                                   .value = use(base) + substitute(previous.to_expr(), region_.index, integer(0)),
                                   .guarded = !always_loads(is_previous),
                                   .before_loop = true,
                                   .where = where,
                                   .container = region_.find_host(base)->extent ? base : nullptr});
    rewrite(body, [&](const expr& e) { return e->op == op::load && is_previous(touch_of(e)) ? use(carried) : e; });
    replace_statements(body, [&](stmt& s, block& out) {
      if (auto* write = s.as<store>(); write && is_own(touch_of(*write)))
        out.push_back({assign{next, std::exchange(write->value, use(next))}, s.where});
      out.push_back(std::move(s));
    });
    body.insert(body.begin(),
                {assign{next, is_stored ? use(carried) : load(t, written.array, own->to_expr(), where)}, where});
    body.push_back({assign{carried, use(next)}, where});
    arrays[carried] = written.array;
  }

  using touch_test = std::function<bool(const touch&)>;

  static touch touch_of(const expr& load) {
    return {load->array, load->operands[0], load->type, false, false, load->unaligned};
  }
  static touch touch_of(const store& s) { return {s.target, s.offset, s.value->type, true, false, s.unaligned}; }

  std::optional<polynomial> offset_in(const touch& t) const { return closed_offset(t, domain_, region_); }

  /// On each path after which the loop goes on.
  bool always_stores(const block& code, const touch_test& is_wanted) const {
    for (const stmt& s : code) {
      const auto* choice = s.as<branch>();
      if (s.as<store>() && is_wanted(touch_of(*s.as<store>()))) return true;
      if (s.as<scope>() && always_stores(s.as<scope>()->body, is_wanted)) return true;
      if (choice && !region_.failure.empty() && mentions(choice->condition, region_.failure[0])) return true;
      if (choice && always_stores(choice->then, is_wanted) && always_stores(choice->otherwise, is_wanted)) return true;
      if (escapes(s)) break;
    }
    return false;
  }

  bool always_loads(const touch_test& is_wanted) const {
    bool found = false;
    for (const stmt& s : body)
      visit_certain(s, [&](const expr& e) { found |= e->op == op::load && is_wanted(touch_of(e)); });
    return found;
  }

  region& region_;
  const domain domain_;
};

/// For `s[i][j] = s[i - 1][j] + x[i][j]`. The dependence analysis then shows whether the columns are independent.
bool interchange_for_columns(region& r, parallel_loop& out) {
  counted_loop& outer = r.loop();
  const auto* inner = outer.body.empty() ? nullptr : outer.body.back().as<counted_loop>();
  if (!inner || !r.is_invariant(inner->count) || !r.is_invariant(outer.count) || r.exits || r.output ||
      !r.failure.empty())
    return false;
  block body(outer.body.begin(), std::prev(outer.body.end()));
  const variable_set for_row = assigned_in(body);
  if (!only_assigns(body) || !touches_of(body).empty() || intersects(for_row, assigned_in(inner->body))) return false;
  append(body, inner->body);
  // No variable may show the order.
  const auto is_changed = [&](const variable* v) { return assigns(body, v); };
  const auto is_own = [](const touch& t) { return t.array->space == space::thread; };
  // Nor may an element, as that of a bin would: later passes take the new order for the serial one.
  const domain nest{{{outer.index, outer.count}, {inner->index, inner->count}}};
  const auto leaves_column = [&](const touch& t) {
    const auto offset = t.writes ? closed_offset(t, nest, r) : std::nullopt;
    return t.writes && (!offset || offset->stride_of(inner->index).value_or(polynomial()).constant() == 0);
  };
  const auto marked = std::ranges::find(r.body, &outer, [](stmt& s) { return s.as<counted_loop>(); });
  if (std::ranges::any_of(read_before_written(body), is_changed) || std::ranges::any_of(touches_of(body), is_own) ||
      std::ranges::any_of(find_liveness(block(std::next(marked), r.body.end()), r.live_out()).at_start, is_changed) ||
      std::ranges::any_of(touches_of(body), leaves_column) || !element_carrier(r, body, nest).run())
    return false;

  const counted_loop columns = *inner;
  const location where = outer.body.back().where;
  out.explain({"each column has a scan, so the columns run in parallel, and the rows in order"});
  outer = {columns.index,
           select(less(integer(0), outer.count), columns.count, integer(0)),
           {{counted_loop{outer.index, outer.count, std::move(body)}, where}}};
  r.index = columns.index;
  r.counter = columns.index->name;
  r.counter_start = nullptr;
  r.counter_step = 0;
  return true;
}

} // namespace

bool carry_elements(region& r, parallel_loop& out) {
  constexpr std::size_t most_touches = 256;
  if (r.has_directive || r.is_fused || touches_of(r.loop().body).size() > most_touches) return false;
  element_carrier carrier(r, r.loop().body, {{{r.index, r.loop().count}}});
  if (!carrier.run()) return interchange_for_columns(r, out);
  for (const auto& entry : carrier.arrays) out.apart.insert(entry.second);
  r.loop().body = std::move(carrier.body);
  for (const auto& [v, start] : carrier.starts) {
    r.host.push_back(start);
    r.body.insert(r.body.begin(), {assign{v, use(start.target)}, r.where});
  }
  return true;
}

} // namespace pcc::parallelise
