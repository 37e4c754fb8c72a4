#include "analysis/liveness.hpp"

#include <algorithm>
#include <map>
#include <ranges>
#include <unordered_map>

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

/// Sweeps backwards, again and again until what is live at the top of each loop stops growing.
class solver {
public:
  solver(bool every_read_counts, const marked_loop& kept)
      : every_read_counts_(every_read_counts), kept_(kept.index), kept_label_(kept.label) {}

  liveness solve(const block& body, const std::set<const variable*>& at_end) {
    bits live;
    do {
      grew_ = false;
      useless_.clear();
      live = {};
      for (const variable* v : at_end) live.put(number(v), true);
      sweep(body, live);
    } while (grew_);
    liveness result{.useless = {useless_.begin(), useless_.end()}};
    for (const auto& [v, k] : numbers_)
      if (live.has(k)) result.at_start.insert(v);
    return result;
  }

private:
  std::size_t number(const variable* v) { return numbers_.try_emplace(v, numbers_.size()).first->second; }

  /// Returns whether any statement is needed.
  bool sweep(const block& body, bits& live) {
    bool any = false;
    for (const stmt& s : std::views::reverse(body)) {
      if (!step_back(s, live) && !every_read_counts_) {
        useless_.push_back(&s);
        continue;
      }
      any = true;
      for (const expr* e : exprs_of(s))
        visit(*e, [&](const expr& part) {
          if (part->variable) live.put(number(part->variable), true);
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
                        : loop ? loop->index == kept_
                               : blocks_of(s).empty() && !s.as<leave>());
    });
    return found || outer.as<scope>()->label == kept_label_;
  }

  bool step_back(const stmt& s, bits& live) {
    if (const auto* a = s.as<assign>()) {
      const bool needed = live.has(number(a->target));
      live.put(number(a->target), false);
      return needed;
    }
    if (const variable* result = result_of(s)) live.put(number(result), false);
    if (const auto* choice = s.as<branch>()) {
      bits other = live;
      const bool first = sweep(choice->then, live), second = sweep(choice->otherwise, other);
      live.add(other);
      return first || second;
    }
    if (const auto* inner = s.as<scope>()) {
      if (!every_read_counts_ && !matters(s, live)) return false;
      after_scope_[inner->label] = live;
      return sweep(inner->body, live);
    }
    if (const auto* jump = s.as<leave>()) live = after_scope_[jump->label];
    const auto* counted = s.as<counted_loop>();
    if (!counted && !s.as<endless_loop>()) return true;
    bits& top = loop_tops_[&s];
    if (counted) top.add(live);
    live = top;
    const bool needed = sweep(*blocks_of(s)[0], live);
    if (counted) live.put(number(counted->index), false);
    grew_ |= top.add(live);
    if (counted && constant_of(counted->count).value_or(0) <= 0) live = top;
    return needed || !counted || counted->index == kept_;
  }

  bool every_read_counts_;
  const variable* kept_;
  int kept_label_;
  std::unordered_map<const variable*, std::size_t> numbers_;
  std::map<int, bits> after_scope_;
  std::map<const stmt*, bits> loop_tops_;
  std::vector<const stmt*> useless_;
  bool grew_ = false;
};

} // namespace

liveness find_liveness(const block& body, const std::set<const variable*>& at_end, const marked_loop& kept) {
  return solver(false, kept).solve(body, at_end);
}

std::set<const variable*> read_before_written(const block& body) { return solver(true, {}).solve(body, {}).at_start; }

} // namespace pcc::analysis
