#include "parallelise/privatise/scratch.hpp"

#include "analysis/bounds.hpp"
#include "analysis/conflicts.hpp"
#include "analysis/coverage.hpp"
#include "analysis/effects.hpp"
#include "parallelise/privatise/tracked_scratch.hpp"
#include "parallelise/reduce/carried_variables.hpp"
#include "parallelise/reduce/histograms.hpp"
#include "parallelise/reduce/running_state.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

constexpr std::size_t most_levels = 3, most_accesses = 64;

/// The variables whose values come from the marked loop's index, or from memory.
std::set<const variable*> varying_variables(const counted_loop& loop) {
  std::set<const variable*> varying{loop.index};
  for (std::size_t before = 0; std::exchange(before, varying.size()) != varying.size();)
    walk(loop.body, [&](const stmt& s) {
      if (const variable* result = result_of(s)) varying.insert(result);
      const auto* a = s.as<assign>();
      if (a && any_of(a->value, [&](const expr& e) { return e->op == op::load || varying.contains(e->variable); }))
        varying.insert(a->target);
    });
  return varying;
}

/// Whether every store to it is a histogram's update, although one may read what an earlier one left.
bool is_only_updated(const region& r, counted_loop loop, const array* shared) {
  find_histograms(r, loop);
  return std::ranges::none_of(touches_of(loop.body),
                              [&](const touch& t) { return t.array == shared && t.writes && !t.atomic; });
}

class candidate {
public:
  candidate(region& r, array* shared, const host_value& base, const std::vector<access>& all)
      : region_(r), shared_(shared), extent_(base.extent) {
    for (const access& a : all)
      if (a.array == shared) (a.writes ? writes_ : reads_).push_back(&a);
    if (extent_) {
      const host_value* source = &base;
      while (source && source->root < 0) source = r.find_host(source->value->variable);
      is_only_here_ = source && r.roots[source->root].only_here;
    }
  }

  /// A write that different iterations make to the same elements, in an array that the loop also reads.
  const access* repeated_write(const std::set<const variable*>& varying) const {
    if ((reads_.empty() && !is_read_back()) || reads_.size() + writes_.size() > most_accesses) return nullptr;
    const auto found = std::ranges::find_if(writes_, [&](const access* a) {
      const variable* marked = a->domain.loops[0].index;
      const bool is_fixed =
          !any_of(a->offset, [&](const expr& e) { return e->op == op::load || varying.contains(e->variable); });
      const bool is_triangle =
          std::ranges::any_of(a->domain.loops, [&](const auto& loop) { return mentions(loop.count, marked); });
      if (!is_fixed && !is_triangle) return false;
      const conflict c = find_conflict(*a, *a, 1, region_, true);
      return c.analysed && !c.approximate ? c.always_at_level[0] : is_fixed;
    });
    return found == writes_.end() ? nullptr : *found;
  }

  /// Whether each iteration of the first `levels` loops can have a copy.
  bool is_private_to(std::size_t levels) {
    gap = boolean(false);
    is_tracked_ = false;
    if (!std::ranges::all_of(reads_, [&](const access* read) { return can_read(*read, levels); })) return false;
    may_be_stale = is_tracked_;
    // A read that its iteration has not covered may see what an earlier launch left.
    is_dead_after_ = is_only_here_ && !is_tracked_ && constant_of(gap) == 0;
    if (is_tracked_ || is_dead_after_) return levels == 1 || !is_tracked_;
    // What any iteration writes, the last must write too.
    expr missed = boolean(false);
    for (const access* write : writes_) {
      const bool is_known = is_affine(*write, region_);
      const expr found = is_known || extent_
                             ? find_surviving_write(is_known ? *write : anywhere(*write), writes_, levels, region_)
                             : nullptr;
      missed = missed && found ? either(missed, found) : nullptr;
    }
    if (levels == 1 && (!missed || constant_of(missed) != 0) && span(true).first) return is_tracked_ = true;
    return missed && (gap = either(gap, missed));
  }

  bool is_tracked() const { return is_tracked_; }

  /// Whether it is read for more than the update of an element, which a histogram would handle.
  bool is_read_back() const {
    return std::ranges::count(writes_, nullptr, &access::stored) != 0 ||
           std::ranges::any_of(reads_, [&](const access* read) {
             return std::ranges::none_of(writes_,
                                         [&](const access* write) { return same(write->offset, read->offset); });
           });
  }

  /// `nest` is the loops whose iterations get a copy. Returns false if its size cannot be found.
  bool privatise(const std::vector<counted_loop*>& nest, int site) {
    auto [low, high] = span(is_tracked_ || constant_of(gap) != 0);
    if (!low && !is_tracked_) std::tie(low, high) = span(false);
    if (!low) return false;
    const expr bytes = maximum(high - low, integer(0));
    array* own = new_private_array(region_, shared_->name, bytes, site);
    if (is_tracked_) {
      gap = either(gap, less_equal(integer(UINT32_MAX), nest[0]->count));
      const bool finds_stale = region_.attribute != attribute::independent;
      track_scratch(region_, *nest[0], {shared_, own, low, bytes, word_size(nest[0]->body), finds_stale});
      return true;
    }

    block& body = nest.back()->body;
    redirect_loads(body, shared_, own, [&](const expr& offset) { return offset - low; });
    expr last = boolean(!is_dead_after_);
    for (const counted_loop* loop : nest) last = both(last, equal(use(loop->index), loop->count - integer(1)));
    replace_statements(body, [&](stmt& s, block& out) {
      auto* write = s.as<store>();
      if (!write || write->target != shared_) return out.push_back(std::move(s));
      write->offset = kept(write->offset, s.where, out);
      write->value = kept(write->value, s.where, out);
      out.push_back({store{own, write->offset - low, write->value, write->unaligned, write->name}, s.where});
      out.push_back({branch{last, {s}}, s.where});
    });
    return true;
  }

  expr gap; ///< while it holds, the array is not scratch
  bool may_be_stale = false;

private:
  bool can_read(const access& read, std::size_t levels) {
    const auto is_known = [&](const access* a) { return is_regular(*a, region_); };
    expr found = find_exposed_read(read, writes_, levels, region_);
    if (found && constant_of(found) == 0) return true;
    if (is_known(&read) && std::ranges::all_of(writes_, is_known)) {
      const expr harmful =
          levels == 1 && span(true).first ? find_exposed_read(read, writes_, levels, region_, true) : nullptr;
      if (harmful && (!found || constant_of(harmful) == 0)) found = harmful, is_tracked_ = true;
      return found && (gap = either(gap, found));
    }
    if (!span(true).first) return found && (gap = either(gap, found));
    // An update that comes before all other writes builds on what earlier iterations left.
    const auto updates_it = [&](const access* write) { return same(write->offset, read.offset); };
    is_tracked_ = true;
    return writes_[0] < &read || std::ranges::none_of(writes_, updates_it);
  }

  int word_size(const block& body) const {
    int size = 4;
    for (const touch& t : touches_of(body))
      while (t.array == shared_ && (size_of(t.type) < size ||
                                    ((t.unaligned || t.type != writes_[0]->type) && !exact_quotient(t.offset, size))))
        size /= 2;
    return size;
  }

  /// A value that does not change when the private copy does.
  expr kept(const expr& value, const location& where, block& out) const {
    if (!reads_memory(value)) return value;
    variable* v = region_.symbols->new_variable(shared_->name, value->type);
    out.push_back({assign{v, value}, where});
    return use(v);
  }

  /// An access like `a`, to every element of the container.
  access anywhere(access a) const {
    variable* element = region_.symbols->new_variable("k", type::i64);
    a.domain.loops.push_back({element, extent_ / integer(size_of(a.type))});
    a.offset = use(element) * integer(size_of(a.type));
    return a;
  }

  /// The offsets between which the copy lies. Null if nothing shows them.
  std::pair<expr, expr> span(bool with_reads) const {
    expr low = integer(0), high = integer(0);
    access_list all = writes_;
    if (with_reads) all.insert(all.end(), reads_.begin(), reads_.end());
    for (const access* a : all) {
      bounds known(invariance_in(region_));
      for (const auto& [index, count] : a->domain.loops) known.add_loop(index, count);
      const expr top = known.greatest(a->offset), bottom = known.least(a->offset);
      // Other bounds may be far beyond the container's.
      if (!top || !bottom || !is_affine(*a, region_)) return {extent_ ? integer(0) : nullptr, extent_};
      low = minimum(low, bottom);
      high = maximum(high, top + integer(size_of(a->type)));
    }
    return {low, high};
  }

  region& region_;
  array* shared_;
  expr extent_;
  access_list reads_, writes_;
  bool is_only_here_ = false, is_dead_after_ = false, is_tracked_ = false;
};

} // namespace

scratch_arrays privatise_scratch(region& r, counted_loop& loop) {
  scratch_arrays found;
  if (!r.is_invariant(loop.count)) return found;
  const std::vector<access> all = find_accesses(r, loop).list;
  std::set<const variable*> varying = varying_variables(loop);
  for (const variable* v : derived_from(carried_variables(r), loop.body)) varying.insert(v);
  for (const auto& [shared, address] : std::vector(r.globals)) {
    // What is updated atomically is meant to be shared.
    if (!address ||
        std::ranges::any_of(all, [a = shared](const access& each) { return each.array == a && each.atomic; }))
      continue;
    candidate each(r, shared, *r.find_host(address), all);
    const access* repeated = each.repeated_write(varying);
    if (!repeated || is_only_updated(r, loop, shared)) continue;
    std::vector<counted_loop*> nest{&loop};
    int site = 0;
    bool is_private = each.is_private_to(1);
    while (is_private && !each.is_tracked() && r.tracked.empty() && nest.size() < most_levels &&
           nest.back()->body.size() == 1) {
      stmt& only = nest.back()->body[0];
      auto* inner = only.as<counted_loop>();
      if (!inner || !r.is_invariant(inner->count)) break;
      if (!each.is_private_to(nest.size() + 1)) {
        each.is_private_to(nest.size());
        break;
      }
      nest.push_back(inner);
      site = only.where.site + 1;
    }
    if (is_private && each.privatise(nest, site)) {
      found.arrays[shared] = each.may_be_stale;
      found.explanation.push_back(fmt::format("'{}' is scratch, so each iteration has a copy", shared->name));
      if (constant_of(each.gap) != 0)
        found.limits.push_back(
            {each.gap, 0,
             fmt::format("with these values, an iteration does not fill all that is used of '{}'", shared->name)});
    } else if (!repeated->domain.exact && each.is_read_back() && !repeated->inner_loops.empty() &&
               r.attribute != attribute::independent) {
      throw refusal(
          {repeated->where, fmt::format("iterations of this parallel loop share the scratch array '{}'", shared->name)},
          {{r.where, "declare it inside the loop, or give each iteration a row of a larger array"}});
    }
  }
  return found;
}

} // namespace pcc::parallelise
