#include "schedule/loops/exchange.hpp"

#include <bit>

namespace pcc::schedule {
namespace {

/// More values than this take turns in local memory.
constexpr std::size_t values_at_once = 4;

type word_for(const variable* v) { return size_of(v->type) == 8 ? type::u64 : type::u32; }

} // namespace

block combine_team(context& c, const std::vector<ir::accumulator>& state, const block& combine, const expr& levels,
                   int group_size) {
  variable *level = c.new_index("level"), *distance = c.new_index("distance");
  const stmt find_distance = set(distance, power_of_two(use(level)));
  const expr self = built_in(intrinsic::local_id), partner = binary(op::bit_xor, self, use(distance));

  block by_shuffle{find_distance};
  for (const ir::accumulator& a : state) {
    const type word = word_for(a.value);
    const expr theirs =
        ir::call(word, intrinsic::shuffle_xor, {bits_of(use(a.value), word), convert(type::i32, use(distance))});
    by_shuffle.push_back(set(a.other, from_bits(theirs, a.value->type)));
  }

  const bool wide = std::ranges::any_of(state, [](const ir::accumulator& a) { return size_of(a.value->type) == 8; });
  const type word = wide ? type::u64 : type::u32;
  const auto rows = static_cast<std::int64_t>(std::min(state.size(), values_at_once));
  array* slots = c.slots(word, rows * group_size);
  block by_memory{find_distance};
  for (std::size_t first = 0; first < state.size(); first += values_at_once) {
    block give, take;
    for (std::size_t k = first; k < std::min(first + values_at_once, state.size()); ++k) {
      const auto row = static_cast<std::int64_t>(k - first) * group_size;
      give.push_back(set_element(slots, self + row, bits_of(use(state[k].value), word)));
      take.push_back(set(state[k].other, from_bits(element(word, slots, partner + row), state[k].value->type)));
    }
    append(by_memory, sequence(give, stmt{ir::barrier{}}, take, stmt{ir::barrier{}}));
  }

  const expr shuffled = minimum(levels, built_in(intrinsic::shuffle_levels));
  const loop_hint hint = constant_of(levels) ? loop_hint::none : loop_hint::keep_rolled;
  return {repeat(level, shuffled, sequence(by_shuffle, combine), hint),
          range(level, shuffled, levels, nullptr, sequence(by_memory, combine), hint)};
}

block start_accumulators(const context& c) {
  block out;
  for (const ir::accumulator& a : c.kernel.accumulators) out.push_back(set(a.value, a.identity));
  return out;
}

block store_partial(const context& c, const expr& record) {
  block out;
  const auto& all = c.kernel.accumulators;
  for (std::int64_t k = 0; k < std::ssize(all); ++k)
    out.push_back(set_element(c.partials, record * std::ssize(all) + k, bits_of(use(all[k].value), type::u64)));
  return out;
}

block reduce_over_group(context& c, block body, int group_size, const expr& actual_size) {
  const expr levels = actual_size ? log2_of(actual_size) : integer(std::countr_zero(static_cast<unsigned>(group_size)));
  return sequence(start_accumulators(c), std::move(body),
                  combine_team(c, c.kernel.accumulators, c.kernel.combine, levels, group_size),
                  when(is_zero(built_in(intrinsic::local_id)), store_partial(c, built_in(intrinsic::group_x))));
}

} // namespace pcc::schedule
