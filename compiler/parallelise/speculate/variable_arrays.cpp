#include "parallelise/speculate/variable_arrays.hpp"

#include "analysis/bounds.hpp"
#include "ir/polynomial.hpp"
#include "parallelise/privatise/tracked_scratch.hpp"
#include "parallelise/speculate/aborts.hpp"

#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace ir;

constexpr const char* declaration_mark = "variable_length";

class array_sizer {
public:
  explicit array_sizer(region& r) : region_(r) {}

  bool run() {
    take_declarations(region_.body, analysis::bounds([&](const expr& e) { return region_.is_invariant(e); }));
    for (const auto& [own, bytes] : sizes_) size_private_array(region_, *own, bytes);
    if (room_) {
      block& body = region_.loop().body;
      body = block{{scope{iteration_, std::move(body)}, region_.where}};
    }
    return !sizes_.empty();
  }

private:
  void take_declarations(block& body, const analysis::bounds& known) {
    for (stmt& s : body) {
      analysis::bounds inside = known;
      if (const auto* loop = s.as<counted_loop>()) inside.add_loop(loop->index, loop->count);
      for (block* part : blocks_of(s)) take_declarations(*part, inside);
      const auto* write = s.as<store>();
      if (!is_declaration(s)) continue;
      const expr bytes = polynomial::of(integer(-1) - write->offset).to_expr();
      const expr most = region_.is_invariant(bytes) ? bytes : known.greatest(bytes);
      expr& size = sizes_[write->target];
      size = maximum(size ? size : integer(0), most ? most : room_for(s));
      if (!most)
        s.kind = branch{less(room_, bytes),
                        abort_iteration(region_, abort_reason::arena_overflow, bytes, iteration_, s.where)};
    }
    std::erase_if(body, is_declaration);
  }

  static bool is_declaration(const stmt& s) {
    const auto* write = s.as<store>();
    return write && write->name == declaration_mark && write->target->bytes == beyond_any_stack;
  }

  /// Where data decides, the array has the size of an arena, which the runtime raises when an iteration needs more.
  expr room_for(const stmt& declaration) {
    if (region_.launch || region_.attribute == attribute::cpu || !region_.is_in_body(declaration.where))
      throw refusal({declaration.where, fmt::format("a device cannot make '{}' here, since its length depends on data",
                                                    declaration.as<store>()->target->name)},
                    {{declaration.where, "give it the greatest length that any iteration needs"}})
          .of_devices();
    if (!room_) {
      room_ = use(region_.on_host(call_external(type::i64, "arena_bytes"), "arena_bytes"));
      iteration_ = region_.symbols->new_label();
    }
    return room_;
  }

  region& region_;
  std::map<array*, expr, by_id> sizes_;
  expr room_;
  int iteration_ = 0;
};

} // namespace

store declare_variable_array(array* own, const expr& bytes) {
  own->bytes = beyond_any_stack;
  return {nullptr, advance(address(own), integer(-1) - bytes), zero(type::u8), false, declaration_mark};
}

bool size_variable_arrays(region& r) { return array_sizer(r).run(); }

} // namespace pcc::parallelise
