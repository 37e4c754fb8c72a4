#include "emit/launch/footprint.hpp"

#include "analysis/bounds.hpp"

#include <pcc/abi.h>

#include <algorithm>

namespace pcc::emit {
namespace {

using namespace ir;

class builder {
public:
  builder(const analysis::domain& in, const region& r) : domain_(in), region_(r) { result.exact = in.exact; }

  /// Whether it found a limit.
  bool add_limit(variable* index, const expr& count) {
    if (count->op == op::minimum) {
      const bool first = add_limit(index, count->operands[0]), second = add_limit(index, count->operands[1]);
      return first || second;
    }
    const expr next = use(index) + integer(1);
    const bool divides = count->op == op::divide && constant_of(count->operands[1]) > 0;
    return add(divides ? count->operands[0] - next * count->operands[1] : count - next);
  }

  void add_guard(const expr& test) {
    const auto& x = test->operands;
    if (region_.is_invariant(test)) {
      add(convert(type::i64, test) - integer(1));
    } else if (test->op == op::logical_and) {
      for (const expr& part : x) add_guard(part);
    } else if (test->op == op::logical_or) {
      result.exact = false;
    } else {
      add(x[1] - x[0] - integer(test->op == op::less ? 1 : 0), test->op == op::not_equal);
      if (test->op == op::equal) add(x[0] - x[1]);
    }
  }

  footprint result;
  std::vector<const variable*> ignored; ///< the indices of loops that count as one iteration which may not happen

private:
  bool add(const expr& value, bool excludes_zero = false) {
    const bool is_known = std::ranges::none_of(ignored, [&](const variable* index) { return mentions(value, index); });
    const auto form = is_known ? analysis::affine_of(polynomial::of(value), domain_, region_) : std::nullopt;
    if (form) result.constraints.push_back({*form, excludes_zero});
    result.exact &= form.has_value();
    return form.has_value();
  }

  const analysis::domain& domain_;
  const region& region_;
};

} // namespace

std::optional<footprint> footprint_of(const polynomial& offset, const analysis::domain& in, const region& r) {
  const auto form = analysis::affine_of(offset, in, r);
  if (!form || in.loops.size() > PCC_MAX_RANK) return std::nullopt;
  builder made(in, r);
  made.result.offset = *form;
  for (const auto& [index, count] : in.loops) {
    made.result.counts.push_back(r.is_invariant(count) ? count : nullptr);
    if (r.is_invariant(count) || made.add_limit(index, count)) continue;
    if (offset.mentions(index)) return std::nullopt;
    made.result.counts.back() = integer(1);
    made.ignored.push_back(index);
  }
  for (const expr& guard : in.guards) made.add_guard(guard);
  return std::move(made.result);
}

std::optional<footprint> footprint_within(const polynomial& offset, analysis::domain in, const region& r) {
  if (auto found = footprint_of(offset, in, r)) return found;
  analysis::bounds known(analysis::invariance_in(r));
  for (auto& [index, count] : in.loops) {
    known.add_loop(index, count);
    if (const expr greatest = known.greatest(count)) count = greatest;
  }
  in.exact = false;
  return footprint_of(offset, in, r);
}

std::optional<hull> hull_of(const analysis::alternatives& picked, const region& r) {
  hull made;
  for (const auto& [offset, domain] : picked.cases) {
    auto part = footprint_of(offset, domain, r);
    if (!part) return std::nullopt;
    made.parts.push_back(std::move(*part));
  }
  for (const analysis::assumption& assumed : picked.assumptions) {
    auto value = footprint_of(assumed.value, assumed.domain, r);
    if (!value) return std::nullopt;
    made.assumptions.push_back({std::move(*value), assumed.least, assumed.most});
  }
  const auto still_loops = [](const footprint& f) { return std::ranges::count(f.offset.strides, polynomial()); };
  std::iter_swap(made.parts.begin(), std::ranges::min_element(made.parts, {}, still_loops));
  return made;
}

} // namespace pcc::emit
