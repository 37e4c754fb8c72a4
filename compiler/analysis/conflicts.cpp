#include "analysis/conflicts.hpp"

#include "analysis/problem.hpp"
#include "analysis/subscripts.hpp"

#include <algorithm>
#include <numeric>

namespace pcc::analysis {
namespace {

using namespace ir;

/// The test that settles most pairs, and needs no solver. Both sweep a block of memory in the same order, with no
/// element twice and with all the outermost `levels` loops taking part, and the blocks are one or do not overlap.
bool sweep_apart(const access& a, const access& b, std::size_t levels, const region& r) {
  const auto x = affine_of(polynomial::of(a.offset), a.domain, r), y = affine_of(polynomial::of(b.offset), b.domain, r);
  if (!x || !y || x->strides != y->strides || a.domain.loops != b.domain.loops) return false;
  std::set<std::size_t> left;
  std::optional<std::int64_t> shortest;
  for (std::size_t k = 0; k < x->strides.size(); ++k) {
    if (const auto step = x->strides[k].constant(); step == 0 && k >= levels) continue;
    else if (step && (!shortest || step < shortest)) shortest = step;
    left.insert(k);
  }
  if (shortest < std::max(size_of(a.type), size_of(b.type))) return false;
  polynomial block_size(*shortest);
  while (!left.empty()) {
    const auto next = std::ranges::find_if(left, [&](std::size_t k) { return x->strides[k] == block_size; });
    if (next == left.end()) return false;
    block_size = block_size * polynomial::of(a.domain.loops[*next].count);
    left.erase(next);
  }
  const polynomial distance = x->constant - y->constant;
  if (distance.terms().empty() || block_size.terms().empty()) return true;
  return distance == block_size * polynomial(distance.terms().begin()->second / block_size.terms().begin()->second);
}

conflict solve(const access& a, const access& b, std::size_t levels, const subscripts& parts, const region& r) {
  problem p(r);
  p.add_domain(a.domain, side::first);
  p.add_domain(b.domain, side::second);
  // Whether the two pieces of memory start less than `reach` bytes past each other's ends.
  const auto are_within = [&](const subscript_pair& pair, const polynomial& reach) {
    const isl::pw_aff first = p.value(pair.first, side::first), second = p.value(pair.second, side::second);
    const auto limit = [&](int k) { return p.value(reach + polynomial(pair.widths.at(k)), side::first); };
    return second.sub(first).lt_set(limit(0)).intersect(first.sub(second).lt_set(limit(1)));
  };
  isl::set meet = p.truth(true), overflow = p.truth(false);
  for (const subscript_pair& pair : parts.pairs) meet = meet.intersect(are_within(pair, {}));
  for (const auto& [within, pitch] : parts.rows) {
    const polynomial gap = pitch + polynomial(1 - within.widths[0] - within.widths[1]);
    overflow = overflow.unite(are_within(within, gap).complement());
  }
  // Where rows were not found, a long inner loop might just be one that runs past the end of a short row.
  const auto long_enough = [&](const access& each, side of) {
    return parts.rows.empty() && has_unknown_count(each) ? p.is_long(each.domain, of, 2) : p.is_long(each.domain, of);
  };

  conflict result{.analysed = !p.incomplete, .approximate = p.approximate};
  if (!parts.rows.empty()) result.undecided = p.condition(p.host_values(p.solve(overflow)));
  for (std::size_t level = 0; level < levels; ++level) {
    const isl::pw_aff first = p.index(a.domain.loops[level], side::first),
                      second = p.index(a.domain.loops[level], side::second);
    const isl::set pairs = p.solve(meet.intersect(first.ne_set(second))), values = p.host_values(pairs);
    result.at_level.push_back(p.condition(values));
    const bool always = constant_of(result.at_level.back()) != 0 && !p.approximate &&
                        p.holds_whenever(values, long_enough(a, side::first).intersect(long_enough(b, side::second)));
    result.always_at_level.push_back(always);
    if (always && level == 0) {
      const isl::pw_aff distance = second.sub(first).intersect_params(pairs).floor();
      const isl::val least = distance.min_val();
      if (least.is_int() && least.eq(distance.max_val())) result.distance = least.num_si();
    }
    meet = meet.intersect(first.eq_set(second));
  }
  return result;
}

} // namespace

bool are_different_members(const access& a, const access& b) {
  const polynomial x = polynomial::of(a.offset), y = polynomial::of(b.offset);
  std::int64_t period = 0;
  for (const polynomial* p : {&x, &y})
    for (const auto& [unknowns, coefficient] : p->terms())
      if (!unknowns.empty()) period = std::gcd(period, coefficient);
  if (period == 0) return false;
  const std::int64_t gap = (((y.constant_term() - x.constant_term()) % period) + period) % period;
  return gap >= size_of(a.type) && period - gap >= size_of(b.type);
}

conflict find_conflict(const access& a, const access& b, std::size_t levels, const region& r, bool worth_solving) {
  conflict none{.at_level = std::vector<expr>(levels, boolean(false)), .always_at_level = std::vector<bool>(levels)};
  none.analysed = are_different_members(a, b) || sweep_apart(a, b, levels, r);
  if (none.analysed) return none;
  const auto parts = worth_solving ? split_offsets(a, b, r) : std::nullopt;
  try {
    conflict found;
    if (parts && within_quota([&] { found = solve(a, b, levels, *parts, r); })) return found;
  } catch (const not_affine&) {
    return none;
  }
  // What isl gives up on is left to the launch, and so are boxes that it is not asked about.
  none.analysed = parts || (is_affine(a, r) && is_affine(b, r));
  none.undecided = boolean(true);
  return none;
}

} // namespace pcc::analysis
