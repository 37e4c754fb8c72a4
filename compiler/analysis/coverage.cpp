#include "analysis/coverage.hpp"

#include "analysis/problem.hpp"
#include "analysis/subscripts.hpp"

#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

/// Relates the iteration of the target, on the first side, to that of `write`, on the second.
using relation = std::function<isl::set(problem&, const access& write)>;

/// The iterations of `base` in which `target` touches an element that `write` does in a `related` iteration. Nothing
/// if that cannot be told. The answer may be too small if `surely` is set, and too large if it is not.
std::optional<isl::set> shared_with(problem p, const access& target, const access& write, const relation& related,
                                    bool surely, const region& r) try {
  const auto parts = write.domain.exact || !surely ? split_offsets(target, write, r) : std::nullopt;
  if (!parts || size_of(write.type) < size_of(target.type) || (!surely && write.type != target.type)) return {};
  p.approximate = false;
  p.add_domain(write.domain, side::second);
  isl::set same_element = related(p, write);
  for (const subscript_pair& pair : parts->pairs)
    same_element = same_element.intersect(p.value(pair.first, side::first).eq_set(p.value(pair.second, side::second)));
  if (surely ? p.approximate : p.incomplete) return {};
  return p.without(side::second, p.solve(same_element));
} catch (const not_affine&) {
  return {};
}

expr solve_gap(const access& target, const access_list& writes, const relation& related, const region& r,
               bool only_written) try {
  problem p(r);
  p.add_domain(target.domain, side::first);
  isl::set left = p.solve(p.truth(!only_written));
  for (const access* write : only_written ? writes : access_list()) {
    const auto written = shared_with(p, target, *write, [&](auto&, auto&) { return p.truth(true); }, false, r);
    if (!written) return nullptr;
    left = left.unite(*written);
  }
  for (const access* write : writes)
    if (const auto covered = shared_with(p, target, *write, related, true, r)) left = left.subtract(*covered);
  const isl::set values = p.host_values(left);
  return p.incomplete || p.holds_whenever(values, p.is_long(target.domain, side::first)) ? nullptr
                                                                                         : p.condition(values);
} catch (const not_affine&) {
  return nullptr;
}

/// When `target` touches an element that none of the `writes` does in a `related` iteration.
expr find_gap(const access& target, const access_list& writes, const relation& related, const region& r,
              bool only_written = false) {
  expr gap;
  return within_quota([&] { gap = solve_gap(target, writes, related, r, only_written); }) ? gap : nullptr;
}

} // namespace

expr find_exposed_read(const access& read, const access_list& writes, std::size_t levels, const region& r,
                       bool only_written) {
  const auto precedes = [&](problem& p, const access& write) {
    const auto& loops = read.domain.loops;
    const auto shared =
        std::ranges::mismatch(loops, write.domain.loops, {}, &domain::loop::index, &domain::loop::index);
    isl::set earlier = p.truth(&write < &read);
    for (std::size_t level = shared.in1 - loops.begin(); level-- > 0;) {
      const isl::pw_aff reader = p.index(loops[level], side::first), writer = p.index(loops[level], side::second);
      earlier = earlier.intersect(writer.eq_set(reader));
      if (level >= levels) earlier = earlier.unite(writer.lt_set(reader));
    }
    return earlier;
  };
  return find_gap(read, writes, precedes, r, only_written);
}

expr find_surviving_write(const access& write, const access_list& writes, std::size_t levels, const region& r) {
  const auto is_last = [&](problem& p, const access& other) {
    isl::set last = p.truth(true);
    for (const domain::loop& loop : std::span(other.domain.loops).first(levels)) {
      const isl::pw_aff count = p.value(polynomial::of(loop.count), side::second);
      last = last.intersect(p.index(loop, side::second).add_constant(1).eq_set(count));
    }
    return last;
  };
  return find_gap(write, writes, is_last, r);
}

bool is_regular(const access& a, const region& r) {
  bool is_expressed = false;
  const auto express = [&] {
    problem p(r);
    p.add_domain(a.domain, side::first);
    is_expressed = !p.approximate && !p.incomplete;
  };
  return a.domain.exact && is_affine(a, r) && within_quota(express) && is_expressed;
}

} // namespace pcc::analysis
