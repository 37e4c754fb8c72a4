#include "schedule/loops/distribute.hpp"

#include "ir/updates.hpp"
#include "schedule/loops/independence.hpp"
#include "schedule/loops/inner_loops.hpp"

#include <ranges>

namespace pcc::schedule {
namespace {

/// Each may need two of a plan's steps.
constexpr std::size_t most_phases = 4;
/// A loop that is known to be this short is better unrolled.
constexpr std::int64_t longest_short_loop = 16;

/// A block, as assignments that any part of it could repeat, and the rest.
struct separated {
  block definitions, rest;

  block before(block part) const {
    for (const stmt& s : std::views::reverse(definitions))
      if (mentions(part, s.as<ir::assign>()->target)) part.insert(part.begin(), s);
    return part;
  }
};

/// `written` is all that changes while the block could run.
separated separate(const context& c, const block& body, const array_set& written) {
  variable_set changing = assigned_in(body), inputs = inputs_of(body);
  inputs.merge(c.accumulators());
  const auto assignments = analysis::count_assignments(body);
  separated parts;
  for (const stmt& s : body) {
    const auto* a = s.as<ir::assign>();
    const bool repeatable = a && !inputs.contains(a->target) && !mentions_any(a->value, changing) &&
                            !reads_any(a->value, written) && !calls_costly_functions({s}) &&
                            assignments.at(a->target) == 1;
    (repeatable ? parts.definitions : parts.rest).push_back(s);
    if (repeatable) changing.erase(a->target);
  }
  return parts;
}

/// The only loop of `body`, with the definitions moved into it.
std::optional<ir::counted_loop> only_loop(const context& c, const block& body, const array_set& written) {
  const separated parts = separate(c, body, written);
  if (parts.rest.size() != 1 || !parts.rest[0].as<ir::counted_loop>() || escapes(body)) return std::nullopt;
  ir::counted_loop loop = *parts.rest[0].as<ir::counted_loop>();
  if (escapes(loop.body) || mentions_any(loop.count, assigned_in(body))) return std::nullopt;
  loop.body = parts.before(std::move(loop.body));
  return loop;
}

/// Gives the atomic updates of each loop a loop of their own, where they need nothing from the rest of it.
block peel_updates(const context& c, const block& body) {
  block out;
  for (const stmt& s : body) {
    out.push_back(s);
    const auto* loop = s.as<ir::counted_loop>();
    if (!loop || escapes(loop->body) || !c.is_launch_constant(loop->count)) continue;
    const array_set written = written_in(loop->body);
    const separated parts = separate(c, loop->body, written);
    const variable_set changing = assigned_in(parts.rest);
    block updates, others;
    for (const stmt& inner : parts.rest) {
      const auto stands_alone = [&](const expr* e) { return !mentions_any(*e, changing) && !reads_any(*e, written); };
      (inner.as<ir::atomic_update>() && std::ranges::all_of(exprs_of(inner), stands_alone) ? updates : others)
          .push_back(inner);
    }
    if (updates.empty() || others.empty() || intersects(written_in(updates), touched_in(others))) continue;
    out.back() = repeat(loop->index, loop->count, sequence(parts.definitions, others));
    out.push_back(repeat(loop->index, loop->count, parts.before(updates)));
  }
  return out;
}

class distributor {
public:
  explicit distributor(context& c) : c_(&c) {}

  phases of(const nest& n) {
    if (const auto loop = only_loop(*c_, n.body, written_in(n.body))) {
      if (auto deeper = join(n, loop->index, loop->count, loop->body)) return std::move(*deeper);
      if (auto deeper = interchange(n, *loop)) return std::move(*deeper);
    }
    if (auto several = cut(n)) return std::move(*several);
    return gather(n).value_or(phases{{n}});
  }

private:
  /// Makes an axis of a loop around `body`, which is all that the nest does.
  std::optional<phases> join(const nest& n, variable* index, const expr& count, const block& body) {
    const expr bound = c_->estimate(count);
    if (!bound || constant_of(bound).value_or(longest_short_loop + 1) <= longest_short_loop) return std::nullopt;
    if (!hands_on_nothing(n, body)) return std::nullopt;
    expr apart = touches_apart(*c_, index, body);
    if (!apart) apart = iterations_never_meet(*c_, n.axes, {index, count, body});
    if (!apart) return std::nullopt;
    nest deeper{n.axes, body};
    deeper.axes.push_back(axis_of(*c_, index, count, bound));
    phases result = of(deeper);
    result.condition = both(apart, result.condition);
    return result;
  }

  /// Apart from plain reductions into the kernel's accumulators.
  bool hands_on_nothing(const nest& n, const block& body) const {
    variable_set carried = inputs_of(body);
    const variable_set assigned = assigned_in(body), accumulators = c_->accumulators();
    std::erase_if(carried, [&](variable* v) { return !assigned.contains(v) || accumulators.contains(v); });
    if (!carried.empty() || order_of(*c_, n) != ir::order::any) return false;
    return !reduces(*c_, n) || as_spreadable(*c_, {c_->new_index("unused"), integer(0), body}, {});
  }

  /// `for k { for j ... }`, where each j works on memory of its own.
  std::optional<phases> interchange(const nest& n, const ir::counted_loop& outer) {
    const auto inner = only_loop(*c_, outer.body, written_in(n.body));
    if (!inner || mentions(inner->count, outer.index)) return std::nullopt;
    for (const ir::touch& t : touches_of(inner->body))
      if (t.writes && mentions(t.offset, outer.index)) return std::nullopt;
    return join(n, inner->index, inner->count, {repeat(outer.index, outer.count, inner->body)});
  }

  /// Gives each loop that can join the nest a phase of its own.
  std::optional<phases> cut(const nest& n) {
    if (writes_thread_arrays(n.body)) return std::nullopt;
    const separated parts = separate(*c_, peel_updates(*c_, n.body), written_in(n.body));
    const block& rest = parts.rest;
    const auto is_clean_cut = [&](block::const_iterator at) {
      const variable_set before = assigned_in({rest.begin(), at}), after = assigned_in({at, rest.end()});
      const variable_set accumulators = c_->accumulators();
      return !intersects(before, inputs_of({at, rest.end()})) &&
             !(intersects(before, accumulators) && intersects(after, accumulators));
    };
    phases result;
    const auto add = [&](const phases& more) {
      result.nests.insert(result.nests.end(), more.nests.begin(), more.nests.end());
      result.condition = both(result.condition, more.condition);
    };
    auto done = rest.begin();
    for (auto s = rest.begin(); s != rest.end() && rest.size() > 1; ++s) {
      if (!s->as<ir::counted_loop>() || !is_clean_cut(s) || !is_clean_cut(s + 1)) continue;
      const nest own{n.axes, parts.before({*s})};
      const phases deeper = of(own);
      if (std::ranges::all_of(deeper.nests, [&](const nest& m) { return has_same_axes(m, n); })) continue;
      if (done != s) add({{{n.axes, parts.before({done, s})}}});
      add(deeper);
      done = s + 1;
    }
    if (done == rest.begin()) return std::nullopt;
    if (done != rest.end()) add({{{n.axes, parts.before({done, rest.end()})}}});
    return result.nests.size() <= most_phases ? std::optional(result) : std::nullopt;
  }

  static bool has_same_axes(const nest& a, const nest& b) {
    return std::ranges::equal(a.axes, b.axes, {}, &axis::index, &axis::index);
  }

  /// Atomic updates whose places ignore some axes become plain ones, in loops over those axes.
  std::optional<phases> gather(const nest& n) {
    if (!has_atomics(n.body) || !is_rectangular(n) || reduces(*c_, n)) return std::nullopt;
    nest turned{{}, n.body};
    walk(turned.body, [&](stmt& s) {
      if (const auto* u = s.as<ir::atomic_update>())
        s.kind = ir::store{u->target, u->offset, updated(*u, load(u->value->type, u->target, u->offset))};
    });
    const std::vector<ir::touch> touches = touches_of(n.body);
    for (const axis& a : std::views::reverse(n.axes)) {
      if (std::ranges::any_of(touches, [&](const ir::touch& t) { return t.writes && mentions(t.offset, a.index); }))
        turned.axes.insert(turned.axes.begin(), a);
      else turned.body = {repeat(a.index, a.extent, std::move(turned.body))};
    }
    phases result{{turned}};
    block inside = turned.body;
    for (const axis& a : std::views::reverse(turned.axes)) {
      const expr apart = touches_apart(*c_, a.index, inside);
      if (!apart) return std::nullopt;
      result.condition = both(result.condition, apart);
      inside = {repeat(a.index, a.extent, std::move(inside))};
    }
    return turned.axes.empty() ? std::nullopt : std::optional(result);
  }

  context* c_;
};

} // namespace

phases distribute(context& c, const nest& n) { return distributor(c).of(n); }

} // namespace pcc::schedule
