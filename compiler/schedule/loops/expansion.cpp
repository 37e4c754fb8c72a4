#include "schedule/loops/expansion.hpp"

#include "schedule/loops/inner_loops.hpp"
#include "simplify/passes.hpp"

namespace pcc::schedule {
namespace {

/// Each is one of a plan's steps.
constexpr std::size_t most_expanded_phases = 6;
constexpr std::int64_t part_alignment = 256;

/// The two loops that one loop becomes. The first hands nothing from one iteration to the next.
struct fission {
  ir::counted_loop head;
  block rest;
  expr condition = ir::boolean(true);
};

class expander {
public:
  expander(context& c, const nest& n) : c_(c), axes_(n.axes) {
    for (const axis& a : axes_) item_ = item_ * a.extent + use(a.index);
  }

  std::optional<expansion> run(block body) {
    for (array* a : touched_in(body)) {
      if (a->space != ir::space::thread) continue;
      const expr bytes = a->run_time_bytes ? use(a->run_time_bytes) : integer((a->bytes + 15) / 16 * 16);
      redirect(body, a, new_array(a->name, bytes), [&](const expr& offset) { return item_ * bytes + offset; });
    }
    const std::vector<variable_set> lives = live_after_each(body, {});
    bool is_deeper = false;
    for (std::size_t k = 0; k < body.size(); ++k) {
      const auto* loop = body[k].as<ir::counted_loop>();
      if (loop && take_loop(*loop, lives[k])) is_deeper = true;
      else pending_.push_back(body[k]);
    }
    flush({});
    std::vector<nest>& nests = result_.parts.nests;
    if (!is_deeper || nests.size() > most_expanded_phases ||
        std::any_of(nests.begin(), nests.end() - 1, [&](const nest& n) { return reduces(c_, n); }))
      return std::nullopt;

    // Offsets and counts must fit the narrow variant.
    const expr room = minimum(context::target(intrinsic::target_scratch_bytes), integer(INT32_MAX));
    require(less_equal(rough_bytes_, convert(type::f64, room)));
    for (const nest& n : nests) require(has_narrow_volume(n.axes));
    return result_;
  }

private:
  void require(const expr& condition) { result_.parts.condition = both(result_.parts.condition, condition); }

  array* new_array(const std::string& name, const expr& bytes_of_item) {
    array* made = c_.kernel.symbols->new_array(name, ir::space::global);
    result_.starts.emplace_back(made, c_.derive(name + "_start", result_.scratch_bytes));
    result_.scratch_bytes =
        result_.starts.back().second + divide_up(volume(axes_) * bytes_of_item, part_alignment) * part_alignment;
    rough_bytes_ =
        rough_bytes_ + rough_volume(axes_) * convert(type::f64, bytes_of_item) + ir::real(part_alignment, type::f64);
    return made;
  }

  /// Gives the loop, or its independent part, a phase of its own.
  bool take_loop(const ir::counted_loop& loop, const variable_set& live) {
    if (!has_loop(loop.body) || escapes(loop.body) || !c_.estimate(loop.count)) return false;
    const auto before = std::pair(result_, rough_bytes_);
    const std::optional<fission> parts = split(loop, live);
    if (parts) {
      const auto saved = std::pair(pending_, kept_);
      if (!can_wait_for({{parts->head}})) flush(inputs_of({{loop}}, live));
      ir::counted_loop head = parts->head;
      head.body = with_inputs(sequence(pending_, head.body), {});
      simplify::remove_dead_code(head.body, {});
      const phases deeper = distribute(c_, {axes_, {{head}}});
      if (std::ranges::any_of(deeper.nests, [&](const nest& n) { return n.axes.size() > axes_.size(); })) {
        result_.parts.nests.insert(result_.parts.nests.end(), deeper.nests.begin(), deeper.nests.end());
        require(both(deeper.condition, parts->condition));
        append(pending_, parts->rest);
        return true;
      }
      std::tie(pending_, kept_) = saved;
    }
    std::tie(result_, rough_bytes_) = before;
    return false;
  }

  /// Whether the statements so far are definitions, which `next` can repeat for itself, and which may come after it.
  bool can_wait_for(const block& next) const {
    const variable_set changing = assigned_in(next);
    return only_assigns(pending_) && !reduces(c_, {{}, pending_}) && !intersects(assigned_in(pending_), changing) &&
           !intersects(inputs_of(pending_), changing) && !intersects(touched_in(pending_), written_in(next));
  }

  std::optional<fission> split(const ir::counted_loop& loop, const variable_set& live) {
    const block& body = loop.body;
    variable_set carried = inputs_of(body, live);
    carried.merge(variable_set(live));
    carried.merge(c_.accumulators());
    std::erase_if(carried, [assigned = assigned_in(body)](variable* v) { return !assigned.contains(v); });
    auto cut = std::ranges::find_if(body, [&](const stmt& s) {
      return intersects(carried, assigned_in({s})) || intersects(carried, inputs_of({s}));
    });
    if (cut == body.end()) return fission{loop};
    while (cut != body.begin() && !has_loop({cut[-1]}) && written_in({cut[-1]}).empty()) --cut;

    block head(body.begin(), cut), fetch;
    const block tail(cut, body.end());
    const expr apart = touches_apart(c_, loop.index, body);
    if (!has_loop(head) || has_loop(tail) || !apart) return std::nullopt;
    const block original = head;
    for (variable* v : inputs_of(tail)) {
      if (!assigns(original, v)) continue;
      expr value = value_after(original, v);
      if (!value) {
        // Neighbouring iterations of the nest read neighbouring values.
        array* all = new_array(v->name, maximum(c_.estimate(loop.count), integer(0)) * size_of(v->type));
        const expr place = use(loop.index) * volume(axes_) + item_;
        head.push_back(set_element(all, place, use(v)));
        value = element(v->type, all, place);
      }
      fetch.push_back(set(v, value));
    }
    return fission{{loop.index, loop.count, head}, {repeat(loop.index, loop.count, sequence(fetch, tail))}, apart};
  }

  /// How to get `v` again after `body` has run: by its definition, or from where the last statement has stored it.
  static expr value_after(const block& body, variable* v) {
    const variable_set changing = assigned_in(body);
    if (const auto* w = body.back().as<ir::store>();
        w && w->value->variable == v && !w->unaligned && !mentions_any(w->offset, changing) && !reads_memory(w->offset))
      return load(v->type, w->target, w->offset);
    for (const stmt& s : body)
      if (const auto* a = s.as<ir::assign>(); a && a->target == v && analysis::count_assignments(body).at(v) == 1)
        return mentions_any(a->value, changing) || reads_memory(a->value) ? nullptr : a->value;
    return nullptr;
  }

  /// `body`, reading what earlier phases have left. `live` matter after it.
  block with_inputs(block body, const variable_set& live) const {
    for (variable* v : inputs_of(body, live)) {
      const auto found = kept_.find(v);
      if (found == kept_.end()) continue;
      const expr value = element(v->type, found->second, item_);
      body = assigns(body, v) ? sequence(set(v, value), body) : substitute(std::move(body), v, value);
    }
    return body;
  }

  /// Makes a phase of the statements so far.
  void flush(variable_set live) {
    std::erase_if(live, [&](variable* v) { return !assigns(pending_, v); });
    block body = with_inputs(std::exchange(pending_, {}), live);
    for (variable* v : live) {
      if (!kept_.contains(v)) kept_[v] = new_array(v->name, integer(size_of(v->type)));
      body.push_back(set_element(kept_[v], item_, use(v)));
    }
    if (!written_in(body).empty() || reduces(c_, {{}, body})) result_.parts.nests.push_back({axes_, std::move(body)});
  }

  context& c_;
  std::vector<axis> axes_;
  expr item_ = integer(0), rough_bytes_ = ir::real(0, type::f64);
  expansion result_{.scratch_bytes = integer(0)};
  block pending_;
  std::map<variable*, array*, ir::by_id> kept_;
};

} // namespace

void expansion::place(const context& c, block& body) const {
  for (const auto& each : starts)
    redirect(body, each.first, c.scratch, [&](const expr& offset) { return each.second + offset; });
}

expr expansion::placed(const expr& condition) const {
  return rewrite(condition, [&](const expr& e) {
    const bool is_own = e->callee == intrinsic::to_integer &&
                        std::ranges::count(starts, e->operands[0]->array, &std::pair<array*, expr>::first) != 0;
    return is_own ? integer(0) : e;
  });
}

std::optional<expansion> expand(context& c, const nest& n) {
  bool takes_address = false;
  visit(n.body, [&](const expr& e) { takes_address = takes_address || e->op == op::address; });
  if (!is_rectangular(n) || takes_address || c.kernel.failure || escapes(n.body)) return std::nullopt;
  return expander(c, n).run(n.body);
}

} // namespace pcc::schedule
