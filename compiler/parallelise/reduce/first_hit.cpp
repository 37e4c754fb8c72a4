// A search that stops at its first hit: `if (at < 0 && hit) at = i`.
#include "parallelise/reduce/empty_search.hpp"
#include "parallelise/reduce/speculation.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Each copy searches on its own, so it evaluates what the serial loop skips after its hit.
void refuse_traps(const empty_search& search, const block& original) {
  const region& r = search.copy.state.region;
  const definitions known(original, true);
  const auto is_unsafe = [&](const expr& e) { return may_trap(e, known, r); };
  const auto refuse = [&](const location& where) {
    throw refusal({where, "the test of this search divides by data or indexes with data, which may not be safe after "
                          "the first hit"},
                  {{r.where, fmt::format("if it is safe in every iteration, write it before the test of '{}'; "
                                         "otherwise remove [[parallel]]",
                                         search.name())}})
        .of_devices();
  };
  for (const empty_search::site& site : search.sites)
    if (any_of(site.late_guard, is_unsafe)) refuse(site.place->where);
  // A test that needs statements is a branch of its own.
  walk(original, [&](const stmt& s) {
    if (!s.as<branch>() || !search.is_tainted(s.as<branch>()->condition)) return;
    for (const block* part : blocks_of(s))
      if (!assigns(*part, *search.keys.begin()))
        visit(*part, [&](const expr& e) {
          if (is_unsafe(e)) refuse(search.sites[0].place->where);
        });
  });
}

} // namespace

bool match_first_hit(const empty_search& search, const block& original, reductions& found) {
  const expr& is_open = search.sites[0].test;
  if (!search.is_about_state(is_open) ||
      !std::ranges::all_of(search.sites, [&](const empty_search::site& site) { return same(site.test, is_open); }))
    return false;
  refuse_traps(search, original);

  const region& r = search.copy.state.region;
  const location& where = search.sites[0].place->where;
  variable* when = r.symbols->new_variable(search.name() + "_when", type::i64);
  for (branch* choice : search.copy.choices()) choice->then.push_back({assign{when, use(r.position)}, where});
  const expr other_when = found.add(*r.symbols, when, integer(-1), integer(-1));
  block take{{assign{when, other_when}, where}};
  value_map theirs;
  for (variable* member : search.group) {
    const expr& start = search.starts.at(member);
    take.push_back({assign{member, theirs[member] = found.add(*r.symbols, member, start, start)}, where});
  }
  // The winner is the first hit that makes `is_open` false, or else the last.
  const expr is_closed = negation(with_values(is_open, theirs));
  const expr wins =
      select(is_open, either(is_closed, less(use(when), other_when)), both(is_closed, less(other_when, use(when))));
  found.combine.push_back({branch{both(happened(other_when), wins), std::move(take)}, where});
  found.explanation.push_back(fmt::format("'{}' keeps the first hit of a search", search.name()));
  return true;
}

} // namespace pcc::parallelise
