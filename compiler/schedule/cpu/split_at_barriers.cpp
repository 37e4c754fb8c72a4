// A work-group on one thread: what lies between two barriers becomes a loop over the work-items.
#include "schedule/cpu/schedules.hpp"
#include "schedule/cpu/vector_math.hpp"
#include "schedule/loops/converge.hpp"
#include "schedule/loops/lanes.hpp"
#include "schedule/loops/private_arrays.hpp"

namespace pcc::schedule {
namespace {

/// Marks the scopes around what each work-item does for itself.
constexpr int own_label = -2;
constexpr int most_lanes = 64;

block* own_part(stmt& s) {
  auto* inner = s.as<ir::scope>();
  return inner && inner->label == own_label ? &inner->body : nullptr;
}

/// Leaves outside the marked scopes what the group does once.
block mark_own_parts(const block& body, const variable_set& varying) {
  block out, pending;
  const auto flush = [&] {
    if (!pending.empty()) out.push_back({ir::scope{own_label, std::exchange(pending, {})}});
  };
  for (stmt s : body) {
    if (synchronises(s) || escapes(s)) {
      flush();
      for (block* inner : blocks_of(s)) *inner = mark_own_parts(*inner, varying);
      out.push_back(std::move(s));
      continue;
    }
    const variable_set assigned = assigned_in({s});
    if (assigned.empty() || intersects(assigned, varying)) {
      pending.push_back(std::move(s));
      continue;
    }
    if (!touched_in({s}).empty() || intersects(assigned, inputs_of(pending))) flush();
    out.push_back(std::move(s));
  }
  flush();
  return out;
}

class splitter {
public:
  splitter(context& c, const work_groups& w) : context_(&c), groups_(&w), item_(number_in_group(w)) {}

  void run(bool vectorise) {
    const converged whole = converge(*context_, *groups_, item_, true);
    result.body = mark_own_parts(whole.body, whole.varying);
    for (array* each : touched_in(result.body))
      if (each->space == ir::space::thread) give_each_its_own(each);
    find_kept_variables();
    replace_statements(result.body, [&](stmt& s, block& out) {
      if (const block* own = own_part(s)) append(out, for_each_item(with_kept_variables(*own), vectorise));
      else out.push_back(std::move(s));
    });
  }

  serial_group result;

private:
  void give_each_its_own(array* each) {
    const expr bytes = divide_up(each->run_time_bytes ? use(each->run_time_bytes) : integer(each->bytes), 16) * 16;
    redirect(result.body, each, each, [&](const expr& offset) { return item_ * bytes + offset; });
    result.arrays.push_back({each, groups_->items * bytes});
  }

  /// Those whose values pass from one loop to another.
  void find_kept_variables() {
    variable_set assigned, inputs;
    walk(result.body, [&](stmt& s) {
      if (const block* own = own_part(s)) {
        assigned.merge(assigned_in(*own));
        inputs.merge(inputs_of(*own));
      }
    });
    for (variable* v : assigned) {
      if (!inputs.contains(v)) continue;
      kept_[v] = context_->new_array(v->name + "_items", ir::space::scratch, v->type, 0);
      result.arrays.push_back({kept_[v], groups_->items * size_of(v->type)});
    }
  }

  block with_kept_variables(const block& own) const {
    const variable_set assigned = assigned_in(own), inputs = inputs_of(own, assigned);
    block before, after;
    for (const auto& [v, values] : kept_) {
      if (inputs.contains(v)) before.push_back(set(v, element(v->type, values, item_)));
      if (assigned.contains(v)) after.push_back(set_element(values, item_, use(v)));
    }
    return sequence(std::move(before), own, std::move(after));
  }

  block for_each_item(block own, bool vectorise) const {
    const auto& [axes, id, size, items, body] = *groups_;
    const loop_hint hint = vectorise && !has_atomics(own) ? loop_hint::vectorise : loop_hint::none;
    block row;
    if (vectorise && (has_loop(own) || has_vector_math(*context_, own))) {
      variable *first = context_->new_index("first"), *used = context_->new_index("lanes");
      variable* lane = context_->new_index("lane");
      lanes group(*context_, {{id[0], lane, use(first) + use(lane), most_lanes, use(used), hint}});
      row = {range(first, integer(0), size[0], integer(most_lanes),
                   sequence(set(used, minimum(size[0] - use(first), integer(most_lanes))),
                            in_lockstep(*context_, group, own, vector_math(*context_, group)).value()))};
    } else {
      row = {repeat(id[0], size[0], std::move(own), hint)};
    }
    return {repeat(id[2], size[2], {repeat(id[1], size[1], std::move(row))})};
  }

  context* context_;
  const work_groups* groups_;
  expr item_;
  std::map<variable*, array*, ir::by_id> kept_;
};

} // namespace

serial_group split_at_barriers(context& c, const work_groups& w, bool vectorise) {
  splitter pass(c, w);
  pass.run(vectorise);
  return std::move(pass.result);
}

} // namespace pcc::schedule
