#include "emit/launch/host_values.hpp"

#include <algorithm>

namespace pcc::emit {

using namespace ir;

host_values::host_values(const region& r) : code(static_cast<int>(r.roots.size())), region_(r) {
  for (const host_value& each : r.host) values_[each.target] = &each;
}

const host_value* host_values::base_of(const array* a) const {
  const auto found = std::ranges::find(region_.globals, a, &region::global::array);
  return found == region_.globals.end() || !found->address ? nullptr : values_.at(found->address);
}

void host_values::require(const expr& e) {
  const auto found = values_.find(e->variable);
  if (found == values_.end() || !defined_.insert(e->variable).second) return;
  switch (const host_value& value = *found->second; value.kind) {
  case host_value::kind::root: return code.bind(e->variable, value.root);
  case host_value::kind::computed: return code.bind(e->variable, (*this)(value.value));
  case host_value::kind::loaded:
    return code.bind(e->variable, code.from_slot(e->type, slots_[e->variable] = read(value)));
  }
}

reg host_values::read(const host_value& uniform) {
  const int size = size_of(uniform.target->type);
  const reg address = (*this)(uniform.value);
  if (uniform.container && !uniform.guarded) check_bounds(uniform, address);
  // No device can hold a variable that no pointer can reach.
  if (uniform.root >= 0 && !region_.roots[uniform.root].may_alias) return code.load(size, address, code.constant(0));
  return code.call_service(bytecode::service::read_uniform,
                           {address, code.constant(size), code.constant(uniform.guarded ? 1 : 0)});
}

void host_values::check_bounds(const host_value& uniform, reg address) {
  const reg base = (*this)(use(uniform.container)), extent = (*this)(values_.at(uniform.container)->extent);
  const int size = size_of(uniform.target->type);
  const auto element = region_.element_sizes.find(uniform.container->name);
  code.call_service(bytecode::service::check_uniform, {code.constant(std::ssize(elements)), address, base, extent});
  elements.push_back({.container = uniform.container->name,
                      .file = *region_.where.file,
                      .line = uniform.where.file == region_.where.file ? uniform.where.line : region_.where.line,
                      .size = size,
                      .element = element == region_.element_sizes.end() ? size : element->second});
}

reg host_values::operator()(const expr& e) {
  visit(e, [&](const expr& part) { require(part); });
  return code.value_of(e);
}

reg host_values::slot_of(const expr& e) {
  const reg value = (*this)(e);
  const auto loaded = slots_.find(e->variable);
  return loaded != slots_.end() ? loaded->second : code.to_slot(e->type, value);
}

block host_values::prepare(block body) {
  rewrite(body, [&](const expr& e) {
    if (e->op != op::load || e->array->space != space::global) return e;
    const host_value* base = base_of(e->array);
    const expr address = (base ? use(base->target) : integer(0)) + e->operands[0];
    return call_external(e->type, "read_uniform", {address, integer(size_of(e->type)), integer(0)});
  });
  visit(body, [&](const expr& part) { require(part); });
  return body;
}

} // namespace pcc::emit
