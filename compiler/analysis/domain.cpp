#include "analysis/domain.hpp"

#include <algorithm>

namespace pcc::analysis {

using namespace ir;

bool is_closed(const expr& e, const domain& in, const region& r) {
  return !any_of(e, [&](const expr& part) {
    if (!part->variable) return part->array != nullptr;
    return std::ranges::count(in.loops, part->variable, &domain::loop::index) == 0 && !r.find_host(part->variable);
  });
}

std::optional<affine> affine_of(const polynomial& p, const domain& in, const region& r) {
  const auto form = p.as_linear(invariance_in(r));
  if (!form) return std::nullopt;
  affine result{std::vector<polynomial>(in.loops.size()), form->constant};
  for (const auto& [factor, stride] : form->strides) {
    const auto loop = std::ranges::find(in.loops, factor->variable, &domain::loop::index);
    if (loop == in.loops.end()) return std::nullopt;
    result.strides[loop - in.loops.begin()] = stride;
  }
  return result;
}

bool domain::operator==(const domain& other) const {
  return exact == other.exact && loops == other.loops && std::ranges::equal(guards, other.guards, same);
}

} // namespace pcc::analysis
