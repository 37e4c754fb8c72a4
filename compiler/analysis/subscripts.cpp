#include "analysis/subscripts.hpp"

#include <algorithm>
#include <numeric>

namespace pcc::analysis {
namespace {

using namespace ir;

/// A constant stride this many times the smallest is taken for the length of a row.
constexpr std::int64_t shortest_row = 16;

/// `p` as quotient * divisor + remainder, dividing out the divisor's leading term.
std::pair<polynomial, polynomial> divide(polynomial p, const polynomial& divisor) {
  const auto& [leading, scale] = *divisor.terms().begin();
  polynomial quotient;
  for (int round = 0; round < 8; ++round) {
    polynomial part;
    for (const auto& [unknowns, coefficient] : p.terms()) {
      if (!std::ranges::includes(unknowns, leading, expr_order())) continue;
      polynomial::monomial rest;
      std::ranges::set_difference(unknowns, leading, std::back_inserter(rest), expr_order());
      // To the nearest, so that `a[i][j - 1]` stays in row i.
      part.add(rest, (coefficient + (coefficient < 0 ? -scale : scale) / 2) / scale);
    }
    quotient = quotient + part;
    p = p - part * divisor;
    if (part.terms().empty() || leading.empty()) break;
  }
  return {quotient, p};
}

class splitter {
public:
  splitter(const region& r, bool constant_rows) : region_(r), constant_rows_(constant_rows) {}

  bool split(const subscript_pair& pair, int depth = 0) {
    std::vector<polynomial> strides;
    if (depth > 4 || !add_strides(pair.first, strides) || !add_strides(pair.second, strides)) return false;
    const auto pitch = choose_pitch(strides, pair);
    if (!pitch) {
      result.pairs.push_back(pair);
      return true;
    }
    const auto [first_row, first_rest] = in_rows(pair.first, *pitch);
    const auto [second_row, second_rest] = in_rows(pair.second, *pitch);
    const subscript_pair within{first_rest, second_rest, pair.widths};
    strides.clear();
    if (!add_strides(first_rest, strides) || !add_strides(second_rest, strides) ||
        !std::ranges::all_of(strides, [](const polynomial& stride) { return stride.constant().has_value(); }))
      return false;
    result.rows.push_back({within, *pitch});
    return split({first_row, second_row, {1, 1}}, depth + 1) && split(within, depth + 1);
  }

  subscripts result;

private:
  /// The row, and the place in it. A loop that counts down from the end of a row seems to start just before the next.
  std::pair<polynomial, polynomial> in_rows(const polynomial& offset, const polynomial& pitch) const {
    const auto [row, rest] = divide(offset, pitch);
    bool falls = false, starts_inside = false;
    for (const auto& [unknowns, coefficient] : rest.terms()) {
      const bool is_fixed = std::ranges::all_of(unknowns, [&](const expr& e) { return region_.is_invariant(e); });
      falls |= !is_fixed && coefficient < 0;
      starts_inside |= is_fixed && coefficient > 0;
    }
    if (!falls || starts_inside || row.constant_term() < 1) return {row, rest};
    return {row - polynomial(1), rest + pitch};
  }

  bool add_strides(const polynomial& p, std::vector<polynomial>& strides) const {
    const auto form = p.as_linear(invariance_in(region_));
    if (!form) return false;
    for (const auto& entry : form->strides)
      strides.push_back(entry.second.terms().begin()->second < 0 ? polynomial() - entry.second : entry.second);
    return true;
  }

  std::optional<polynomial> choose_pitch(const std::vector<polynomial>& strides, const subscript_pair& pair) const {
    const auto degree = [](const polynomial& p) { return p.terms().begin()->first.size(); };
    const polynomial* lowest = nullptr;
    std::set<std::int64_t> constants;
    // A diagonal's stride is a pitch and a little more.
    const auto rank = [&](const polynomial& p) { return std::pair(degree(p), p.terms().size()); };
    for (const polynomial& stride : strides)
      if (const auto known = stride.constant()) constants.insert(*known);
      else if (!lowest || rank(stride) < rank(*lowest)) lowest = &stride;
    if (!lowest) {
      const auto row = constants.empty() ? constants.end() : constants.lower_bound(*constants.begin() * shortest_row);
      return constant_rows_ && row != constants.end() ? std::optional(polynomial(*row)) : std::nullopt;
    }
    // Rows 2i and 2i + 1 have half the pitch that the stride suggests.
    const auto& [leading, scale] = *lowest->terms().begin();
    std::int64_t common = scale;
    for (const polynomial* p : {&pair.first, &pair.second})
      for (const auto& [unknowns, coefficient] : p->terms())
        if (std::ranges::includes(unknowns, leading, expr_order())) common = std::gcd(common, coefficient);
    return lowest->divided_by(scale / common).value_or(*lowest);
  }

  const region& region_;
  bool constant_rows_;
};

} // namespace

bool has_unknown_count(const access& a) {
  return std::any_of(std::next(a.domain.loops.begin()), a.domain.loops.end(),
                     [](const domain::loop& loop) { return !constant_of(loop.count); });
}

std::optional<subscripts> split_offsets(const access& a, const access& b, const region& r) {
  if (!is_closed(a.offset, a.domain, r) || !is_closed(b.offset, b.domain, r)) return std::nullopt;
  // With constant counts, isl solves the flat problem at once.
  splitter pass(r, has_unknown_count(a) || has_unknown_count(b));
  if (!pass.split({polynomial::of(a.offset), polynomial::of(b.offset), {size_of(a.type), size_of(b.type)}}))
    return std::nullopt;
  return std::move(pass.result);
}

} // namespace pcc::analysis
