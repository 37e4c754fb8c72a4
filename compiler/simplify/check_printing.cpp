#include "simplify/passes.hpp"

namespace pcc::simplify {

using namespace ir;

void check_printing(const region& r) {
  walk(r.body, [](const stmt& s) {
    for (const expr* e : exprs_of(s))
      if (any_of(*e, [](const expr& part) { return part->callee == intrinsic::printed; }))
        throw refusal({s.where, "a device cannot use the result of a call that prints, since the host makes it later"});
  });
}

} // namespace pcc::simplify
