// A scan on a device. No work-group waits for another: they meet only between steps.
#include "schedule/gpu/schedules.hpp"

#include "schedule/loops/exchange.hpp"
#include "schedule/loops/private_arrays.hpp"
#include "schedule/loops/scan_parts.hpp"

namespace pcc::schedule {
namespace {

class group_scanner {
public:
  group_scanner(context& c, const nest& n, int size, const expr& items)
      : context_(c), axis_(n.axes.front()), size_(size), items_(items), whole_(n.body),
        own_bytes_(move_to_scratch(c, whole_, c.gpu.private_bytes, use(self_), use(workers_))),
        parts_(c, whole_, use(workers_) * own_bytes_) {
    for (const scan_state& state : parts_.levels) {
      carries_.push_back(state.new_copy("carry"));
      prefixes_.push_back(state.new_copy("prefix"));
    }
  }

  /// With at most so many groups.
  std::vector<choice> stages(expr groups) {
    if (constant_of(own_bytes_) != 0)
      groups = clamp(integer(context_.gpu.scratch_bytes / size_) / maximum(own_bytes_, integer(1)), 1, groups);
    std::vector<choice> all;
    for (std::size_t k = 0; k < parts_.iterations.size(); ++k) {
      const bool is_last = k == parts_.levels.size();
      step s{.name = is_last ? "scan" : "totals", .body = body_of(k), .groups = groups, .group_size = size_};
      if (is_last) s.body = reduce_over_group(context_, std::move(s.body), size_);
      s.scratch_bytes = parts_.scratch_bytes(groups * size_ * own_bytes_, groups);
      s.writes_partials = is_last;
      all.push_back({option{.step = std::move(s)}});
    }
    return all;
  }

private:
  /// Each work-item has its own total in the state, and gets there `carry` and the totals of those before it. `carry`
  /// takes in the whole group's.
  block scan_group(const scan_state& state, const state_values& carry) {
    const int width = context_.gpu.sub_group_size, teams = size_ / width;
    const state_values before = state.new_copy("before"), ours = state.new_copy("ours"),
                       theirs = state.new_copy("theirs");
    const state_values ahead = state.new_copy("ahead");
    variable *bit = context_.new_index("bit"), *team = context_.new_index("team");
    const block partner_is_earlier =
        sequence(state.copy(ours, state.current()), state.copy(theirs, state.others()), state.set_to(theirs),
                 state.absorb(before), state.copy(before, state.current()), state.set_to(theirs), state.absorb(ours));
    const block exchange =
        sequence(when(is_zero(binary(op::bit_and, local_, use(bit))), state.level().combine, partner_is_earlier),
                 set(bit, use(bit) * 2));
    array* totals = context_.new_array("totals", ir::space::local, type::u64, teams * std::ssize(before));
    return sequence(
        state.copy(before, state.identity()), set(bit, integer(1)),
        combine_team(context_, state.level().state, exchange, integer(context_.gpu.sub_group_levels()), size_),
        when(is_zero(local_ % width), state.write(totals, local_ / width * state.record_bytes())), stmt{ir::barrier{}},
        state.set_to(carry), state.copy(ahead, carry),
        repeat(team, integer(teams),
               sequence(when(equal(use(team), local_ / width), state.copy(ahead, state.current())),
                        state.absorb(state.read(totals, use(team) * state.record_bytes())))),
        stmt{ir::barrier{}}, state.copy(carry, state.current()), state.set_to(ahead), state.absorb(before));
  }

  /// Sets the level's carry to what the groups before this one leave.
  block find_carry(std::size_t level) {
    const scan_state& state = parts_.levels[level];
    variable *each = context_.new_index("each"), *earlier = context_.new_index("earlier");
    return sequence(set(each, divide_up(group_, size_)), state.set_to(state.identity()),
                    range(earlier, local_ * use(each), minimum((local_ + 1) * use(each), group_), nullptr,
                          state.absorb(state.read(context_.scratch, parts_.total_at(level, use(earlier)))),
                          loop_hint::keep_rolled),
                    state.copy(carries_[level], state.start()), scan_group(state, carries_[level]));
  }

  /// The work-item's iterations of a tile, as step `k` has them.
  block run(std::size_t k) const {
    block out;
    for (std::size_t level = 0; level < k; ++level) append(out, parts_.levels[level].set_to(prefixes_[level]));
    const expr end = minimum(use(first_) + use(each_), axis_.extent);
    const block rest{range(axis_.index, use(first_), end, nullptr, parts_.iterations[k], loop_hint::keep_rolled)};
    const std::int64_t count = constant_of(items_).value_or(1);
    if (count == 1) return sequence(out, rest);
    variable* item = context_.new_index("item");
    const block all{repeat(item, items_, substitute(parts_.iterations[k], axis_.index, use(first_) + use(item)),
                           loop_hint::unroll)};
    return sequence(out, when(less_equal(use(first_) + count, axis_.extent), all, rest));
  }

  block scan_tile(std::size_t level) {
    const scan_state& state = parts_.levels[level];
    return sequence(state.set_to(state.identity()), run(level), scan_group(state, carries_[level]),
                    state.copy(prefixes_[level], state.current()));
  }

  block body_of(std::size_t k) {
    variable *share = context_.new_index("share"), *tile = context_.new_index("tile");
    const expr groups = built_in(intrinsic::groups_x), tile_size = use(each_) * size_;
    block head{set(self_, group_ * size_ + local_), set(workers_, groups * size_), set(each_, items_),
               set(share, divide_up(divide_up(axis_.extent, groups), tile_size) * tile_size)};
    block each_tile{set(first_, use(tile) + local_ * use(each_))}, tail;
    for (std::size_t level = 0; level < k; ++level) {
      append(head, find_carry(level));
      append(each_tile, scan_tile(level));
    }
    if (k == parts_.levels.size()) {
      const expr is_last = both(less(use(first_), axis_.extent), less_equal(axis_.extent, use(first_) + use(each_)));
      append(each_tile, sequence(run(k), set(context_.kernel.ran_last, is_last)));
    } else {
      const scan_state& state = parts_.levels[k];
      const bool commutes = state.level().order == ir::order::any;
      append(head, sequence(state.copy(carries_[k], state.identity()), state.set_to(state.identity())));
      append(each_tile, commutes ? run(k) : scan_tile(k));
      tail = sequence(commutes ? scan_group(state, carries_[k]) : block(), state.set_to(carries_[k]),
                      when(is_zero(local_), state.write(context_.scratch, parts_.total_at(k, group_))));
    }
    return sequence(head,
                    range(tile, group_ * use(share), minimum((group_ + 1) * use(share), axis_.extent), tile_size,
                          each_tile, loop_hint::keep_rolled),
                    tail);
  }

  context& context_;
  const axis axis_;
  const int size_;
  const expr items_; ///< the consecutive iterations that a work-item has in each tile
  const expr local_ = built_in(intrinsic::local_id), group_ = built_in(intrinsic::group_x);
  variable *self_ = context_.new_index("self"), *workers_ = context_.new_index("workers");
  variable *each_ = context_.new_index("items"), *first_ = context_.new_index("first");
  block whole_;
  const expr own_bytes_;
  const scan_parts parts_;
  std::vector<state_values> carries_,
      prefixes_; ///< before the group's next tile, and before the work-item's part of it
};

} // namespace

option scan_in_tiles(context& c, const nest& n, int size) {
  constexpr int most_unrolled_operations = 100, items_of_short_bodies = 4;
  const expr count = volume(n.axes);
  const int items = has_loop(n.body) || operations_in(n.body) > most_unrolled_operations ? 1 : items_of_short_bodies;
  // A reduction that needs one run of iterations for each work-item gets one tile for each group.
  const bool has_one_tile = c.kernel.order == ir::order::contiguous;
  const expr each = has_one_tile ? divide_up(count, built_in(intrinsic::groups_x) * size) : integer(items);
  return {.summary = "work-groups that add up their parts of the scan, and then go through them in tiles",
          .stages = group_scanner(c, n, size, each)
                        .stages(clamp(divide_up(count, size * items), 1, c.capacity() / c.gpu.group_size))};
}

option scan_in_order(context& c, const nest& n) {
  const axis& all = n.axes.front();
  const nest one{{{c.new_index("only"), integer(1)}},
                 {repeat(all.index, all.extent, n.body), set(c.kernel.ran_last, ir::boolean(true))}};
  return one_iteration_each(c, one, c.gpu.fallback_group_size);
}

} // namespace pcc::schedule
