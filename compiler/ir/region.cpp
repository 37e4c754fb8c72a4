#include "ir/region.hpp"

#include "ir/internal_error.hpp"

#include <algorithm>

namespace pcc::ir {

const host_value* host_interface::find_host(const variable* v) const {
  const auto found = std::ranges::find(host, v, &host_value::target);
  return found == host.end() ? nullptr : &*found;
}

bool host_interface::is_invariant(const expr& e) const {
  return !any_of(e, [&](const expr& part) {
    if (part->op != op::variable) return part->array != nullptr || part->op == op::dereference;
    return find_host(part->variable) == nullptr;
  });
}

variable* region::on_host(const expr& value, const std::string& value_name, const expr& extent) {
  if (value->op == op::variable && !extent) return value->variable;
  for (const host_value& known : host)
    if (known.kind == host_value::kind::computed && same(known.value, value) &&
        (extent ? known.extent && same(known.extent, extent) : !known.extent))
      return known.target;
  host.push_back({.target = symbols->new_variable(value_name, value->type), .value = value, .extent = extent});
  return host.back().target;
}

bool host_interface::is_result(const host_value& uniform) const {
  return uniform.current != nullptr && (uniform.root < 0 || roots[uniform.root].read_later);
}

std::set<const variable*> region::live_out() const {
  std::set<const variable*> live(failure.begin(), failure.end());
  for (const variable* v : {counter_start, exits, appends})
    if (v) live.insert(v);
  for (const host_value& value : host)
    if (is_result(value)) live.insert(value.current);
  return live;
}

counted_loop& region::loop() {
  for (stmt& s : body)
    if (auto* found = s.as<counted_loop>(); found && found->index == index) return *found;
  internal_error("the marked loop is gone");
}

} // namespace pcc::ir
