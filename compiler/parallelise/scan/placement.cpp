// Output that a running count places, as in `out[count++] = x`.
//
// An iteration that moves the count by d owns the bytes that the count passes over, shifted by a constant. The prepass
// runs each iteration as if it were the first, and finds the least and the greatest shift that its accesses allow.
#include "parallelise/scan/fixed_steps.hpp"
#include "parallelise/scan/guard_output.hpp"
#include "parallelise/scan/passes.hpp"
#include "parallelise/scan/prepass.hpp"
#include "parallelise/scan/scans.hpp"
#include "parallelise/scan/slopes.hpp"

#include <fmt/format.h>
#include <ranges>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

constexpr std::int64_t far_offset = std::int64_t{1} << 60;

struct appended_vector {
  expr mark; ///< as in region::appends
  location where;
  variable* end = nullptr; ///< the vector's pointer past its last element
};

std::vector<appended_vector> take_appends(region& r) {
  std::vector<appended_vector> found;
  if (!r.appends) return found;
  replace_statements(r.body, [&](stmt& s, block& out) {
    if (!s.as<assign>() || !(s.as<assign>()->target == r.appends || mentions(s.as<assign>()->value, r.appends))) {
      out.push_back(std::move(s));
      return;
    }
    visit(s.as<assign>()->value, [&](const expr& e) {
      if (e->callee != intrinsic::external || e->name != "append") return;
      const polynomial place = polynomial::of(e->operands[0]) + polynomial(size_of(type::pointer));
      const auto end = std::ranges::find_if(
          r.host, [&](const host_value& each) { return each.current && polynomial::of(each.value) == place; });
      if (end == r.host.end())
        throw refusal({s.where, "a device cannot append to a vector that depends on the iteration"},
                      {{r.where, R"(append to one vector, or mark the loop [[parallel("cpu")]])"}})
            .of_devices();
      const auto is_capacity = [&](const host_value& each) {
        return each.kind == host_value::kind::loaded &&
               polynomial::of(each.value) == place + polynomial(size_of(type::pointer)) && !each.before_loop;
      };
      if (std::ranges::any_of(r.host, is_capacity))
        throw refusal({s.where, "a device cannot use the capacity of a vector while the loop appends to it"},
                      {{r.where, R"(use it before or after the loop, or mark the loop [[parallel("cpu")]])"}})
            .of_devices();
      if (std::ranges::count(found, end->current, &appended_vector::end) == 0)
        found.push_back({e, s.where, end->current});
    });
  });
  r.appends = nullptr;
  return found;
}

class output_placer {
public:
  output_placer(region& r, parallel_loop& out, const scan_map& scans)
      : region_(r), out_(out), loop_(r.loop()), accesses_(find_accesses(r, loop_).list) {
    for (const auto& [v, scan] : scans)
      if (scan.counts()) counters_.emplace(v, slopes(r, loop_.body, v));
    array_set touched;
    for (const access& a : accesses_) touched.insert(a.array);
    for (array* a : touched) add_array(a);
  }

  bool run(const std::vector<appended_vector>& appends) {
    if (!streams_.empty() && appends.empty() && place_without_prepass()) return true;
    const auto slice = streams_.empty() ? std::nullopt : measuring_slice();
    if (!slice) streams_.clear();
    for (const appended_vector& each : appends)
      if (std::ranges::count(streams_, each.end, &stream::counter) == 0)
        throw refusal({each.where, "what the parallel loop appends to this vector depends on what it already holds"},
                      {{region_.where, "do nothing else to the vector in the loop, or remove [[parallel]]"}});
    if (!slice) return false;

    region prepass = new_prepass(region_, out_, *slice, "output");
    if (may_be_misled(region_, slice->code)) make_safe(prepass);
    for (const auto& [v, start] : starts_) before_loop(prepass, v, start);
    // Math functions may round otherwise in the kernel, which then keeps a few more or fewer.
    const bool is_inexact = depends_on_rounding(slice->code, true);
    for (stream& each : streams_) finish(prepass, each, is_inexact, appends);
    out_.prepasses.push_back(std::move(prepass));
    for (const stream& each : streams_) use_results(each);
    for (const auto& [a, range] : out_.placed) guard_stores(a, range);
    return true;
  }

private:
  /// The accesses that one counter places in one array.
  struct stream {
    array* target = nullptr;
    variable* counter = nullptr;
    polynomial slope;
    std::vector<const access*> accesses;
    bool is_exclusive = false; ///< iterations must not share its elements
    /// Of the prepass. The first two bound the shift, the next two what one iteration moves, and the last is the sum.
    variable *least = nullptr, *most = nullptr, *fall = nullptr, *rise = nullptr, *total = nullptr;
    int low_slot = 0, high_slot = 0, slack_slot = 0, is_valid_slot = 0;
  };

  void add_array(array* a) {
    const bool is_exclusive = std::ranges::any_of(
        accesses_, [&](const access& each) { return each.array == a && each.writes && !each.atomic; });
    if (!base_of(a) || out_.placed.contains(a) || (!is_exclusive && extent_of(a))) return;
    std::vector<stream> found;
    for (const access& each : accesses_) {
      if (each.array != a) continue;
      const auto counter = std::ranges::find_if(counters_, [&](const auto& entry) {
        return entry.second.of(each.offset).value_or(polynomial()).constant() != 0;
      });
      if (counter == counters_.end()) return;
      const polynomial slope = counter->second.of(each.offset).value();
      auto known =
          std::ranges::find_if(found, [&](const stream& s) { return s.counter == counter->first && s.slope == slope; });
      if (known == found.end()) known = found.insert(known, {a, counter->first, slope, {}, is_exclusive});
      known->accesses.push_back(&each);
    }
    streams_.insert(streams_.end(), found.begin(), found.end());
  }

  /// For containers, which bound what the steps alone do not.
  bool place_without_prepass() {
    const value_map starts = values_before_loop(region_);
    std::map<const array*, placed_array, by_id> ranges;
    for (const stream& s : streams_) {
      const auto steps =
          extent_of(s.target) ? find_fixed_steps(region_, loop_.body, s.counter, s.target) : std::nullopt;
      if (!steps) return false;
      const expr first = with_values(steps->origin, starts), last = first + loop_.count * integer(steps->longest);
      const placed_array range = steps->longest < 0 ? placed_array{last, first} : placed_array{first, last};
      if (!region_.is_invariant(last) || !ranges.try_emplace(s.target, range).second) return false;
    }
    for (const auto& [a, range] : ranges) {
      out_.placed[a] = range;
      guard_stores(a, range);
      out_.explain({fmt::format("a scan gives each iteration its own part of '{}'", a->name)});
    }
    return true;
  }

  variable* base_of(const array* a) const {
    return std::ranges::find(region_.globals, a, &region::global::array)->address;
  }
  expr extent_of(const array* a) const { return region_.find_host(base_of(a))->extent; }

  variable* new_number(const std::string& name) const { return region_.symbols->new_variable(name, type::i64); }
  stmt set(variable* v, const expr& value) const { return {assign{v, value}, region_.where}; }
  variable* new_result(const std::string& name, std::int64_t start) {
    variable* v = new_number(name);
    starts_.emplace_back(v, integer(start));
    results_.insert(v);
    return v;
  }

  /// Gives each variable that is linear in the counter a twin, for which the counter starts each iteration anew.
  value_map add_twins(variable* counter, block& head) {
    value_map twins;
    for (variable* v : counters_.at(counter).linear()) twins[v] = use(region_.symbols->new_variable(v->name, v->type));
    walk(loop_.body, [&](const stmt& s) {
      if (const auto* a = s.as<assign>(); a && twins.contains(a->target))
        notes_[&s].push_back(set(twins.at(a->target)->variable, with_values(a->value, twins)));
    });
    variable* first = firsts_[counter] = region_.symbols->new_variable(counter->name + "_first", counter->type);
    starts_.emplace_back(first, use(counter));
    head.push_back(set(twins.at(counter)->variable, use(first)));
    return twins;
  }

  void measure(stream& s, const value_map& twins, block& head, block& tail) {
    variable *low = new_number("low"), *high = new_number("high"), *moved = new_number("moved");
    append(head, {set(low, integer(far_offset)), set(high, integer(-far_offset))});
    for (const access* a : s.accesses) {
      const expr offset = with_values(a->offset, twins);
      block note{set(low, minimum(use(low), offset)),
                 set(high, maximum(use(high), offset + integer(size_of(a->type))))};
      for (const expr& condition : std::views::reverse(a->conditions)) note = {{branch{condition, note}, a->where}};
      block& notes = notes_[a->owner];
      notes.insert(notes.begin(), note.begin(), note.end());
    }
    s.least = new_result("least_shift", far_offset);
    s.most = new_result("greatest_shift", -far_offset);
    s.fall = new_result("fall", 0);
    s.rise = new_result("rise", 0);
    s.total = new_result("total", 0);
    const expr steps = convert(type::i64, twins.at(s.counter)) - convert(type::i64, use(firsts_.at(s.counter)));
    append(tail, {set(moved, steps * s.slope.to_expr()),
                  set(s.least, minimum(use(s.least), use(low) - minimum(use(moved), integer(0)))),
                  set(s.most, maximum(use(s.most), use(high) - maximum(use(moved), integer(0)))),
                  set(s.fall, minimum(use(s.fall), use(moved))), set(s.rise, maximum(use(s.rise), use(moved))),
                  set(s.total, use(s.total) + use(moved))});
  }

  std::optional<store_free_slice> measuring_slice() {
    block body, tail;
    std::map<const variable*, value_map> twins;
    for (stream& each : streams_) {
      if (!twins.contains(each.counter)) twins[each.counter] = add_twins(each.counter, body);
      measure(each, twins.at(each.counter), body, tail);
    }
    replace_statements(loop_.body, [&](stmt& s, block& out) {
      if (const auto found = notes_.find(&s); found != notes_.end()) append(out, notes_.extract(found).mapped());
      out.push_back(std::move(s));
    });
    append(body, std::move(loop_.body));
    append(body, std::move(tail));
    return slice_without_stores(*region_.symbols, body, results_);
  }

  void finish(region& prepass, stream& s, bool is_inexact, const std::vector<appended_vector>& appends) {
    const expr total = use(s.total), slope = s.slope.to_expr(), zero = integer(0);
    const expr pace = maximum(maximum(slope, zero - slope), integer(1)), distance = maximum(total, zero - total);
    const expr low = use(s.least) + minimum(total, zero), high = use(s.most) + maximum(total, zero);
    expr slack = is_inexact ? (distance / pace / integer(1024) + integer(64)) * pace : zero;
    expr is_valid = either(equal(use(s.fall), zero), equal(use(s.rise), zero));
    if (s.is_exclusive) is_valid = both(is_valid, less_equal(use(s.most), use(s.least)));
    if (size_of(s.counter->type) == 4) {
      const expr last =
          convert(type::i64, use(firsts_.at(s.counter))) + total / select(equal(slope, zero), pace, slope);
      is_valid = both(is_valid, equal(convert(type::i64, convert(s.counter->type, last)), last));
    }
    if (const auto vector = std::ranges::find(appends, s.counter, &appended_vector::end); vector != appends.end()) {
      const auto room_after_growing = [&](const expr& bytes) {
        std::vector<expr> arguments = vector->mark->operands;
        arguments.push_back(bytes);
        return call_external(type::i64, "grow_vector", std::move(arguments));
      };
      // The program may hold pointers into a vector that has room, so slack alone must not move it.
      const expr needed = select(is_valid, maximum(high, total), zero);
      if (is_inexact) {
        const expr spare = room_after_growing(zero) - needed;
        slack = select(less(spare, zero), slack, minimum(slack, spare));
      }
      is_valid = both(less_equal(zero, room_after_growing(select(is_valid, needed + slack, zero))), is_valid);
    }
    s.low_slot = keep_in_slot(prepass, out_, low);
    s.high_slot = keep_in_slot(prepass, out_, high);
    s.slack_slot = keep_in_slot(prepass, out_, select(less(total, zero), zero - slack, slack));
    s.is_valid_slot = keep_in_slot(prepass, out_, is_valid);
  }

  void use_results(const stream& s) {
    const expr low = read_slot(region_, s.low_slot), high = read_slot(region_, s.high_slot);
    const expr slack = read_slot(region_, s.slack_slot), zero = integer(0);
    expr is_valid = read_slot(region_, s.is_valid_slot, type::boolean);
    for (const auto& [a, other] : ranges_)
      if (a == s.target && s.is_exclusive)
        is_valid = both(is_valid, less_equal(minimum(high, other.high), maximum(low, other.low)));
    ranges_.emplace_back(s.target, placed_array{low, high});
    out_.dependences.limits.push_back(
        {negation(is_valid), 0,
         fmt::format("with these data, '{}' does not give each iteration its own part of '{}'", s.counter->name,
                     s.target->name)});
    const placed_array range{low + minimum(slack, zero), high + maximum(slack, zero)};
    placed_array& all = out_.placed.try_emplace(s.target, range).first->second;
    all = {minimum(all.low, range.low), maximum(all.high, range.high)};
    out_.explain({fmt::format("a prepass measures what the running value of '{}' places in '{}'", s.counter->name,
                              s.target->name)});
  }

  void guard_stores(const array* a, const placed_array& range) {
    if (std::ranges::none_of(streams_, [&](const stream& s) { return s.target == a && s.is_exclusive; })) return;
    const expr known = extent_of(a);
    const expr extent =
        known ? known : use(region_.on_host(call_external(type::i64, "block_bytes", {use(base_of(a))}), "bytes"));
    const expr has_ends = less_equal(integer(0), extent);
    const expr low = use(region_.on_host(select(has_ends, maximum(range.low, integer(0)), range.low), "low"));
    const expr high = use(region_.on_host(select(has_ends, minimum(range.high, extent), range.high), "high"));
    guard_output(region_, out_, a, {low, high});
  }

  region& region_;
  parallel_loop& out_;
  counted_loop loop_; ///< a copy, which becomes the prepass
  const std::vector<access> accesses_;
  std::map<variable*, slopes, by_id> counters_;
  std::vector<stream> streams_;
  std::map<const stmt*, block> notes_;
  std::vector<std::pair<variable*, expr>> starts_;
  std::map<const variable*, variable*> firsts_;
  std::set<const variable*> results_;
  std::vector<std::pair<const array*, placed_array>> ranges_;
};

} // namespace

bool place_outputs(region& r, parallel_loop& out) {
  const std::vector<appended_vector> appends = take_appends(r);
  const variable_set carried = carried_variables(r);
  const auto places = [&](const variable_set& sources) {
    const variable_set moving = derived_from(sources, r.loop().body);
    std::vector<touch> all = touches_of(r.loop().body);
    std::erase_if(all,
                  [&](const touch& t) { return t.array->space != space::global || !mentions_any(t.offset, moving); });
    return all;
  };
  if (appends.empty() && places(carried).empty()) return false;
  const scan_map scans = find_scans(r, r.loop().body, carried);
  bool changed = false;
  for (const auto& [v, scan] : scans)
    for (const touch& t : scan.counts() ? places({v}) : std::vector<touch>())
      if (t.writes && !out.placed.contains(t.array) && !is_gathered(r, t.array))
        changed |= compact_in_place(r, out, t.array, v);
  changed |= output_placer(r, out, scans).run(appends);

  // A directive's word is for threads that each have a counter of their own.
  for (const auto& entry : r.has_directive ? scans : scan_map())
    for (const touch& t : places({entry.first}))
      if (t.writes && !t.atomic && !out.placed.contains(t.array))
        out.dependences.limits.push_back(
            {boolean(true), 0, fmt::format("its iterations may depend on each other through '{}'", t.array->name)});
  return changed;
}

} // namespace pcc::parallelise
