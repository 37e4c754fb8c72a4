// Short ways to write the IR that schedules are made of. Indices are i64 until schedule/loops/narrow.hpp has its turn.
#pragma once

#include "ir/stmt.hpp"

#include <utility>

namespace pcc::schedule {

using ir::array;
using ir::block;
using ir::expr;
using ir::integer;
using ir::intrinsic;
using ir::loop_hint;
using ir::op;
using ir::stmt;
using ir::type;
using ir::variable;

inline expr operator+(const expr& a, std::int64_t b) { return a + integer(b); }
inline expr operator-(const expr& a, std::int64_t b) { return a - integer(b); }
inline expr operator*(const expr& a, std::int64_t b) { return a * integer(b); }
inline expr operator/(const expr& a, std::int64_t b) { return a / integer(b); }
inline expr operator%(const expr& a, std::int64_t b) { return b == 1 ? integer(0) : a % integer(b); }

inline expr divide_up(const expr& a, const expr& b) { return (a + (b - 1)) / b; }
inline expr divide_up(const expr& a, std::int64_t b) { return divide_up(a, integer(b)); }
inline expr clamp(const expr& a, std::int64_t low, const expr& high) { return maximum(minimum(a, high), integer(low)); }
inline expr at_least(const expr& a, std::int64_t b) { return less_equal(integer(b), a); }
inline expr is_zero(const expr& a) { return equal(a, ir::zero(a->type)); }
inline expr power_of_two(const expr& exponent) { return binary(op::shift_left, integer(1), exponent); }

/// Of a positive value, rounded down.
inline expr log2_of(const expr& a) {
  return integer(63) - convert(type::i64, ir::call(type::i32, intrinsic::countl_zero, {convert(type::u64, a)}));
}

/// The bits of `value` in an unsigned type that is at least as wide, and back.
inline expr bits_of(const expr& value, type word) { return convert(word, bit_cast(unsigned_of(value->type), value)); }
inline expr from_bits(const expr& bits, type t) { return bit_cast(t, convert(unsigned_of(t), bits)); }

/// `local_id`, `group_x`, `groups_x` and the like. On the host, a task counts as a group of one work-item.
inline expr built_in(intrinsic id) { return convert(type::i64, ir::call(type::i32, id)); }

inline stmt set(variable* target, expr value) { return {ir::assign{target, std::move(value)}}; }

inline expr element(type t, array* from, const expr& index) { return load(t, from, index * size_of(t)); }

inline stmt set_element(array* target, const expr& index, expr value) {
  expr offset = index * size_of(value->type);
  return {ir::store{target, std::move(offset), std::move(value)}};
}

inline stmt repeat(variable* index, expr count, block body, loop_hint hint = loop_hint::none) {
  return {ir::counted_loop{.index = index, .count = std::move(count), .body = std::move(body), .hint = hint}};
}

/// A null `step` is 1.
inline stmt range(variable* index, expr first, expr end, expr step, block body, loop_hint hint = loop_hint::none) {
  return {ir::counted_loop{index, std::move(end), std::move(body), nullptr, std::move(first), std::move(step), hint}};
}

inline block when(const expr& condition, block then, block otherwise = {}) {
  if (const auto known = constant_of(condition)) return *known != 0 ? std::move(then) : std::move(otherwise);
  if (then.empty() && otherwise.empty()) return {};
  return {{ir::branch{condition, std::move(then), std::move(otherwise)}}};
}

/// Statements and blocks, one after another.
template <class... Parts> block sequence(Parts... parts) {
  block all;
  (append(all, block{std::move(parts)}), ...);
  return all;
}

inline block substitute(block body, const variable* v, const expr& value) {
  rewrite(body, [&](const expr& e) { return e->variable == v ? value : e; });
  return body;
}

} // namespace pcc::schedule
