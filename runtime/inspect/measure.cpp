#include "inspect/measure.hpp"

#include "support/wide.hpp"

#include <algorithm>
#include <array>
#include <cstdint>

namespace pcc::runtime {
namespace {

/// The greatest value over the box, or with `sign` -1 the least, negated.
wide extreme(const pcc_access& box, const pcc_constraint& c, int sign = 1) {
  wide sum = wide{sign} * c.constant;
  for (int d = 0; d < box.rank; ++d) {
    const wide factor = wide{sign} * c.factors[d];
    sum += factor * (factor > 0 ? box.dimensions[d].last : box.dimensions[d].first);
  }
  return sum;
}

bool is_empty(const pcc_access& box) {
  return std::any_of(box.dimensions, box.dimensions + box.rank,
                     [](const pcc_dimension& d) { return d.first > d.last; });
}

/// Narrows the box to where `sign` times the constraint's value can be at least `least`. False if that is nowhere.
bool narrow(pcc_access& box, const pcc_constraint& c, int sign, int least) {
  const wide slack = extreme(box, c, sign) - least;
  for (int d = 0; d < box.rank && slack >= 0; ++d) {
    pcc_dimension& range = box.dimensions[d];
    const wide factor = wide{sign} * c.factors[d];
    if (factor > 0)
      range.first = static_cast<pcc_i64>(std::max<wide>(range.first, range.last - floor_divide(slack, factor)));
    if (factor < 0)
      range.last = static_cast<pcc_i64>(std::min<wide>(range.last, range.first + floor_divide(slack, -factor)));
  }
  return slack >= 0;
}

bool narrow(pcc_access& box, const pcc_constraint& c) {
  if (!c.excludes_zero) return narrow(box, c, 1, 0);
  for (const int sign : {1, -1})
    if (extreme(box, c, -sign) == 0) return narrow(box, c, sign, 1);
  return true;
}

bool always_holds(const pcc_access& box, const pcc_constraint& c) {
  return c.excludes_zero ? extreme(box, c) < 0 || extreme(box, c, -1) < 0 : extreme(box, c, -1) <= 0;
}

int innermost(const pcc_constraint& c) {
  int d = PCC_MAX_RANK - 1;
  while (d >= 0 && c.factors[d] == 0) --d;
  return d;
}

/// No less than the greatest value of `goal`, found by putting each limit of dimension `d` in its place.
wide upper_bound(const pcc_access& box, std::span<const pcc_constraint> limits, pcc_constraint goal, int d) {
  while (d >= 0 && goal.factors[d] == 0) --d;
  if (d < 0) return goal.constant;
  const pcc_i64 factor = goal.factors[d];
  pcc_constraint fixed = goal;
  fixed.constant += factor * (factor > 0 ? box.dimensions[d].last : box.dimensions[d].first);
  wide best = upper_bound(box, limits, fixed, d - 1);
  for (const pcc_constraint& c : limits) {
    if (c.excludes_zero || innermost(c) != d || (c.factors[d] > 0) == (factor > 0) || factor % c.factors[d] != 0)
      continue;
    pcc_constraint next = goal;
    const pcc_i64 times = -factor / c.factors[d];
    next.constant += times * c.constant;
    for (int outer = 0; outer < d; ++outer) next.factors[outer] += times * c.factors[outer];
    best = std::min(best, upper_bound(box, limits, next, d - 1));
  }
  return best;
}

/// Whether `goal` is `value` at a corner of the iterations. The dimensions before `d` are fixed already.
bool is_reached(pcc_access box, std::span<const pcc_constraint> limits, const pcc_constraint& goal, wide value, int d) {
  for (const pcc_constraint& c : limits)
    if (!narrow(box, c) || is_empty(box)) return false;
  if (d == box.rank) return extreme(box, goal) == value;
  const pcc_dimension whole = box.dimensions[d];
  return std::ranges::any_of(std::array{whole.first, whole.last}, [&](pcc_i64 end) {
    box.dimensions[d].first = box.dimensions[d].last = end;
    return is_reached(box, limits, goal, value, d + 1);
  });
}

/// Whether 64 bits may not do for measuring it. A box needs only its numbers negated.
bool is_immense(const pcc_access& access, bool is_box) {
  const auto size_of = [](wide value) { return value < 0 ? -value : value; };
  wide reach = size_of(access.offset);
  for (const auto& [stride, first, last] : std::span(access.dimensions, access.rank)) {
    if (stride == INT64_MIN) return true;
    reach += std::min<wide>(size_of(stride) * std::max(size_of(first), size_of(last)), INT64_MAX);
  }
  return access.offset == INT64_MIN || (!is_box && reach > PCC_NO_LIMIT);
}

/// The common case, without 128-bit arithmetic. False if the box is empty, or its numbers are too large for that.
bool measure_small_box(pcc_access& box) {
  const auto is_small = [](pcc_i64 value) { return value > -(1 << 29) && value < (1 << 29); };
  pcc_i64 low = box.offset, high = box.offset;
  if (!is_small(low)) return false;
  for (const auto& [stride, first, last] : std::span(box.dimensions, box.rank)) {
    if (!is_small(stride) || !is_small(first) || !is_small(last) || first > last) return false;
    low += stride * (stride < 0 ? last : first);
    high += stride * (stride < 0 ? first : last);
  }
  box.low = low;
  box.high = high + box.width;
  return true;
}

} // namespace

void measure_within(pcc_access& access, std::span<const pcc_constraint> limits) {
  access.low = access.high = 0;
  if (is_empty(access)) return;
  for (int round = 0; round <= access.rank; ++round)
    for (const pcc_constraint& c : limits)
      if (!narrow(access, c) || is_empty(access)) return;

  const bool is_box = std::ranges::all_of(limits, [&](const pcc_constraint& c) { return always_holds(access, c); });
  if (!is_box) access.flags &= ~PCC_DENSE;
  if (is_immense(access, is_box)) {
    access.flags |= PCC_GUARDED;
    access.low = -PCC_NO_LIMIT, access.high = PCC_NO_LIMIT + access.width;
    return;
  }
  for (const int sign : {1, -1}) {
    pcc_constraint goal{0, sign * access.offset};
    for (int d = 0; d < access.rank; ++d) goal.factors[d] = sign * access.dimensions[d].stride;
    const wide most = is_box ? extreme(access, goal) : upper_bound(access, limits, goal, access.rank - 1);
    if (!is_box && !is_reached(access, limits, goal, most, 0)) access.flags |= PCC_GUARDED;
    const auto end = static_cast<pcc_i64>(std::clamp<wide>(sign * most, -PCC_NO_LIMIT, PCC_NO_LIMIT));
    (sign > 0 ? access.high : access.low) = sign > 0 ? end + access.width : end;
  }
}

void measure_box(pcc_access& box) {
  if (!measure_small_box(box)) measure_within(box, {});
}

void widen_to_hold(pcc_access& all, pcc_access part) {
  if (part.low >= part.high) return;
  const bool is_first = all.low >= all.high;
  all.flags |= part.flags & PCC_GUARDED;
  all.low = is_first ? part.low : std::min(all.low, part.low);
  all.high = is_first ? part.high : std::max(all.high, part.high);
  for (int d = 0; d < all.rank; ++d) {
    pcc_dimension &whole = all.dimensions[d], &own = part.dimensions[d];
    whole.first = is_first ? own.first : std::min(whole.first, own.first);
    whole.last = is_first ? own.last : std::max(whole.last, own.last);
    own.stride -= whole.stride;
  }
  measure_box(part);
  constexpr pcc_i64 furthest = 1LL << 56;
  if (part.low >= part.high || part.low < -furthest || part.high > furthest) all.flags &= ~PCC_STRIDED;
  if ((all.flags & PCC_STRIDED) == 0) return;
  const pcc_i64 end = is_first ? part.high : std::max(all.offset + all.width, part.high);
  all.offset = is_first ? part.low : std::min(all.offset, part.low);
  all.width = end - all.offset;
}

} // namespace pcc::runtime
