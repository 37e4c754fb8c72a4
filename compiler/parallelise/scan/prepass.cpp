#include "parallelise/scan/prepass.hpp"

#include "ir/updates.hpp"
#include "parallelise/reduce/speculation.hpp"

#include <pcc/abi.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

block::iterator marked_loop_in(region& r) {
  return std::ranges::find(r.body, &r.loop(), [](stmt& s) { return s.as<counted_loop>(); });
}

host_value& add_slot(region& r, int slot, const std::string& name, type t) {
  const expr slots = use(r.on_host(call_external(type::i64, "prepass_slots"), "slots"));
  return r.host.emplace_back(host_value{.kind = host_value::kind::loaded,
                                        .target = r.symbols->new_variable(name, t),
                                        .value = slots + integer(slot * std::int64_t{sizeof(pcc_slot)}),
                                        .before_loop = true,
                                        .where = r.where});
}

void store_in_slot(region& r, int slot, const expr& e) {
  host_value& made = add_slot(r, slot, "kept", e->type);
  made.current = r.symbols->new_variable("kept", e->type);
  r.body.push_back({assign{made.current, e}, r.where});
}

} // namespace

region new_prepass(region& r, parallel_loop& out, const store_free_slice& slice, const std::string& suffix) {
  region made = r;
  made.name += "_" + suffix;
  static_cast<deferred_calls&>(made) = {};
  made.tracked.clear();
  made.exits = made.appends = nullptr;
  made.may_throw = false;
  for (host_value& each : made.host) each.current = nullptr;
  made.body.erase(std::next(marked_loop_in(made)), made.body.end());
  made.loop().body = slice.code;

  out.apart.insert(slice.apart.begin(), slice.apart.end());
  if (depends_on_rounding(slice.code, false)) made.strict_fp = out.kernel.strict_fp = true;
  out.role.slot_count = std::max<int>(out.role.slot_count, table::prepass::fixed_slots);
  return made;
}

int new_slot(parallel_loop& out) {
  out.role.slot_count = std::max<int>(out.role.slot_count, table::prepass::fixed_slots);
  return out.role.slot_count++;
}

expr read_slot(region& r, int slot, type t) { return use(add_slot(r, slot, "found", t).target); }

void bind_to_slot(region& r, variable* v, int slot) {
  r.body.insert(r.body.begin(), {assign{v, read_slot(r, slot, v->type)}, r.where});
  store_in_slot(r, slot, use(v));
}

int keep_in_slot(region& r, parallel_loop& out, const expr& e) {
  const int slot = new_slot(out);
  store_in_slot(r, slot, e);
  return slot;
}

value_map values_before_loop(region& r) {
  value_map values;
  for (const stmt& s : std::ranges::subrange(r.body.begin(), marked_loop_in(r))) {
    if (const auto* a = s.as<assign>()) values[a->target] = with_values(a->value, values);
    else
      for (variable* v : assigned_in({s})) values[v] = use(v);
  }
  return values;
}

void before_loop(region& r, variable* v, const expr& value) {
  r.body.insert(marked_loop_in(r), {assign{v, value}, r.where});
}

void share_array(region& r, array* a, const expr& bytes) {
  r.globals.push_back(
      {a, r.on_host(call_external(type::i64, "prepass_array", {integer(a->id), bytes}), a->name, bytes)});
}

void make_safe(region& prepass) {
  std::set<std::pair<const array*, int>> irregular;
  for (const access& a : find_accesses(prepass, prepass.loop()).list) {
    const auto is_fixed = [&](const domain::loop& each) { return prepass.is_invariant(each.count); };
    if (!is_affine(a, prepass) || a.domain.loops.size() > PCC_MAX_RANK ||
        !std::ranges::all_of(a.domain.loops, is_fixed))
      irregular.insert({a.array, a.where.site});
  }
  const speculation bounds(prepass, {});
  block& body = prepass.loop().body;
  rewrite(body, [&](const expr& e) {
    if (e->op != op::load) return without_trap(e);
    if (e->array->space == space::global && !irregular.contains({e->array, e->where.site})) return e;
    return select(bounds.is_inside(e->array, e->operands[0], e->type), e, zero(e->type));
  });
  replace_statements(body, [&](stmt& s, block& out) {
    const auto* write = s.as<store>();
    if (!write || write->target->space == space::global || constant_of(write->offset)) out.push_back(std::move(s));
    else out.push_back({branch{bounds.is_inside(write->target, write->offset, write->value->type), {s}}, s.where});
  });
}

bool may_be_misled(region& r, const block& slice) {
  const array_set written = written_in(r.loop().body);
  bool follows = false;
  const definitions known(slice, true);
  for (const touch& t : touches_of(slice))
    follows |=
        t.array->space == space::thread || reads_any(known.expanded(t.offset), written) || known.is_unsteady(t.offset);
  visit(slice, [&](const expr& e) { follows |= without_trap(e) != e; });
  return follows && intersects(touched_in(slice), written);
}

} // namespace pcc::parallelise
