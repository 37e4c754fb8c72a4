#include "inspect/overlap.hpp"

#include "support/inline_buffer.hpp"
#include "support/messages.hpp"
#include "support/ranges.hpp"
#include "support/wide.hpp"

#include <numeric>

namespace pcc::runtime {
namespace {

/// A sum of terms, each a constant times an integer that lies between two bounds.
class linear_sum {
public:
  void add(wide factor, wide least, wide most) {
    if (least > most) impossible_ = true;
    if (factor < 0) return add(-factor, -most, -least);
    if (factor == 0) return;
    int k = 0;
    while (k < count_ && terms_[k].factor > factor) ++k;
    if (k == count_ || terms_[k].factor != factor) {
      std::copy_backward(terms_.begin() + k, terms_.begin() + count_, terms_.begin() + count_ + 1);
      terms_[k] = {factor, 0, 0};
      ++count_;
    }
    terms_[k].least += least;
    terms_[k].most += most;
  }

  /// False only if the sum never lies in [low, high].
  [[nodiscard]] bool may_reach(wide low, wide high) const {
    int budget = 4096;
    return !impossible_ && search(0, low, high, budget);
  }

private:
  // Indices into arrays have factors far apart, so the smaller terms leave the largest few values to try.
  bool search(int first, wide low, wide high, int& budget) const {
    if (first == count_) return low <= 0 && 0 <= high;
    const term& largest = terms_[first];
    wide rest_least = 0, rest_most = 0;
    auto divisor = static_cast<std::uint64_t>(largest.factor);
    for (int k = first + 1; k < count_; ++k) {
      rest_least += terms_[k].factor * terms_[k].least;
      rest_most += terms_[k].factor * terms_[k].most;
      divisor = std::gcd(divisor, static_cast<std::uint64_t>(terms_[k].factor));
    }
    if (floor_divide(high, divisor) * divisor < low) return false;
    const wide last = std::min(largest.most, floor_divide(high - rest_least, largest.factor));
    for (wide value = std::max(largest.least, -floor_divide(rest_most - low, largest.factor)); value <= last; ++value) {
      if (--budget < 0) return true;
      if (search(first + 1, low - largest.factor * value, high - largest.factor * value, budget)) return true;
    }
    return false;
  }

  struct term {
    wide factor, least, most;
  };
  std::array<term, 2 * PCC_MAX_RANK + 1> terms_{};
  int count_ = 0;
  bool impossible_ = false;
};

/// An access, and where its array is.
struct located {
  const pcc_access& access;
  const pcc_array& array;

  located(const pcc_call& call, int index) : access(call.accesses[index]), array(call.arrays[access.array]) {}
  [[nodiscard]] range bytes() const {
    return {address_of(array.base) + access.low, address_of(array.base) + access.high};
  }
  [[nodiscard]] wide origin() const { return wide{address_of(array.base)} + access.offset; }
  [[nodiscard]] bool has(int flag) const { return (access.flags & flag) != 0; }

  void add_loops(linear_sum& sum, int sign, int first) const {
    for (int d = first; d < access.rank; ++d)
      sum.add(wide{sign} * access.dimensions[d].stride, access.dimensions[d].first, access.dimensions[d].last);
  }
  [[nodiscard]] bool may_touch(range other) const {
    return bytes().overlaps(other) && (!has(PCC_STRIDED) || may_step_on(other));
  }
  // Out of line, since few launches get this far.
  [[nodiscard, gnu::noinline]] bool may_step_on(range other) const {
    linear_sum position;
    add_loops(position, 1, 0);
    return position.may_reach(other.low - origin() - access.width + 1, other.high - origin() - 1);
  }
};

/// `distance` is how far `b` has moved from its origin, less how far `a` has.
bool may_meet(const located& a, const located& b, const linear_sum& distance) {
  const wide start = b.origin() - a.origin();
  return distance.may_reach(1 - start - b.access.width, a.access.width - 1 - start);
}

/// Whether they may meet in two iterations that first differ in loop `level`.
bool carries_dependence(const located& a, const located& b, int level) {
  if (level >= a.access.rank || level >= b.access.rank) return true;
  linear_sum common;
  for (int d = 0; d < level; ++d) {
    const pcc_dimension &in_a = a.access.dimensions[d], &in_b = b.access.dimensions[d];
    common.add(wide{in_b.stride} - in_a.stride, std::max(in_a.first, in_b.first), std::min(in_a.last, in_b.last));
  }
  a.add_loops(common, -1, level + 1);
  b.add_loops(common, 1, level + 1);

  // With `a` in iteration i, `b` is in iteration i + step.
  const pcc_dimension &in_a = a.access.dimensions[level], &in_b = b.access.dimensions[level];
  common.add(wide{in_b.stride} - in_a.stride, in_a.first, in_a.last);
  const wide least_step = wide{in_b.first} - in_a.last, most_step = wide{in_b.last} - in_a.first;
  linear_sum later = common, earlier = common;
  later.add(in_b.stride, std::max<wide>(least_step, 1), most_step);
  earlier.add(in_b.stride, least_step, std::min<wide>(most_step, -1));
  return may_meet(a, b, later) || may_meet(a, b, earlier);
}

/// Whether two strided accesses may meet, in any iterations.
bool may_ever_meet(const located& a, const located& b) {
  linear_sum anywhere;
  a.add_loops(anywhere, -1, 0);
  b.add_loops(anywhere, 1, 0);
  return may_meet(a, b, anywhere);
}

/// How many of the first `limit` loops stay independent, given two accesses whose ranges overlap.
int independent_loops(const located& a, const located& b, int limit) {
  if (!a.has(PCC_STRIDED) || !b.has(PCC_STRIDED)) return 0;
  if (!may_ever_meet(a, b)) return limit;
  int level = 0;
  while (level < limit && !carries_dependence(a, b, level)) ++level;
  return level;
}

[[gnu::cold]] verdict in_order(const char* first, const char* second) {
  return {.reason =
              concat("'", first, "' and '", second, "' overlap in memory, so its iterations may depend on each other")};
}

/// The names of a uniform load and of something that it overlaps harmfully, or nulls.
std::pair<const char*, const char*> find_harmed_uniform(const pcc_call& call) {
  const std::span uniforms(call.uniforms, call.uniform_count);
  const bool any_written = std::ranges::any_of(uniforms, &pcc_uniform::written);
  for (int k = 0; k < call.access_count; ++k) {
    const located one(call, k);
    if (!any_written && !one.has(PCC_WRITES)) continue;
    for (const pcc_uniform& uniform : uniforms)
      if ((uniform.written != 0 || one.has(PCC_WRITES)) && one.may_touch(range_at(uniform.address, uniform.size)))
        return {one.array.name, uniform.name};
  }
  if (!any_written) return {};
  for (const pcc_uniform& uniform : uniforms)
    for (const pcc_uniform& other : uniforms)
      if (uniform.written != 0 && &other != &uniform &&
          range_at(uniform.address, uniform.size).overlaps(range_at(other.address, other.size)))
        return {uniform.name, other.name};
  return {};
}

bool collide(const located& a, const located& b) {
  return (a.has(PCC_WRITES) || b.has(PCC_WRITES)) && a.bytes().overlaps(b.bytes());
}

/// Whether something that one array writes lies within the span of another. If not, no two of their accesses collide.
bool arrays_may_collide(const pcc_call& call) {
  struct span_of_array {
    std::int64_t low, high;
    bool is_written;
  };
  inline_buffer<span_of_array, 32> spans(call.array_count);
  std::fill_n(spans.data(), call.array_count, span_of_array{INT64_MAX, INT64_MIN, false});
  for (int k = 0; k < call.access_count; ++k) {
    const located one(call, k);
    span_of_array& all = spans[one.access.array];
    all = {std::min(all.low, one.bytes().low), std::max(all.high, one.bytes().high),
           all.is_written || one.has(PCC_WRITES)};
  }
  for (int second = 1; second < call.array_count; ++second)
    for (int first = 0; first < second; ++first)
      if (const span_of_array &a = spans[first], &b = spans[second];
          (a.is_written || b.is_written) && a.low < b.high && b.low < a.high)
        return true;
  return false;
}

/// The pairs of unsolved accesses to one array whose ranges overlap, found by a sweep from the lowest address.
[[gnu::noinline]] std::vector<pcc_pair> overlapping_unsolved(const pcc_call& call) {
  const std::span all(call.accesses, call.access_count);
  std::vector<int> sorted;
  for (int k = 0; k < call.access_count; ++k)
    if ((all[k].flags & PCC_UNSOLVED) != 0) sorted.push_back(k);
  std::ranges::sort(sorted, {}, [&](int k) { return std::pair(all[k].array, all[k].low); });
  std::vector<pcc_pair> pairs;
  for (auto first = sorted.begin(); first != sorted.end(); ++first)
    for (auto second = first;
         second != sorted.end() && all[*second].array == all[*first].array && all[*second].low < all[*first].high;
         ++second)
      if (((all[*first].flags | all[*second].flags) & PCC_WRITES) != 0) pairs.push_back({*first, *second});
  return pairs;
}

/// Lowers `loops` to what the pairs allow. Returns the name of an array that leaves none, or null.
const char* test_pairs(const pcc_call& call, std::span<const pcc_pair> pairs, int& loops) {
  for (const pcc_pair& pair : pairs) {
    const located a(call, pair.first), b(call, pair.second);
    if (collide(a, b)) loops = independent_loops(a, b, loops);
    if (loops == 0) return a.array.name;
  }
  return nullptr;
}

/// Whether its loops alone bound it.
bool is_box(const located& a) {
  return a.has(PCC_STRIDED) && !a.has(PCC_UNBOUNDED) &&
         std::all_of(a.access.dimensions, a.access.dimensions + a.access.rank,
                     [](const pcc_dimension& d) { return d.last < PCC_NO_LIMIT / 2; });
}

bool may_change(const pcc_call& call, const located& source) {
  if ((source.array.flags & PCC_ARRAY_MAY_MISLEAD) != 0) return true;
  for (int k = 0; k < call.access_count; ++k)
    if (const located other(call, k); other.has(PCC_WRITES) && other.access.array != source.access.array &&
                                      collide(source, other) && is_box(source) && is_box(other) &&
                                      may_ever_meet(source, other))
      return true;
  return false;
}

} // namespace

bool admit_inspection(pcc_call& call, int sources) {
  if (call.grid.flags != 0 || (call.kernel->flags & PCC_RACE_FREE) != 0) return true;
  for (int k = 0; k < call.access_count; ++k)
    if (const located source(call, k); (source.array.flags & sources) != 0 && may_change(call, source)) {
      limit_independence(call, 0, "it may change the indices or pointers that show which memory it reaches");
      return false;
    }
  return true;
}

bool may_collide_anywhere(const pcc_call& call, const pcc_access& lost) {
  const bool writes = (lost.flags & PCC_WRITES) != 0;
  const auto meets_access = [&](const pcc_access& other) {
    return other.array != lost.array && other.low < other.high && (writes || (other.flags & PCC_WRITES) != 0);
  };
  const auto meets_uniform = [&](const pcc_uniform& other) { return writes || other.written != 0; };
  return std::any_of(call.accesses, call.accesses + call.access_count, meets_access) ||
         std::any_of(call.uniforms, call.uniforms + call.uniform_count, meets_uniform);
}

verdict test_overlaps(const pcc_call& call, bool inspected) {
  if (call.independent_loops == 0)
    return {.reason = call.obstacle != nullptr ? call.obstacle : "its iterations may depend on each other"};
  int loops = call.independent_loops;
  bool aliased = false;
  constexpr int few_accesses = 4;
  const int compared = call.access_count <= few_accesses || arrays_may_collide(call) ? call.access_count : 0;
  for (int second = 1; second < compared; ++second)
    for (int first = 0; first < second; ++first) {
      const located a(call, first), b(call, second);
      if (a.access.array == b.access.array || !collide(a, b)) continue;
      const bool moves_addresses = inspected && ((a.array.flags | b.array.flags) & PCC_ARRAY_INSPECTED) != 0;
      aliased = true;
      loops = moves_addresses || ((a.array.flags | b.array.flags) & PCC_ARRAY_APART) != 0
                  ? 0
                  : independent_loops(a, b, loops);
      if (loops == 0) return in_order(a.array.name, b.array.name);
    }
  const char* shared = test_pairs(call, {call.pairs, static_cast<std::size_t>(call.pair_count)}, loops);
  if (shared == nullptr && (call.kernel->flags & PCC_HAS_UNSOLVED) != 0)
    shared = test_pairs(call, overlapping_unsolved(call), loops);
  if (shared != nullptr)
    return {.reason = concat("with these sizes, different iterations may touch the same element of '", shared, "'")};
  if (const auto [first, second] = find_harmed_uniform(call); first != nullptr) return in_order(first, second);
  return {loops, aliased};
}

} // namespace pcc::runtime
