#include "analysis/dependences.hpp"

#include "analysis/conflicts.hpp"
#include "analysis/idempotent_stores.hpp"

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
  return (shared_operation(r, a) && shared_operation(r, a) == shared_operation(r, b)) ||
         (a.stored && b.stored && same(a.stored, b.stored) && r.is_invariant(a.stored));
}

/// The same access, to an array with a byte for each bit.
access in_bits(access a) {
  a.offset = a.bit_offset;
  a.type = type::u8;
  return a;
}

class judge {
public:
  judge(const region& r, const counted_loop& loop, const std::vector<access>& accesses, std::size_t levels)
      : result{.collapsed_loops = levels}, region_(r), accesses_(accesses), loop_(loop) {
    std::map<expr, std::vector<std::size_t>, expr_order> by_offset;
    for (const access& a : accesses) {
      const auto is_alike = [&](std::size_t k) {
        const access& b = accesses[k];
        return b.array == a.array && b.type == a.type && have_same_domain(a, b) && !a.bit_offset && !b.bit_offset;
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
    // A loop that orders its iterations with atomic operations of its own is no mistake.
    const bool is_meant = overruled || (a.atomic == op::exchange && b.atomic == op::exchange);
    if (c.always_at_level[0] && exact && !is_meant) throw proven_dependence(region_, a, b, c.distance);
    if (!c.analysed) {
      suspect(boolean(true), first, second);
      return stop_at(1, a);
    }
    for (std::size_t level = 1; level < result.collapsed_loops; ++level)
      if (c.always_at_level[level]) stop_at(level, a);

    // Otherwise the conditions only say that the accesses may meet.
    const bool is_decided = exact && !c.approximate && !is_meant;
    for (std::size_t level = is_decided ? 0 : 1; level < result.collapsed_loops; ++level)
      limit(c.at_level[level], level, a, b);
    if (is_decided && is_affine(a, region_) && is_affine(b, region_)) {
      if (constant_of(c.undecided) != 0) result.pairs.push_back({c.undecided, first, second});
      return;
    }
    limit(c.undecided, 1, a, b);
    suspect(is_decided ? c.undecided : either(c.undecided, c.at_level[0]), first, second);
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
    const access &a = accesses_[first], &b = accesses_[second];
    conflict found = a.bit_offset && b.bit_offset
                         ? find_conflict(in_bits(a), in_bits(b), result.collapsed_loops, region_, may_solve)
                         : find_conflict(a, b, result.collapsed_loops, region_, may_solve);
    return (may_solve ? solved_[question] : unsolved_) = std::move(found);
  }

  /// Whether the array is where the kernel records calls, in an order that the host puts right.
  bool is_output(const array* a) const {
    return region_.output && std::ranges::find(region_.globals, a, &region::global::array)->address == region_.output;
  }

  void suspect(const expr& may_meet, std::size_t first, std::size_t second) {
    if (constant_of(may_meet) == 0 || is_output(accesses_[first].array)) return;
    if (region_.is_vouched_for()) {
      result.rests_on_word = true;
      return;
    }
    if (!stores_) stores_.emplace(region_, loop_);
    const expr condition = both(may_meet, stores_->may_matter(accesses_[first], accesses_[second]));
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
  const counted_loop& loop_;
  std::optional<idempotent_stores> stores_;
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

std::optional<op> shared_operation(const region& r, const access& a) {
  return r.is_vouched_for() ? a.atomic : a.commuting;
}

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
  std::erase_if(pass.result.limits,
                [&](const auto& limit) { return limit.independent_loops >= pass.result.collapsed_loops; });
  return std::move(pass.result);
}

} // namespace pcc::analysis
