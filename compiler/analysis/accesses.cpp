#include "analysis/accesses.hpp"

#include "analysis/index_arithmetic.hpp"

#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

/// For `x % n` with an invariant `n`, through conversions that raise no value. Otherwise null.
expr greatest_remainder(const expr& e, const region& r) {
  if (e->op == op::convert && is_integer(e->type) && is_integer(e->operands[0]->type)) {
    const expr& inner = e->operands[0];
    const bool keeps_sign = is_signed(e->type) && size_of(e->type) > size_of(inner->type);
    return keeps_sign || !is_signed(inner->type) ? greatest_remainder(inner, r) : nullptr;
  }
  if (e->op != op::remainder || !r.is_invariant(e->operands[1]) || e->type == type::u64) return nullptr;
  const expr divisor = convert(type::i64, e->operands[1]);
  return maximum(divisor, integer(0) - divisor) - integer(1);
}

class collector {
public:
  explicit collector(const region& r) : region_(r) {}

  void statement(counted_loop& loop, const location& where) {
    const domain outside = domain_;
    if (is_closed(loop.count, domain_, region_)) {
      loop.count = arithmetic(where).count(loop.count);
      domain_.loops.push_back({loop.index, loop.count});
    } else {
      domain_.exact = false;
    }
    repeated(loop.body);
    domain_ = outside;
  }

  accesses found;

private:
  index_arithmetic arithmetic(const location& where) { return {region_, domain_, where, found.assumptions}; }

  void repeated(block& body) {
    domain_.exact &= !escapes(body);
    run(body);
  }

  void run(block& body) {
    const domain outside = domain_;
    const std::size_t stores = sure_stores_.size();
    for (stmt& s : body) {
      owner_ = &s;
      for (expr* e : exprs_of(s)) *e = expression(*e);
      if (auto* write = s.as<store>())
        write->offset =
            note({write->target, write->offset, write->value->type, true, {}, write->value, write->name, s.where});
      if (auto* update = s.as<atomic_update>())
        update->offset = note({update->target,
                               update->offset,
                               update->value->type,
                               true,
                               update->by_user ? op::exchange : update->operation,
                               {},
                               {},
                               s.where});
      inner_loops_.push_back(&s);
      if (auto* loop = s.as<counted_loop>()) statement(*loop, s.where);
      if (auto* loop = s.as<endless_loop>()) under(nullptr, s.where, [&] { run(loop->body); });
      inner_loops_.pop_back();
      if (auto* inner = s.as<scope>()) run(inner->body);
      if (auto* choice = s.as<branch>()) {
        under(choice->condition, s.where, [&] { run(choice->then); });
        if (!choice->otherwise.empty()) under(negation(choice->condition), s.where, [&] { run(choice->otherwise); });
      }
      domain_.exact &= !escapes(s);
    }
    sure_stores_.resize(stores);
    domain_ = outside;
  }

  void under(const expr& condition, const location& where, const std::function<void()>& inside) {
    const domain outside = domain_;
    if (condition) add_guard(condition, where);
    else domain_.exact = false;
    inside();
    domain_ = outside;
  }

  void add_guard(const expr& condition, const location& where) {
    const auto& x = condition->operands;
    if (condition->op == op::logical_and) {
      for (const expr& part : x) add_guard(part, where);
    } else if (condition->op == op::logical_not && x[0]->op == op::logical_or) {
      for (const expr& part : x[0]->operands) add_guard(negation(part), where);
    } else if (const expr guard = arithmetic(where).condition(condition)) {
      domain_.guards.push_back(guard);
    } else {
      domain_.exact = false;
    }
  }

  expr expression(const expr& e) {
    if (!reads_memory(e)) return e;
    std::vector<expr> x = e->operands;
    const bool chooses = e->op == op::select || e->op == op::logical_and || e->op == op::logical_or;
    for (std::size_t k = 0; k < x.size(); ++k) {
      if (!chooses || k == 0 || !reads_memory(x[k])) {
        x[k] = expression(x[k]);
        continue;
      }
      conditions_.push_back(k == 2 || e->op == op::logical_or ? negation(x[0]) : x[0]);
      under(conditions_.back(), owner_->where, [&] { x[k] = expression(x[k]); });
      conditions_.pop_back();
    }
    if (e->op == op::load)
      x[0] = note({.array = e->array, .offset = x[0], .type = e->type, .name = e->name, .where = e->where});
    return with_operands(e, std::move(x));
  }

  /// Returns the offset, written out.
  expr note(access made) {
    const bool is_global = made.array->space == space::global;
    made.offset = (is_global ? arithmetic(made.where).value(made.offset) : polynomial::of(made.offset)).to_expr();
    const auto repeats = [&](std::size_t k) {
      const access& earlier = found.list[k];
      return earlier.array == made.array && size_of(earlier.type) >= size_of(made.type) &&
             same(earlier.offset, made.offset);
    };
    if (const auto earlier = std::ranges::find_if(sure_stores_, repeats); earlier != sure_stores_.end()) {
      // The earlier store stands for this access too, so it no longer leaves one known value.
      found.list[*earlier].stored = nullptr;
      return made.offset;
    }
    if (!is_global) return made.offset;
    if (made.stored && is_closed(made.offset, domain_, region_)) sure_stores_.push_back(found.list.size());
    made.domain = domain_;
    made.owner = owner_;
    made.inner_loops = inner_loops_;
    made.conditions = conditions_;
    return found.list.emplace_back(std::move(made)).offset;
  }

  const region& region_;
  domain domain_;
  const stmt* owner_ = nullptr;
  std::vector<const stmt*> inner_loops_;
  std::vector<expr> conditions_;
  std::vector<std::size_t> sure_stores_;
};

} // namespace

bool is_closed(const expr& e, const domain& in, const region& r) {
  return !any_of(e, [&](const expr& part) {
    if (!part->variable) return part->array != nullptr;
    return std::ranges::count(in.loops, part->variable, &domain::loop::index) == 0 && !r.find_host(part->variable);
  });
}

std::optional<affine> affine_of(const polynomial& p, const domain& in, const region& r) {
  affine result{std::vector<polynomial>(in.loops.size())};
  for (const auto& [unknowns, coefficient] : p.terms()) {
    polynomial* part = &result.constant;
    polynomial::monomial invariants;
    for (const expr& factor : unknowns) {
      const auto loop = std::ranges::find(in.loops, factor->variable, &domain::loop::index);
      if (r.is_invariant(factor)) invariants.push_back(factor);
      else if (loop != in.loops.end() && part == &result.constant) part = &result.strides[loop - in.loops.begin()];
      else return std::nullopt;
    }
    part->add(invariants, coefficient);
  }
  return result;
}

expr greatest(const expr& e, const domain& outer, const region& r) {
  if (r.is_invariant(e)) return e;
  if (e->op == op::minimum || (e->op == op::divide && constant_of(e->operands[1]) > 0)) {
    const expr a = greatest(e->operands[0], outer, r), b = greatest(e->operands[1], outer, r);
    return a && b ? binary(e->op, a, b) : e->op == op::divide ? nullptr : a ? a : b;
  }
  if (const expr bound = greatest_remainder(e, r)) return bound;
  const auto form = affine_of(polynomial::of(e), outer, r);
  if (!form) return nullptr;
  expr sum = form->constant.to_expr();
  for (std::size_t k = 0; k < outer.loops.size(); ++k)
    sum = sum + maximum(form->strides[k].to_expr() * (outer.loops[k].count - integer(1)), integer(0));
  return sum;
}

bool have_same_domain(const access& a, const access& b) {
  return a.domain.exact == b.domain.exact && std::ranges::equal(a.domain.guards, b.domain.guards, same) &&
         std::ranges::equal(a.domain.loops, b.domain.loops, {}, &domain::loop::index, &domain::loop::index);
}

bool is_affine(const access& a, const region& r) {
  return affine_of(polynomial::of(a.offset), a.domain, r).has_value();
}

accesses find_accesses(const region& r, counted_loop& loop) {
  collector pass(r);
  pass.statement(loop, r.where);
  return std::move(pass.found);
}

} // namespace pcc::analysis
