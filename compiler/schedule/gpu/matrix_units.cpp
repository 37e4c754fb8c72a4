// Matrix products on matrix units. Four sub-groups each keep a quarter of a tile of sums, in blocks of 16 by 8.
//
// `pcc_mma_A_B(sums, at, a0, a1, a2, a3, b0, b1)` adds the product of two operands to a block, as PTX's mma does. Lane
// `4 * g + t` gives two words each of the rows g and g + 8, as a0, a2 and a1, a3, and two of column g. From `sums[at]`
// on it holds the columns 2 * t and 2 * t + 1 of row g, and then of row g + 8.
#include "schedule/gpu/schedules.hpp"

#include "schedule/gpu/factor_tiles.hpp"
#include "schedule/loops/matrix_product.hpp"

#include <fmt/format.h>

namespace pcc::schedule {
namespace {

constexpr int unit_lanes = 32, unit_rows = 16, unit_columns = 8, sums_in_lane = 4;

struct unit_tile {
  int rows = 0, columns = 0;
  bool is_wide = false;
  int resident_groups = 0;
};

class unit_schedule {
public:
  unit_schedule(context& c, const contraction& whole, const matrix_product& product, const unit_tile& shape)
      : c_(c), whole_(whole), product_(product), shape_(shape),
        count_(c.derive("depth", maximum(whole.loop.count, integer(0)))),
        rows_(c, product.row_factor, whole.rows.along, whole.loop.index, count_, shape.rows, shape.is_wide),
        columns_(c, product.column_factor, whole.columns.along, whole.loop.index, count_, shape.columns, shape.is_wide),
        down_(shape.rows / 2 / unit_rows), across_(shape.columns / 2 / unit_columns), sums_(new_sums("sums")) {}

  std::optional<option> make() {
    if (!rows_.condition() || !columns_.condition()) return std::nullopt;
    const axis &i = whole_.rows.along, &j = whole_.columns.along;
    std::vector<axis> grid = whole_.batches;
    for (const auto& [side, size] : {std::pair(i, shape_.rows), {j, shape_.columns}})
      grid.push_back({c_.new_index(side.index->name + "_tile"), c_.derive("tiles", divide_up(side.extent, size))});
    const block places = sequence(
        locate(c_, grid, built_in(intrinsic::group_x)), set(rows_.first, use(grid.end()[-2].index) * shape_.rows),
        set(columns_.first, use(grid.back().index) * shape_.columns), rows_.start(top_row(), lane_row(), lane_column()),
        columns_.start(left_column(), lane_row(), lane_column()));
    step s{.name = "matrix_units",
           .body = sequence(places, all_rounds(), finish()),
           .groups = volume(grid),
           .group_size = factor_tile::workers,
           .resident_groups = shape_.resident_groups,
           .uses_matrix_units = true};

    // Much of a tile should be real work, and large tiles must keep the multiprocessors busy.
    const expr fills = both(at_least(i.extent, shape_.rows / 3), at_least(j.extent, shape_.columns / 3));
    const expr busy =
        less_equal(context::target(intrinsic::target_compute_units), volume(grid) * (shape_.rows > least_side ? 1 : 8));
    const expr in_range = both(at_least(count_, rows_.depth() / 2), less_equal(volume(grid), integer(most_groups)));
    const expr can_run = both(at_least(context::target(intrinsic::target_has_matrix_units), 1),
                              both(rows_.condition(), columns_.condition()));
    return option{.condition = both(both(both(whole_.condition, fills), busy), both(in_range, can_run)),
                  .summary = fmt::format("a product over '{}' on matrix units, in tiles of {} by {} iterations of {}",
                                         whole_.loop.index->name, shape_.rows, shape_.columns, names_of({i, j})),
                  .outclasses = true,
                  .step = std::move(s)};
  }

  static constexpr int least_side = 64;

private:
  static expr self() { return built_in(intrinsic::local_id); }
  static expr lane_row() { return self() % unit_lanes / 4; }
  static expr lane_column() { return self() % 4; }
  expr top_row() const { return self() / (2 * unit_lanes) * (shape_.rows / 2); }
  expr left_column() const { return self() / unit_lanes % 2 * (shape_.columns / 2); }
  int sum_count() const { return down_ * across_ * sums_in_lane; }

  array* new_sums(const std::string& name) const {
    return c_.new_array(name, ir::space::thread, product_.sum->type, sum_count());
  }

  stmt set_all(array* sums, const std::function<expr(const expr&)>& value_at) const {
    variable* place = c_.new_index("place");
    return repeat(place, integer(sum_count()), {set_element(sums, use(place), value_at(use(place)))},
                  loop_hint::unroll);
  }

  /// The next tile sets out before the barrier, since a compiler would otherwise delay its loads. Only the last rounds
  /// have to mind the end of the loop.
  block all_rounds() const {
    variable *round = c_.new_index("round"), *buffer = c_.new_index("buffer");
    variable *rounds = c_.new_index("rounds"), *whole_rounds = c_.new_index("whole_rounds");
    const auto hand_on = [&](const expr& number, bool is_whole) {
      const tile_round fetched{number, is_whole}, next{number + 1, is_whole};
      return sequence(set(buffer, integer(1) - use(buffer)), rows_.put(fetched, use(buffer)),
                      columns_.put(fetched, use(buffer)), rows_.fetch(next), columns_.fetch(next), stmt{ir::barrier{}});
    };
    const auto some_rounds = [&](const expr& first, const expr& end, bool are_whole) {
      return range(round, first, end, nullptr, sequence(multiply(use(buffer)), hand_on(use(round) + 1, are_whole)),
                   loop_hint::keep_rolled);
    };
    const expr needed = whole_.meets(use(rows_.first), use(rows_.first) + (shape_.rows - 1), use(columns_.first),
                                     use(columns_.first) + (shape_.columns - 1));
    return sequence(set_all(sums_, [&](const expr&) { return ir::zero(product_.sum->type); }),
                    set(rounds, select(needed, divide_up(count_, rows_.depth()), integer(0))),
                    set(whole_rounds, maximum(use(rounds) - 3, integer(0))), set(buffer, integer(0)),
                    rows_.fetch({integer(0)}), columns_.fetch({integer(0)}), hand_on(integer(0), false),
                    some_rounds(integer(0), use(whole_rounds), true),
                    some_rounds(use(whole_rounds), use(rounds), false));
  }

  block multiply(const expr& buffer) const {
    block out;
    const std::string name =
        fmt::format("pcc_mma_{}_{}", ir::name_of(product_.row_factor->type), ir::name_of(product_.column_factor->type));
    std::vector<std::vector<expr>> b(across_);
    for (int n = 0; n < across_; ++n) b[n] = columns_.take(buffer, n, out);
    for (int m = 0; m < down_; ++m) {
      const std::vector<expr> upper = rows_.take(buffer, 2 * m, out);
      const std::vector<expr> lower = rows_.take(buffer, 2 * m + 1, out);
      for (std::size_t w = 0; w < upper.size(); w += 2)
        for (int n = 0; n < across_; ++n)
          out.push_back(
              set(unused_, ir::call_external(type::i32, name,
                                             {address(sums_), integer((m * across_ + n) * sums_in_lane, type::i32),
                                              upper[w], lower[w], upper[w + 1], lower[w + 1], b[n][w], b[n][w + 1]})));
    }
    return out;
  }

  /// No factor depends on what comes before the loop, so that runs here too. The sums pass through memory, which alone
  /// can be indexed, since a copy of this code for each would take long to compile.
  block finish() const {
    constexpr int most_unrolled_operations = 24;
    const axis &i = whole_.rows.along, &j = whole_.columns.along;
    array* done = new_sums("done");
    variable *m = c_.new_index("block_row"), *n = c_.new_index("block_column"), *own = c_.new_index("own");
    const expr found = element(product_.sum->type, done, (use(m) * across_ + use(n)) * sums_in_lane + use(own));
    const expr start = use(product_.sum);
    const block iteration = sequence(
        whole_.before, when(whole_.inside, {set(product_.sum, product_.subtracts ? start - found : start + found)}),
        whole_.after);
    const block each = sequence(
        set(i.index, use(rows_.first) + top_row() + use(m) * unit_rows + use(own) / 2 * (unit_rows / 2) + lane_row()),
        set(j.index, use(columns_.first) + left_column() + use(n) * unit_columns + lane_column() * 2 + use(own) % 2),
        when(both(less(use(i.index), i.extent), less(use(j.index), j.extent)), iteration));
    const loop_hint hint =
        operations_in(iteration) <= most_unrolled_operations ? loop_hint::unroll : loop_hint::keep_rolled;
    return sequence(set_all(done, [&](const expr& place) { return element(product_.sum->type, sums_, place); }),
                    repeat(m, integer(down_),
                           {repeat(n, integer(across_), {repeat(own, integer(sums_in_lane), each, hint)}, hint)},
                           loop_hint::keep_rolled));
  }

  context& c_;
  const contraction& whole_;
  const matrix_product& product_;
  unit_tile shape_;
  expr count_;
  factor_tile rows_, columns_;
  int down_, across_; ///< a sub-group's blocks
  array* sums_;
  variable* unused_ = c_.new_variable("unused", type::i32);
};

} // namespace

choice on_matrix_units(context& c, const nest& n) {
  const auto whole = c.gpu.sub_group_size == unit_lanes && !reduces(c, n) ? as_contraction(c, n) : std::nullopt;
  const auto product = whole ? as_matrix_product(c, *whole) : std::nullopt;
  if (!product) return {};
  constexpr int small = unit_schedule::least_side, large = 2 * small;
  // The large tiles fill the registers.
  const unit_tile largest =
      product->sum->type == type::f64 ? unit_tile{large, small, false, 2} : unit_tile{large, large, true, 2};
  choice options;
  for (const unit_tile& shape : {largest, unit_tile{small, small, false, 3}})
    if (auto made = unit_schedule(c, *whole, *product, shape).make()) options.push_back(std::move(*made));
  return options;
}

} // namespace pcc::schedule
