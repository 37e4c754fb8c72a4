#include "schedule/gpu/group_scan.hpp"

#include "schedule/loops/exchange.hpp"

namespace pcc::schedule {
namespace {

expr own_place() { return built_in(intrinsic::local_id); }
stmt wait_for_group() { return {ir::barrier{}}; }
stmt device_fence() { return {ir::barrier{ir::barrier::role::fence}}; }

/// It passes by any cache that other groups do not share.
stmt load_atomically(variable* result, array* from, const expr& offset) {
  return {ir::atomic_update{
      .target = from, .offset = offset, .operation = op::bit_or, .value = ir::zero(result->type), .result = result}};
}

/// Runs `body` until it leaves the scope `label`.
stmt until_left(int label, block body) { return {ir::scope{label, {{ir::endless_loop{std::move(body)}}}}}; }

} // namespace

block scan_sub_group(context& c, const scan_state& state, const state_values& before, int size) {
  const state_values ours = state.new_copy("ours"), theirs = state.new_copy("theirs");
  variable* bit = c.new_index("bit");
  const block partner_is_earlier =
      sequence(scan_state::copy(ours, state.current()), scan_state::copy(theirs, state.others()),
               state.merge(before, theirs, before), state.set_to(theirs), state.absorb(ours));
  const block exchange =
      sequence(when(is_zero(binary(op::bit_and, own_place(), use(bit))), state.level().combine, partner_is_earlier),
               set(bit, use(bit) * 2));
  return sequence(scan_state::copy(before, state.identity()), set(bit, integer(1)),
                  combine_team(c, state.level().state, exchange, integer(c.gpu.sub_group_levels()), size));
}

block scan_sub_groups(context& c, const scan_state& state, const state_values& carry, const state_values& ahead,
                      int size) {
  const int width = c.gpu.sub_group_size;
  variable* each = c.new_index("sub_group");
  array* totals = c.new_array("totals", ir::space::local, type::u64, size / width * std::ssize(carry));
  return sequence(when(is_zero(own_place() % width), state.write(totals, own_place() / width * state.record_bytes())),
                  wait_for_group(), state.set_to(carry), scan_state::copy(ahead, carry),
                  repeat(each, integer(size / width),
                         sequence(when(equal(use(each), own_place() / width), scan_state::copy(ahead, state.current())),
                                  state.absorb(state.read(totals, use(each) * state.record_bytes())))),
                  wait_for_group(), scan_state::copy(carry, state.current()));
}

block add_group(context& c, const scan_state& state, const state_values& carry, int size) {
  // The first work-item of a sub-group has the others on its right.
  return sequence(combine_team(c, state.level().state, state.level().combine, integer(c.gpu.sub_group_levels()), size),
                  scan_sub_groups(c, state, carry, state.new_copy("ahead"), size));
}

tile_chain::tile_chain(context& c, const scan_state& state, expr tiles, int size)
    : context_(c), state_(state), tiles_(std::move(tiles)), size_(size),
      words_(c.new_array("chain", ir::space::local, type::u32, 2)) {}

block tile_chain::clear() const {
  variable* tile = context_.new_variable("tile", type::i64);
  const expr self = built_in(intrinsic::group_x) * size_ + own_place(), zero = ir::zero(type::u32);
  return sequence(when(is_zero(self), {{ir::store{context_.scratch, integer(0), zero}}}),
                  range(tile, self, tiles_, built_in(intrinsic::groups_x) * size_,
                        {{ir::store{context_.scratch, record_at(use(tile)), zero}}}, loop_hint::keep_rolled));
}

block tile_chain::for_each_tile(variable* number, block body) const {
  variable* ticket = context_.new_variable("ticket", type::u32);
  const int done = context_.kernel.symbols->new_label();
  const stmt take{ir::atomic_update{
      .target = context_.scratch, .offset = integer(0), .value = integer(1, type::u32), .result = ticket}};
  return {until_left(done,
                     sequence(when(is_zero(own_place()), {take, set_element(words_, integer(0), use(ticket))}),
                              wait_for_group(), set(number, convert(type::i64, element(type::u32, words_, integer(0)))),
                              when(less_equal(tiles_, use(number)), {{ir::leave{done}}}), std::move(body)))};
}

block tile_chain::publish(const expr& tile, status known) const {
  return when(
      is_zero(own_place()),
      sequence(state_.write(context_.scratch, value_at(tile, integer(known))), device_fence(),
               stmt{ir::atomic_update{context_.scratch, record_at(tile), op::maximum, integer(known, type::u32)}}));
}

block tile_chain::fetch(const expr& tile, variable* known) const {
  variable* seen = context_.new_variable("status", type::u32);
  const int ready = context_.kernel.symbols->new_label();
  block out{until_left(ready, sequence(load_atomically(seen, context_.scratch, record_at(tile)),
                                       set(known, convert(type::i64, use(seen))),
                                       when(at_least(use(known), has_total), {{ir::leave{ready}}}))),
            device_fence()};
  // In halves, since some devices have no atomic operations on 64 bits.
  for (std::int64_t offset = 0; const expr& value : state_.current()) {
    const expr place = value_at(tile, use(known)) + std::exchange(offset, offset + 8);
    expr bits = ir::zero(type::u64);
    for (int byte = 0; byte < size_of(value->type); byte += 4) {
      variable* half = context_.new_variable("half", type::u32);
      out.push_back(load_atomically(half, context_.scratch, place + byte));
      bits = binary(op::bit_or, bits, binary(op::shift_left, convert(type::u64, use(half)), integer(8 * byte)));
    }
    out.push_back(set(value->variable, from_bits(bits, value->type)));
  }
  return out;
}

block tile_chain::look_back(const expr& number, const state_values& total, const state_values& earlier) const {
  variable *other = context_.new_variable("other_tile", type::i64), *known = context_.new_variable("known", type::i64);
  variable* nearest = context_.new_variable("nearest", type::u32);
  const expr rank = convert(type::u32, own_place() + 1);
  const state_values window = state_.new_copy("window");
  const int found = context_.kernel.symbols->new_label();
  // Each work-item looks at one tile. Prefixes leave out the launch's start, which can only be the first operand.
  const block one_window =
      sequence(when(is_zero(own_place()), {set_element(words_, integer(1), ir::zero(type::u32))}), wait_for_group(),
               set(other, use(other) - size_), set(known, integer(has_prefix)), state_.set_to(state_.identity()),
               when(at_least(use(other), 0), fetch(use(other), known)),
               when(at_least(use(known), has_prefix), {{ir::atomic_update{words_, integer(4), op::maximum, rank}}}),
               wait_for_group(), set(nearest, element(type::u32, words_, integer(1))),
               when(less(rank, use(nearest)), state_.set_to(state_.identity())),
               scan_state::copy(window, state_.identity()), add_group(context_, state_, window, size_),
               state_.merge(earlier, window, earlier), when(negation(is_zero(use(nearest))), {{ir::leave{found}}}));
  return sequence(state_.set_to(total), publish(number, has_total), scan_state::copy(earlier, state_.identity()),
                  set(other, number + own_place()), until_left(found, one_window), state_.set_to(earlier),
                  state_.absorb(total), publish(number, has_prefix));
}

} // namespace pcc::schedule
