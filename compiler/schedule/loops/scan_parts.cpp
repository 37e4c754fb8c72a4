#include "schedule/loops/scan_parts.hpp"

#include "simplify/slice.hpp"

namespace pcc::schedule {
namespace {

template <class Value> state_values for_state(const ir::scan_level& level, const Value& value_of) {
  state_values all;
  for (const ir::accumulator& a : level.state) all.push_back(value_of(a));
  return all;
}

} // namespace

state_values scan_state::current() const {
  return for_state(*level_, [](const ir::accumulator& a) { return use(a.value); });
}

state_values scan_state::others() const {
  return for_state(*level_, [](const ir::accumulator& a) { return use(a.other); });
}

state_values scan_state::identity() const {
  return for_state(*level_, [](const ir::accumulator& a) { return a.identity; });
}

state_values scan_state::start() const {
  return for_state(*level_, [&](const ir::accumulator& a) {
    return std::ranges::find(context_->kernel.accumulators, a.value, &ir::accumulator::value)->identity;
  });
}

state_values scan_state::new_copy(const std::string& name) const {
  return for_state(*level_, [&](const ir::accumulator& a) {
    return use(context_->new_variable(a.value->name + "_" + name, a.value->type));
  });
}

block scan_state::copy(const state_values& to, const state_values& from) {
  block out;
  for (std::size_t k = 0; k < to.size(); ++k) out.push_back(set(to[k]->variable, from[k]));
  return out;
}

state_values scan_state::read(array* from, const expr& offset) const {
  return for_state(*level_, [&](const ir::accumulator& a) {
    return from_bits(load(type::u64, from, offset + 8 * (&a - level_->state.data())), a.value->type);
  });
}

block scan_state::write(array* to, const expr& offset) const {
  block out;
  for (const expr& value : current())
    out.push_back({ir::store{to, offset + 8 * std::ssize(out), bits_of(value, type::u64)}});
  return out;
}

scan_parts::scan_parts(const context& c, block whole, expr reserved) : reserved_(std::move(reserved)) {
  std::set<const variable*> state;
  for (const ir::scan_level& level : c.kernel.scan) {
    record_bytes_ += levels.emplace_back(c, levels.size()).record_bytes();
    for (const ir::accumulator& a : level.state) state.insert(a.value);
    iterations.push_back(simplify::slice_for_values(whole, state));
  }
  iterations.push_back(std::move(whole));
}

expr scan_parts::total_at(std::size_t level, const expr& worker) const {
  expr offset = reserved_ + worker * record_bytes_;
  for (std::size_t k = 0; k < level; ++k) offset = offset + levels[k].record_bytes();
  return offset;
}

} // namespace pcc::schedule
