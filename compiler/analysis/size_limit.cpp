#include "analysis/size_limit.hpp"

#include "ir/memory.hpp"
#include "ir/polynomial.hpp"

#include <fmt/format.h>

namespace pcc::analysis {

using namespace ir;

void check_size(const region& r, const counted_loop& loop) {
  constexpr std::size_t most_places = 512;
  std::map<const array*, std::set<expr, expr_order>> places;
  walk(loop.body, [&](const stmt& s) {
    const auto* write = s.as<store>();
    // Addresses that come from data are not compared in pairs.
    if (!write || write->target->space != space::global || reads_memory(write->offset) ||
        !mentions(write->offset, loop.index))
      return;
    const polynomial offset = polynomial::of(write->offset);
    std::set<expr, expr_order>& known = places[write->target];
    known.insert((offset - polynomial(offset.constant_term())).to_expr());
    if (known.size() > most_places)
      throw refusal({s.where, fmt::format("this loop stores to '{}' at more than {} separate places, which are too "
                                          "many to compare",
                                          write->target->name, most_places)},
                    {{r.where, "make the similar statements an inner loop, or split the loop into several"}});
  });
}

} // namespace pcc::analysis
