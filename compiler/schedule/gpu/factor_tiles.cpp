#include "schedule/gpu/factor_tiles.hpp"

#include "schedule/loops/strides.hpp"

namespace pcc::schedule {
namespace {

/// The load whose bits `e` has, or null.
expr load_behind(expr e) {
  const int size = size_of(e->type);
  const auto keeps_bits = [&](const expr& step) {
    return step->op == op::bit_cast ||
           (step->op == op::convert && is_integer(step->type) && is_integer(step->operands[0]->type) &&
            size_of(step->operands[0]->type) >= size);
  };
  while (keeps_bits(e)) e = e->operands[0];
  return e->op == op::load && size_of(e->type) == size && !e->unaligned ? e : nullptr;
}

/// Each hexadecimal digit of `choice` picks one of the eight bytes of `a` and `b`.
expr pick_bytes(const expr& a, const expr& b, int choice) {
  return ir::call_external(type::u32, "__byte_perm", {a, b, integer(choice, type::u32)});
}

expr pick_halves(const expr& a, const expr& b, int half) { return pick_bytes(a, b, half == 0 ? 0x5410 : 0x7632); }

} // namespace

factor_tile::factor_tile(context& c, expr factor, const axis& along, variable* k, expr count, int rows, bool is_wide)
    : first(c.new_index(along.index->name + "_first")), c_(&c), factor_(std::move(factor)), load_(load_behind(factor_)),
      along_(along), k_(k), count_(std::move(count)), rows_(rows), is_wide_(is_wide),
      is_along_k_(locality({set(first, factor_)}, k) > locality({set(first, factor_)}, along.index)),
      tile_(
          c.new_array(along.index->name + "_tile", ir::space::local, word(), 2 * rows * row_bytes / size_of(word()))) {
  const type held = is_wide ? type::u32 : factor_->type;
  for (int n = 0; n < share() * piece_bytes() / size_of(held); ++n)
    next_.push_back(c.new_variable(along.index->name + "_next", held));
}

expr factor_tile::condition() const {
  if (!is_wide_) return ir::boolean(true);
  variable* fastest = is_along_k_ ? k_ : along_.index;
  if (!load_ || reads_memory(load_->operands[0]) || pace_of(load_->operands[0], load_->type, fastest) != pace::unit)
    return nullptr;
  const int bytes = is_along_k_ ? chunk_bytes : strip * size_of(load_->type);
  return both(is_aligned(*c_, load_->array, ir::substitute(load_->operands[0], fastest, integer(0)), bytes),
              both(is_zero(count_ % per_piece()), is_along_k_ ? ir::boolean(true) : is_zero(along_.extent % strip)));
}

expr factor_tile::row_of(int own) const {
  const expr self = built_in(intrinsic::local_id);
  if (is_along_k_) return self / pieces_in_row() + own * (workers / pieces_in_row());
  return is_wide_ ? self % (rows_ / strip) * strip + own : self % rows_;
}

expr factor_tile::piece_of(int own) const {
  const expr self = built_in(intrinsic::local_id);
  if (is_along_k_) return self % pieces_in_row();
  return is_wide_ ? self / (rows_ / strip) : self / rows_ + own * (workers / rows_);
}

expr factor_tile::place(const expr& row, const expr& chunk) const {
  const expr turn = takes_strips() ? row / strip % 8 : row / 2 % 4;
  const expr slot = binary(op::bit_xor, row % 2 * chunks_in_row + chunk, turn);
  return (row / 2 * (2 * chunks_in_row) + slot) * (chunk_bytes / size_of(word()));
}

expr factor_tile::offset_of(const expr& buffer, variable* start, int rows_on) const {
  return (buffer * rows_ + rows_on) * row_bytes + use(start) * size_of(word());
}

block factor_tile::start(const expr& top, const expr& row, const expr& chunk) {
  block out;
  const auto keep = [&](std::vector<variable*>& places, const expr& value) {
    out.push_back(set(places.emplace_back(c_->new_index(along_.index->name + "_place")), value));
  };
  for (int n = 0; n < (takes_strips() ? strip : 1); ++n) keep(reads_, place(top + row + 8 * n, chunk));
  const int per_chunk = chunk_bytes / piece_bytes();
  for (int own = 0; own < (is_along_k_ ? 1 : share()); ++own)
    keep(writes_, place(row_of(own), piece_of(own) / per_chunk) + piece_of(own) % per_chunk);
  return out;
}

expr factor_tile::at(const expr& e, const expr& index, const expr& k) const {
  return ir::substitute(ir::substitute(e, along_.index, index), k_, k);
}

// Past the edges of the nest, the last row and the last k repeat.
block factor_tile::fetch(const tile_round& round) const {
  block out;
  const auto inside = [&](const expr& k, int length) { return round.is_whole ? k : minimum(k, count_ - length); };
  const auto load_words = [&](int start, int count, const expr& index, const expr& k) {
    const expr offset = at(load_->operands[0], index, k);
    if (count == 1) return out.push_back(set(next_[start], load(type::u32, load_->array, offset)));
    out.push_back({ir::wide_load{{next_.begin() + start, next_.begin() + start + count}, load_->array, offset}});
  };
  if (takes_strips()) {
    const int words = strip * size_of(factor_->type) / size_of(word());
    const expr index = minimum(use(first) + row_of(0), along_.extent - strip);
    for (int e = 0; e < per_piece(); ++e)
      load_words(e * words, words, index, inside(first_k(round, 0), per_piece()) + e);
    return out;
  }
  const int words = chunk_bytes / size_of(word());
  for (int own = 0; own < share(); ++own) {
    const expr index = minimum(use(first) + row_of(own), along_.extent - 1);
    if (is_wide_) load_words(own * words, words, index, inside(first_k(round, own), per_piece()));
    for (int e = 0; e < per_piece() && !is_wide_; ++e)
      out.push_back(set(next_[own * per_piece() + e], at(factor_, index, inside(first_k(round, own) + e, 1))));
  }
  return out;
}

expr factor_tile::unless_past_end(const tile_round& round, const expr& k, const expr& value) const {
  return round.is_whole ? value : select(less(k, count_), value, ir::zero(word()));
}

std::vector<expr> factor_tile::words_of_elements(const tile_round& round, int own) const {
  const int size = size_of(factor_->type), per_word = size_of(word()) / size;
  std::vector<expr> words;
  for (int e = 0; e < per_piece(); ++e) {
    const expr held = use(next_[own * per_piece() + e]);
    const expr value = unless_past_end(round, first_k(round, own) + e, per_word == 1 ? held : bits_of(held, word()));
    if (e % per_word == 0) words.push_back(value);
    else
      words.back() = binary(op::bit_or, words.back(),
                            binary(op::shift_left, value, integer(8 * size * (e % per_word), type::i32)));
  }
  return words;
}

// Each load of a strip holds one k of all its rows, and a word needs several k of one row.
std::vector<expr> factor_tile::words_of_wide_loads(int own) const {
  const auto held = [&](int n) { return use(next_[n]); };
  const int pairs = own < 2 ? 0x5140 : 0x7362, count = chunk_bytes / size_of(word());
  std::vector<expr> words;
  for (int w = 0, n = 0; w < count; ++w, n += strip)
    if (is_along_k_) words.push_back(held(own * count + w));
    else if (factor_->type == type::f16)
      words.push_back(pick_halves(held(n + own / 2), held(n + 2 + own / 2), own % 2));
    else
      words.push_back(
          pick_halves(pick_bytes(held(n), held(n + 1), pairs), pick_bytes(held(n + 2), held(n + 3), pairs), own % 2));
  return words;
}

block factor_tile::put(const tile_round& round, const expr& buffer) const {
  block out;
  for (int own = 0; own < share(); ++own) {
    std::vector<expr> words = is_wide_ ? words_of_wide_loads(own) : words_of_elements(round, own);
    if (is_wide_)
      for (expr& each : words) each = unless_past_end(round, first_k(round, own), each);
    const expr offset = is_along_k_ ? offset_of(buffer, writes_[0], own * (workers / pieces_in_row()))
                                    : offset_of(buffer, writes_[own], 0);
    if (words.size() == 1) out.push_back({ir::store{tile_, offset, words[0]}});
    else out.push_back({ir::wide_store{tile_, offset, std::move(words)}});
  }
  return out;
}

std::vector<expr> factor_tile::take(const expr& buffer, int n, block& out) const {
  const int period = static_cast<int>(reads_.size());
  ir::wide_load read{.source = tile_, .offset = offset_of(buffer, reads_[n % period], 8 * (n - n % period))};
  std::vector<expr> words;
  while (std::ssize(words) < chunk_bytes / size_of(word()))
    words.push_back(use(read.targets.emplace_back(c_->new_variable(along_.index->name + "_word", word()))));
  out.push_back({std::move(read)});
  return words;
}

} // namespace pcc::schedule
