#include "schedule/gpu/accesses_together.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

/// Whether the address is known in every lane before the run starts.
bool is_placed(const array* a, const expr& offset, const variable_set& varying) {
  return a->space <= ir::space::scratch && !reads_memory(offset) && !mentions_any(offset, varying);
}

/// What a wide access is made of: small elements are packed into words.
type part_type(type t) { return size_of(t) < 4 ? type::u32 : t; }

expr bit_position(int lane, type t) { return integer(8 * (lane * size_of(t) % 4), type::i32); }

} // namespace

lane_rules accesses_together::rules() {
  const auto prepare = [this](block run, variable_set varying) {
    for (const lane_axis& a : group_->axes()) varying.erase(a.index);
    loaded_.clear();
    block loads = hoist_loads(run, varying), stores = sink_stores(run, varying);
    return sequence(std::move(loads), std::move(run), std::move(stores));
  };
  const auto at_once = [this](const stmt& s) -> std::optional<block> {
    if (const auto* w = s.as<ir::store>(); w && w->value->variable && sunk_.contains(w->value->variable))
      return store_wide(*w);
    const auto* a = s.as<ir::assign>();
    if (!a || !hoisted_.contains(a->target)) return std::nullopt;
    if (is_wide(a->value->operands[0], a->value->type)) return load_wide(a->target, a->value);
    return load_each_once(a->target, a->value);
  };
  return {prepare, at_once};
}

expr accesses_together::alignment() const {
  expr all;
  for (const expr& test : tests_) all = all ? both(all, test) : test;
  return all;
}

block accesses_together::hoist_loads(block& run, const variable_set& varying) {
  block loads;
  std::map<expr, variable*, ir::expr_order> values;
  array_set written;
  const auto use_value = [&](const expr& e) {
    const auto found = e->op == op::load && !written.contains(e->array) ? values.find(e) : values.end();
    return found == values.end() ? e : use(found->second);
  };
  for (stmt& s : run) {
    visit_certain(s, [&](const expr& e) {
      if (e->op != op::load || e->unaligned || written.contains(e->array) || values.contains(e) ||
          !is_placed(e->array, e->operands[0], varying))
        return;
      variable* value = values[e] = context_->new_variable(e->array->name + "_value", e->type);
      hoisted_.insert(value);
      loads.push_back(set(value, e));
    });
    for (expr* e : exprs_of(s)) *e = rewrite(*e, use_value);
    written.merge(written_in({s}));
    for (block* inner : blocks_of(s)) rewrite(*inner, use_value);
  }
  return loads;
}

block accesses_together::sink_stores(block& run, const variable_set& varying) {
  block stores;
  array_set touched_later;
  for (auto s = run.rbegin(); s != run.rend(); ++s) {
    array_set touched = touched_in({*s});
    const auto* w = s->as<ir::store>();
    if (w && !w->unaligned && !touched_later.contains(w->target) && is_placed(w->target, w->offset, varying) &&
        is_wide(w->offset, w->value->type)) {
      variable* value = context_->new_variable(w->target->name + "_new", w->value->type);
      sunk_.insert(value);
      stores.insert(stores.begin(), {ir::store{w->target, w->offset, use(value)}, s->where});
      *s = set(value, w->value);
    }
    touched_later.merge(touched);
  }
  return stores;
}

bool accesses_together::is_wide(const expr& offset, type t) const {
  return wide_index_ && size_of(t) * group_->size() >= 8 && pace_of(offset, t, wide_index_) == pace::unit;
}

std::vector<expr> accesses_together::piece_offsets(array* a, const expr& offset, type t) {
  const int bytes = size_of(t) * group_->size(), piece = std::min(bytes, widest_access);
  tests_.insert(is_aligned(*context_, a, ir::substitute(offset, wide_index_, integer(0)), piece));
  std::vector<expr> offsets;
  for (int start = 0; start < bytes; start += piece) offsets.push_back(group_->in_lane(offset, start / size_of(t)));
  return offsets;
}

block accesses_together::load_each_once(variable* target, const expr& load) {
  block out;
  for (int lane = 0; lane < group_->size(); ++lane) {
    const expr own = with_operands(load, {ir::polynomial::of(group_->in_lane(load->operands[0], lane)).to_expr()});
    variable*& value = loaded_[own];
    if (!value) out.push_back(set(value = context_->new_variable(target->name, own->type), own));
    out.push_back(set_element(group_->keep(target), integer(lane), use(value)));
  }
  return out;
}

block accesses_together::load_wide(variable* target, const expr& load) {
  const type t = load->type, part = part_type(t);
  const std::vector<expr> offsets = piece_offsets(load->array, load->operands[0], t);
  const std::size_t count = size_of(t) * group_->size() / size_of(part);
  block out;
  std::vector<variable*> parts;
  for (const expr& offset : offsets) {
    ir::wide_load read{.source = load->array, .offset = offset};
    while (read.targets.size() < count / offsets.size())
      read.targets.push_back(parts.emplace_back(context_->new_variable(target->name, part)));
    out.push_back({std::move(read)});
  }
  for (int lane = 0; lane < group_->size(); ++lane) {
    expr value = use(parts[lane * size_of(t) / size_of(part)]);
    if (part != t) value = from_bits(binary(op::shift_right, value, bit_position(lane, t)), t);
    out.push_back(set_element(group_->keep(target), integer(lane), value));
  }
  return out;
}

block accesses_together::store_wide(const ir::store& write) {
  const type t = write.value->type, part = part_type(t);
  std::vector<expr> parts(size_of(t) * group_->size() / size_of(part), ir::zero(part));
  for (int lane = 0; lane < group_->size(); ++lane) {
    const expr value = element(t, group_->keep(write.value->variable), integer(lane));
    expr& into = parts[lane * size_of(t) / size_of(part)];
    into = part == t ? value
                     : binary(op::bit_or, into, binary(op::shift_left, bits_of(value, part), bit_position(lane, t)));
  }
  const std::vector<expr> offsets = piece_offsets(write.target, write.offset, t);
  const std::ptrdiff_t each = std::ssize(parts) / std::ssize(offsets);
  block out;
  for (auto next = parts.begin(); const expr& offset : offsets) {
    out.push_back({ir::wide_store{write.target, offset, {next, next + each}}});
    next += each;
  }
  return out;
}

} // namespace pcc::schedule
