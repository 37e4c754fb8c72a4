// A search whose first candidate wins without a contest: `if (at < 0 || x[i] < best) best = x[i], at = i`.
#include "analysis/definitions.hpp"
#include "ir/polynomial.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/empty_search.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// A NaN wins if it comes first, and at no other time. So copies keep both their first candidate and their best, and
/// the host puts those two through the update.
class first_or_best {
public:
  first_or_best(const empty_search& search, reductions& found)
      : search_(search), region_(search.copy.state.region), names_(*region_.symbols),
        where_(search.sites[0].place->where), found_(found) {}

  bool match() {
    if (!std::ranges::all_of(search_.sites, [&](const auto& site) { return add(site, 0) || add(site, 1); }))
      return false;
    const type t = start_->type;
    const double infinity = std::numeric_limits<double>::infinity();
    const expr worst = is_float(t) ? real(rule().least ? infinity : -infinity, t)
                                   : identity_of(rule().least ? op::minimum : op::maximum, t);
    first_ = make_record("first", worst), best_ = make_record("best", worst);
    for (std::size_t k = 0; k < rules_.size(); ++k) rewrite_update(search_.sites[k], rules_[k]);
    combine();
    finish();
    found_.explanation.push_back(fmt::format("'{}' is reduced as a {} that starts with the first candidate",
                                             search_.name(), rule().least ? "minimum" : "maximum"));
    return true;
  }

private:
  /// A candidate that a copy has kept.
  struct record {
    variable *when = nullptr, *key = nullptr;
    expr other_when, other_key;
    std::map<const variable*, variable*> members;
    block take; ///< from another copy
  };

  const contest& rule() const { return rules_[0]; }
  bool is_by_state() const { return search_.is_about_state(is_empty_); }

  /// Whether the site's test is `is_empty || comparison`, with the first on this `side`, and like those before it.
  bool add(const empty_search::site& site, int side) {
    if (site.test->op != op::logical_or || !only_assigns(site.choice().then)) return false;
    const expr &is_empty = site.test->operands[side], &comparison = site.test->operands[1 - side];
    const auto each = comparison->op == op::logical_and
                          ? std::nullopt
                          : contest_in(comparison, [&](const expr& e) { return search_.is_tainted(e); });
    if (!each || each->on_nan || each->best->type == type::f16 || each->best->type == type::boolean ||
        (!search_.is_about_state(is_empty) && !is_first_iteration(is_empty)))
      return false;
    if (!rules_.empty() && (!same(is_empty, is_empty_) || !same(each->best, rule().best) ||
                            each->least != rule().least || each->on_ties != rule().on_ties))
      return false;
    start_ = first_best(site, *each);
    if (start_) is_empty_ = is_empty, rules_.push_back(*each);
    return start_ != nullptr;
  }

  bool is_first_iteration(const expr& e) const {
    const expr test = definitions(search_.copy.body, false).expanded(e);
    if (search_.is_tainted(e) || test->op != op::equal || !is_integer(test->operands[0]->type)) return false;
    bool repeats = search_.sites.size() > 1;
    walk(search_.copy.body, [&](const stmt& s) {
      if (s.as<counted_loop>() || s.as<endless_loop>()) repeats |= assigns(*blocks_of(s)[0], *search_.keys.begin());
    });
    const polynomial apart = polynomial::of(test->operands[0]) - polynomial::of(test->operands[1]);
    return !repeats && apart.terms().size() == 1 &&
           apart.stride_of(region_.index).value_or(polynomial()).constant().value_or(0) != 0;
  }

  /// The best so far before the loop, or null if the update does not make the candidate the best.
  expr first_best(const empty_search::site& site, const contest& c) {
    if (bare(c.candidate)->type != c.best->type) return nullptr;
    if (const variable* key = c.best->variable) {
      const expr& value = site.values.at(key);
      const bool stores_it =
          same(bare(value), bare(site.in_full(c.candidate))) || is_candidate(c, value, search_.copy.body);
      return stores_it ? search_.starts.at(key) : nullptr;
    }
    for (const variable* each : search_.keys)
      if (expr start = mentions(c.best, each) ? first_looked_up(search_.copy, site, c, each) : nullptr) return start;
    return nullptr;
  }

  expr beats(const expr& a, const expr& b, bool on_ties) const {
    const type t = widened(start_->type);
    return binary(on_ties ? op::less_equal : op::less, convert(t, rule().least ? a : b),
                  convert(t, rule().least ? b : a));
  }

  record make_record(const std::string& name, const expr& worst) {
    record made;
    const auto add_part = [&](const std::string& part, const expr& start) {
      variable* v = names_.new_variable(name + '_' + part, start->type);
      const expr other = found_.add(names_, v, start, start);
      made.take.push_back({assign{v, other}, where_});
      return std::pair(v, other);
    };
    std::tie(made.when, made.other_when) = add_part("when", integer(-1));
    std::tie(made.key, made.other_key) = add_part("key", worst);
    for (const variable* member : search_.group)
      made.members[member] = add_part(member->name, zero(member->type)).first;
    return made;
  }

  void rewrite_update(const empty_search::site& site, const contest& c) {
    variable* candidate = names_.new_variable("candidate", start_->type);
    const block watch = is_by_state() ? watch_for_emptying(with_values(is_empty_, site.values)) : block();
    const auto keep_in = [&](const record& kept) {
      block set{{assign{kept.when, use(region_.position)}, where_}, {assign{kept.key, use(candidate)}, where_}};
      for (const variable* member : search_.group)
        set.push_back({assign{kept.members.at(member), site.assigned_to(member)}, where_});
      append(set, watch);
      return set;
    };
    const expr is_first = both(negation(happened(use(first_.when))), is_by_state() ? boolean(true) : is_empty_);
    const block update{{assign{candidate, bare(c.candidate)}, where_},
                       {branch{is_first, keep_in(first_)}, where_},
                       {branch{beats(use(candidate), use(best_.key), c.on_ties), keep_in(best_)}, where_}};
    site.choice() = {site.guard, update};
  }

  /// A winner that leaves the search empty would make it start again.
  block watch_for_emptying(const expr& stays_empty) {
    if (constant_of(stays_empty) == 0) return {};
    variable* emptied = names_.new_variable("emptied", type::boolean);
    const expr other = found_.add(names_, emptied, boolean(false), boolean(false));
    found_.combine.push_back({assign{emptied, either(use(emptied), other)}, where_});
    found_.faults.emplace_back(
        emptied, fmt::format("the search on line {} took a candidate that looks like none, so its iterations depend on "
                             "each other; mark the empty search with a bool, or remove [[parallel]]",
                             where_.line));
    return {{assign{emptied, either(use(emptied), stays_empty)}, where_}};
  }

  void combine() {
    const auto take_if = [&](const record& kept, const expr& wins) {
      const expr taken = both(happened(kept.other_when), either(negation(happened(use(kept.when))), wins));
      found_.combine.push_back({branch{taken, kept.take}, where_});
    };
    const expr breaks_tie =
        rule().on_ties ? less(use(best_.when), best_.other_when) : less(best_.other_when, use(best_.when));
    take_if(first_, less(first_.other_when, use(first_.when)));
    take_if(best_, select(breaks_tie, beats(best_.other_key, use(best_.key), true),
                          beats(best_.other_key, use(best_.key), false)));
  }

  void finish() {
    variable* so_far = names_.new_variable("best", start_->type);
    const auto take_if = [&](const record& kept, const expr& wins) {
      block take{{assign{so_far, use(kept.key)}, where_}};
      for (variable* member : search_.group) take.push_back({assign{member, use(kept.members.at(member))}, where_});
      found_.finish.push_back({branch{both(happened(use(kept.when)), wins), std::move(take)}, where_});
    };
    found_.finish.push_back({assign{so_far, start_}, where_});
    for (variable* member : search_.group) found_.finish.push_back({assign{member, search_.starts.at(member)}, where_});
    take_if(first_, is_by_state() ? is_empty_ : boolean(true));
    take_if(best_, beats(use(best_.key), use(so_far), rule().on_ties));
    found_.replaced.insert(search_.group.begin(), search_.group.end());
  }

  const empty_search& search_;
  region& region_;
  symbols& names_;
  location where_;
  reductions& found_;
  std::vector<contest> rules_; ///< of each site
  expr is_empty_, start_;
  record first_, best_;
};

} // namespace

bool match_first_or_best(const empty_search& search, reductions& found) { return first_or_best(search, found).match(); }

} // namespace pcc::parallelise
