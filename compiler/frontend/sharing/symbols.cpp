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
  if (llvm::all_of(exact->terms(), [&](const auto& term) {
        if (term.first.empty()) return term.second == std::int32_t(term.second);
        const clang::QualType type = declared_type(term.first[0]);
        return term.first.size() == 1 && std::abs(term.second) == 1 &&
               (type.isNull() || context_.getTypeSize(type) <= 32);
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

clang::QualType symbols::declared_type(const ir::expr& factor) const {
  const symbol& meaning = all_.at(factor->variable);
  return meaning.kind == symbol::kind::uniform ? meaning.source.type() : clang::QualType();
}

bool symbols::is_natural(const number& n, bool with_unsigned) const {
  return n && !mentions(*n, symbol::kind::no_wrap) && llvm::all_of(n->terms(), [&](const auto& term) {
           return term.second >= 0 && llvm::all_of(term.first, [&](const ir::expr& factor) {
                    const clang::QualType type = declared_type(factor);
                    return type.isNull() || (with_unsigned && type->isUnsignedIntegerType());
                  });
         });
}

number symbols::extreme(const number& index, bool is_greatest) const {
  if (!index) return std::nullopt;
  number found = constant(0);
  for (const auto& [factors, coefficient] : index->terms()) {
    ir::polynomial term;
    term.add(factors, coefficient);
    if (is_uniform(term)) {
      found = sum(found, term);
      continue;
    }
    const symbol& counter = all_.at(factors[0]->variable);
    if (factors.size() > 1 || counter.kind != symbol::kind::inner) return std::nullopt;
    if ((coefficient > 0) != is_greatest) continue;
    if (!llvm::all_of(counter.premises, [&](const ir::polynomial& each) { return is_natural(each, true); }))
      return std::nullopt;
    found = sum(found, product(constant(coefficient), sum(counter.count, constant(-1))));
  }
  return is_uniform(found) ? found : std::nullopt;
}

} // namespace pcc::frontend::sharing
