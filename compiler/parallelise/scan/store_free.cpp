#include "parallelise/scan/store_free.hpp"

#include "analysis/available_values.hpp"
#include "analysis/liveness.hpp"
#include "ir/polynomial.hpp"
#include "simplify/slice.hpp"

#include <ranges>
#include <utility>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Store-to-load forwarding. It wraps each value that it is not sure of in a call of "stale" or "apart".
class forwarder {
public:
  explicit forwarder(symbols& names) : names_(names) {}

  block run(block body) {
    forward(body, 0);
    append(starts_, std::move(body));
    return std::move(starts_);
  }

  variable_set copies; ///< of the values that are stored

private:
  struct earlier_store {
    touch place;
    variable *value = nullptr, *offset = nullptr; ///< the second is null unless the store runs at most once
    bool is_current = false;                      ///< it is sure to have run, at what `place` still spells
    bool moves_on = false; ///< it ran in earlier iterations of an inner loop, in which `place` was elsewhere
  };

  static bool is_elsewhere(const earlier_store& earlier, const touch& read) {
    if (!may_meet(earlier.place, read)) return true;
    const auto distance = (polynomial::of(read.offset) - polynomial::of(earlier.place.offset)).constant();
    if (earlier.moves_on) return distance == 0 && read.type == earlier.place.type;
    return earlier.is_current && distance &&
           (*distance >= size_of(earlier.place.type) || -*distance >= size_of(read.type));
  }

  expr value_of(const expr& load) const {
    constexpr std::size_t most_candidates = 8;
    const touch read{load->array, load->operands[0], load->type};
    std::vector<const earlier_store*> candidates;
    expr value = load;
    bool follows_another = false;
    for (const earlier_store& each : std::views::reverse(stores_)) {
      follows_another |= each.place.array != read.array;
      if (is_elsewhere(each, read)) continue;
      const bool is_alike = each.value && each.place.type == read.type && !load->unaligned;
      if (is_alike && each.is_current && polynomial::of(each.place.offset) == polynomial::of(read.offset)) {
        value = use(each.value);
        break;
      }
      if (!is_alike || !each.offset || candidates.size() == most_candidates)
        return call_external(read.type, "stale", {address(read.array), load});
      candidates.push_back(&each);
    }
    for (const earlier_store* each : std::views::reverse(candidates))
      value = select(equal(use(each->offset), read.offset), use(each->value), value);
    return follows_another ? call_external(read.type, "apart", {address(read.array), value}) : value;
  }

  void forget_changes(const block& code) {
    const variable_set changed = assigned_in(code);
    for (earlier_store& each : stores_) each.is_current &= !mentions_any(each.place.offset, changed);
  }

  void enter_loop(const stmt& loop, int depth) {
    forget_changes({loop});
    const auto* counted = depth == 0 ? loop.as<counted_loop>() : nullptr;
    const variable_set changed = counted ? assigned_in(counted->body) : variable_set();
    for (const touch& t : touches_of({loop})) {
      if (!t.writes || t.array->space != space::global) continue;
      const auto stride = counted && !reads_memory(t.offset) && !mentions_any(t.offset, changed)
                              ? polynomial::of(t.offset).stride_of(counted->index)
                              : std::nullopt;
      stores_.push_back(
          {.place = t, .moves_on = stride && std::abs(stride->constant().value_or(0)) >= size_of(t.type)});
    }
  }

  void keep(store& write, const location& where, int depth, block& out) {
    earlier_store& made = stores_.emplace_back(touch{write.target, write.offset, write.value->type});
    if (write.unaligned) return;
    made.is_current = !reads_memory(write.offset);
    made.value = *copies.insert(names_.new_variable("stored", write.value->type, true)).first;
    starts_.push_back({assign{made.value, zero(made.value->type)}, where});
    out.push_back({assign{made.value, std::exchange(write.value, use(made.value))}, where});
    if (depth > 0) return;
    made.offset = names_.new_variable("stored_at", type::i64, true);
    starts_.push_back({assign{made.offset, integer(INT64_MIN)}, where});
    out.push_back({assign{made.offset, write.offset}, where});
  }

  void forward(block& body, int depth) {
    const std::size_t outside = stores_.size();
    block out;
    for (stmt& s : body) {
      for (expr* e : exprs_of(s))
        *e = rewrite(*e, [&](const expr& part) {
          return part->op == op::load && part->array->space == space::global ? value_of(part) : part;
        });
      const bool repeats = s.as<counted_loop>() || s.as<endless_loop>();
      if (repeats) enter_loop(s, depth);
      for (block* inner : blocks_of(s)) forward(*inner, depth + (repeats ? 1 : 0));
      if (auto* write = s.as<store>(); write && write->target->space == space::global)
        keep(*write, s.where, depth, out);
      if (const auto* update = s.as<atomic_update>())
        stores_.push_back({{update->target, update->offset, update->value->type}});
      if (!defined_by(s).empty()) forget_changes({s});
      out.push_back(std::move(s));
    }
    body = std::move(out);
    for (earlier_store& each : stores_ | std::views::drop(outside)) each.is_current = false;
  }

  symbols& names_;
  std::vector<earlier_store> stores_;
  block starts_;
};

bool is_doubt(const expr& e) { return e->callee == intrinsic::external && (e->name == "stale" || e->name == "apart"); }

void drop_doubts(block& body) {
  rewrite(body, [](const expr& e) { return is_doubt(e) ? e->operands[1] : e; });
}

} // namespace

std::optional<store_free_slice> slice_without_stores(symbols& names, const block& body,
                                                     std::set<const variable*> wanted) {
  forwarder pass(names);
  store_free_slice made{.whole = pass.run(body)};
  for (std::size_t before = 0; std::exchange(before, wanted.size()) != wanted.size();) {
    made.code = simplify::slice_for_values(made.whole, wanted);
    for (const variable* v : read_before_written(made.code))
      if (assigns(body, v)) wanted.insert(v);
  }
  bool is_stale = uses_results_of(made.code, body);
  visit(made.code, [&](const expr& e) {
    is_stale |= (is_doubt(e) && e->name == "stale") || (e->array && e->array->run_time_bytes);
    if (is_doubt(e)) made.apart.insert(e->operands[0]->array);
  });
  if (is_stale) return std::nullopt;
  if (!intersects(pass.copies, assigned_in(made.code))) made.whole = body;
  drop_doubts(made.code);
  drop_doubts(made.whole);
  return made;
}

} // namespace pcc::parallelise
