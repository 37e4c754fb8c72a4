#include "parallelise/reduce/bin_update.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/liveness.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/normalise.hpp"
#include <algorithm>
#include <numeric>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Nothing unless `s` is a branch that has only assignments and stores to the user's memory.
std::vector<touch> stores_of_update(const stmt& s) {
  const auto* choice = s.as<branch>();
  if (!choice || !choice->otherwise.empty()) return {};
  std::vector<touch> stores;
  for (const stmt& inner : choice->then)
    if (const auto* write = inner.as<store>(); write && write->target->space == space::global)
      stores.push_back({write->target, write->offset, write->value->type, true});
    else if (!inner.as<assign>()) return {};
  return stores;
}

touch touch_of(const expr& load) { return {load->array, load->operands[0], load->type}; }

bool meets_any(const touch& t, const std::vector<touch>& others) {
  return std::ranges::any_of(others, [&](const touch& other) { return may_meet(t, other); });
}

running_state state_in(const std::vector<touch>& stores) {
  return {[stores](const expr& e) { return e->op == op::load && meets_any(touch_of(e), stores); }};
}

class bin_matcher {
public:
  bin_matcher(const region& r, const counted_loop& loop, const stmt& place, const available_values& before)
      : region_(r), loop_(loop), choice_(*place.as<branch>()),
        found_{.place = &place, .stores = stores_of_update(place)}, bin_(state_in(found_.stores)),
        update_(update_of(choice_, bin_, before)), inside_(before) {
    for (const stmt& s : choice_.then)
      if (s.as<assign>()) inside_.step(s);
  }

  std::optional<bin_update> match() {
    const auto matched = match_selection(update_, bin_);
    if (!matched || matched->rounds || matched->keys.size() > 1) return {};
    selection& rule = found_.rule = *matched;
    if (!find_members() || sets_only_flags()) return {};
    // A key that never changes, as in `if (at[k] < 0) at[k] = 0`, may be that of a first hit.
    if (!rule.keys.empty() && !has_plain_effects(false))
      rule = {.is_empty = rule.test, .guard = rule.guard, .test = rule.test, .late_guard = rule.late_guard};
    if (!has_plain_effects(rule.keys.empty()) || (rule.is_empty && !is_about_bin(rule.is_empty))) return {};
    found_.spoils = rule.is_empty ? update_.after(rule.is_empty) : boolean(false);
    // The early passes evaluate these more often than the serial loop does.
    const speculation early(region_, loop_.body);
    if (!found_.spoils || constant_of(found_.spoils) == 1 || early.may_trap(found_.spoils) ||
        early.may_trap(rule.late_guard))
      return {};
    found_.shape = {rule.keys.empty() ? rule.test : rule.keys[0].best, rule.is_empty ? rule.is_empty : boolean(false)};
    for (const selection::key& key : rule.keys) {
      if (!is_about_bin(key.best)) return {};
      // A NaN that gets into a bin wipes out what came before it, or keeps out all that comes after it.
      if (is_float(key.best->type) && (rule.is_empty || rule.on_nan))
        found_.spoils = either(
            found_.spoils, call(type::boolean, intrinsic::isnan, {convert(widened(key.best->type), key.candidate)}));
    }
    for (const touch& write : found_.stores)
      if (is_in_bin(write.offset)) found_.stores_in_bin.push_back(write);
    find_shape();
    return found_;
  }

private:
  /// The terms of an offset that change from bin to bin.
  std::optional<polynomial> bin_of(const expr& offset) const {
    const expr whole = inside_.expanded(offset);
    const auto is_late = [&](const expr& e) { return e->variable && assigns(choice_.then, e->variable); };
    if (bin_.is_read_by(whole) || any_of(whole, is_late)) return {};
    const polynomial all = polynomial::of(whole);
    polynomial changing;
    for (const auto& [unknowns, coefficient] : all.terms())
      if (std::ranges::any_of(unknowns, [&](const expr& e) { return !region_.is_invariant(e); }))
        changing.add(unknowns, coefficient);
    return changing.terms().empty() ? std::nullopt : std::optional(changing);
  }

  bool is_in_bin(const expr& offset) const {
    const auto ours = bin_of(found_.bin.offset), theirs = bin_of(offset);
    return ours && theirs &&
           *ours * polynomial(theirs->terms().begin()->second) == *theirs * polynomial(ours->terms().begin()->second);
  }

  bool find_members() {
    bool is_sound = true;
    visit(found_.rule.test, [&](const expr& e) {
      if (!bin_.is_place(e)) return;
      found_.members.push_back(touch_of(e));
      found_.bin = found_.members[0];
      is_sound &= update_.after(e) && is_in_bin(e->operands[0]) &&
                  std::ranges::find(region_.globals, e->array, &region::global::array)->address;
    });
    return is_sound && std::ranges::all_of(found_.stores, [&](const touch& write) {
             return std::ranges::count_if(found_.stores, [&](const touch& other) { return may_meet(write, other); }) ==
                    1;
           });
  }

  /// An invariant that says how a member's offset follows from the bin's.
  expr relative_to_bin(const expr& offset) const {
    const std::int64_t ours = bin_of(found_.bin.offset).value().terms().begin()->second;
    const std::int64_t theirs = bin_of(offset).value().terms().begin()->second;
    const std::int64_t common = ours < 0 ? -std::gcd(ours, theirs) : std::gcd(ours, theirs);
    const polynomial rest = (polynomial::of(inside_.expanded(offset)) * polynomial(ours / common)) -
                            (polynomial::of(inside_.expanded(found_.bin.offset)) * polynomial(theirs / common));
    return call(type::i64, intrinsic::opaque, {integer(ours / common), integer(theirs / common), rest.to_expr()});
  }

  /// Adds the effects to the parts of the test that the shape has. A first candidate is the only one that has any.
  void find_shape() {
    std::vector<expr>& shape = found_.shape;
    for (const stmt& s : found_.rule.keys.empty() ? block() : choice_.then) {
      if (const auto* write = s.as<store>()) shape.push_back(load(write->value->type, write->target, write->offset));
      else if (const assign& a = *s.as<assign>(); region_.live_out().contains(a.target))
        shape.push_back(call(type::i64, intrinsic::opaque, {integer(a.target->id), a.value}));
    }
    for (expr& part : shape)
      part = rewrite(part, [&](const expr& e) {
        return bin_.is_place(e) && bin_of(e->operands[0]) ? with_operands(e, {relative_to_bin(e->operands[0])}) : e;
      });
    const auto changes = [&](const expr& e) { return e->variable && !region_.is_invariant(e); };
    if (std::ranges::any_of(shape, [&](const expr& part) { return any_of(part, changes); })) shape.clear();
  }

  /// Whether `e` is the same for all the candidates of a bin, as long as none is taken.
  bool is_about_bin(const expr& e) const {
    const polynomial bin = bin_of(found_.bin.offset).value();
    const auto& number = bin.terms().begin()->first;
    const array_set written = written_in(loop_.body);
    const std::function<bool(const expr&)> is_fixed = [&](const expr& part) {
      if (bin_.is_place(part) || (bin.terms().size() == 1 && number.size() == 1 && same(part, number[0]))) return true;
      if (part->array && written.contains(part->array)) return false;
      return part->variable ? region_.is_invariant(part) : std::ranges::all_of(part->operands, is_fixed);
    };
    return bin_.is_read_by(e) && is_fixed(update_.spelled(e));
  }

  /// `if (!seen[k]) seen[k] = true` is no arg-reduction.
  bool sets_only_flags() const {
    return std::ranges::all_of(choice_.then, [&](const stmt& s) {
      const auto* write = s.as<store>();
      return write ? region_.is_invariant(write->value) && is_in_bin(write->offset)
                   : region_.is_invariant(s.as<assign>()->value);
    });
  }

  /// Unless it `runs_once` for a bin, only its last run may leave a trace.
  bool has_plain_effects(bool runs_once) const {
    const std::set<const variable*> results = region_.live_out(), inputs = read_before_written(choice_.then);
    const auto is_overwritten = [&](const stmt& s) {
      if (const auto* write = s.as<store>()) return is_in_bin(write->offset);
      const assign& a = *s.as<assign>();
      return !inputs.contains(a.target) && (!results.contains(a.target) || region_.is_invariant(a.value));
    };
    return read_elsewhere(choice_.then, loop_.body).empty() &&
           (runs_once || std::ranges::all_of(choice_.then, is_overwritten));
  }

  const region& region_;
  const counted_loop& loop_;
  const branch& choice_;
  bin_update found_;
  running_state bin_;
  update update_;
  available_values inside_; ///< the branch, apart from its stores
};

bool is_shared(const bin_update& update, const std::vector<access>& all, const region& r) {
  return std::ranges::any_of(all, [&](const access& a) {
    if (!a.writes || !may_meet({a.array, a.offset, a.type}, update.bin)) return false;
    const conflict c = find_conflict(a, a, 1, r, true);
    // Where only odd sizes make iterations meet, the launch tests for those.
    return !c.analysed || c.always_at_level[0] || (constant_of(c.at_level[0]) != 0 && !is_affine(a, r));
  });
}

bool compete(const bin_update& a, const bin_update& b) {
  return may_meet(a.bin, b.bin) && a.rule.ranks_like(b.rule) && !a.shape.empty() && !b.shape.empty() &&
         same(a.shape[0], b.shape[0]) && std::ranges::is_permutation(a.shape, b.shape, same);
}

/// Whether nothing else in the loop touches what they store.
bool are_alone(const bin_updates& rivals, const block& body) {
  std::vector<touch> stores;
  std::size_t own = 0;
  for (const bin_update& update : rivals) {
    std::ranges::copy(update.stores, std::back_inserter(stores));
    own += update.members.size() + update.stores.size();
  }
  return std::cmp_equal(std::ranges::count_if(touches_of(body), [&](const touch& t) { return meets_any(t, stores); }),
                        own);
}

} // namespace

std::vector<bin_updates> find_bin_updates(const region& r, counted_loop& loop) {
  // The passes of more would take long to analyse.
  constexpr int most_updates = 32;
  std::vector<touch> stores;
  walk(loop.body, [&](const stmt& s) { std::ranges::copy(stores_of_update(s), std::back_inserter(stores)); });
  const running_state bins = state_in(stores);
  bool reads_bins = false;
  visit(loop.body, [&](const expr& e) { reads_bins |= bins.is_place(e); });
  variable_set results = assigned_in(loop.body);
  std::erase_if(results, [live = r.live_out()](const variable* v) { return !live.contains(v); });
  if (!reads_bins || normalise_updates(r, loop.body, bins, results, update_form::branch)) return {};

  std::vector<bin_updates> found;
  int updates = 0;
  const available_values at_start([&](const expr& place, const expr&) { return !bins.is_place(place); },
                                  [](const array*) { return true; });
  at_start.walk(loop.body, [&](const stmt& s, const available_values& before) {
    auto update = !stores_of_update(s).empty() && updates <= most_updates ? bin_matcher(r, loop, s, before).match()
                                                                          : std::nullopt;
    if (!update) return;
    ++updates;
    const auto rivals = std::ranges::find_if(found, [&](const bin_updates& each) { return compete(each[0], *update); });
    (rivals == found.end() ? found.emplace_back() : *rivals).push_back(std::move(*update));
  });
  std::erase_if(found,
                [&](const bin_updates& rivals) { return updates > most_updates || !are_alone(rivals, loop.body); });
  const std::vector<access> all = found.empty() ? std::vector<access>() : find_accesses(r, loop).list;
  std::erase_if(found, [&](const bin_updates& rivals) { return !is_shared(rivals[0], all, r); });
  return found;
}

} // namespace pcc::parallelise
