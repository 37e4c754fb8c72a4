#include "analysis/conflicts.hpp"

#include "analysis/problem.hpp"
#include "analysis/subscripts.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <isl/val.h>
#include <numeric>

namespace pcc::analysis {
namespace {

using namespace ir;

conflict solve(const access& a, const access& b, std::size_t levels, const subscripts& parts, const region& r) {
  problem p(r);
  p.add_domain(a.domain, 'a');
  p.add_domain(b.domain, 'b');
  const auto apart = [&](const subscript_pair& pair) {
    const std::string first = p.sum(pair.first, 'a');
    return fmt::format("{} - {}", first, p.sum(pair.second, 'b'));
  };
  std::string meet = "0 = 0", overflow = "0 = 1";
  for (const subscript_pair& pair : parts.pairs)
    meet += fmt::format(" and -{} < {} < {}", pair.widths[0], apart(pair), pair.widths[1]);
  for (const auto& [within, pitch] : parts.rows) {
    const std::string difference = apart(within);
    overflow += fmt::format(" or {0} + {1} > {3} or {0} - {2} < -{3}", difference, within.widths[0], within.widths[1],
                            p.sum(pitch, 'a'));
  }
  // Where rows were not found, a long inner loop might just be one that runs past the end of a short row.
  const auto long_enough = [&](const access& each, char side) {
    return parts.rows.empty() && has_unknown_count(each) ? p.is_long(each.domain, side, 2)
                                                         : p.is_long(each.domain, side);
  };
  const std::string is_long = long_enough(a, 'a') + " and " + long_enough(b, 'b');

  conflict result{.analysed = !p.incomplete, .approximate = p.approximate};
  if (!parts.rows.empty()) result.undecided = p.condition(p.solve(overflow));
  for (std::size_t level = 0; level < levels; ++level) {
    const expr index = use(a.domain.loops[level].index);
    const std::string first = p.unknown(index, 'a'), second = p.unknown(index, 'b');
    const std::string different = fmt::format("{} and {} != {}", meet, first, second);
    const integer_set found = p.solve(different);
    result.at_level.push_back(p.condition(found));
    const bool always = result.at_level.back() && constant_of(result.at_level.back()) != 0 && !p.approximate &&
                        p.holds_whenever(found, is_long);
    result.always_at_level.push_back(always);
    if (always && level == 0) {
      const integer_set distances(isl_set_detect_equalities(p.solve(different, {second + " - " + first}).release()));
      const owned<isl_val, isl_val_free> only(isl_set_plain_get_val_if_fixed(distances.get(), isl_dim_set, 0));
      if (isl_val_is_int(only.get()) == isl_bool_true) result.distance = isl_val_get_num_si(only.get());
    }
    meet += fmt::format(" and {} = {}", first, second);
  }
  // What isl gave up on is left to the launch.
  if (!result.undecided || std::ranges::count(result.at_level, nullptr) != 0) {
    result.undecided = boolean(true);
    result.at_level.assign(levels, boolean(false));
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
  none.analysed = are_different_members(a, b);
  if (none.analysed) return none;
  try {
    if (const auto parts = worth_solving ? split_offsets(a, b, r) : std::nullopt) return solve(a, b, levels, *parts, r);
  } catch (const not_affine&) {
    return none;
  }
  none.analysed = is_affine(a, r) && is_affine(b, r);
  none.undecided = boolean(true);
  return none;
}

} // namespace pcc::analysis
