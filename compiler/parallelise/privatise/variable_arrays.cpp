#include "parallelise/privatise/variable_arrays.hpp"

#include "analysis/bounds.hpp"
#include "ir/polynomial.hpp"
#include "parallelise/privatise/tracked_scratch.hpp"

#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace ir;

constexpr const char* declaration_mark = "variable_length";

void take_declarations(const region& r, block& body, const analysis::bounds& known,
                       std::map<array*, expr, by_id>& sizes) {
  std::erase_if(body, [&](const stmt& s) {
    const auto* write = s.as<store>();
    if (!write || write->name != declaration_mark || write->target->bytes != beyond_any_stack) return false;
    const expr bytes = polynomial::of(integer(-1) - write->offset).to_expr();
    const expr most = r.is_invariant(bytes) ? bytes : known.greatest(bytes);
    if (!most)
      throw refusal({s.where, fmt::format("a device cannot make '{}', whose length depends on the loop's data",
                                          write->target->name)},
                    {{s.where, "give it the greatest length that any iteration needs"}})
          .of_devices();
    expr& size = sizes[write->target];
    size = maximum(size ? size : integer(0), most);
    return true;
  });
  for (stmt& s : body) {
    analysis::bounds inside = known;
    if (const auto* loop = s.as<counted_loop>()) inside.add_loop(loop->index, loop->count);
    for (block* part : blocks_of(s)) take_declarations(r, *part, inside, sizes);
  }
}

} // namespace

store declare_variable_array(array* own, const expr& bytes) {
  own->bytes = beyond_any_stack;
  return {nullptr, advance(address(own), integer(-1) - bytes), zero(type::u8), false, declaration_mark};
}

bool size_variable_arrays(region& r) {
  std::map<array*, expr, by_id> sizes;
  take_declarations(r, r.body, analysis::bounds([&](const expr& e) { return r.is_invariant(e); }), sizes);
  for (const auto& [own, bytes] : sizes) size_private_array(r, *own, bytes);
  return !sizes.empty();
}

} // namespace pcc::parallelise
