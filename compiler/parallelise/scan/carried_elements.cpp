// Predictive commoning: what one iteration stores and the next loads goes through a variable.
#include "analysis/available_values.hpp"
#include "analysis/index_arithmetic.hpp"
#include "parallelise/scan/passes.hpp"
#include "parallelise/scan/scans.hpp"

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class element_carrier {
public:
  explicit element_carrier(region& r) : body(r.loop().body), region_(r), domain_{{{r.index, r.loop().count}}} {}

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
    region_.host.push_back({.kind = host_value::kind::loaded,
                            .target = region_.symbols->new_variable(name, t),
                            .value = use(base) + substitute(previous.to_expr(), region_.index, integer(0)),
                            .guarded = !always_loads(is_previous),
                            .before_loop = true,
                            .where = where,
                            .container = region_.find_host(base)->extent ? base : nullptr});
    starts.push_back({assign{carried, use(region_.host.back().target)}, where});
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

  block body, starts;
  std::map<variable*, array*, by_id> arrays;

private:
  using touch_test = std::function<bool(const touch&)>;

  static touch touch_of(const expr& load) {
    return {load->array, load->operands[0], load->type, false, false, load->unaligned};
  }
  static touch touch_of(const store& s) { return {s.target, s.offset, s.value->type, true, false, s.unaligned}; }

  std::optional<polynomial> offset_in(const touch& t) const {
    if (!is_closed(t.offset, domain_, region_)) return std::nullopt;
    // The launch tests those of the store, which stays.
    std::vector<assumption> assumptions;
    return index_arithmetic(region_, domain_, region_.where, assumptions).value(t.offset);
  }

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

} // namespace

bool carry_elements(region& r, parallel_loop& out) {
  constexpr std::size_t most_touches = 256;
  const std::vector<touch> all = touches_of(r.loop().body);
  if (r.has_directive || r.is_fused || all.size() > most_touches) return false;
  element_carrier carrier(r);
  for (const touch& write : all) {
    const auto is_other_read = [&](const touch& t) {
      return !t.writes && t.array == write.array && !same(t.offset, write.offset);
    };
    if (write.writes && write.array->space == space::global && std::ranges::any_of(all, is_other_read))
      carrier.carry(write);
  }
  if (carrier.arrays.empty()) return false;
  variable_set carried = carried_variables(r);
  for (const auto& entry : carrier.arrays) carried.insert(entry.first);
  // Otherwise the dependence analysis names the two accesses.
  const scan_map scans = find_scans(r, carrier.body, carried);
  if (!std::ranges::all_of(carrier.arrays, [&](const auto& entry) { return scans.contains(entry.first); }))
    return false;
  for (const auto& entry : carrier.arrays) out.apart.insert(entry.second);
  r.loop().body = std::move(carrier.body);
  r.body.insert(r.body.begin(), carrier.starts.begin(), carrier.starts.end());
  return true;
}

} // namespace pcc::parallelise
