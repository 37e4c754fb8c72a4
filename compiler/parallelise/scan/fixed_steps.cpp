#include "parallelise/scan/fixed_steps.hpp"

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class path_follower {
public:
  /// What one way through the body leaves, in terms of the counter's value at the start.
  struct path {
    value_map values;
    std::vector<std::pair<polynomial, int>> accesses; ///< offsets and sizes
  };

  path_follower(variable_set linear, const array* target) : linear_(std::move(linear)), target_(target) {}

  bool follow(const block& body, std::vector<path>& paths) const {
    constexpr std::size_t most_paths = 64;
    for (const stmt& s : body) {
      if (!intersects(assigned_in({s}), linear_) && std::ranges::count(touches_of({s}), target_, &touch::array) == 0)
        continue;
      if (s.as<scope>() || s.as<counted_loop>() || s.as<endless_loop>()) return false;
      stmt itself = s;
      for (block* inner : blocks_of(itself)) inner->clear();
      for (path& each : paths) step(itself, each);
      if (const auto* choice = s.as<branch>()) {
        std::vector<path> others = paths;
        if (!follow(choice->then, paths) || !follow(choice->otherwise, others) || paths.size() > most_paths)
          return false;
        paths.insert(paths.end(), others.begin(), others.end());
      }
    }
    return true;
  }

private:
  void step(const stmt& s, path& so_far) const {
    for (const touch& t : touches_of({s}))
      if (t.array == target_)
        so_far.accesses.emplace_back(polynomial::of(with_values(t.offset, so_far.values)), size_of(t.type));
    if (const auto* a = s.as<assign>(); a && linear_.contains(a->target))
      so_far.values[a->target] = with_values(a->value, so_far.values);
  }

  const variable_set linear_;
  const array* target_;
};

} // namespace

std::optional<fixed_steps> find_fixed_steps(const region& r, const block& body, variable* counter,
                                            const array* target) {
  const slopes moving(r, body, counter);
  std::vector<path_follower::path> paths(1);
  if (!path_follower(moving.linear(), target).follow(body, paths)) return std::nullopt;
  const auto first = std::ranges::find_if(paths, [](const auto& each) { return !each.accesses.empty(); });
  if (first == paths.end()) return std::nullopt;
  const polynomial anchor = first->accesses[0].first;
  const expr origin = anchor.to_expr();
  if (!r.is_invariant(substitute(origin, counter, zero(counter->type)))) return std::nullopt;
  std::int64_t least = INT64_MAX, most = INT64_MIN, fall = 0, rise = 0;
  for (const auto& [values, accesses] : paths) {
    const auto moved = (polynomial::of(with_values(origin, values)) - anchor).constant();
    if (!moved) return std::nullopt;
    fall = std::min(fall, *moved), rise = std::max(rise, *moved);
    for (const auto& [offset, size] : accesses) {
      const auto shift = (offset - anchor).constant();
      if (!shift) return std::nullopt;
      least = std::min(least, *shift - std::min<std::int64_t>(*moved, 0));
      most = std::max(most, *shift + size - std::max<std::int64_t>(*moved, 0));
    }
  }
  if (most != least || (fall != 0 && rise != 0)) return std::nullopt;
  return fixed_steps{origin + integer(least), fall + rise};
}

} // namespace pcc::parallelise
