#include "analysis/definitions.hpp"

namespace pcc::analysis {

using namespace ir;

definitions::definitions(const block& body, bool loads) : loads_(loads) {
  walk(body, [&](const stmt& s) {
    const auto* a = s.as<assign>();
    if (a && (!values_.try_emplace(a->target, a->value).second || mentions(a->value, a->target)))
      values_[a->target] = nullptr;
  });
}

expr definitions::expanded(expr e) const {
  for (int depth = 0; depth < 8 && node_count(e) < 200; ++depth)
    e = rewrite(e, [&](const expr& part) {
      const auto found = values_.find(part->variable);
      return found != values_.end() && found->second && (loads_ || !reads_memory(found->second)) ? found->second : part;
    });
  return e;
}

bool definitions::is_unsteady(const expr& e) const {
  return any_of(e, [&](const expr& part) {
    const auto found = values_.find(part->variable);
    return found != values_.end() && !found->second;
  });
}

} // namespace pcc::analysis
