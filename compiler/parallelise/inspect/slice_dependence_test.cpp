#include "parallelise/inspect/slice_dependence_test.hpp"

#include "analysis/available_values.hpp"
#include "analysis/liveness.hpp"
#include "analysis/single_bits.hpp"
#include "ir/updates.hpp"
#include "parallelise/inspect/inspector.hpp"
#include "parallelise/inspect/shadow_marks.hpp"
#include "simplify/passes.hpp"
#include "simplify/slice.hpp"

#include <algorithm>
#include <bit>
#include <deque>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// `body` with plain accesses in place of the atomic operations whose order can be seen.
block with_plain_exchanges(block body) {
  replace_statements(body, [](stmt& s, block& out) {
    const auto* update = s.as<atomic_update>();
    const std::optional<op> operation = update ? commuting_operation(*update) : std::nullopt;
    if (!update || (operation && operation != op::load)) return out.push_back(std::move(s));
    block plain = without_atomicity(s);
    if (operation) plain.pop_back();
    append(out, std::move(plain));
  });
  return body;
}

/// An access that needs a mark.
struct marked_access {
  touch place;
  /// Iterations may share an element if all their accesses to it have the same kind. Null if this one shares with none.
  expr kind;
  expr mask;    ///< as in single_bits
  expr stored;  ///< for a write
  expr reached; ///< the condition on it within its statement
  const stmt* owner = nullptr;
};

/// Lists them in the order in which they happen. One mark stands for a later access to the same element.
class access_finder {
public:
  access_finder(const region& r, const block& body, const dependence_test& test, const array_set& buffered, bool exact)
      : region_(r), test_(test), buffered_(buffered), written_(written_in(body)), bits_(body), exact_(exact) {
    run(body);
  }

  std::vector<marked_access> found;

private:
  static expr kind_of(op operation, type t) {
    return call(t, intrinsic::opaque, {integer(static_cast<std::int64_t>(operation))});
  }

  void run(const block& body) {
    const std::size_t start = found.size();
    std::size_t sure = start;
    for (const stmt& s : body) {
      for (const expr* e : exprs_of(s)) add_loads(*e, boolean(true), s, sure);
      if (const auto* write = s.as<store>()) {
        const expr& value = write->value;
        add({{write->target, write->offset, value->type, true, false, write->unaligned},
             region_.is_invariant(value) ? value : nullptr,
             nullptr,
             value,
             boolean(true),
             &s},
            sure);
      }
      if (const auto* update = s.as<atomic_update>()) {
        const type t = update->value->type;
        add({{update->target, update->offset, t, true, true},
             kind_of(update->operation, t),
             bits_.mask_of(*update),
             updated(*update, load(t, update->target, update->offset)),
             boolean(true),
             &s},
            sure);
      }
      for (const variable* v : defined_by(s)) forget(v);
      for (const block* inner : blocks_of(s)) {
        if (s.as<counted_loop>() || s.as<endless_loop>())
          for (const variable* v : assigned_in(*inner)) forget(v);
        run(*inner);
      }
      if (escapes(s)) sure = found.size();
    }
    std::erase_if(earlier_, [&](std::size_t k) { return k >= start; });
  }

  void add_loads(const expr& e, const expr& reached, const stmt& owner, std::size_t sure) {
    const auto [word, mask] = bits_.read_by(e);
    const expr& read = word ? word : e;
    const auto& x = read->operands;
    for (std::size_t k = 0; k < x.size(); ++k)
      if (reads_memory(x[k])) add_loads(x[k], both(reached, guard_of_operand(read, k, x[0])), owner, sure);
    if (mask) add_loads(mask, reached, owner, sure);
    if (read->op == op::load)
      add({{read->array, x[0], read->type, false, false, read->unaligned},
           kind_of(op::load, type::u8),
           mask,
           nullptr,
           reached,
           &owner},
          sure);
  }

  /// It happens whenever an earlier access from number `sure` on has.
  void add(marked_access next, std::size_t sure) {
    if (buffered_.contains(next.place.array)) {
      if (next.place.writes) next.kind = nullptr;
      next.mask = nullptr;
      return found.push_back(std::move(next));
    }
    if (!test_.is_marked(next.place)) return;
    const bool is_certain = constant_of(next.reached) == 1;
    for (const std::size_t k : earlier_) {
      marked_access& twin = found[k];
      if (twin.place.array != next.place.array || size_of(twin.place.type) != size_of(next.place.type) ||
          !same(twin.place.offset, next.place.offset) || !twin.mask != !next.mask ||
          (twin.mask && !same(twin.mask, next.mask)))
        continue;
      if (!twin.kind || (next.kind && same(twin.kind, next.kind))) return;
      if (exact_ && (k < sure || !is_certain)) break;
      twin.kind = nullptr;
      return;
    }
    if (is_certain && !reads_any(next.place.offset, written_) && !(next.mask && reads_any(next.mask, written_)))
      earlier_.push_back(found.size());
    found.push_back(std::move(next));
  }

  void forget(const variable* v) {
    std::erase_if(earlier_, [&](std::size_t k) {
      return mentions(found[k].place.offset, v) || (found[k].mask && mentions(found[k].mask, v));
    });
  }

  const region& region_;
  const dependence_test& test_;
  const array_set& buffered_;
  array_set written_;
  single_bits bits_;
  bool exact_;
  std::vector<std::size_t> earlier_; ///< those that are sure to have happened, at offsets that are still the same
};

class test_slicer {
public:
  test_slicer(region& r, const std::vector<access>& all, dependence_test& test)
      : region_(r), all_(all), test_(test), body_(with_plain_exchanges(r.loop().body)), origins_(r, r.loop().body),
        sink_(r.symbols->new_variable("noted", type::i64)) {}

  /// Returns false if the slices would need the loop's own stores to rows.
  bool run() {
    for (std::size_t known = 0;; known = buffered_.size()) {
      marked_.clear();
      exact = slice(true);
      visit(exact, [&](const expr& e) {
        if (e->op == op::load && e->array->space == space::global && may_follow_store(e, all_, region_, origins_))
          buffered_.insert(e->array);
      });
      if (std::ranges::any_of(buffered_, [&](const array* a) { return is_gathered(region_, a); })) return false;
      if (buffered_.size() == known) break;
    }
    test_.has_quick_form = buffered_.empty();
    if (test_.has_quick_form) quick = slice(false);
    return true;
  }

  /// Fills in the test's arrays, and returns what each note in the slices stands for.
  std::vector<mark_site> describe() {
    array_set marked, read = touched_in(exact);
    for (const marked_access& a : marked_) marked.insert(a.place.array);
    for (array* a : marked) test_.arrays.push_back(describe(a));
    for (array* a : read)
      if (a->space == space::global && !marked.contains(a)) test_.arrays.push_back({a});
    const array_set quickly_read = touched_in(quick);
    for (dependence_test::tested_array& each : test_.arrays) {
      each.is_source = quickly_read.contains(each.array);
      each.is_exact_source = read.contains(each.array);
    }

    constexpr std::ptrdiff_t most_classes = 4;
    std::map<const array*, std::vector<expr>> kinds;
    std::vector<mark_site> sites;
    for (const marked_access& a : marked_) {
      const auto place = std::ranges::find(test_.arrays, a.place.array, &dependence_test::tested_array::array);
      mark_site& site =
          sites.emplace_back(place - test_.arrays.begin(), size_of(a.place.type), a.place.writes || !a.kind);
      if (!a.kind || place->keeps_last) continue;
      std::vector<expr>& known = kinds[a.place.array];
      const auto number = std::ranges::find_if(known, [&](const expr& e) { return same(e, a.kind); }) - known.begin();
      if (number == most_classes) continue;
      if (number == std::ssize(known)) known.push_back(a.kind);
      site.sharing_class = static_cast<int>(number);
      test_.class_bits = std::max<int>(test_.class_bits, std::bit_width(static_cast<unsigned>(number)));
    }
    return sites;
  }

  block quick, exact;

private:
  block slice(bool is_exact) {
    access_finder accesses(region_, body_, test_, buffered_, is_exact);
    std::map<const stmt*, block> notes;
    for (marked_access& a : accesses.found) {
      std::vector<expr> arguments{use(sink_), integer(std::ssize(marked_)), a.place.offset};
      if (a.mask) arguments.push_back(a.mask);
      else if (a.stored && buffered_.contains(a.place.array)) arguments.push_back(a.stored);
      stmt note{assign{sink_, call(type::i64, intrinsic::note, std::move(arguments))}, a.owner->where};
      if (constant_of(a.reached) != 1) note = {branch{a.reached, {note}}, a.owner->where};
      notes[a.owner].push_back(std::move(note));
      marked_.push_back(std::move(a));
    }
    return simplify::slice_for(body_, notes, sink_);
  }

  dependence_test::tested_array describe(array* a) const {
    std::vector<touch> own;
    bool has_only_bits = true;
    for (const marked_access& each : marked_)
      if (each.place.array == a) own.push_back(each.place), has_only_bits &= each.mask != nullptr;
    const bool is_aligned = std::ranges::none_of(own, &touch::unaligned);
    int bytes = sizeof(std::uint64_t);
    for (const touch& t : own)
      while (size_of(t.type) < bytes || (!is_aligned && !exact_quotient(t.offset, bytes))) bytes /= 2;
    return {a, has_only_bits ? 1 : 8 * bytes, buffered_.contains(a), can_keep_last(a, own)};
  }

  /// The loop's own kernel then tests a mark at each store, which would slow an inner loop down.
  bool can_keep_last(const array* a, const std::vector<touch>& marked) const {
    const auto is_simple = [&](const access& each) {
      return each.array != a || (each.inner_loops.empty() && !is_affine(each, region_));
    };
    const auto is_plain_store = [&](const touch& t) { return t.array != a || (t.writes && !t.atomic); };
    const auto hides_others_whole = [&](const touch& t) {
      return std::ranges::all_of(marked, [&](const touch& other) {
        return !may_meet(t, other) || (size_of(t.type) == size_of(other.type) && !t.unaligned);
      });
    };
    const auto is_row = [&](const access& each) { return is_gathered(region_, each.array); };
    return !test_.depends_on_rounding && test_.arrays.size() < last_result_bit &&
           std::ranges::all_of(all_, is_simple) && std::ranges::none_of(all_, is_row) &&
           std::ranges::all_of(marked, hides_others_whole) &&
           std::ranges::all_of(touches_of(region_.loop().body), is_plain_store);
  }

  region& region_;
  const std::vector<access>& all_;
  dependence_test& test_;
  block body_;
  row_origins origins_;
  variable* sink_;
  array_set buffered_;
  std::deque<marked_access> marked_;
};

} // namespace

std::optional<dependence_test> slice_dependence_test(region& r, const dependences& found,
                                                     const std::vector<access>& all,
                                                     const std::vector<accumulator>& accumulators) {
  dependence_test test;
  for (const auto& entry : found.suspects)
    for (const std::size_t k : entry.second.accesses)
      test.suspects.push_back({all[k].array, all[k].offset, all[k].type});
  test_slicer slices(r, all, test);
  if (!slices.run()) return std::nullopt;
  const std::set<const variable*> carried = read_before_written(slices.exact);
  if (carried.contains(r.position) ||
      std::ranges::any_of(accumulators, [&](const accumulator& a) { return carried.contains(a.value); }))
    return std::nullopt;
  test.depends_on_rounding = depends_on_rounding(slices.exact, false);
  const std::vector<mark_site> sites = slices.describe();
  // The loop's own kernel gets these from the host too.
  simplify::hoist_invariants(r, slices.quick);
  simplify::hoist_invariants(r, slices.exact);
  write_test_kernel(r, test, sites, std::move(slices.quick), std::move(slices.exact));
  return test;
}

} // namespace pcc::parallelise
