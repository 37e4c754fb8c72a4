// Scalars in the host's memory become arguments and results of the kernel. This assumes that no array overlaps them,
// which each launch tests.
#include "ir/polynomial.hpp"
#include "simplify/passes.hpp"

#include <algorithm>

namespace pcc::simplify {
namespace {

using namespace ir;

/// One spelling for each address.
expr canonical(const expr& pointer) { return advance(base_of(pointer), polynomial::of(offset_of(pointer)).to_expr()); }

/// Gives each container that stays put a host variable, which knows its extent.
bool name_containers(region& r, bool last) {
  bool changed = false;
  rewrite(r.body, [&](const expr& e) {
    if (const auto& x = e->operands; is_guarded_pointer(e) && (last || r.is_invariant(e))) {
      changed = true;
      const expr object = base_of(x[1]);
      return r.is_invariant(e)
                 ? use(r.on_host(select(x[0], x[1], x[2]), object->variable ? object->variable->name : "object"))
                 : x[1];
    }
    if (e->op != op::bounded) return e;
    const expr &start = e->operands[0], &extent = e->operands[1];
    const host_value* outer = r.find_host(base_of(start)->variable);
    const bool invariant = r.is_invariant(e), inside_another = outer && outer->extent;
    if (!invariant && !last && !inside_another) return e;
    changed = true;
    return invariant && !inside_another ? use(r.on_host(start, e->name.empty() ? "data" : e->name, extent)) : start;
  });
  return changed;
}

struct place_key {
  expr address;
  ir::type type;
  bool operator<(const place_key& other) const {
    const int order = compare(address, other.address);
    return order != 0 ? order < 0 : type < other.type;
  }
};

struct place_uses {
  std::string name;
  location where;
  bool stored = false, sure = false, live_object = false, in_loop = false, atomic = false;
};

struct base_uses {
  bool varying = false, stored = false;
  bool shared = false; ///< iterations may use the same varying address, as in a histogram or a scratch array
};

class promoter {
public:
  promoter(region& r, bool last) : region_(r), last_(last) {}

  bool run(bool is_sure) {
    scan(region_.body, is_sure);
    block starts;
    for (const auto& [key, uses] : places_)
      if (is_uniform(key, uses)) uniforms_[key] = uniform_for(key, uses, starts);
    if (uniforms_.empty()) return false;

    const auto uniform_at = [&](const expr& pointer, type t) -> variable* {
      const auto found = region_.is_invariant(pointer) ? uniforms_.find({canonical(pointer), t}) : uniforms_.end();
      return found == uniforms_.end() ? nullptr : found->second;
    };
    walk(region_.body, [&](stmt& s) {
      const auto* write = s.as<store>();
      if (variable* uniform = write ? uniform_at(write->offset, write->value->type) : nullptr)
        s.kind = assign{uniform, write->value};
    });
    rewrite(region_.body, [&](const expr& e) {
      variable* uniform = e->op == op::dereference ? uniform_at(e->operands[0], e->type) : nullptr;
      return uniform ? use(uniform) : e;
    });
    region_.body.insert(region_.body.begin(), starts.begin(), starts.end());
    return true;
  }

private:
  /// `sure` says that the statements run whenever the marked loop has an iteration.
  void scan(const block& body, bool sure) {
    for (const stmt& s : body) {
      for (const expr* e : exprs_of(s)) scan(*e, sure);
      if (const auto* write = s.as<store>())
        note(write->offset, write->value->type, {.name = write->name, .where = s.where, .stored = true, .sure = sure});
      if (const auto* update = s.as<atomic_update>())
        note(update->offset, update->value->type, {.stored = true, .atomic = true});
      const auto* counted = s.as<counted_loop>();
      const auto* inner = s.as<scope>();
      const bool marked = (counted && counted->index == region_.index) || (inner && inner->label == region_.loop_label);
      in_loop_ |= marked;
      if (counted) indices_.insert(counted->index);
      const bool sure_inside = sure && (marked || inner || s.as<endless_loop>());
      for (const block* part : blocks_of(s)) scan(*part, sure_inside);
      sure &= !skips_rest(s);
    }
  }

  bool skips_rest(const stmt& s) const {
    const auto* choice = s.as<branch>();
    const auto* exit = choice && !choice->then.empty() ? choice->then[0].as<leave>() : nullptr;
    return (!exit || exit->label != region_.loop_label) && escapes(s);
  }

  void scan(const expr& e, bool sure) {
    for (std::size_t k = 0; k < e->operands.size(); ++k)
      scan(e->operands[k], sure && k < analysis::certain_operands(e));
    if (e->op == op::dereference)
      note(e->operands[0], e->type, {.name = e->name, .where = e->where, .sure = sure, .live_object = e->sure});
  }

  void note(const expr& pointer, type t, const place_uses& use) {
    base_uses& base = bases_[base_of(pointer)->variable];
    base.stored |= use.stored;
    if (!region_.is_invariant(pointer)) {
      base.varying = true;
      const auto is_data = [&](const expr& e) {
        return e->variable && !indices_.contains(e->variable) && !region_.find_host(e->variable);
      };
      base.shared |= any_of(pointer, is_data) || !mentions(pointer, region_.index);
    } else if (base_of(pointer)->op == op::variable) {
      place_uses& known = places_.try_emplace({canonical(pointer), t}, use).first->second;
      known.stored |= use.stored;
      known.sure |= use.sure;
      known.atomic |= use.atomic;
      known.in_loop |= in_loop_;
    }
  }

  bool is_uniform(const place_key& key, const place_uses& uses) {
    const host_value& holder = *region_.find_host(base_of(key.address)->variable);
    const base_uses& base = bases_[holder.target];
    // Work-items share what they store, wherever it is.
    if (uses.atomic || (region_.launch && uses.stored)) return false;
    if (key.type == type::pointer || !uses.in_loop || (holder.live_object && !base.varying)) return true;
    if (is_integer(key.type) && !base.stored) return true;
    if (!last_) return false;
    // An element of a container stays in its array, which may be on the device already.
    return uses.stored ? !base.shared : !base.varying && !holder.extent;
  }

  variable* uniform_for(const place_key& key, const place_uses& uses, block& starts) {
    for (const host_value& known : region_.host)
      if (known.kind == host_value::kind::loaded && known.target->type == key.type && same(known.value, key.address) &&
          (known.current || (!uses.stored && !known.before_loop)))
        return known.current ? known.current : known.target;
    const host_value holder = *region_.find_host(base_of(key.address)->variable);
    const std::string name = uses.name.empty() ? holder.target->name : uses.name;
    const bool guarded = !uses.sure && !(holder.live_object && constant_of(offset_of(key.address)));
    host_value uniform{.kind = host_value::kind::loaded,
                       .target = region_.symbols->new_variable(name, key.type),
                       .value = key.address,
                       .root = holder.kind == host_value::kind::root ? holder.root : -1,
                       .live_object = uses.live_object && !guarded,
                       .guarded = guarded,
                       // Each of several fused loops would read its start anew.
                       .before_loop = !uses.in_loop && !uses.stored && !region_.is_fused,
                       .current = uses.stored ? region_.symbols->new_variable(name, key.type) : nullptr,
                       .where = uses.where,
                       .container = holder.extent ? holder.target : nullptr};
    if (uniform.current) starts.push_back({assign{uniform.current, use(uniform.target)}, uses.where});
    region_.host.push_back(uniform);
    return uniform.current ? uniform.current : uniform.target;
  }

  region& region_;
  bool last_;
  bool in_loop_ = false;
  std::set<const variable*> indices_;
  std::map<place_key, place_uses> places_;
  std::map<const variable*, base_uses> bases_;
  std::map<place_key, variable*> uniforms_;
};

} // namespace

bool promote_uniform_loads(region& r, bool last, bool may_be_void) {
  return name_containers(r, last) || promoter(r, last).run(!may_be_void);
}

} // namespace pcc::simplify
