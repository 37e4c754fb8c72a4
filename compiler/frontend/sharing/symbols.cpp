#include "frontend/sharing/symbols.hpp"

namespace pcc::frontend::sharing {

ir::variable* symbols::make(symbol meaning) {
  ir::variable* made = in_order_.emplace_back(names_.new_variable("s", ir::type::i64));
  all_.emplace(made, std::move(meaning));
  return made;
}

ir::variable* symbols::inner(int frame, const void* key, int part) {
  ir::variable*& known = inner_[{frame, key, part}];
  if (!known) known = make({symbol::kind::inner});
  return known;
}

ir::variable* symbols::uniform(const location& source) {
  for (ir::variable* each : in_order_)
    if (all_[each].kind == symbol::kind::uniform && all_[each].source == source) return each;
  return make({.kind = symbol::kind::uniform, .source = source});
}

number symbols::wrapped(const number& exact) {
  if (!exact || exact->constant())
    return exact && exact->constant_term() == std::int32_t(exact->constant_term()) ? exact : std::nullopt;
  // Sums of counters and sizes stay distinct modulo 2^32 for longer than a loop with such a counter can run.
  if (llvm::all_of(exact->terms(), [](const auto& term) {
        return term.first.empty() || (term.first.size() == 1 && std::abs(term.second) == 1);
      }))
    return exact;
  const auto known = llvm::find_if(in_order_, [&](const ir::variable* each) {
    return all_[each].kind == symbol::kind::no_wrap && all_[each].count == exact;
  });
  return product(exact, value_of(known != in_order_.end() ? *known : make({symbol::kind::no_wrap, exact})));
}

bool symbols::mentions(const ir::polynomial& p, enum symbol::kind kind) const {
  return llvm::any_of(p.terms(), [&](const auto& term) {
    return llvm::any_of(term.first, [&](const ir::expr& factor) { return all_.at(factor->variable).kind == kind; });
  });
}

bool symbols::is_uniform(const number& n) const {
  return n && !mentions(*n, symbol::kind::iteration) && !mentions(*n, symbol::kind::inner);
}

bool symbols::is_uniform(const location& at) const {
  return (at.storage == storage::variable || at.storage == storage::self) && !at.is_vague &&
         llvm::all_of(at.path, [&](const step& s) { return s.kind != step::kind::element || is_uniform(s.index); });
}

} // namespace pcc::frontend::sharing
