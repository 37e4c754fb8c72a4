#include "schedule/gpu/sines.hpp"

#include <span>

namespace pcc::schedule {
namespace {

/// So many statements are searched for a call's partner, so that the time for a long body stays linear.
constexpr std::size_t farthest_partner = 64;

/// The expressions that the first statements evaluate themselves, up to the one that may change `angle`.
std::vector<expr*> exprs_while_steady(std::span<stmt> rest, const expr& angle) {
  std::vector<expr*> all;
  for (stmt& s : rest.first(std::min(rest.size(), farthest_partner))) {
    std::ranges::copy(exprs_of(s), std::back_inserter(all));
    bool changes = mentions_any(angle, assigned_in({s}));
    walk(block{s}, [&](const stmt& inner) { changes = changes || (reads_memory(angle) && changes_memory(inner)); });
    if (changes) break;
  }
  return all;
}

/// Pairs one of the calls that statement `position` is sure to make, in statements that it puts before it.
bool pair_one_call(const context& c, block& body, std::size_t position) {
  std::vector<expr> calls;
  visit_certain(body[position], [&](const expr& e) {
    if (e->op == op::call && (e->callee == intrinsic::sin || e->callee == intrinsic::cos)) calls.push_back(e);
  });
  for (const expr& own : calls) {
    const expr angle = own->operands[0];
    const expr other = ir::call(own->type, own->callee == intrinsic::sin ? intrinsic::cos : intrinsic::sin, {angle});
    const std::vector<expr*> places = exprs_while_steady(std::span(body).subspan(position), angle);
    const auto is_other = [&](const expr& part) { return same(part, other); };
    if (std::ranges::none_of(places, [&](const expr* e) { return any_of(*e, is_other); })) continue;

    variable *sine = c.new_variable("sine", own->type), *cosine = c.new_variable("cosine", own->type);
    for (expr* e : places)
      *e = rewrite(*e, [&](const expr& part) {
        return same(part, own) || is_other(part) ? use(part->callee == intrinsic::sin ? sine : cosine) : part;
      });
    body.insert(
        body.begin() + static_cast<std::ptrdiff_t>(position),
        {set(cosine, ir::zero(own->type)), set(sine, ir::call(own->type, intrinsic::sincos, {angle, use(cosine)}))});
    return true;
  }
  return false;
}

} // namespace

block with_paired_sines(const context& c, block body) {
  for (std::size_t k = 0; k < body.size(); ++k)
    if (!pair_one_call(c, body, k))
      for (block* inner : blocks_of(body[k])) *inner = with_paired_sines(c, std::move(*inner));
  return body;
}

} // namespace pcc::schedule
