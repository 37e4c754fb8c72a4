// A work-item that ends the program leaves its group without what it would have stored. Going on with that could hang,
// trap, or fail in a way that no real run does.
#include "schedule/loops/converge.hpp"

namespace pcc::schedule {

block stopping_together(context& c, block body, const expr& item) {
  const auto ends_program = [&](const stmt& s) {
    const auto* update = s.as<ir::atomic_update>();
    return update && update->target == c.kernel.output && update->operation == op::maximum;
  };
  bool may_end = false;
  walk(body, [&](const stmt& s) { may_end |= ends_program(s); });
  if (!may_end || std::ranges::none_of(body, synchronises)) return body;

  array* stopped = c.new_array("stopped", ir::space::local, type::i32, 1);
  const auto mark = [&](int value) { return set_element(stopped, integer(0), integer(value, type::i32)); };
  const int end = c.kernel.symbols->new_label();
  const stmt wait{ir::barrier{}};
  replace_statements(body, [&](stmt& s, block& out) {
    const bool shuffles = s.as<ir::shuffle>() != nullptr;
    const bool waits = s.as<ir::barrier>() && s.as<ir::barrier>()->role == ir::barrier::role::user;
    out.push_back(s);
    if (ends_program(s)) out.push_back(mark(1));
    if (shuffles) out.push_back(wait);
    if (!shuffles && !waits) return;
    variable* seen = c.new_variable("stop", type::i32);
    append(out, sequence(set(seen, element(type::i32, stopped, integer(0))), wait,
                         when(negation(is_zero(use(seen))), {{ir::leave{end}}})));
  });
  return sequence(wait, when(is_zero(item), {mark(0)}), wait, stmt{ir::scope{end, std::move(body)}});
}

} // namespace pcc::schedule
