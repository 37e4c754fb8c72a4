// The formulas here take both sides of a test to be linear in the number of the iteration. That holds until some part
// of one wraps around, so each count comes with a proof that none does, or with a condition for the launch to test.
#include "simplify/trip_count.hpp"

#include "ir/polynomial.hpp"

#include <algorithm>
#include <bit>

namespace pcc::simplify {
namespace {

using namespace ir;

/// No loop lives to see so many iterations, or to cover such a distance in steps below `long_step`.
constexpr std::int64_t endless = std::int64_t{1} << 62, long_step = 1 << 16;

expr wide(const expr& e) { return convert(type::i64, e); }
expr modular(const expr& e) { return convert(type::u64, wide(e)); }
expr tidy(const expr& e) { return polynomial::of(e).to_expr(); }

/// `i < x` and its like, for an invariant double `x`, as a test of integers. Otherwise null.
expr on_integers(const expr& test, const inductions& facts) {
  for (const int side : {0, 1}) {
    const expr &counter = test->operands[side], &limit = test->operands[1 - side];
    if (test->op == op::not_equal || counter->op != op::convert || counter->type != type::f64 ||
        !is_integer(counter->operands[0]->type) || !facts.is_invariant(limit))
      continue;
    // Clamping in this order makes a NaN the limit that nothing passes.
    const expr far = real(side == 0 ? 0x1p53 : -0x1p53, type::f64);
    const expr near = call(type::f64, side == 0 ? intrinsic::fmax : intrinsic::fmin, {limit, unary(op::negate, far)});
    const expr clamped = call(type::f64, side == 0 ? intrinsic::fmin : intrinsic::fmax, {near, far});
    const expr bound =
        wide(call(type::f64, (side == 0) == (test->op == op::less) ? intrinsic::ceil : intrinsic::floor, {clamped}));
    return side == 0 ? binary(test->op, wide(counter->operands[0]), bound)
                     : binary(test->op, bound, wide(counter->operands[0]));
  }
  return nullptr;
}

/// Whether `e` is so far from the ends of 64 bits that sums of such values do not overflow.
bool is_modest(const expr& e) {
  if (const auto value = constant_of(e))
    return *value < endless / 4 && *value >= (is_signed(e->type) ? -endless / 4 : 0);
  if (size_of(e->type) < 8 || e->type == type::pointer) return true;
  if (e->op == op::convert) return e->operands[0]->type == type::pointer || holds_all_of(e->type, e->operands[0]->type);
  // What is added to an address stays inside its object.
  return (e->op == op::add || e->op == op::subtract) && e->operands[0]->op == op::convert &&
         e->operands[0]->operands[0]->type == type::pointer;
}

/// How far `value` can rise, or else fall, within its type. It is a u64.
expr room_of(const expr& value, const expr& rises) {
  const int bits = 8 * size_of(value->type);
  const std::uint64_t least = is_signed(value->type) ? ~std::uint64_t{0} << (bits - 1) : 0;
  const auto end = [&](std::uint64_t at) { return modular(integer(static_cast<std::int64_t>(at), value->type)); };
  return select(rises, end(least - 1) - modular(value), modular(value) - end(least));
}

/// `low < high`, `low <= high` or `low != high`.
class comparison {
public:
  comparison(expr test, const expr& rise, const expr& fall, const inductions& facts, const loop_setting& setting)
      : test_(std::move(test)), facts_(facts), setting_(setting), step_(tidy(rise - fall)),
        rises_(constant_of(fall) == 0), wraps_(facts.wrapping_parts(test_)) {
    expr moving = rises_ ? low_ : high_;
    while (moving->op == op::convert && holds_all_of(moving->type, moving->operands[0]->type))
      moving = moving->operands[0];
    const auto is_as_wide = [&](const expr& part) { return size_of(part->type) == size_of(moving->type); };
    if (facts.is_invariant(limit()) && !wraps_.empty() && wraps_.back() == moving &&
        std::ranges::all_of(wraps_, is_as_wide))
      cyclic_ = moving;
  }

  std::optional<trip_count> count() const {
    // The host's test would fail for many a limit that only stands for "until the break".
    const bool is_short = std::ranges::any_of(wraps_, [](const expr& e) { return size_of(e->type) < 4; });
    const bool may_pass_limit = !is_signed(low_->type) && (!is_unit() || test_->op == op::less_equal);
    if (known_ == 0 || (setting_.may_break && (!known_ || is_short || may_pass_limit))) return std::nullopt;
    const auto found = test_->op == op::not_equal ? until_equal() : while_ordered();
    const bool is_testable = found && facts_.is_on_host(found->assumed) && constant_of(found->assumed) != 0;
    return is_testable ? found : std::nullopt;
  }

private:
  const expr& limit() const { return rises_ ? high_ : low_; }
  bool is_unit() const { return known_ == 1 || known_ == -1; }
  bool has_short_step() const { return known_ && *known_ > -long_step && *known_ < long_step; }
  bool ends_only_by_test() const { return !setting_.may_break && !setting_.may_fail; }
  expr entry(const expr& e) const { return setting_.at_entry(e); }

  /// After wrapping around it would have an endless way to go.
  bool is_too_slow_to_wrap() const { return cyclic_ && size_of(cyclic_->type) == 8 && has_short_step(); }
  expr limit_is_in_range() const {
    const expr bound = entry(limit());
    return cyclic_->type == bound->type ? boolean(true)
                                        : equal(convert(bound->type, convert(cyclic_->type, bound)), bound);
  }

  /// That nothing wraps around in `count` steps.
  expr stays_in_range(const expr& count) const {
    expr all = boolean(true);
    for (const expr& part : wraps_) {
      const expr slope = facts_.slope(part), pace = maximum(maximum(slope, integer(0) - slope), integer(1));
      all = both(all, less_equal(modular(count), room_of(part, less(integer(0), slope)) / modular(pace)));
    }
    return all;
  }

  std::optional<trip_count> until_equal() const {
    if (cyclic_ && is_unit() && size_of(cyclic_->type) < 8) {
      const expr distance = known_ == 1 ? wide(high_) - wide(low_) : wide(low_) - wide(high_);
      return trip_count{wide(convert(unsigned_of(cyclic_->type), distance)),
                        ends_only_by_test() ? boolean(true) : limit_is_in_range(), true};
    }
    const expr distance = tidy(wide(high_) - wide(low_));
    const expr stride = known_ ? step_ : select(equal(step_, integer(0)), integer(1), step_), count = distance / stride;
    const expr arrives = both(equal(count * step_, distance), less_equal(integer(0), count));
    if (setting_.may_break) {
      if (!any_of(test_, [](const expr& e) { return e->type == type::pointer; })) return std::nullopt;
      // A pointer that steps over its limit, or away from it, goes on until the break.
      return trip_count{select(arrives, count, integer(std::int64_t{1} << 40))};
    }
    if (!setting_.may_fail && (wraps_.empty() || is_too_slow_to_wrap())) return trip_count{count};
    const expr assumed = entry(both(arrives, stays_in_range(count)));
    // A launch without iterations tests nothing.
    return trip_count{wraps_.empty() ? count : select(assumed, count, integer(1)), assumed};
  }

  std::optional<trip_count> while_ordered() const {
    if (known_ && *known_ < 0) return std::nullopt;
    trip_count found = by_distance();
    const expr advances = less(integer(0), step_);
    if (wraps_.empty()) {
      if (setting_.may_fail) found.assumed = both(found.assumed, entry(either(negation(test_), advances)));
      return found;
    }
    // A step that divides the range of the type would come round again to values that have passed the test.
    const bool cannot_pass_limit = is_unit() && test_->op == op::less && cyclic_ && cyclic_->type == low_->type;
    const bool would_never_end =
        (cyclic_ && known_ && std::has_single_bit(static_cast<std::uint64_t>(*known_))) || is_too_slow_to_wrap();
    if (!cannot_pass_limit && !(would_never_end && ends_only_by_test())) {
      const expr ends = both(both(advances, less(integer(0), found.count)), stays_in_range(found.count));
      const expr exact = entry(either(negation(test_), ends)), for_any_start = cyclic_ ? has_room_past_limit() : exact;
      const bool uses_start = !cyclic_ || (facts_.is_on_host(exact) && constant_of(for_any_start) != 1);
      found.assumed = both(found.assumed, uses_start ? exact : for_any_start);
      if (uses_start) return found;
    }
    found.may_wrap = std::ranges::any_of(
        wraps_, [&](const expr& part) { return part->variable && part != cyclic_ && size_of(part->type) < 8; });
    return found;
  }

  expr has_room_past_limit() const {
    const expr room = room_of(convert(cyclic_->type, entry(limit())), boolean(rises_));
    const expr step = entry(step_), beyond = step - integer(test_->op == op::less ? 1 : 0);
    return both(both(less(integer(0), step), limit_is_in_range()), less_equal(modular(beyond), room));
  }

  /// The count if nothing wraps around. The plain formula is the one that the analyses can read, and may overflow.
  trip_count by_distance() const {
    const expr stride = known_ ? step_ : maximum(step_, integer(1)), low = entry(low_), high = entry(high_);
    const expr inclusive = integer(test_->op == op::less ? 0 : 1), most = integer(endless, low_->type);
    const bool is_vast = !is_modest(low) || !is_modest(high);
    if (is_vast && (!has_short_step() || (setting_.may_break && !is_modest(low)))) {
      const expr steps = (modular(high_) - modular(low_) - modular(integer(1) - inclusive)) / modular(stride);
      return {select(test_, wide(minimum(steps, modular(most))) + integer(1), integer(0))};
    }
    const expr top = wide(setting_.may_break && size_of(high_->type) == 8 ? minimum(high_, most) : high_);
    const expr count = tidy(top - wide(low_) + inclusive + stride - integer(1)) / stride;
    // From the greatest value to the least is a short way up, modulo 64 bits.
    const bool may_overflow =
        is_vast && !(constant_of(low) && is_modest(low)) && !(constant_of(high) && is_modest(high));
    if (low_->type == type::u64 || (may_overflow && setting_.reads_data)) return {select(test_, count, integer(0))};
    if (!may_overflow) return {count};
    if (facts_.is_on_host(low) && facts_.is_on_host(high))
      return {count, entry(either(test_, less_equal(count, integer(0))))};
    if (facts_.is_on_host(low) && !is_modest(low)) return {count, less(low, most)};
    return {count, facts_.is_on_host(high) && !is_modest(high) ? less(integer(-endless), high) : boolean(true)};
  }

  const expr test_;
  const expr &low_ = test_->operands[0], &high_ = test_->operands[1];
  const inductions& facts_;
  const loop_setting& setting_;
  const expr step_; ///< by which the two sides draw together
  const std::optional<std::int64_t> known_ = constant_of(step_);
  const bool rises_; ///< `high` stays as it is
  const std::vector<expr> wraps_;
  expr cyclic_; ///< the only side that changes, if it is linear modulo the size of its type
};

} // namespace

std::optional<trip_count> count_trips(const expr& test, const inductions& facts, const loop_setting& setting) {
  if (test->op == op::logical_and) {
    loop_setting each = setting;
    each.may_break = true;
    const auto a = count_trips(test->operands[0], facts, each), b = count_trips(test->operands[1], facts, each);
    if (!a || !b || reads_memory(b->count)) return std::nullopt;
    return trip_count{minimum(a->count, b->count), both(a->assumed, b->assumed), a->may_wrap || b->may_wrap};
  }
  if (test->op != op::less && test->op != op::less_equal && test->op != op::not_equal) return std::nullopt;
  if (const expr whole = on_integers(test, facts)) return count_trips(whole, facts, setting);
  const expr rise = facts.slope(test->operands[0]), fall = facts.slope(test->operands[1]);
  if (!rise || !fall || is_float(test->operands[0]->type)) return std::nullopt;
  return comparison(test, rise, fall, facts, setting).count();
}

} // namespace pcc::simplify
