#include "analysis/liveness.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>
#include <unordered_set>

namespace pcc::analysis {
namespace {

using namespace ir;

class bits {
public:
  bool has(std::size_t k) const { return k / 64 < words_.size() && (words_[k / 64] >> (k % 64) & 1) != 0; }
  void put(std::size_t k, bool on) {
    words_.resize(std::max(words_.size(), (k / 64) + 1));
    words_[k / 64] = (words_[k / 64] & ~(1ULL << (k % 64))) | (on ? 1ULL << (k % 64) : 0);
  }
  /// Returns whether anything was new.
  bool add(const bits& other) {
    words_.resize(std::max(words_.size(), other.words_.size()));
    bool grew = false;
    for (std::size_t k = 0; k < other.words_.size(); ++k) {
      grew |= (other.words_[k] & ~words_[k]) != 0;
      words_[k] |= other.words_[k];
    }
    return grew;
  }

private:
  std::vector<std::uint64_t> words_;
};

struct liveness_rules {
  bool every_read_counts = false; ///< also those of useless statements
  bool any_loop_may_be_empty = false;
  marked_loop kept;
};

/// Sweeps backwards, again and again until what is live at the top of each loop stops growing.
class solver {
public:
  explicit solver(const liveness_rules& rules) : rules_(rules) {}

  /// Returns the variables that are live at the start. Leaving `body` early counts as reaching its end.
  template <class Set> Set solve(const block& body, const Set& at_end) {
    for (const variable* v : at_end) at_end_.put(number(v), true);
    bits live;
    do {
      grew_ = false;
      useless.clear();
      live = at_end_;
      sweep(body, live);
    } while (grew_);
    Set at_start = at_end;
    std::erase_if(at_start, [&](const variable* v) { return !live.has(number(v)); });
    for (variable* v : read_)
      if (live.has(number(v))) at_start.insert(v);
    return at_start;
  }

  std::vector<const stmt*> useless;

private:
  std::size_t number(const variable* v) { return numbers_.try_emplace(v, numbers_.size()).first->second; }

  /// Returns whether any statement is needed.
  bool sweep(const block& body, bits& live) {
    bool any = false;
    for (const stmt& s : std::views::reverse(body)) {
      if (!step_back(s, live) && !rules_.every_read_counts) {
        useless.push_back(&s);
        continue;
      }
      any = true;
      for (const expr* e : exprs_of(s))
        visit(*e, [&](const expr& part) {
          if (part->variable) live.put(number(*read_.insert(part->variable).first), true);
        });
    }
    return any;
  }

  /// A loop with no effect may be taken to end, as the language allows.
  bool matters(const stmt& outer, const bits& live) {
    bool found = escapes(outer);
    walk(*blocks_of(outer)[0], [&](const stmt& s) {
      const auto* a = s.as<assign>();
      const auto* loop = s.as<counted_loop>();
      found = found || (a      ? live.has(number(a->target))
                        : loop ? loop->index == rules_.kept.index
                               : blocks_of(s).empty() && !s.as<leave>());
    });
    return found || outer.as<scope>()->label == rules_.kept.label;
  }

  bool step_back(const stmt& s, bits& live) {
    if (const auto* a = s.as<assign>()) {
      const bool needed = live.has(number(a->target));
      live.put(number(a->target), false);
      return needed;
    }
    if (const auto* choice = s.as<branch>()) {
      bits other = live;
      const bool first = sweep(choice->then, live), second = sweep(choice->otherwise, other);
      live.add(other);
      return first || second;
    }
    if (const auto* inner = s.as<scope>()) {
      if (!rules_.every_read_counts && !matters(s, live)) return false;
      after_scope_[inner->label] = live;
      return sweep(inner->body, live);
    }
    if (const auto* jump = s.as<leave>()) live = after_scope_.try_emplace(jump->label, at_end_).first->second;
    const auto* counted = s.as<counted_loop>();
    if (counted || s.as<endless_loop>()) return step_back_over_loop(s, counted, live);
    for (const variable* v : defined_by(s)) live.put(number(v), false);
    return true;
  }

  bool step_back_over_loop(const stmt& s, const counted_loop* counted, bits& live) {
    bits& top = loop_tops_[&s];
    if (counted) top.add(live);
    live = top;
    const bool needed = sweep(*blocks_of(s)[0], live);
    if (counted) live.put(number(counted->index), false);
    grew_ |= top.add(live);
    if (counted && (rules_.any_loop_may_be_empty || counted->first || constant_of(counted->count) <= 0)) live = top;
    return needed || !counted || counted->index == rules_.kept.index;
  }

  liveness_rules rules_;
  bits at_end_;
  std::unordered_set<variable*> read_;
  std::unordered_map<const variable*, std::size_t> numbers_;
  std::map<int, bits> after_scope_;
  std::map<const stmt*, bits> loop_tops_;
  bool grew_ = false;
};

} // namespace

liveness find_liveness(const block& body, const std::set<const variable*>& at_end, const marked_loop& kept) {
  solver sweeps({.kept = kept});
  return {sweeps.solve(body, at_end), {sweeps.useless.begin(), sweeps.useless.end()}};
}

std::set<const variable*> read_before_written(const block& body) {
  return solver({.every_read_counts = true}).solve(body, std::set<const variable*>());
}

variable_set inputs_of(const block& body, const variable_set& at_end) {
  return solver({.every_read_counts = true, .any_loop_may_be_empty = true}).solve(body, at_end);
}

} // namespace pcc::analysis
