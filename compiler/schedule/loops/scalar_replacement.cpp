#include "schedule/loops/scalar_replacement.hpp"

#include "ir/polynomial.hpp"
#include "schedule/loops/diagonals.hpp"
#include "schedule/loops/independence.hpp"

namespace pcc::schedule {
namespace {

std::optional<std::int64_t> distance(const expr& a, const expr& b) {
  return (ir::polynomial::of(a) - ir::polynomial::of(b)).constant();
}

/// One scalar in memory.
struct array_element {
  array* home = nullptr;
  expr offset;
  ir::type type = ir::type::f32;

  bool is_at(const array* a, const expr& place) const { return a == home && distance(place, offset) == 0; }

  bool is_touched_by(const stmt& s) const {
    return std::ranges::any_of(ir::touches_of({s}), [&](const ir::touch& t) { return is_at(t.array, t.offset); });
  }
};

/// The elements that `body` writes and touches repeatedly, and that no other access of it can reach. With `hopeful`,
/// accesses at an unknown distance are taken to stay away.
std::vector<array_element> elements_of(const block& body, bool hopeful = false) {
  const std::vector<ir::touch> touches = touches_of(body);
  const variable_set assigned = assigned_in(body);
  std::vector<array_element> elements;
  for (const ir::touch& t : touches) {
    if (!t.writes || t.array->space != ir::space::global || reads_memory(t.offset) ||
        mentions_any(t.offset, assigned) ||
        std::ranges::any_of(elements, [&](const array_element& known) { return known.is_at(t.array, t.offset); }))
      continue;
    int uses = 0;
    const bool alone = std::ranges::all_of(touches, [&](const ir::touch& u) {
      if (u.array != t.array) return true;
      const auto apart = distance(u.offset, t.offset);
      if (apart != 0) return apart ? *apart >= size_of(t.type) || -*apart >= size_of(u.type) : hopeful;
      ++uses;
      return u.type == t.type && !u.atomic && !u.unaligned;
    });
    if (alone && uses > 1) elements.push_back({t.array, t.offset, t.type});
  }
  return elements;
}

struct certainty {
  expr touched; ///< holds exactly if `body` touches the element; null if that is not known beforehand
  bool written = false;
};

/// `whole` is all that runs after the answer is evaluated.
certainty certainty_of(const array_element& x, const block& body, const block& whole) {
  certainty found;
  std::vector<const stmt*> touching;
  for (const stmt& s : body) {
    if (ir::escapes({s})) return {};
    if (x.is_touched_by(s)) touching.push_back(&s);
    const auto* w = s.as<ir::store>();
    if (w && x.is_at(w->target, w->offset)) found = {ir::boolean(true), true};
    visit_certain(s, [&](const expr& e) {
      if (e->op == op::load && x.is_at(e->array, e->operands[0])) found.touched = ir::boolean(true);
    });
  }
  const auto* loop = touching.size() == 1 ? touching[0]->as<ir::counted_loop>() : nullptr;
  if (found.touched || !loop) return found;
  const variable_set assigned = assigned_in(whole);
  if (reads_any(loop->count, written_in(whole)) || mentions_any(loop->count, assigned)) return found;
  const std::optional<off_diagonal> guarded = off_diagonal_of(*loop, assigned);
  found = certainty_of(x, guarded ? *guarded->body : loop->body, whole);
  expr runs = less(integer(0), loop->count);
  if (guarded)
    runs = both(runs, either(at_least(loop->count, 2), ir::substitute(guarded->test, loop->index, integer(0))));
  if (found.touched) found.touched = both(runs, found.touched);
  return found;
}

void promote(const context& c, const array_element& x, block& body) {
  const certainty sure = certainty_of(x, body, body);
  if (!sure.touched) return;
  const auto touches = [&](const stmt& s) { return x.is_touched_by(s); };
  const auto first = std::ranges::find_if(body, touches),
             last = std::find_if(body.rbegin(), body.rend(), touches).base();

  variable *value = c.new_variable(x.home->name + "_cell", x.type),
           *old = c.new_variable(x.home->name + "_old", x.type);
  block middle(first, last);
  rewrite(middle,
          [&](const expr& e) { return e->op == op::load && x.is_at(e->array, e->operands[0]) ? use(value) : e; });
  walk(middle, [&](stmt& s) {
    if (const auto* w = s.as<ir::store>(); w && x.is_at(w->target, w->offset))
      s.kind = ir::assign{value, expr(w->value)};
  });
  // Memory that the loop leaves alone is not written, even with the value that it has.
  const expr changed = not_equal(bits_of(use(value), type::u64), bits_of(use(old), type::u64));
  if (!sure.written) middle.insert(middle.begin(), set(old, use(value)));
  append(middle, when(sure.written ? sure.touched : changed, {{ir::store{x.home, x.offset, use(value)}}}));
  if (inputs_of(middle).contains(value))
    middle.insert(middle.begin(), set(value, select(sure.touched, load(x.type, x.home, x.offset), ir::zero(x.type))));
  body = sequence(block(body.begin(), first), std::move(middle), block(last, body.end()));
}

/// Promotes an element of the loop at `position`, over as many of the statements around it as can share the variable.
bool promote_around(const context& c, block& body, std::ptrdiff_t position) {
  for (const array_element& x : elements_of({body[position]})) {
    const auto holds_in = [&](std::ptrdiff_t first, std::ptrdiff_t end) {
      const block part(body.begin() + first, body.begin() + end);
      return certainty_of(x, part, part).touched &&
             std::ranges::any_of(elements_of(part),
                                 [&](const array_element& other) { return x.is_at(other.home, other.offset); });
    };
    std::ptrdiff_t first = position, end = position + 1;
    if (!holds_in(first, end)) continue;
    while (first > 0 && holds_in(first - 1, end)) --first;
    while (end < std::ssize(body) && holds_in(first, end + 1)) ++end;
    block part(body.begin() + first, body.begin() + end);
    promote(c, x, part);
    body = sequence(block(body.begin(), body.begin() + first), std::move(part), block(body.begin() + end, body.end()));
    return true;
  }
  return false;
}

void replace_scalars(const context& c, block& body) {
  for (const array_element& x : elements_of(body)) promote(c, x, body);
  for (std::ptrdiff_t k = 0; k < std::ssize(body);)
    if (!body[k].as<ir::counted_loop>() || !promote_around(c, body, k)) ++k;
  for (stmt& s : body)
    for (block* inner : blocks_of(s)) replace_scalars(c, *inner);
}

bool is_written_in_a_loop(const array_element& x, const block& body) {
  return std::ranges::any_of(body, [&](const stmt& s) {
    return s.as<ir::counted_loop>() && std::ranges::any_of(ir::touches_of({s}), [&](const ir::touch& t) {
             return t.writes && x.is_at(t.array, t.offset);
           });
  });
}

} // namespace

expr replace_scalars(const context& c, nest& n) {
  replace_scalars(c, n.body);
  // What is left shares its array with accesses that move, as in `a[i][j] -= a[i][k] * a[k][j]`.
  expr condition = ir::boolean(true);
  for (const array_element& x : elements_of(n.body, true))
    if (const expr alone = is_written_in_a_loop(x, n.body) ? is_touched_alone(c, n, x.home, x.offset) : nullptr) {
      promote(c, x, n.body);
      condition = both(condition, alone);
    }
  return condition;
}

} // namespace pcc::schedule
