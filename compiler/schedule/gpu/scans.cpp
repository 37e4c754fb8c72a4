// A scan on a device. Work-groups meet only between steps, unless the dialect lets one wait for another.
#include "schedule/gpu/schedules.hpp"

#include "schedule/gpu/group_scan.hpp"
#include "schedule/loops/exchange.hpp"
#include "schedule/loops/private_arrays.hpp"

namespace pcc::schedule {
namespace {

/// A sub-group takes `rows` rows of a tile, one after another. In each, a work-item has `items` consecutive iterations.
struct scan_shape {
  int size = 0, rows = 1;
  expr items = integer(1);
  bool may_chain = false;
};

class tile_scanner {
public:
  tile_scanner(context& c, const nest& n, scan_shape shape)
      : context_(c), axis_(n.axes.front()), shape_(std::move(shape)), whole_(n.body),
        own_bytes_(move_to_scratch(c, whole_, c.gpu.private_bytes, use(self_), use(workers_))),
        parts_(c, whole_, use(workers_) * own_bytes_) {
    for (const scan_state& state : parts_.levels) {
      level_values& made = levels_.emplace_back(state.new_copy("carry"), state.new_copy("ahead"));
      for (const expr& value : state.current())
        made.rows.push_back(c.new_array(value->variable->name + "_rows", ir::space::thread, value->type, shape_.rows));
    }
    if (shape_.may_chain && levels_.size() == 1 && constant_of(own_bytes_) == 0)
      chain_.emplace(c, parts_.levels[0], divide_up(axis_.extent, tile_size()), shape_.size);
  }

  std::vector<choice> stages() {
    const int size = shape_.size;
    const std::int64_t each = std::int64_t{size} * shape_.rows * constant_of(shape_.items).value_or(1);
    expr groups = clamp(divide_up(axis_.extent, each), 1, context_.capacity() / context_.gpu.group_size);
    if (constant_of(own_bytes_) != 0)
      groups =
          clamp(context::target(intrinsic::target_scratch_bytes) / size / maximum(own_bytes_, integer(1)), 1, groups);
    std::vector<choice> all;
    for (std::size_t k = 0; k <= levels_.size(); ++k) {
      const bool is_last = k == levels_.size();
      step s{.name = is_last ? "scan" : "totals", .body = over_own_share(k), .groups = groups, .group_size = size};
      s.scratch_bytes = parts_.scratch_bytes(groups * size * own_bytes_, groups);
      if (chain_) {
        s.body = when(groups_make_progress(), is_last ? in_one_pass() : chain_->clear(), std::move(s.body));
        s.scratch_bytes = maximum(s.scratch_bytes, chain_->scratch_bytes());
      }
      s.body = is_last ? reduce_over_group(context_, std::move(s.body), size)
                       : sequence(start_accumulators(context_), std::move(s.body));
      s.writes_partials = is_last;
      all.push_back({option{.step = std::move(s)}});
    }
    return all;
  }

private:
  struct level_values {
    state_values carry;       ///< before the group's next tile
    state_values ahead;       ///< before the sub-group's part of the tile
    std::vector<array*> rows; ///< what lies between that and the work-item's part of each row
  };

  expr tile_size() const { return shape_.items * (std::int64_t{shape_.size} * shape_.rows); }
  block for_each_row(block body) const {
    return {repeat(row_, integer(shape_.rows), std::move(body), loop_hint::unroll)};
  }

  state_values row_values(std::size_t level) const {
    state_values all = parts_.levels[level].current();
    for (std::size_t k = 0; k < all.size(); ++k) all[k] = element(all[k]->type, levels_[level].rows[k], use(row_));
    return all;
  }
  block keep_for_row(std::size_t level) const {
    block out;
    for (const expr& value : parts_.levels[level].current())
      out.push_back(set_element(levels_[level].rows[out.size()], use(row_), value));
    return out;
  }

  /// The work-item's iterations of a row, as step `k` has them. The row is known to be whole, or is not.
  block run_row(std::size_t k, bool is_whole) const {
    const int width = context_.gpu.sub_group_size;
    const expr place = (local_ / width * shape_.rows + use(row_)) * width + local_ % width;
    const expr end = is_whole ? use(first_) + shape_.items : minimum(use(first_) + shape_.items, axis_.extent);
    block run;
    for (std::size_t level = 0; level < k; ++level)
      append(run, sequence(parts_.levels[level].set_to(levels_[level].ahead),
                           parts_.levels[level].absorb(row_values(level))));
    if (constant_of(shape_.items) == 1) append(run, sequence(set(axis_.index, use(first_)), parts_.iterations[k]));
    else run.push_back(range(axis_.index, use(first_), end, nullptr, parts_.iterations[k]));
    if (k == levels_.size()) run.push_back(set(context_.kernel.ran_last, equal(end, axis_.extent)));
    return sequence(set(first_, use(tile_) + place * shape_.items),
                    when(is_whole ? ir::boolean(true) : less(use(first_), axis_.extent), std::move(run)));
  }

  /// Without a test for each row, the loads of all rows are in flight together.
  block run_rows(std::size_t k, const block& before = {}, const block& after = {}) const {
    const auto rows = [&](bool is_whole) { return for_each_row(sequence(before, run_row(k, is_whole), after)); };
    return shape_.rows == 1 ? rows(false)
                            : when(less_equal(use(tile_) + tile_size(), axis_.extent), rows(true), rows(false));
  }

  block scan_tile(std::size_t level) {
    const scan_state& state = parts_.levels[level];
    const state_values sum = state.new_copy("sum"), before = state.new_copy("before"), row = state.new_copy("row");
    return sequence(
        run_rows(level, state.set_to(state.identity()), keep_for_row(level)), scan_state::copy(sum, state.identity()),
        for_each_row(sequence(state.set_to(row_values(level)), scan_sub_group(context_, state, before, shape_.size),
                              scan_state::copy(row, state.current()), state.set_to(sum), state.absorb(before),
                              keep_for_row(level), state.merge(sum, sum, row))),
        scan_sub_groups(context_, state, levels_[level].carry, levels_[level].ahead, shape_.size));
  }

  /// Sets the level's carry to what the groups before this one leave.
  block find_carry(std::size_t level) {
    const scan_state& state = parts_.levels[level];
    variable *each = context_.new_index("each"), *earlier = context_.new_index("earlier");
    return sequence(set(each, divide_up(group_, shape_.size)), state.set_to(state.identity()),
                    range(earlier, local_ * use(each), minimum((local_ + 1) * use(each), group_), nullptr,
                          state.absorb(state.read(context_.scratch, parts_.total_at(level, use(earlier)))),
                          loop_hint::keep_rolled),
                    scan_state::copy(levels_[level].carry, state.start()),
                    add_group(context_, state, levels_[level].carry, shape_.size));
  }

  block over_own_share(std::size_t k) {
    variable* share = context_.new_index("share");
    const expr groups = built_in(intrinsic::groups_x);
    block head{set(self_, group_ * shape_.size + local_), set(workers_, groups * shape_.size),
               set(share, divide_up(divide_up(axis_.extent, groups), tile_size()) * tile_size())};
    block each_tile, tail;
    for (std::size_t level = 0; level < k; ++level) {
      append(head, find_carry(level));
      append(each_tile, scan_tile(level));
    }
    if (k == levels_.size()) {
      append(each_tile, run_rows(k));
    } else {
      const scan_state& state = parts_.levels[k];
      const state_values& total = levels_[k].carry;
      const bool commutes = state.level().order == ir::order::any;
      append(head, sequence(scan_state::copy(total, state.identity()), state.set_to(state.identity())));
      append(each_tile, commutes ? run_rows(k) : scan_tile(k));
      tail = sequence(commutes ? add_group(context_, state, total, shape_.size) : block(), state.set_to(total),
                      when(is_zero(local_), state.write(context_.scratch, parts_.total_at(k, group_))));
    }
    const expr end = minimum((group_ + 1) * use(share), axis_.extent);
    return sequence(head, range(tile_, group_ * use(share), end, tile_size(), each_tile, loop_hint::keep_rolled), tail);
  }

  block in_one_pass() {
    const scan_state& state = parts_.levels[0];
    const level_values& values = levels_[0];
    const state_values earlier = state.new_copy("earlier");
    variable* number = context_.new_variable("number", type::i64);
    return chain_.value().for_each_tile(
        number, sequence(set(tile_, use(number) * tile_size()), scan_state::copy(values.carry, state.identity()),
                         scan_tile(0), chain_.value().look_back(use(number), values.carry, earlier),
                         state.merge(earlier, state.start(), earlier), state.merge(values.ahead, earlier, values.ahead),
                         run_rows(1)));
  }

  context& context_;
  const axis axis_;
  const scan_shape shape_;
  const expr local_ = built_in(intrinsic::local_id), group_ = built_in(intrinsic::group_x);
  variable *self_ = context_.new_index("self"), *workers_ = context_.new_index("workers");
  variable *tile_ = context_.new_index("tile"), *row_ = context_.new_index("row"),
           *first_ = context_.new_index("first");
  block whole_;
  const expr own_bytes_;
  const scan_parts parts_;
  std::vector<level_values> levels_;
  std::optional<tile_chain> chain_;
};

bool has_short_body(const nest& n) {
  constexpr int most_operations = 100;
  return !has_loop(n.body) && operations_in(n.body) <= most_operations;
}

} // namespace

std::optional<option> scan_in_rows(context& c, const nest& n) {
  if (!has_short_body(n) || c.kernel.order == ir::order::contiguous) return std::nullopt;
  int state_bytes = 0;
  for (const ir::scan_level& level : c.kernel.scan)
    for (const ir::accumulator& a : level.state) state_bytes += std::max(size_of(a.value->type), 4);
  constexpr int bytes_of_registers = 64;
  const scan_shape shape{
      .size = c.gpu.group_size, .rows = std::max(bytes_of_registers / state_bytes, 2), .may_chain = true};
  return option{.summary = "a scan over tiles in which neighbouring threads have neighbouring iterations, in one pass "
                           "on CUDA if it has one level",
                .stages = tile_scanner(c, n, shape).stages()};
}

option scan_in_runs(context& c, const nest& n, int size) {
  constexpr int items_of_short_bodies = 8;
  // A reduction that needs one run of iterations for each work-item gets one tile for each group.
  const expr items = c.kernel.order == ir::order::contiguous
                         ? divide_up(volume(n.axes), built_in(intrinsic::groups_x) * size)
                         : integer(has_short_body(n) ? items_of_short_bodies : 1);
  return {.summary = "a scan over tiles in which each thread has consecutive iterations",
          .stages = tile_scanner(c, n, {.size = size, .items = items}).stages()};
}

option scan_in_order(context& c, const nest& n) {
  const axis& all = n.axes.front();
  const nest one{{{c.new_index("only"), integer(1)}},
                 {repeat(all.index, all.extent, n.body), set(c.kernel.ran_last, ir::boolean(true))}};
  return one_iteration_each(c, one, c.gpu.fallback_group_size);
}

} // namespace pcc::schedule
