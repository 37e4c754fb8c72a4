// Brings a loop's branches into the form in which bin updates are recognised, and groups those that compete.
#include "analysis/conflicts.hpp"
#include "analysis/liveness.hpp"
#include "parallelise/reduce/bin_update.hpp"
#include "parallelise/reduce/flatten.hpp"
#include "parallelise/reduce/single_update.hpp"
#include "simplify/passes.hpp"

#include <algorithm>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// The passes of more would take long to analyse.
constexpr int most_updates = 32;

bool has_shape_of_update(const stmt& s) {
  const auto* choice = s.as<branch>();
  const auto is_store = [](const stmt& inner) { return inner.as<store>() != nullptr; };
  return choice && choice->otherwise.empty() && std::ranges::any_of(choice->then, is_store) &&
         std::ranges::all_of(choice->then, [&](const stmt& inner) { return is_store(inner) || inner.as<assign>(); });
}

/// Gives the loads that follow a store to their place, as in `y[i] = f(i); if (y[i] > best[k])`, the stored value.
void forward_stores(block& body, symbols& names) {
  for (auto s = body.begin(); s != body.end(); ++s) {
    for (block* inner : blocks_of(*s)) forward_stores(*inner, names);
    const store* write = s->as<store>();
    if (!write || write->target->space != space::global || reads_memory(write->offset)) continue;
    const expr element = load(write->value->type, write->target, write->offset);
    variable* value = names.new_variable(write->target->name, element->type, true);
    const auto disturbs = [&](const block& part) {
      return std::ranges::any_of(touches_of(part),
                                 [&](const touch& t) { return t.writes && t.array->space == space::global; }) ||
             any_of(element, [&](const expr& e) { return e->variable && assigns(part, e->variable); });
    };
    bool is_used = false;
    for (auto later = std::next(s); later != body.end(); ++later) {
      block one{*later};
      if (disturbs(one)) break;
      rewrite(one, [&](const expr& e) { return same(e, element) ? (is_used = true, use(value)) : e; });
      *later = std::move(one[0]);
    }
    if (!is_used) continue;
    const stmt keep{assign{value, std::exchange(s->as<store>()->value, use(value))}, s->where};
    s = std::next(body.insert(s, keep));
  }
}

/// Writes out the variables that a condition has from the arrays which its branch changes.
void gather_loads(block& body) {
  for (auto s = body.begin(); s != body.end(); ++s) {
    for (block* inner : blocks_of(*s)) gather_loads(*inner);
    if (auto* outer = s->as<branch>();
        outer && outer->otherwise.empty() && outer->then.size() == 1 && has_shape_of_update(outer->then[0])) {
      branch inner = std::move(*outer->then[0].as<branch>());
      *outer = {both(outer->condition, inner.condition), std::move(inner.then)};
    }
    if (!has_shape_of_update(*s)) continue;
    branch& choice = *s->as<branch>();
    std::set<const void*> sources;
    for (const touch& t : touches_of(choice.then))
      if (t.writes) sources.insert(t.array);
    const auto is_derived = [&](const assign& a) {
      return any_of(a.value,
                    [&](const expr& e) { return sources.contains(e->array) || sources.contains(e->variable); });
    };
    for (const stmt& earlier : std::ranges::subrange(body.begin(), s))
      if (const auto* a = earlier.as<assign>(); a && is_derived(*a)) sources.insert(a->target);
    choice.condition = written_out(choice.condition, body, s, is_derived);
  }
}

bool is_shared(const bin_update& update, const std::vector<access>& all, const region& r) {
  return std::ranges::any_of(all, [&](const access& a) {
    if (!a.writes || !may_be_same_member({a.array, a.offset, a.type}, update.members[0])) return false;
    const conflict c = find_conflict(a, a, 1, r, true);
    // Where only odd sizes make iterations meet, the launch tests for those.
    return !c.analysed || c.always_at_level[0] || (constant_of(c.at_level[0]) != 0 && !is_affine(a, r));
  });
}

bool compete(const bin_update& a, const bin_update& b) {
  const auto kind = [](const contest& c) { return std::tuple(c.least, c.on_ties, c.on_nan, bare(c.candidate)->type); };
  return a.array == b.array && may_be_same_member({a.array, a.offset, a.members[0].type}, b.members[0]) &&
         a.rule.has_value() == b.rule.has_value() && (!a.rule || !b.rule || kind(*a.rule) == kind(*b.rule)) &&
         !a.shape.empty() && !b.shape.empty() && same(a.shape[0], b.shape[0]) &&
         std::ranges::is_permutation(a.shape, b.shape, same);
}

/// Whether nothing else in the loop touches what they store.
bool are_alone(const bin_updates& rivals, const block& body) {
  const auto count_in = [&](const block& part) {
    return std::ranges::count_if(touches_of(part), [&](const touch& t) {
      return std::ranges::any_of(rivals, [&](const bin_update& update) {
        return std::ranges::any_of(update.stores, [&](const access& a) { return may_be_same_member(t, a); });
      });
    });
  };
  std::ptrdiff_t own = 0;
  for (const bin_update& update : rivals) own += count_in({{branch{update.test}}}) + std::ssize(update.stores);
  return count_in(body) == own;
}

} // namespace

std::vector<bin_updates> find_bin_updates(const region& r, counted_loop& loop) {
  bool has_candidates = false;
  walk(loop.body, [&](const stmt& s) { has_candidates |= has_shape_of_update(s); });
  if (!has_candidates) return {};
  forward_stores(loop.body, *r.symbols);
  std::set<const variable*> needed = read_before_written(loop.body);
  needed.merge(r.live_out());
  flatten_choices(loop.body, needed, [](const branch& s) {
    const auto* last = s.then.empty() ? nullptr : s.then.back().as<assign>();
    return last && last->target->type == type::boolean;
  });
  gather_loads(loop.body);
  simplify::remove_dead_code(loop.body, needed);

  std::vector<bin_updates> found;
  int updates = 0;
  walk(std::as_const(loop.body), [&](const stmt& s) {
    auto update = has_shape_of_update(s) && updates <= most_updates ? match_bin_update(r, loop, s) : std::nullopt;
    if (!update) return;
    ++updates;
    const auto rivals = std::ranges::find_if(found, [&](const bin_updates& each) { return compete(each[0], *update); });
    (rivals == found.end() ? found.emplace_back() : *rivals).push_back(std::move(*update));
  });
  if (updates > most_updates) return {};
  std::erase_if(found, [&](const bin_updates& rivals) { return !are_alone(rivals, loop.body); });
  counted_loop trial = loop;
  const std::vector<access> all = found.empty() ? std::vector<access>() : find_accesses(r, trial).list;
  std::erase_if(found, [&](const bin_updates& rivals) { return !is_shared(rivals[0], all, r); });
  return found;
}

} // namespace pcc::parallelise
