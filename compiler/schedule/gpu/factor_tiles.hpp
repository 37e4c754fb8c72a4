// One factor of a matrix product, on its way through registers and local memory to the matrix units.
//
// A tile has a row of 64 bytes for each iteration of its side, with the factor's values for consecutive k. A row is
// read in four chunks. A sum may take its terms in any order, so a chunk serves as it is for a work-item's share of a
// unit's operand. The eight chunks of two rows are permuted, so that neither writes nor reads meet in a bank.
#pragma once

#include "schedule/loops/contraction.hpp"

namespace pcc::schedule {

/// Which values of k a tile holds.
struct tile_round {
  expr number;
  bool is_whole = false; ///< it is sure to end before the loop does
};

class factor_tile {
public:
  static constexpr int workers = 128;

  /// `count` is that of the loop over `k`. If `is_wide`, halves and bytes are loaded several at a time.
  factor_tile(context& c, expr factor, const axis& along, variable* k, expr count, int rows, bool is_wide);

  variable* const first; ///< the index of the tile's first row

  /// The values of k in a tile.
  int depth() const { return row_bytes / size_of(factor_->type); }
  /// What the plan must test. Null if this factor cannot be loaded in that way.
  expr condition() const;

  /// Comes before all else. This work-item will read `chunk` of the rows `top + row + 8 * n`, where `top` is a multiple
  /// of 32 and `row` is below 8.
  block start(const expr& top, const expr& row, const expr& chunk);
  /// Reads this work-item's share of a tile into registers.
  block fetch(const tile_round& round) const;
  /// Stores that in local memory, with zeros past the end of the loop.
  block put(const tile_round& round, const expr& buffer) const;
  /// Appends the read for one `n`, and returns its words.
  std::vector<expr> take(const expr& buffer, int n, block& out) const;

private:
  static constexpr int chunk_bytes = 16, chunks_in_row = 4, row_bytes = chunk_bytes * chunks_in_row;
  /// For wide loads along the side: so many neighbouring rows are one work-item's.
  static constexpr int strip = 4;

  /// A work-item moves its share in pieces. Neighbours take neighbouring doubles, so that a load touches few lines.
  int piece_bytes() const { return is_along_k_ && word() == type::f64 ? 8 : chunk_bytes; }
  int per_piece() const { return piece_bytes() / size_of(factor_->type); }
  int pieces_in_row() const { return row_bytes / piece_bytes(); }
  int share() const { return rows_ * pieces_in_row() / workers; }
  bool takes_strips() const { return is_wide_ && !is_along_k_; }
  type word() const { return factor_->type == type::f64 ? type::f64 : type::u32; }

  /// Of this work-item's piece number `own`.
  expr row_of(int own) const;
  expr piece_of(int own) const;
  expr first_k(const tile_round& round, int own) const { return round.number * depth() + piece_of(own) * per_piece(); }

  /// In words from the start of a buffer.
  expr place(const expr& row, const expr& chunk) const;
  expr offset_of(const expr& buffer, variable* start, int rows_on) const;
  expr at(const expr& e, const expr& index, const expr& k) const;
  expr unless_past_end(const tile_round& round, const expr& k, const expr& value) const;

  std::vector<expr> words_of_elements(const tile_round& round, int own) const;
  std::vector<expr> words_of_wide_loads(int own) const;

  context* c_;
  expr factor_, load_; ///< the second is null unless the factor is no more than that
  axis along_;
  variable* k_;
  expr count_;
  int rows_;
  bool is_wide_, is_along_k_;
  array* tile_;
  std::vector<variable*> next_; ///< what has been fetched
  /// The places of the first reads and writes. The others are whole periods of the permutation further on.
  std::vector<variable*> reads_, writes_;
};

} // namespace pcc::schedule
