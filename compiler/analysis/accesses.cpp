#include "analysis/accesses.hpp"

#include "analysis/effects.hpp"
#include "analysis/index_arithmetic.hpp"
#include "analysis/single_bits.hpp"
#include "ir/updates.hpp"

#include <algorithm>

namespace pcc::analysis {
namespace {

using namespace ir;

/// `p` with `x` in place of `x / d * d + x % d`.
polynomial rejoined(const polynomial& p) {
  for (const auto& [unknowns, coefficient] : p.terms()) {
    if (unknowns.size() != 1 || unknowns[0]->op != op::remainder) continue;
    const expr &x = unknowns[0]->operands[0], &divisor = unknowns[0]->operands[1];
    const polynomial parts = polynomial::unknown(unknowns[0]) + polynomial::of(x / divisor * divisor);
    polynomial whole = p + ((polynomial::of(x) - parts) * polynomial(coefficient));
    if (!any_of(whole.to_expr(), [&](const expr& e) { return same(e, x / divisor); })) return whole;
  }
  return p;
}

class collector {
public:
  collector(const region& r, const block& body) : region_(r), body_(body), bits_(body) {}

  void statement(const counted_loop& loop, const location& where) {
    const domain outside = domain_;
    if (is_closed(loop.count, domain_, region_)) {
      const expr count = found.written_out[&loop.count] = arithmetic(where).count(loop.count);
      domain_.loops.push_back({loop.index, count});
    } else {
      domain_.exact = false;
    }
    domain_.exact &= !escapes(loop.body);
    run(loop.body);
    domain_ = outside;
  }

  accesses found;

private:
  index_arithmetic arithmetic(const location& where) { return {region_, domain_, where, found.assumptions}; }

  void run(const block& body) {
    const domain outside = domain_;
    const std::size_t stores = sure_stores_.size();
    auto& plain = found.written_out;
    for (const stmt& s : body) {
      owner_ = &s;
      for (const expr* e : exprs_of(s)) plain[e] = expression(*e);
      if (const auto* write = s.as<store>()) {
        expr &offset = plain[&write->offset], &value = plain[&write->value];
        offset = note({write->target, offset, value->type, true, {}, value, write->name, s.where});
      }
      if (const auto* update = s.as<atomic_update>()) {
        const op operation = update->by_user ? op::exchange : update->operation;
        expr& offset = plain[&update->offset];
        access made{update->target, offset, update->value->type, true, operation, {}, {}, s.where};
        made.commuting = commuting_operation(*update);
        offset = note(std::move(made), bits_.mask_of(*update));
      }
      inner_loops_.push_back(&s);
      if (const auto* loop = s.as<counted_loop>()) statement(*loop, s.where);
      if (const auto* loop = s.as<endless_loop>()) under(nullptr, s.where, [&] { run(loop->body); });
      inner_loops_.pop_back();
      if (const auto* inner = s.as<scope>()) run(inner->body);
      if (const auto* choice = s.as<branch>()) {
        const expr& condition = plain[&choice->condition];
        under(condition, s.where, [&] { run(choice->then); });
        if (!choice->otherwise.empty()) under(negation(condition), s.where, [&] { run(choice->otherwise); });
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

  /// `word` is a load in `e` of which only one bit counts.
  expr expression(const expr& e, single_bits::read word = {}) {
    if (!reads_memory(e)) return e;
    const expr mask = e == word.load ? word.mask : nullptr;
    if (!word.load || mask) word = bits_.read_by(e);
    std::vector<expr> x = e->operands;
    for (std::size_t k = 0; k < x.size(); ++k) {
      if (k < certain_operands(e) || !reads_memory(x[k])) {
        const bool has_word = word.load && any_of(x[k], [&](const expr& part) { return part == word.load; });
        x[k] = expression(x[k], has_word ? word : single_bits::read());
        continue;
      }
      conditions_.push_back(guard_of_operand(e, k, x[0]));
      under(conditions_.back(), owner_->where, [&] { x[k] = expression(x[k]); });
      conditions_.pop_back();
    }
    if (e->op == op::load)
      x[0] = note({.array = e->array, .offset = x[0], .type = e->type, .name = e->name, .where = e->where}, mask);
    return with_operands(e, std::move(x));
  }

  expr bit_offset_of(const expr& offset, const expr& mask, const location& where) {
    if (!steady_) steady_ = definitions::exact(body_, [](const expr& e) { return e->op != op::load; });
    const expr shift = shift_of(steady_->expanded(mask));
    if (!shift || !is_closed(shift, domain_, region_) || !is_closed(offset, domain_, region_)) return nullptr;
    std::vector<assumption> needed;
    const polynomial bit = index_arithmetic(region_, domain_, where, needed).value(shift);
    const auto is_made = [&](const assumption& each) { return std::ranges::count(found.assumptions, each) != 0; };
    if (!std::ranges::all_of(needed, is_made)) return nullptr;
    return rejoined(polynomial::of(offset) * polynomial(8) + bit).to_expr();
  }

  /// Returns the offset, written out. `mask` is as in single_bits.
  expr note(access made, const expr& mask = nullptr) {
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
    if (mask) made.bit_offset = bit_offset_of(made.offset, mask, made.where);
    made.domain = domain_;
    made.owner = owner_;
    made.inner_loops = inner_loops_;
    made.conditions = conditions_;
    return found.list.emplace_back(std::move(made)).offset;
  }

  const region& region_;
  const block& body_;
  single_bits bits_;
  std::optional<definitions> steady_;
  domain domain_;
  const stmt* owner_ = nullptr;
  std::vector<const stmt*> inner_loops_;
  std::vector<expr> conditions_;
  std::vector<std::size_t> sure_stores_;
};

} // namespace

bool is_affine(const access& a, const region& r) {
  return affine_of(polynomial::of(a.offset), a.domain, r).has_value();
}

accesses find_accesses(const region& r, const counted_loop& loop) {
  collector pass(r, loop.body);
  pass.statement(loop, r.where);
  return std::move(pass.found);
}

} // namespace pcc::analysis
