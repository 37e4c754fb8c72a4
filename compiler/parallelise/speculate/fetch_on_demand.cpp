#include "parallelise/speculate/fetch_on_demand.hpp"

#include "analysis/effects.hpp"
#include "parallelise/inspect/inspector.hpp"
#include "parallelise/speculate/aborts.hpp"

#include <algorithm>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace ir;

constexpr std::int64_t largest_object = 256;

/// An address, as a part that varies and a constant.
std::pair<expr, std::int64_t> split_address(const expr& address) {
  const auto bytes = address->op == op::add ? constant_of(address->operands[1]) : std::nullopt;
  return bytes ? std::pair(address->operands[0], *bytes) : std::pair(address, std::int64_t{0});
}

class fetcher {
public:
  /// `sources` has the host's address for the start of each array.
  fetcher(region& r, std::map<const array*, expr> sources) : region_(r), sources_(std::move(sources)) {}

  void run() {
    const expr bytes = use(region_.on_host(call_external(type::i64, "fetched_bytes"), "fetched_bytes"));
    region_.globals.push_back({copy_, region_.on_host(call_external(type::i64, "fetched_address"), "fetched", bytes)});
    scope& iteration = innermost_iteration(region_);
    label_ = iteration.label;
    translate(iteration.body, {});
    for (variable* v : {start_, size_, offset_})
      iteration.body.insert(iteration.body.begin(), {assign{v, integer(0)}, region_.where});
  }

private:
  /// The bytes from `base + low` up to `base + high` are in the copy, where `base` has the offset `at`.
  struct found_object {
    expr base;
    std::int64_t low = 0, high = 0;
    variable* at = nullptr;
  };
  using found_list = std::vector<found_object>;

  void translate(block& body, found_list found) {
    block rest = std::exchange(body, {});
    for (auto s = rest.begin(); s != rest.end(); ++s) {
      where_ = s->where;
      const std::span<const stmt> later(std::next(s), rest.end());
      for (expr* e : exprs_of(*s)) *e = translated(*e, boolean(true), later, found, body);
      analysis::variable_set changed(defined_by(*s).begin(), defined_by(*s).end());
      for (const block* inner : blocks_of(*s)) changed.merge(analysis::assigned_in(*inner));
      const found_list before = s->as<branch>() || s->as<scope>() ? found : found_list();
      std::erase_if(found, [&](const found_object& each) { return analysis::mentions_any(each.base, changed); });
      for (block* inner : blocks_of(*s)) translate(*inner, before.empty() ? found : before);
      body.push_back(std::move(*s));
    }
  }

  /// `e` is evaluated only if `reached` holds.
  expr translated(const expr& e, const expr& reached, std::span<const stmt> later, found_list& found, block& out) {
    if (!any_of(e, [&](const expr& part) { return sources_.contains(part->array); })) return e;
    std::vector<expr> x = e->operands;
    for (std::size_t k = 0; k < x.size(); ++k)
      x[k] = translated(x[k], both(reached, analysis::guard_of_operand(e, k, x[0])), later, found, out);
    if (!sources_.contains(e->array)) return with_operands(e, std::move(x));

    const auto [base, low] = split_address(sources_.at(e->array) + x[0]);
    found_object wanted{base, low, low + size_of(e->type)};
    const auto known = std::ranges::find_if(found, [&](const found_object& each) {
      return same(each.base, wanted.base) && each.low <= wanted.low && wanted.high <= each.high;
    });
    if (known != found.end()) {
      wanted = *known;
    } else {
      const bool may_share = constant_of(reached) == 1 && !reads_memory(base);
      if (may_share) add_later_members(wanted, later);
      wanted.at = names_.new_variable("at", type::i64);
      if (constant_of(reached) == 1) append(out, look_up(wanted));
      else append(out, {{assign{wanted.at, integer(0)}, where_}, {branch{reached, look_up(wanted)}, where_}});
      if (may_share) found.push_back(wanted);
    }
    node read = *e;
    read.array = copy_;
    read.operands = {use(wanted.at) + integer(low)};
    return std::make_shared<const node>(std::move(read));
  }

  /// One look-up serves all the members of an object that are sure to be read.
  void add_later_members(found_object& object, std::span<const stmt> later) const {
    for (const stmt& s : later) {
      analysis::visit_certain(s, [&](const expr& e) {
        if (!sources_.contains(e->array)) return;
        const auto [base, low] = split_address(sources_.at(e->array) + e->operands[0]);
        const std::int64_t high = low + size_of(e->type);
        if (!same(base, object.base) || std::max(object.high, high) - std::min(object.low, low) > largest_object)
          return;
        object.low = std::min(object.low, low);
        object.high = std::max(object.high, high);
      });
      const auto moves_base = [&](const variable* v) { return mentions(object.base, v); };
      if (!blocks_of(s).empty() || s.as<leave>() || std::ranges::any_of(defined_by(s), moves_base)) return;
    }
  }

  /// Most look-ups find the segment of the one before. The others make a binary search.
  block look_up(const found_object& object) {
    const auto set = [&](variable* v, expr value) { return stmt{assign{v, std::move(value)}, where_}; };
    const auto member = [&](const expr& number, std::size_t offset) {
      constexpr std::int64_t size = sizeof(table::fetched_segment);
      return load(type::i64, copy_, number * integer(size) + integer(8 + std::int64_t(offset)), where_);
    };
    variable *wanted = names_.new_variable("address", type::i64), *low = names_.new_variable("low", type::i64),
             *high = names_.new_variable("high", type::i64), *middle = names_.new_variable("middle", type::i64);
    const expr inside = use(wanted) - use(start_), bytes = member(use(low), offsetof(table::fetched_segment, bytes));
    const expr misses = either(less(inside, integer(0)), less(bytes - integer(object.high - object.low), inside));
    const int done = names_.new_label();
    const block step{{branch{less_equal(use(high), use(low) + integer(1)), {{leave{done}, where_}}}, where_},
                     set(middle, binary(op::shift_right, use(low) + use(high), integer(1))),
                     {branch{less(use(wanted), member(use(middle), offsetof(table::fetched_segment, address))),
                             {set(high, use(middle))},
                             {set(low, use(middle))}},
                      where_}};
    const block search{
        set(low, integer(0)),
        set(high, load(type::i64, copy_, integer(0), where_)),
        {scope{done, {{endless_loop{step}, where_}}}, where_},
        set(start_, member(use(low), offsetof(table::fetched_segment, address))),
        set(size_, maximum(bytes - integer(largest_object), integer(0))),
        set(offset_, member(use(low), offsetof(table::fetched_segment, offset)) - use(start_)),
        {branch{misses, abort_iteration(region_, abort_reason::not_fetched, use(wanted), label_, where_)}, where_}};
    return {set(wanted, object.base + integer(object.low)),
            {branch{less_equal(convert(type::u64, use(size_)), convert(type::u64, inside)), search}, where_},
            set(object.at, use(wanted) + use(offset_) - integer(object.low))};
  }

  region& region_;
  symbols& names_ = *region_.symbols;
  std::map<const array*, expr> sources_;
  array* copy_ = names_.new_array("linked data", space::global);
  variable *start_ = names_.new_variable("segment_start", type::i64),
           *size_ = names_.new_variable("segment_bytes", type::i64), ///< in which any object may start
               *offset_ = names_.new_variable("segment_shift", type::i64);
  int label_ = 0;
  location where_;
};

} // namespace

bool fetch_on_demand(region& r) {
  counted_loop& loop = r.loop();
  const analysis::array_set touched = analysis::touched_in(loop.body), written = analysis::written_in(loop.body);
  const bool has_stack = std::ranges::any_of(touched, [](const array* a) { return a->run_time_bytes != nullptr; });
  std::map<const array*, expr> candidates, sources;
  for (const auto& [a, address] : r.globals) {
    if (!touched.contains(a) || written.contains(a)) continue;
    // A recursion mixes the pointers that it is given with those that it loads.
    if (!address || (has_stack && !r.find_host(address)->extent)) candidates[a] = address ? use(address) : integer(0);
  }
  if (candidates.empty() || r.attribute == attribute::cpu) return false;
  const std::vector<analysis::access> all = analysis::find_accesses(r, loop).list;
  for (const analysis::access& a : all)
    if (candidates.contains(a.array) && !sources.contains(a.array) &&
        (is_gathered(r, a.array) || !analysis::is_affine(a, r)) && !inspect(r, loop, a, all, {}))
      sources.insert(*candidates.find(a.array));
  if (sources.empty()) return false;
  // Gathering cannot tell whether the rows that a loop writes are in the copy.
  for (const auto& [a, address] : r.globals) {
    if (address || !touched.contains(a)) continue;
    if (written.contains(a)) return false;
    sources[a] = integer(0);
  }
  fetcher(r, std::move(sources)).run();
  return true;
}

} // namespace pcc::parallelise
