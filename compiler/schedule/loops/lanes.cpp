#include "schedule/loops/lanes.hpp"

#include <ranges>
#include <utility>

namespace pcc::schedule {
namespace {

class lockstep {
public:
  lockstep(const context& c, lanes& group, const block& body, const lane_rules& rules)
      : group_(&group), rules_(&rules), written_(written_in(body)), varying_(c.accumulators()) {
    varying_.merge(group.kept());
    for (const lane_axis& a : group.axes()) varying_.insert(a.index);
    for (std::size_t known = 0; known != varying_.size();) {
      known = varying_.size();
      find_varying(body);
    }
  }

  /// Wraps each run of statements that the lanes do in turn in a scope with this label.
  static constexpr int run_label = -1;

  block cut_into_runs(const block& body) {
    block out, pending;
    const auto flush = [&] {
      if (pending.empty()) return;
      block run;
      const auto end_run = [&] {
        if (!run.empty()) out.push_back({ir::scope{run_label, std::exchange(run, {})}});
      };
      for (stmt& s : rules_->prepare(std::exchange(pending, {}), varying_)) {
        if (auto whole = rules_->at_once(s)) {
          end_run();
          append(out, std::move(*whole));
        } else {
          run.push_back(std::move(s));
        }
      }
      end_run();
    };
    for (stmt s : body) {
      if (!is_shared(s)) {
        pending.push_back(std::move(s));
        continue;
      }
      if (!can_go_first(s, pending)) flush();
      for (block* inner : blocks_of(s)) *inner = cut_into_runs(*inner);
      out.push_back(std::move(s));
    }
    flush();
    return out;
  }

private:
  bool is_uniform(const expr& e) const { return !mentions_any(e, varying_) && !reads_any(e, written_); }

  /// Whether all lanes can do `s` as one.
  bool is_shared(const stmt& s) const {
    if (const auto* a = s.as<ir::assign>()) return !varying_.contains(a->target) && is_uniform(a->value);
    const auto* loop = s.as<ir::counted_loop>();
    if (loop ? varying_.contains(loop->index) : !s.as<ir::branch>()) return false;
    return std::ranges::all_of(exprs_of(s), [&](const expr* e) { return is_uniform(*e); }) && !ir::escapes({s});
  }

  static bool can_go_first(const stmt& s, const block& earlier) {
    const auto* a = s.as<ir::assign>();
    return a && !mentions(earlier, a->target);
  }

  void find_varying(const block& body) {
    for (const stmt& s : body) {
      if (!is_shared(s)) varying_.merge(assigned_in({s}));
      else
        for (const block* inner : blocks_of(s)) find_varying(*inner);
    }
  }

  lanes* group_;
  const lane_rules* rules_;
  array_set written_;
  variable_set varying_;
};

const block* run_of(const stmt& s) {
  const auto* inner = s.as<ir::scope>();
  return inner && inner->label == lockstep::run_label ? &inner->body : nullptr;
}

} // namespace

int lanes::size() const {
  int product = 1;
  for (const lane_axis& a : axes_) product *= a.capacity;
  return product;
}

array* lanes::keep(variable* v) {
  array*& values = kept_[v];
  if (!values) values = context_->new_array(v->name + "_lanes", ir::space::thread, v->type, size());
  return values;
}

variable_set lanes::kept() const {
  const auto keys = std::views::keys(kept_);
  return {keys.begin(), keys.end()};
}

lanes lanes::with_axes(std::vector<lane_axis> axes) const {
  lanes other = *this;
  other.axes_ = std::move(axes);
  return other;
}

expr lanes::number() const {
  expr position = integer(0);
  for (const lane_axis& a : axes_) position = position * a.capacity + use(a.lane);
  return position;
}

expr lanes::in_lane(expr e, int number) const {
  for (const lane_axis& a : std::views::reverse(axes_)) {
    e = ir::substitute(e, a.index, ir::substitute(a.value, a.lane, integer(number % a.capacity)));
    number /= a.capacity;
  }
  return e;
}

block lanes::for_each(block body) const {
  if (body.empty()) return {};
  const variable_set assigned = assigned_in(body), inputs = inputs_of(body, assigned);
  block before, after;
  for (const auto& [v, values] : kept_) {
    if (inputs.contains(v)) before.push_back(set(v, element(v->type, values, number())));
    if (assigned.contains(v)) after.push_back(set_element(values, number(), use(v)));
  }
  body = sequence(std::move(before), std::move(body), std::move(after));
  for (const lane_axis& a : std::views::reverse(axes_))
    body = {
        repeat(a.lane, a.count ? a.count : integer(a.capacity), substitute(std::move(body), a.index, a.value), a.hint)};
  return body;
}

std::optional<block> in_lockstep(const context& c, lanes& group, const block& body, const lane_rules& rules) {
  block out = lockstep(c, group, body, rules).cut_into_runs(body);

  variable_set shared = c.accumulators(), assigned, inputs;
  std::erase_if(shared, [&](variable* v) { return group.keeps(v); });
  int runs_that_reduce = 0, those_outside_loops = 0;
  const auto reduces = [&](const block* run) {
    return run && (intersects(shared, assigned_in(*run)) || intersects(shared, inputs_of(*run)));
  };
  for (const stmt& s : out) those_outside_loops += reduces(run_of(s)) ? 1 : 0;
  walk(out, [&](const stmt& s) {
    if (const block* run = run_of(s)) {
      runs_that_reduce += reduces(run) ? 1 : 0;
      assigned.merge(assigned_in(*run));
      inputs.merge(inputs_of(*run));
    }
  });
  if (runs_that_reduce > std::min(those_outside_loops, 1)) return std::nullopt;

  for (variable* v : assigned)
    if (inputs.contains(v) && !shared.contains(v)) group.keep(v);
  replace_statements(out, [&](stmt& s, block& to) {
    if (const block* run = run_of(s)) append(to, group.for_each(*run));
    else to.push_back(std::move(s));
  });
  return out;
}

} // namespace pcc::schedule
