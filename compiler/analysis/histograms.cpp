#include "analysis/conflicts.hpp"
#include "analysis/dependences.hpp"
#include "analysis/fold.hpp"
#include "ir/memory.hpp"

#include <algorithm>
#include <limits>
#include <utility>

namespace pcc::analysis {
namespace {

using namespace ir;

/// Finds the statements that only apply an associative operation to an element, and makes atomic updates of them.
class update_finder {
public:
  update_finder(const block& whole, std::function<bool(int)> wanted) : whole_(whole), wanted_(std::move(wanted)) {}

  void run(block& body, std::map<const variable*, expr> loaded = {}) {
    for (stmt& s : body) {
      if (const auto update = match(s, loaded); update && wanted_(count_++)) {
        s = *update;
        numbers[s.as<branch>() ? &s.as<branch>()->otherwise[0] : &s] = count_ - 1;
      } else
        for (block* inner : blocks_of(s)) run(*inner, s.as<branch>() ? loaded : decltype(loaded)());
      const auto forget = [&](const stmt& done) {
        const auto* a = done.as<assign>();
        if (const auto* write = done.as<store>()) overwrite(loaded, write->target, write->offset, write->value->type);
        if (const auto* update = done.as<atomic_update>())
          overwrite(loaded, update->target, update->offset, update->value->type);
        if (a)
          std::erase_if(
              loaded, [&](const auto& entry) { return entry.first == a->target || mentions(entry.second, a->target); });
      };
      forget(s);
      for (const block* inner : blocks_of(std::as_const(s))) walk(*inner, forget);
      if (const auto* a = s.as<assign>(); a && a->value->op == op::load && !mentions(a->value, a->target))
        loaded[a->target] = a->value;
    }
  }

  std::map<const stmt*, int> numbers;

private:
  static void overwrite(std::map<const variable*, expr>& loaded, array* target, const expr& offset, type t) {
    std::erase_if(loaded, [&](const auto& entry) {
      const expr& read = entry.second;
      return read->array == target &&
             !are_different_members({.offset = offset, .type = t}, {.offset = read->operands[0], .type = read->type});
    });
  }

  std::optional<stmt> match(const stmt& s, const std::map<const variable*, expr>& loaded) const {
    const auto* choice = s.as<branch>();
    const stmt& inner = choice && choice->then.size() == 1 && choice->otherwise.empty() ? choice->then[0] : s;
    const auto* write = inner.as<store>();
    if (!write || write->target->space != space::global || write->unaligned) return std::nullopt;
    const type t = write->value->type;
    const expr element = load(t, write->target, write->offset);
    const auto is_element = [&](const expr& e) { return same(e, element); };
    const auto expanded = [&](const expr& e) {
      return rewrite(e, [&](const expr& part) {
        const auto found = loaded.find(part->variable);
        return found != loaded.end() && is_element(found->second) ? found->second : part;
      });
    };
    fold running(t, is_element, whole_);
    running.may_take_nan = true;
    const expr value = expanded(write->value), condition = choice ? expanded(choice->condition) : nullptr;
    if (!running.is_tainted(choice ? condition : value)) return std::nullopt;
    const bool carries = choice ? running.carries(condition, value, element) : running.carries(value);
    if (!carries || !running.operation || !running.is_sound() || t == type::f16) return std::nullopt;

    op o = *running.operation;
    if (o == op::logical_and || o == op::logical_or || o == op::not_equal) {
      if (t != type::boolean) return std::nullopt;
      o = o == op::logical_and ? op::bit_and : o == op::logical_or ? op::bit_or : op::bit_xor;
    }
    // What the statement makes of the operation's identity is what it contributes.
    const expr whole = choice ? select(condition, value, element) : value;
    const expr contribution =
        rewrite(whole, [&](const expr& e) { return is_element(e) ? identity(o, t) : without_identity(e); });
    stmt update{atomic_update{write->target, write->offset, o, contribution}, inner.where};
    if (!running.takes_nan) return update;
    // An atomic minimum skips a NaN, which this statement stores.
    return stmt{branch{call(type::boolean, "isnan", {contribution}), {s}, {update}}, s.where};
  }

  static expr identity(op o, type t) {
    const double infinity = std::numeric_limits<double>::infinity();
    const int bits = (8 * size_of(t)) - (is_signed(t) ? 1 : 0);
    const auto greatest = static_cast<std::int64_t>(~0ULL >> (64 - bits));
    switch (o) {
    case op::multiply: return convert(t, integer(1));
    case op::minimum: return is_float(t) ? real(infinity, t) : integer(greatest, t);
    case op::maximum: return is_float(t) ? real(-infinity, t) : integer(is_signed(t) ? ~greatest : 0, t);
    case op::bit_and: return integer(-1, t);
    default: return is_float(t) ? real(-0.0, t) : zero(t);
    }
  }

  static expr without_identity(const expr& e) {
    if (e->op != op::add || !is_float(e->type)) return e;
    const expr nothing = real(-0.0, e->type);
    return same(e->operands[0], nothing) ? e->operands[1] : same(e->operands[1], nothing) ? e->operands[0] : e;
  }

  const block& whole_;
  std::function<bool(int)> wanted_;
  int count_ = 0;
};

} // namespace

std::set<std::string> find_histograms(const region& r, counted_loop& loop) {
  counted_loop trial = loop;
  update_finder all(loop.body, [](int) { return true; });
  all.run(trial.body);
  if (all.numbers.empty()) return {};

  std::vector<access> updates = find_accesses(r, trial).list;
  // Those that the program made atomic itself have no number.
  std::erase_if(updates, [&](const access& a) { return !a.atomic || !all.numbers.contains(a.owner); });
  std::set<int> shared;
  std::set<std::string> names;
  for (const access& a : updates)
    for (const access& b : updates) {
      if (a.array != b.array || a.atomic != b.atomic || shared.contains(all.numbers.at(a.owner))) continue;
      const conflict c = find_conflict(a, b, 1, r, updates.size() < 20 || &a == &b);
      if (c.analysed && constant_of(c.at_level[0]) == 0) continue;
      shared.insert(all.numbers.at(a.owner));
      names.insert(a.array->name);
    }
  const block original = loop.body;
  update_finder(original, [&](int number) { return shared.contains(number); }).run(loop.body);
  return names;
}

std::vector<remark> find_doubtful_updates(const counted_loop& loop) {
  std::set<const variable*> data, bins;
  const auto is_data = [&](const expr& e) { return e->op == op::load || data.contains(e->variable); };
  const auto is_bin = [&](const expr& e) {
    const bool rounds = e->op == op::convert && is_integer(e->type) &&
                        (is_float(e->operands[0]->type) || size_of(e->operands[0]->type) == 1);
    return bins.contains(e->variable) ||
           ((rounds || e->op == op::remainder || e->op == op::bit_and) && any_of(e->operands[0], is_data));
  };
  const std::vector<touch> touches = touches_of(loop.body);
  std::vector<remark> found;
  walk(loop.body, [&](const stmt& s) {
    if (const auto* a = s.as<assign>()) {
      if (any_of(a->value, is_data)) data.insert(a->target);
      if (a->value->op != op::load && any_of(a->value, is_bin)) bins.insert(a->target);
    }
    const auto* write = s.as<store>();
    if (!write || write->target->space != space::global || !any_of(write->offset, is_bin)) return;
    const auto reads_it = [&](const touch& t) {
      return !t.writes && t.array == write->target && same(t.offset, write->offset);
    };
    const auto is_atomic = [&](const touch& t) { return t.atomic && t.array == write->target; };
    if (std::ranges::any_of(touches, reads_it) && std::ranges::none_of(touches, is_atomic))
      found.push_back({s.where, "iterations may share this element of '" + write->target->name +
                                    "', and this update cannot be made atomic; write it as one sum, minimum or the "
                                    "like, or use [[parallel(\"independent\")]] if no two share one"});
  });
  return found;
}

} // namespace pcc::analysis
