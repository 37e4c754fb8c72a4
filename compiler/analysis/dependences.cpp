#include "analysis/dependences.hpp"

#include "analysis/conflicts.hpp"
#include "analysis/shared_updates.hpp"

#include <algorithm>
#include <fmt/format.h>

namespace pcc::analysis {
namespace {

using namespace ir;

/// Past this many, pairs are left to the launch.
constexpr int most_solved_pairs = 400;

refusal proven_dependence(const region& r, const access& writer, const access& other,
                          std::optional<std::int64_t> distance) {
  const std::int64_t shift = distance.value_or(0) * r.counter_step;
  const std::string second = shift == 0
                                 ? "another iteration"
                                 : fmt::format("iteration {} {} {}", r.counter, shift < 0 ? '-' : '+', std::abs(shift));
  return {{other.where,
           fmt::format("iterations of this parallel loop depend on each other through '{}'", writer.array->name)},
          {{writer.where, fmt::format("iteration {} writes {}", r.counter, r.text_at(writer.where))},
           {other.where,
            fmt::format("{} {} it here as {}", second, other.writes ? "writes" : "reads", r.text_at(other.where))},
           {r.where, other.writes ? "give each iteration its own element, or remove [[parallel]]"
                                  : "write the result to a second array, or remove [[parallel]]"}}};
}

bool commute(const region& r, const access& a, const access& b) {
  if (a.type != b.type) return false;
  return (a.atomic && a.atomic == b.atomic) ||
         (a.stored && b.stored && same(a.stored, b.stored) && r.is_invariant(a.stored));
}

class judge {
public:
  judge(const region& r, const counted_loop& loop, const std::vector<access>& accesses, std::size_t levels)
      : result{.collapsed_loops = levels}, region_(r), accesses_(accesses), updates_(r, loop) {
    std::map<expr, std::vector<std::size_t>, expr_order> by_offset;
    for (const access& a : accesses) {
      const auto is_alike = [&](std::size_t k) {
        return accesses[k].array == a.array && accesses[k].type == a.type && have_same_domain(accesses[k], a);
      };
      std::vector<std::size_t>& known = by_offset[a.offset];
      const auto found = std::ranges::find_if(known, is_alike);
      const std::size_t first_alike = found != known.end() ? *found : known.emplace_back(facts_.size());
      facts_.push_back({first_alike, r.attribute != attribute::independent && a.domain.exact && is_affine(a, r) &&
                                         !commute(r, a, a)});
    }
  }

  void compare(std::size_t first, std::size_t second) {
    if (leave_to_launch(first, second)) return;
    const access &a = accesses_[first], &b = accesses_[second];
    const conflict& c = conflict_of(first, second);
    const bool overruled = region_.attribute == attribute::independent;
    const bool exact = a.domain.exact && b.domain.exact;
    if (c.always_at_level[0] && exact && !overruled) throw proven_dependence(region_, a, b, c.distance);
    const expr may_meet = c.analysed ? c.at_level[0] : boolean(true);
    if (!overruled && !(c.analysed && exact) && constant_of(may_meet) != 0 && updates_.is_update(a, b, c.analysed))
      suspect(may_meet, first, second);
    if (!c.analysed) return stop_at(1, a);
    for (std::size_t level = 1; level < result.collapsed_loops; ++level)
      if (c.always_at_level[level]) stop_at(level, a);

    // Where data decides whether an access happens, the attribute is the user's word for the marked loop.
    const bool on_trust = overruled || !exact;
    // What isl could not express, the launch's test of two boxes could not either.
    if (!on_trust && c.approximate) suspect(either(c.undecided, c.at_level[0]), first, second);
    const bool is_settled = on_trust || c.approximate;
    for (std::size_t level = is_settled ? 1 : 0; level < result.collapsed_loops; ++level)
      limit(c.at_level[level], level, a, b);
    if (is_settled) limit(c.undecided, 1, a, b);
    else if (constant_of(c.undecided) != 0) result.pairs.push_back({c.undecided, first, second});
  }

  /// The other stores of a branch that makes a suspect update, such as `at[k] = i`, belong to that update.
  void suspect_followers(const block& body) {
    std::map<const stmt*, const block*> side_of;
    walk(body, [&](const stmt& s) {
      for (const block* side : s.as<branch>() ? blocks_of(s) : std::vector<const block*>())
        for (const stmt& inner : *side) side_of[&inner] = side;
    });
    std::map<const block*, expr> conditions;
    for (const auto& entry : result.suspects)
      for (const std::size_t k : entry.second.accesses)
        if (accesses_[k].writes && side_of.contains(accesses_[k].owner))
          conditions[side_of[accesses_[k].owner]] = entry.second.condition;
    for (std::size_t k = 0; k < accesses_.size(); ++k) {
      const access& a = accesses_[k];
      if (a.writes && !a.atomic && !commute(region_, a, a) && !is_affine(a, region_) &&
          conditions.contains(side_of[a.owner]))
        suspect(conditions[side_of[a.owner]], k, k);
    }
  }

  dependences result;

private:
  /// A read and a write at one address ask the same question.
  std::pair<std::size_t, std::size_t> question_of(std::size_t first, std::size_t second) const {
    return {facts_[first].first_alike, facts_[second].first_alike};
  }

  /// Once the solver has had its share, boxes join one set for the launch, which does not grow with their pairs.
  bool leave_to_launch(std::size_t first, std::size_t second) {
    access_facts &a = facts_[first], &b = facts_[second];
    if (std::ssize(solved_) < most_solved_pairs || !a.is_box || !b.is_box) return false;
    if (a.is_unsolved && b.is_unsolved) return true;
    if (solved_.contains(question_of(first, second))) return false;
    if (are_different_members(accesses_[first], accesses_[second])) return true;
    result.unsolved.insert({first, second});
    return a.is_unsolved = b.is_unsolved = true;
  }

  const conflict& conflict_of(std::size_t first, std::size_t second) {
    const auto question = question_of(first, second);
    if (const auto known = solved_.find(question); known != solved_.end()) return known->second;
    const bool may_solve = std::ssize(solved_) < most_solved_pairs;
    conflict found = find_conflict(accesses_[first], accesses_[second], result.collapsed_loops, region_, may_solve);
    return (may_solve ? solved_[question] : unsolved_) = std::move(found);
  }

  void suspect(const expr& condition, std::size_t first, std::size_t second) {
    if (constant_of(condition) == 0) return;
    dependences::suspect& known = result.suspects[accesses_[first].array];
    if (!any_of(known.condition, [&](const expr& part) { return part->op != op::constant && same(part, condition); }))
      known.condition = either(known.condition, condition);
    known.accesses.insert({first, second});
  }

  void stop_at(std::size_t level, const access& a) {
    if (level >= result.collapsed_loops) return;
    result.collapsed_loops = level;
    result.explanation = {
        fmt::format("the loop over '{}' runs in order, since its iterations may depend on each other through '{}'",
                    a.domain.loops[level].index->name, a.array->name)};
  }

  void limit(const expr& condition, std::size_t level, const access& a, const access& b) {
    const auto repeats = [&](const dependences::limit& known) {
      return known.independent_loops == level && same(known.condition, condition);
    };
    if (constant_of(condition) == 0 || std::ranges::any_of(result.limits, repeats)) return;
    result.limits.push_back({condition, level,
                             fmt::format("with these values, {} and {} are the same element in different iterations",
                                         region_.text_at(a.where), region_.text_at(b.where))});
  }

  const region& region_;
  const std::vector<access>& accesses_;
  shared_updates updates_;
  struct access_facts {
    std::size_t first_alike = 0;
    bool is_box = false; ///< a launch can compare it with any other such access, and nothing excuses a meeting
    bool is_unsolved = false;
  };
  std::vector<access_facts> facts_;
  std::map<std::pair<std::size_t, std::size_t>, conflict> solved_;
  conflict unsolved_;
};

} // namespace

dependences find_dependences(const region& r, const counted_loop& loop, const std::vector<access>& accesses,
                             std::size_t levels) {
  judge pass(r, loop, accesses, levels);
  // Reads come first: they make the clearer message.
  for (const bool both_write : {false, true})
    for (std::size_t first = 0; first < accesses.size(); ++first)
      for (std::size_t second = both_write ? first : 0; second < accesses.size(); ++second) {
        const access &a = accesses[first], &b = accesses[second];
        if (a.writes && b.writes == both_write && a.array == b.array && !commute(r, a, b)) pass.compare(first, second);
      }
  pass.suspect_followers(loop.body);
  std::erase_if(pass.result.limits,
                [&](const auto& limit) { return limit.independent_loops >= pass.result.collapsed_loops; });
  return std::move(pass.result);
}

} // namespace pcc::analysis
