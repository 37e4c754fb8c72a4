#include "parallelise/scan/scans.hpp"

#include "analysis/liveness.hpp"
#include "ir/internal_error.hpp"
#include "ir/updates.hpp"
#include "parallelise/reduce/normalise.hpp"
#include "parallelise/reduce/range_guards.hpp"
#include "parallelise/reduce/scalars.hpp"
#include "parallelise/scan/store_free.hpp"
#include "simplify/slice.hpp"

#include <cfloat>
#include <fmt/format.h>
#include <limits>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

/// Each takes a step of the launch.
constexpr std::size_t most_levels = 4;

/// Puts `v` itself in place of each fresh start in `slice`. Returns whether there was one.
bool hide_restarts(block& slice, variable* v, const running_state& running) {
  bool found = false;
  const std::function<expr(const expr&)> hidden = [&](const expr& e) {
    if (!running.is_read_by(e)) return found = true, convert(e->type, use(v));
    if (e->op == op::convert) return convert(e->type, hidden(e->operands[0]));
    if (e->op == op::select && !running.is_read_by(e->operands[0]))
      return select(e->operands[0], hidden(e->operands[1]), hidden(e->operands[2]));
    std::vector<expr> operands = e->operands;
    for (expr& each : operands)
      if (e->op != op::select && running.is_read_by(each)) each = hidden(each);
    return operands.empty() ? e : with_operands(e, std::move(operands));
  };
  for (stmt& s : slice) {
    if (auto* a = s.as<assign>(); a && running.is_place(use(a->target))) a->value = hidden(a->value);
    if (const auto* choice = s.as<branch>(); choice && running.is_read_by(choice->condition)) continue;
    for (block* inner : blocks_of(s)) found |= hide_restarts(*inner, v, running);
  }
  return found;
}

std::optional<scan_variable> match_scan(region& r, const block& body, variable* v, const variable_set& carried) {
  const auto sliced = v->type == type::f16 ? std::nullopt : slice_without_stores(*r.symbols, body, {v});
  if (!sliced) return std::nullopt;
  block slice = simplify::slice_for_values(sliced->code, {v});
  variable_set inputs;
  for (const variable* read : read_before_written(slice))
    if (const auto found = std::ranges::find(carried, read); found != carried.end() && read != v) inputs.insert(*found);

  const running_state running = running_state::of(derived_from({v}, slice));
  bool is_tested = false, may_trap = false;
  const speculation risks(r, slice);
  visit(slice, [&](const expr& e) {
    is_tested |= e->type == type::boolean && running.is_read_by(e);
    may_trap |= risks.may_trap(e);
  });
  if (is_tested && normalise_updates(r, slice, running, {v}, update_form::select)) return std::nullopt;
  const bool restarts = hide_restarts(slice, v, running_state::of(derived_from({v}, slice)));
  const auto how = match_fold(slice, v, {v});
  if (!how || (!how->operation && !restarts)) return std::nullopt;
  // A copy that starts from the identity evaluates what the serial loop skips once the result is settled.
  if (how->is_logical() && (v->type != type::boolean || (may_trap && how->operation != op::not_equal)))
    return std::nullopt;
  return scan_variable{*how, restarts, std::move(inputs)};
}

/// Taint tracking: keeps a flag beside each running variable, which is set once it owes nothing to the value with which
/// the run of iterations began.
class restart_tracker {
public:
  restart_tracker(symbols& names, block& body, variable* v) : names_(names) {
    for (variable* each : derived_from({v}, simplify::slice_for_values(body, {v})))
      flags_[each] = use(names.new_variable(each->name + "_restarted", type::boolean));
    track(body, boolean(true));
    for (const auto& [each, flag] : flags_)
      if (each != v) body.insert(body.begin(), {assign{flag->variable, boolean(false)}, body.front().where});
  }

  variable* flag_of(variable* v) const { return flags_.at(v)->variable; }

private:
  expr is_fresh(const expr& e) const {
    if (e->variable) return flags_.contains(e->variable) ? flags_.at(e->variable) : boolean(true);
    std::vector<expr> parts;
    for (const expr& operand : e->operands) parts.push_back(is_fresh(operand));
    if (e->op == op::select && constant_of(parts[0]) == 1) return select(e->operands[0], parts[1], parts[2]);
    expr all = boolean(true);
    for (const expr& part : parts) all = both(all, part);
    return all;
  }

  /// `control` is the flag of the conditions around `body`.
  void track(block& body, const expr& control) {
    block out;
    for (stmt& s : body) {
      const location where = s.where;
      const auto* choice = s.as<branch>();
      expr inside = control;
      if (const auto* a = s.as<assign>(); a && flags_.contains(a->target)) {
        out.push_back({assign{flag_of(a->target), both(control, is_fresh(a->value))}, where});
      } else if (choice && constant_of(is_fresh(choice->condition)) != 1) {
        inside = use(names_.new_variable("is_fresh", type::boolean, true));
        out.push_back({assign{inside->variable, both(control, is_fresh(choice->condition))}, where});
        // Not to be assigned is an outcome of the test too.
        for (variable* v : assigned_in({s}))
          if (flags_.contains(v)) out.push_back({assign{flag_of(v), both(inside, flags_.at(v))}, where});
      }
      for (block* inner : blocks_of(s)) track(*inner, inside);
      out.push_back(std::move(s));
    }
    body = std::move(out);
  }

  symbols& names_;
  value_map flags_;
};

expr scan_identity(const fold& how, type t) {
  if (const expr known = how.identity()) return known;
  if (!how.operation) return zero(t);
  if (how.is_logical()) return boolean(how.operation == op::logical_and);
  return how.skips_nan ? identity_of(*how.operation, t) : neutral(*how.operation, t);
}

/// A part of a product that has lost digits becomes a NaN, which the product's guard then sees.
expr unless_subnormal(const expr& part) {
  const expr least = real(part->type == type::f64 ? DBL_MIN : FLT_MIN, part->type);
  return select(less(call(part->type, intrinsic::fabs, {part}), least),
                real(std::numeric_limits<double>::quiet_NaN(), part->type), part);
}

class scan_builder {
public:
  scan_builder(region& r, parallel_loop& out, scalar_reductions reduced)
      : loop_{r, r.loop().body, out.start_values, std::move(reduced)}, out_(out) {
    out.kernel.ran_last = found_.add_flag("ran_last");
  }

  void add(variable* v, const scan_variable& scan) {
    region& r = loop_.region;
    out_.kernel.scan.resize(std::max(out_.kernel.scan.size(), scan.level + 1));
    scan_level& level = out_.kernel.scan[scan.level];
    // A scalar of its own, since each part of a launch gets another.
    const expr start = loop_.start_of(v), known = use(r.on_host(start, v->name));
    r.host.push_back({.target = r.symbols->new_variable(v->name + "_start", v->type), .value = known});
    const expr theirs = add_state(level, v, start, use(r.host.back().target), scan_identity(scan.how, v->type));
    const bool is_guarded = scan.how.is_real_product() && !r.has_directive;
    expr merged = scan.how.operation ? scan.how.apply(use(v), is_guarded ? unless_subnormal(theirs) : theirs) : use(v);
    if (scan.restarts) {
      variable* flag = restart_tracker(*r.symbols, loop_.body, v).flag_of(v);
      const expr has_restarted = add_state(level, flag, boolean(false), boolean(false), boolean(false));
      level.combine.push_back({assign{flag, either(use(flag), has_restarted)}, r.where});
      merged = select(has_restarted, theirs, merged);
      level.order = order::contiguous;
    }
    level.combine.push_back({assign{v, merged}, r.where});
    if (is_guarded) guard_product(loop_, {v});
    found_.explanation.push_back(
        !scan.how.operation
            ? fmt::format("'{}' is a scan, which hands on the last value that it was given", v->name)
            : fmt::format("'{}' is a {}scan of {}", v->name, scan.restarts ? "segmented " : "", scan.how.name()));
  }

  scalar_reductions finish() {
    for (stmt& s : found_.combine) s.where = loop_.region.where;
    return std::move(found_);
  }

private:
  /// Returns the value of the run that is being merged in.
  expr add_state(scan_level& level, variable* v, const expr& start, const expr& first, const expr& identity) {
    found_.add(v, start, first);
    expr theirs = found_.other(use(v));
    found_.combine.push_back({assign{v, select(found_.other(use(out_.kernel.ran_last)), theirs, use(v))}});
    level.state.push_back({v, identity, theirs->variable});
    return theirs;
  }

  reducing_loop loop_;
  scalar_reductions& found_ = loop_.found;
  parallel_loop& out_;
};

/// The scan of the lowest level that is neither `chosen` nor a plain reduction, or null.
variable* next_scan(const scan_map& scans, const variable_set& chosen, const block& body, const variable_set& carried) {
  variable* best = nullptr;
  for (const auto& [v, scan] : scans)
    if (!chosen.contains(v) && !match_fold(body, v, carried) && (!best || scan.level < scans.at(best).level)) best = v;
  return best;
}

} // namespace

scan_map find_scans(region& r, const block& body, const variable_set& carried) {
  // One of several fused loops must see the final values of those before it.
  if (r.is_fused || r.launch) return {};
  scan_map matched, scans;
  for (variable* v : carried)
    if (auto found = match_scan(r, body, v, carried)) matched.emplace(v, std::move(*found));
  for (std::size_t level = 0; level < most_levels; ++level) {
    const auto is_lower = [&](variable* input) { return scans.contains(input) && scans.at(input).level < level; };
    for (const auto& [v, scan] : matched)
      if (!scans.contains(v) && std::ranges::all_of(scan.inputs, is_lower))
        scans.emplace(v, scan).first->second.level = level;
  }
  return scans;
}

scalar_reductions reduce_or_scan(region& r, parallel_loop& out, const std::set<const variable*>& results) {
  block& body = r.loop().body;
  const block original = body;
  value_map starts = out.start_values;
  std::set<const variable*> reduced_results = results;
  std::optional<scan_map> scans;
  variable_set carried, chosen;
  const std::function<void(variable*)> choose = [&](variable* v) {
    chosen.insert(v);
    starts.erase(v);
    reduced_results.erase(v);
    std::ranges::for_each(scans->at(v).inputs, choose);
  };
  std::optional<scalar_reductions> reduced;
  while (!reduced) {
    try {
      reduced.emplace(reduce_variables(r, body, starts, reduced_results));
    } catch (const refusal&) {
      body = original;
      if (!scans) {
        for (const auto& entry : starts) carried.insert(entry.first);
        carried = carried_by(r, body, carried);
        scans = find_scans(r, body, carried);
      }
      variable* v = next_scan(*scans, chosen, body, carried);
      if (!v) throw;
      choose(v);
    }
  }
  if (chosen.empty()) return std::move(*reduced);

  auto slice = slice_without_stores(*r.symbols, body, {chosen.begin(), chosen.end()});
  PCC_ASSERT(slice.has_value());
  out.apart.merge(slice->apart);
  // Each step of the launch must count the same.
  if (std::ranges::any_of(chosen, [](const variable* v) { return !is_float(v->type); }))
    out.kernel.strict_fp |= depends_on_rounding(slice->code, false);
  body = std::move(slice->whole);
  scan_builder builder(r, out, std::move(*reduced));
  for (variable* v : chosen) builder.add(v, scans->at(v));
  return builder.finish();
}

} // namespace pcc::parallelise
