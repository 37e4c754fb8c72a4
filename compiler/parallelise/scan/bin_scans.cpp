// Bins whose running counts the loop reads, as in a counting sort.
//
// The iterations are cut into runs. Prepasses count what each run adds to each bin, scan those counts, and replay each
// run on bins of its own to note what its loads would see. The loop reads the notes, and its updates are a histogram.
#include "analysis/available_values.hpp"
#include "analysis/liveness.hpp"
#include "ir/polynomial.hpp"
#include "ir/updates.hpp"
#include "parallelise/scan/guard_output.hpp"
#include "parallelise/scan/passes.hpp"
#include "parallelise/scan/prepass.hpp"
#include "parallelise/scan/scans.hpp"
#include "simplify/passes.hpp"

#include <fmt/format.h>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

class bin_scanner {
public:
  bin_scanner(region& r, parallel_loop& out, const touch& update)
      : region_(r), out_(out), bins_(update.array), type_(update.type), body_(r.loop().body) {}

  bool run() {
    if (!make_updates_atomic() || !name_loads()) return false;
    const auto slice = slice_without_stores(*region_.symbols, with_events(), {events_});
    if (!slice || touched_in(slice->code).contains(bins_) || depends_on_rounding(slice->code, true)) return false;
    const auto reads = read_before_written(slice->code);
    if (std::ranges::any_of(carried_variables(region_), [&](variable* v) { return reads.contains(v); })) return false;

    add_measuring(*slice);
    add_replay(*slice, "counts", false);
    add_scan(*slice);
    add_replay(*slice, "ranks", true);
    read_notes();
    out_.explain({fmt::format("'{}' is a scan for each of its elements, which prepasses work out", bins_->name)});
    return true;
  }

private:
  /// The host's values for one of the loops.
  struct sizes {
    expr low, is_used, bins, runs;
  };

  expr size() const { return integer(size_of(type_)); }
  stmt set(variable* v, const expr& value) const { return {assign{v, value}, region_.where}; }
  bool is_bin(const expr& e) const { return e->op == op::load && e->array == bins_; }

  /// False unless each store adds to an element.
  bool make_updates_atomic() {
    const auto holds_bin = [&](const expr& place, const expr& value) {
      return place->variable && reads_any(value, {bins_});
    };
    const block whole = body_;
    bool only_adds = true;
    available_values(holds_bin, [](const array*) {
      return true;
    }).walk(body_, [&](stmt& s, const available_values& known) {
      if (array_of(s) != bins_) return;
      const auto* write = s.as<store>();
      only_adds &= write && write->value->type == type_ && !write->unaligned;
      if (!only_adds) return;
      const expr element = known.expanded(load(type_, bins_, write->offset)), value = known.expanded(write->value);
      const running_state state{[&](const expr& e) { return same(e, element); }};
      fold running(type_, state, whole);
      only_adds =
          state.is_read_by(value) && running.carries(value) && running.operation == op::add && running.is_sound();
      const expr amount = rewrite(value, [&](const expr& e) { return state.is_place(e) ? zero(type_) : e; });
      if (only_adds) s = {atomic_update{bins_, write->offset, op::add, amount}, s.where};
    });
    std::set<const variable*> needed = read_before_written(body_);
    needed.merge(region_.live_out());
    while (only_adds && simplify::remove_dead_code(body_, needed)) {
    }
    return only_adds;
  }

  /// Gives each load a statement of its own. False if there is none, as in a histogram, or if one might not be made.
  bool name_loads() {
    bool is_regular = true;
    replace_statements(body_, [&](stmt& s, block& out) {
      std::set<expr, expr_order> certain;
      visit_certain(s, [&](const expr& e) {
        if (is_bin(e) && e->type == type_ && !e->unaligned) certain.insert(e);
      });
      for (expr* whole : exprs_of(s))
        *whole = rewrite(*whole, [&](const expr& e) {
          if (!is_bin(e)) return e;
          is_regular &= certain.contains(e);
          out.push_back({assign{region_.symbols->new_variable(bins_->name, type_, true), e}, s.where});
          ++loads_;
          return use(out.back().as<assign>()->target);
        });
      if (s.as<counted_loop>() || s.as<endless_loop>())
        visit({s}, [&](const expr& e) { has_repeated_load_ |= is_bin(e); });
      out.push_back(std::move(s));
    });
    return is_regular && loads_ > 0;
  }

  /// The body with a call of "event" for each access to the bins: the offset, and for an update its amount.
  block with_events() const {
    block body = body_;
    replace_statements(body, [&](stmt& s, block& out) {
      const auto* update = s.as<atomic_update>();
      if (update && update->target == bins_)
        out.push_back(set(events_, call_external(type::i64, "event", {use(events_), update->offset, update->value})));
      if (const auto* a = s.as<assign>(); a && is_bin(a->value))
        out.push_back(set(events_, call_external(type::i64, "event", {use(events_), a->value->operands[0]})));
      out.push_back(std::move(s));
    });
    return body;
  }

  /// A prepass in which `expand` gives the code of each event, from its offset and its amount, which is null for a
  /// load.
  region replaying(const store_free_slice& slice, const std::string& suffix,
                   const std::function<block(const expr&, const expr&)>& expand) {
    region made = new_prepass(region_, out_, slice, suffix);
    if (may_be_misled(region_, slice.code)) make_safe(made);
    replace_statements(made.loop().body, [&](stmt& s, block& out) {
      if (!s.as<assign>() || s.as<assign>()->target != events_) return out.push_back(std::move(s));
      const auto& x = s.as<assign>()->value->operands;
      append(out, expand(x[1], x.size() > 2 ? x[2] : nullptr));
    });
    return made;
  }

  /// The place of the next load's note, and what steps past it.
  expr note_offset() const { return use(note_) * size(); }
  stmt next_note() const { return set(note_, use(note_) + integer(1)); }
  void find_first_note(region& r) const {
    const expr index = use(region_.index);
    if (has_repeated_load_) share_array(r, first_notes_, count_ * integer(8));
    block& body = r.loop().body;
    body.insert(body.begin(), set(note_, has_repeated_load_ ? load(type::i64, first_notes_, index * integer(8), r.where)
                                                            : index * integer(loads_)));
    share_array(r, notes_, (has_repeated_load_ ? read_slot(r, notes_slot_) : count_ * integer(loads_)) * size());
  }

  void add_measuring(const store_free_slice& slice) {
    variable *low = region_.symbols->new_variable("low", type::i64),
             *high = region_.symbols->new_variable("high", type::i64);
    region made = replaying(slice, "bins", [&](const expr& offset, const expr& amount) {
      block code{set(low, minimum(use(low), offset)), set(high, maximum(use(high), offset + size()))};
      if (!amount) code.push_back(next_note());
      return code;
    });
    before_loop(made, low, integer(INT64_MAX / 2));
    before_loop(made, high, integer(INT64_MIN / 2));
    before_loop(made, note_, integer(0));
    if (has_repeated_load_) {
      share_array(made, first_notes_, count_ * integer(8));
      made.loop().body.insert(made.loop().body.begin(),
                              {store{first_notes_, use(region_.index) * integer(8), use(note_)}, made.where});
    }
    low_slot_ = keep_in_slot(made, out_, use(low));
    high_slot_ = keep_in_slot(made, out_, use(high));
    notes_slot_ = keep_in_slot(made, out_, use(note_));
    out_.prepasses.push_back(std::move(made));
  }

  /// As many runs as leave the table of their counts no larger than the data.
  sizes share_counts(region& r) const {
    constexpr std::int64_t shortest_run = 64, most_runs = 1 << 16;
    const expr low = read_slot(r, low_slot_), high = read_slot(r, high_slot_);
    const expr bins = use(r.on_host(maximum((high - low) / size(), integer(1)), "bins"));
    const expr affordable = maximum(read_slot(r, notes_slot_) * integer(2) / bins, integer(2));
    const expr runs = use(r.on_host(
        minimum(minimum(affordable, count_ / integer(shortest_run) + integer(1)), integer(most_runs)), "runs"));
    share_array(r, counts_, runs * bins * size());
    r.attribute = attribute::independent;
    r.counter_start = nullptr;
    return {low, less(low, high), bins, runs};
  }

  void add_replay(const store_free_slice& slice, const std::string& suffix, bool takes_notes) {
    variable *row = region_.symbols->new_variable("row", type::i64),
             *place = region_.symbols->new_variable("place", type::i64);
    region made = replaying(slice, suffix, [&](const expr& offset, const expr& amount) -> block {
      const expr count = load(type_, counts_, use(place), region_.where);
      if (amount)
        return {set(place, use(row) + offset),
                {store{counts_, use(place), operate(op::add, count, amount)}, region_.where}};
      if (!takes_notes) return {};
      return {set(place, use(row) + offset), {store{notes_, note_offset(), count}, region_.where}, next_note()};
    });
    if (takes_notes) find_first_note(made);
    const auto [low, is_used, bins, runs] = share_counts(made);
    const expr length = use(made.on_host((count_ + runs - integer(1)) / runs, "length")),
               first = use(made.index) * length;
    counted_loop& loop = made.loop();
    counted_loop run{made.symbols->new_variable("k", type::i64), minimum(length, count_ - first), std::move(loop.body)};
    rewrite(run.body, [&](const expr& e) { return e->variable == made.index ? first + use(run.index) : e; });
    loop.body = {set(row, use(made.index) * bins * size() - low), {std::move(run), made.where}};
    loop.count = runs;
    out_.prepasses.push_back(std::move(made));
  }

  void add_scan(const store_free_slice& slice) {
    region made = new_prepass(region_, out_, slice, "starts");
    const auto [low, is_used, bins, runs] = share_counts(made);
    variable *sum = made.symbols->new_variable("sum", type_), *count = made.symbols->new_variable("count", type_);
    const expr bin = use(made.index) / runs, run = use(made.index) % runs, place = (run * bins + bin) * size();
    before_loop(made, sum, zero(type_));
    made.loop().count = bins * runs;
    made.loop().body = {
        {branch{both(is_used, equal(run, integer(0))), {set(sum, load(type_, bins_, low + bin * size(), made.where))}},
         made.where},
        set(count, load(type_, counts_, place, made.where)),
        {store{counts_, place, use(sum)}, made.where},
        set(sum, convert(type_, convert(unsigned_of(widened(type_)), use(sum)) +
                                    convert(unsigned_of(widened(type_)), use(count))))};
    out_.prepasses.push_back(std::move(made));
  }

  void read_notes() {
    variable_set ranks;
    replace_statements(body_, [&](stmt& s, block& out) {
      auto* a = out.emplace_back(std::move(s)).as<assign>();
      if (!a || !is_bin(a->value)) return;
      ranks.insert(a->target);
      a->value = load(type_, notes_, note_offset(), a->value->where);
      out.push_back(next_note());
    });
    region_.loop().body = std::move(body_);
    find_first_note(region_);

    ranks = derived_from(std::move(ranks), region_.loop().body);
    array_set outputs;
    for (const touch& t : touches_of(region_.loop().body))
      if (t.writes && !t.atomic && mentions_any(t.offset, ranks)) outputs.insert(t.array);
    for (const auto& [a, base] : std::vector(region_.globals))
      if (const expr extent = base && outputs.contains(a) ? region_.find_host(base)->extent : nullptr)
        guard_output(region_, out_, a, {integer(0), extent});
  }

  region& region_;
  parallel_loop& out_;
  array* const bins_;
  const type type_;
  block body_;
  const expr count_ = region_.loop().count;
  variable* const events_ = region_.symbols->new_variable("events", type::i64);
  variable* const note_ = region_.symbols->new_variable("note", type::i64);
  array* const counts_ = region_.symbols->new_array("counts", space::global); ///< a row for each run
  array* const notes_ = region_.symbols->new_array("ranks", space::global);
  array* const first_notes_ = region_.symbols->new_array("first_ranks", space::global); ///< of each iteration
  std::int64_t loads_ = 0;
  bool has_repeated_load_ = false;
  int low_slot_ = 0, high_slot_ = 0, notes_slot_ = 0;
};

} // namespace

bool scan_bins(region& r, parallel_loop& out) {
  if (r.is_vouched_for() || r.is_fused || !r.is_invariant(r.loop().count)) return false;
  array_set tried;
  bool changed = false;
  for (const touch& t : touches_of(r.loop().body)) {
    const bool is_candidate =
        t.writes && t.array->space == space::global && is_integer(t.type) && !is_gathered(r, t.array);
    // An inner loop's index picks the iteration's own elements more often than a bin.
    const polynomial offset = polynomial::of(t.offset);
    bool walks = offset.stride_of(r.index).value_or(polynomial()).constant() != 0;
    walk(r.loop().body, [&](const stmt& s) {
      if (const auto* loop = s.as<counted_loop>())
        walks |= offset.stride_of(loop->index).value_or(polynomial()).constant() != 0;
    });
    // An earlier prepass has seen the bins as they were before the loop. Only a dependence test can justify that.
    const auto has_read = [&](region& prepass) { return touched_in(prepass.loop().body).contains(t.array); };
    if (std::ranges::any_of(out.prepasses, has_read)) continue;
    if (is_candidate && !walks && !r.is_invariant(t.offset) && tried.insert(t.array).second)
      changed |= bin_scanner(r, out, t).run();
  }
  return changed;
}

} // namespace pcc::parallelise
