#include "schedule/loops/independence.hpp"

#include "analysis/conflicts.hpp"

#include <ranges>

namespace pcc::schedule {
namespace {

using analysis::access;

/// Each costs the solver some milliseconds.
constexpr int most_pairs = 24;

/// Whether the pairs of accesses that `matter` stay apart in different iterations of `loop`.
expr never_meet(const context& c, const std::vector<axis>& axes, ir::counted_loop loop,
                const std::function<bool(const access&, const access&)>& matter) {
  for (const axis& a : std::views::reverse(axes))
    loop = {.index = a.index, .count = a.count ? a.count : a.extent, .body = {{std::move(loop)}}};
  ir::region known;
  for (variable* v : c.constants()) known.host.push_back({.target = v});
  const analysis::accesses found = analysis::find_accesses(known, loop);
  if (!found.assumptions.empty()) return nullptr;

  std::set<expr, ir::expr_order> dangers;
  int pairs = 0;
  for (const access& a : found.list)
    for (const access& b : found.list) {
      if (a.array != b.array || !matter(a, b)) continue;
      if (++pairs > most_pairs) return nullptr;
      const analysis::conflict meeting = analysis::find_conflict(a, b, axes.size() + 1, known, true);
      if (!meeting.analysed || meeting.always_at_level.back()) return nullptr;
      dangers.insert({meeting.undecided, meeting.at_level.back()});
    }
  expr apart = ir::boolean(pairs > 0);
  for (const expr& danger : dangers) apart = both(apart, negation(danger));
  return constant_of(apart) != 0 && c.is_launch_constant(apart) ? apart : nullptr;
}

} // namespace

expr iterations_never_meet(const context& c, const std::vector<axis>& axes, const ir::counted_loop& loop) {
  if (writes_thread_arrays(loop.body) || !c.estimate(loop.count)) return nullptr;
  return never_meet(c, axes, loop, [](const access& a, const access& /*b*/) { return a.writes; });
}

expr is_touched_alone(const context& c, const nest& n, const array* a, const expr& offset) {
  const ir::polynomial place = ir::polynomial::of(offset);
  const auto is_there = [&](const access& x) { return x.array == a && ir::polynomial::of(x.offset) == place; };
  // Two accesses of an iteration meet just when they would meet in different iterations of a loop that runs it twice.
  return never_meet(c, n.axes, {c.new_variable("twice", type::i64), integer(2), n.body},
                    [&](const access& x, const access& y) { return is_there(x) && !is_there(y); });
}

} // namespace pcc::schedule
