#include "analysis/scratch.hpp"

#include "analysis/conflicts.hpp"
#include "analysis/problem.hpp"
#include "analysis/subscripts.hpp"
#include "ir/memory.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <span>
#include <utility>

namespace pcc::analysis {
namespace {

using namespace ir;

constexpr std::size_t most_levels = 3, most_accesses = 64;
constexpr std::int64_t alignment = 64, beyond_any_stack = std::int64_t{1} << 40;

using access_list = std::vector<const access*>;
using relation = std::function<std::string(problem&, const access& write)>;

/// When `target` touches an element that none of the `writes` does in an iteration that stands in `related` to its
/// own. Null if that is the rule, or cannot be told.
expr find_gap(const access& target, const access_list& writes, const relation& related, const region& r) {
  problem base(r);
  base.add_domain(target.domain, 'a');
  std::vector<std::string> indices;
  indices.reserve(target.domain.loops.size());
  for (const domain::loop& loop : target.domain.loops) indices.push_back(base.unknown(use(loop.index), 'a'));
  integer_set left = base.solve("0 = 0", indices);
  for (const access* write : writes) {
    const auto parts = write->domain.exact ? split_offsets(target, *write, r) : std::nullopt;
    if (!parts || size_of(write->type) < size_of(target.type)) continue;
    try {
      problem p = base;
      p.approximate = false;
      p.add_domain(write->domain, 'b');
      std::string same_element = related(p, *write);
      for (const subscript_pair& pair : parts->pairs)
        same_element += fmt::format(" and {} = {}", p.sum(pair.first, 'a'), p.sum(pair.second, 'b'));
      if (!p.approximate) left.reset(isl_set_subtract(left.release(), p.solve(same_element, indices).release()));
    } catch (const not_affine&) {
      continue;
    }
  }
  const integer_set values(isl_set_params(left.release()));
  const bool is_the_rule = base.holds_whenever(values, base.is_long(target.domain, 'a'));
  return is_the_rule ? nullptr : base.condition(values);
}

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

class candidate {
public:
  candidate(region& r, array* shared, const host_value& base, const std::vector<access>& all)
      : region_(r), shared_(shared), extent_(base.extent) {
    for (const access& a : all)
      if (a.array == shared) (a.writes ? writes_ : reads_).push_back(&a);
    if (extent_) {
      const host_value* source = &base;
      while (source && source->root < 0) source = r.find_host(source->value->variable);
      is_dead_after_ = source && r.roots[source->root].only_here;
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
      return c.analysed ? c.always_at_level[0] : is_fixed;
    });
    return found == writes_.end() ? nullptr : *found;
  }

  /// Whether each iteration of the first `levels` loops can have a copy.
  bool is_private_to(std::size_t levels) {
    gap = boolean(false);
    copies_in_ = false;
    const bool follows_data =
        std::ranges::any_of(writes_, [&](const access* a) { return !a->domain.exact || !is_affine(*a, region_); });
    for (const access* read : reads_) {
      const bool is_sure = read->domain.exact && is_affine(*read, region_) && !follows_data;
      const expr found = find_gap(
          *read, writes_, [&](problem& p, const access& write) { return precedes(p, write, *read, levels); }, region_);
      if (found && (is_sure || !extent_)) gap = either(gap, found);
      else if (is_sure || !extent_ || (levels > 1 && (!found || constant_of(found) != 0))) return false;
      else copies_in_ |= !found || constant_of(found) != 0;
    }
    if (is_dead_after_) return true;
    // What any iteration writes, the last must write too.
    return std::ranges::all_of(writes_, [&](const access* write) {
      if (!extent_ && !is_affine(*write, region_)) return false;
      const expr found = find_gap(
          is_affine(*write, region_) ? *write : anywhere(*write), writes_,
          [&](problem& p, const access& other) { return is_last(p, other, levels); }, region_);
      return found && (gap = either(gap, found));
    });
  }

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
    const auto [low, high] = span();
    if (!low) return false;
    array* own = region_.symbols->new_array(shared_->name, space::thread);
    own->site = site;
    const expr bytes = (maximum(high - low, integer(0)) + integer(alignment)) / integer(alignment) * integer(alignment);
    own->bytes = constant_of(bytes).value_or(beyond_any_stack);
    if (!constant_of(bytes)) own->run_time_bytes = region_.on_host(bytes, own->name + "_bytes");

    block& body = nest.back()->body;
    rewrite(body, [&, &low = low](const expr& e) {
      if (e->op != op::load || e->array != shared_) return e;
      node moved = *e;
      moved.array = own;
      moved.operands[0] = e->operands[0] - low;
      return std::make_shared<const node>(std::move(moved));
    });
    expr last = boolean(!is_dead_after_);
    for (const counted_loop* loop : nest) last = both(last, equal(use(loop->index), loop->count - integer(1)));
    replace_statements(body, [&, &low = low](stmt& s, block& out) {
      auto* write = s.as<store>();
      if (!write || write->target != shared_) return out.push_back(std::move(s));
      write->offset = kept(write->offset, s.where, out);
      write->value = kept(write->value, s.where, out);
      out.push_back({store{own, write->offset - low, write->value, write->unaligned, write->name}, s.where});
      out.push_back({branch{last, {s}}, s.where});
    });
    if (copies_in_) {
      const access all = anywhere(*reads_[0]);
      const store copy{own, all.offset, load(all.type, shared_, all.offset, all.where)};
      body.insert(
          body.begin(),
          {counted_loop{all.domain.loops.back().index, all.domain.loops.back().count, {{copy, all.where}}}, all.where});
      std::ranges::find(region_.globals, shared_, &region::global::array)->is_scratch = true;
    }
    return true;
  }

  expr gap; ///< while it holds, the array is not scratch

private:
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

  static std::string precedes(problem& p, const access& write, const access& read, std::size_t levels) {
    const auto& loops = read.domain.loops;
    auto level = static_cast<std::size_t>(
        std::ranges::mismatch(loops, write.domain.loops, {}, &domain::loop::index, &domain::loop::index).in1 -
        loops.begin());
    std::string text = &write < &read ? "0 = 0" : "0 = 1";
    while (level-- > 0)
      text = fmt::format(fmt::runtime(level < levels ? "{0} = {1} and ({2})" : "{0} < {1} or ({0} = {1} and ({2}))"),
                         p.unknown(use(loops[level].index), 'b'), p.unknown(use(loops[level].index), 'a'), text);
    return text;
  }

  static std::string is_last(problem& p, const access& write, std::size_t levels) {
    std::string text = "0 = 0";
    for (const auto& [index, count] : std::span(write.domain.loops).first(levels))
      text += fmt::format(" and {} + 1 = {}", p.unknown(use(index), 'b'), p.sum(polynomial::of(count), 'b'));
    return text;
  }

  /// The offsets between which the copy lies.
  std::pair<expr, expr> span() const {
    expr low = integer(0), high = integer(0);
    for (const access* a : writes_) {
      domain box;
      for (const auto& [index, count] : a->domain.loops)
        if (const expr bound = greatest(count, box, region_)) box.loops.push_back({index, bound});
      const expr top = greatest(a->offset, box, region_), bottom = greatest(integer(0) - a->offset, box, region_);
      if (copies_in_ || !top || !bottom) return {extent_ ? integer(0) : nullptr, extent_};
      low = minimum(low, integer(0) - bottom);
      high = maximum(high, top + integer(size_of(a->type)));
    }
    return {low, high};
  }

  region& region_;
  array* shared_;
  expr extent_;
  access_list reads_, writes_;
  bool is_dead_after_ = false, copies_in_ = false;
};

} // namespace

scratch_arrays privatise_scratch(region& r, counted_loop& loop) {
  scratch_arrays found;
  if (!r.is_invariant(loop.count)) return found;
  counted_loop trial = loop;
  const std::vector<access> all = find_accesses(r, trial).list;
  const std::set<const variable*> varying = varying_variables(trial);
  for (const auto& [shared, address, is_scratch] : r.globals) {
    // What is updated atomically is meant to be shared.
    if (!address ||
        std::ranges::any_of(all, [a = shared](const access& each) { return each.array == a && each.atomic; }))
      continue;
    candidate each(r, shared, *r.find_host(address), all);
    const access* repeated = each.repeated_write(varying);
    if (!repeated) continue;
    std::vector<counted_loop*> nest{&loop};
    int site = 0;
    bool is_private = each.is_private_to(1);
    while (is_private && nest.size() < most_levels && nest.back()->body.size() == 1) {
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

} // namespace pcc::analysis
