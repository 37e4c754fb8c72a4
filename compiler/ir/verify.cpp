#include "ir/verify.hpp"

#include "ir/print.hpp"
#include "ir/typing.hpp"

#include <algorithm>
#include <fmt/format.h>
#include <unordered_set>

namespace pcc::ir {
namespace {

using variable_pointers = std::unordered_set<const variable*>;

/// Who evaluates an expression.
enum class evaluator : std::uint8_t { kernel, host, plan };

bool may_call(intrinsic callee, evaluator by, stage reached) {
  switch (callee) {
  case intrinsic::external: return true;
  case intrinsic::sincos: return by == evaluator::kernel && reached >= stage::scheduled;
  case intrinsic::host_address:
  case intrinsic::text_address:
  case intrinsic::own_bytes: return reached < stage::resolved;
  case intrinsic::grid_global_id:
  case intrinsic::grid_local_id:
  case intrinsic::grid_group_id:
  case intrinsic::printed: return by == evaluator::kernel && reached < stage::outlined;
  case intrinsic::checked_index: return by == evaluator::kernel;
  // The front end drops what an error path computes from these.
  case intrinsic::call_result: return by == evaluator::host || reached < stage::isolated;
  default: break;
  }
  switch (facts_of(callee).kind) {
  case intrinsic_kind::math: return true;
  case intrinsic_kind::work_item: return by == evaluator::kernel && reached >= stage::scheduled;
  case intrinsic_kind::target: return by == evaluator::plan;
  case intrinsic_kind::host: return by != evaluator::kernel;
  default: return false;
  }
}

variable_pointers assigned_by(const block& body) {
  variable_pointers all;
  walk(body, [&](const stmt& s) {
    for (const variable* target : defined_by(s)) all.insert(target);
  });
  return all;
}

class verifier {
public:
  verifier(stage reached, const location& where) : stage_(reached), where_(where) {}

  /// Code can mix up the symbols of two owners only while there are functions.
  void allow_only(symbols& owner) {
    for (const variable& v : owner.variables()) owned_.insert(&v);
    for (const array& a : owner.arrays()) owned_.insert(&a);
  }

  /// What the code may read and not assign, and the global arrays that it may touch.
  variable_pointers arguments;
  std::unordered_set<const array*> globals;

  template <class... Parts> void require(bool holds, fmt::format_string<Parts...> rule, Parts&&... parts) const {
    if (!holds) throw broken_ir(where_, fmt::format(rule, std::forward<Parts>(parts)...));
  }

  void check_body(const block& body) {
    const location outer = where_;
    walk(body, [&](const stmt& s) {
      // Schedules assign the indices of the loops that they take apart.
      if (const auto* loop = s.as<counted_loop>(); loop && stage_ < stage::scheduled) indices_.insert(loop->index);
    });
    check(body);
    where_ = outer;
  }

  void check(const expr& e, evaluator by, bool is_argument = false) {
    require(e != nullptr, "an expression is missing");
    const bool hands_over = e->callee == intrinsic::external || e->callee == intrinsic::to_integer;
    for (const expr& operand : e->operands) check(operand, by, hands_over);
    if (const std::string error = type_error(*e); !error.empty()) require(false, "{}: {}", error, to_string(e));
    if (e->variable) check_use(e->variable);
    if (e->array) check(e->array);
    if (e->op == op::load) check_access(e->array);
    if (e->op == op::load || e->op == op::dereference)
      require(by == evaluator::kernel, "the host reads memory only through uniform loads");
    if (e->op == op::call)
      require(may_call(e->callee, by, stage_), "'{}' cannot be called here", facts_of(e->callee).name);
    const bool is_pointer = e->type == type::pointer || e->op == op::dereference;
    // Support code takes whole arrays.
    if (is_pointer && stage_ >= stage::resolved && !(is_argument && e->op == op::address))
      require(false, "pointers must have been resolved: {}", to_string(e));
  }

  /// `what` may use only the arguments.
  void check_invariant(const expr& e, evaluator by, std::string_view what) {
    check(e, by);
    visit(e, [&](const expr& part) {
      if (part->variable)
        require(arguments.contains(part->variable), "{} uses '{}', which is not known yet", what, part->variable->name);
    });
  }

  void check(const variable* v) const {
    require(v != nullptr, "a variable is missing");
    require(owned_.empty() || owned_.contains(v), "'{}' belongs to another loop or function", v->name);
  }

  void check(const array* a) const {
    require(owned_.empty() || owned_.contains(a), "'{}' belongs to another loop or function", a->name);
    require(a->space != space::constant || std::ssize(a->data) == a->bytes, "the table '{}' must have {} bytes of data",
            a->name, a->bytes);
    require((a->space != space::scratch && a->space != space::partials) || stage_ >= stage::scheduled,
            "only a step can use the launch's memory '{}'", a->name);
    require(a->space != space::global || globals.contains(a), "the global array '{}' is not an argument", a->name);
    require(!a->run_time_bytes || arguments.contains(a->run_time_bytes), "the size of '{}' is not an argument",
            a->name);
  }

private:
  void check(const block& body) {
    for (const stmt& s : body) {
      if (s.where.file) where_ = s.where;
      check_itself(s);
      const auto* loop = s.as<counted_loop>();
      const auto* inner = s.as<scope>();
      if (loop) open_loops_.insert(loop->index);
      if (inner) require(open_scopes_.insert(inner->label).second, "a scope has the label of one around it");
      for (const block* part : blocks_of(s)) check(*part);
      if (loop) open_loops_.erase(loop->index);
      if (inner) open_scopes_.erase(inner->label);
    }
  }

  void check_itself(const stmt& s) {
    for (const expr* e : exprs_of(s)) check(*e, evaluator::kernel);
    for (const variable* target : defined_by(s)) check_target(target, s);
    if (const std::string error = type_error(s); !error.empty()) require(false, "{}", error);
    if (const array* a = array_of(s)) {
      check(a);
      check_access(a);
    }
    if (const auto* jump = s.as<leave>())
      require(open_scopes_.contains(jump->label), "'leave' must be inside the scope that it names");
    if (const auto* loop = s.as<counted_loop>()) {
      require(loop->count != nullptr, "a loop needs a count");
      require(stage_ >= stage::scheduled || (!loop->first && !loop->step && loop->hint == loop_hint::none),
              "only a step's loops have a start, a step or a hint");
    }
    require(stage_ >= stage::scheduled || (!s.as<wide_load>() && !s.as<wide_store>()), "only a step has wide accesses");
    require(stage_ == stage::lowered || !s.as<function_call>(), "calls must have been inlined");
  }

  void check_target(const variable* target, const stmt& s) const {
    check(target);
    require(!arguments.contains(target), "'{}' is the host's, and cannot be assigned", target->name);
    require(!open_loops_.contains(target) && (s.as<counted_loop>() || !indices_.contains(target)),
            "the index '{}' cannot be assigned", target->name);
  }

  void check_use(const variable* v) const {
    check(v);
    require(!indices_.contains(v) || open_loops_.contains(v), "the index '{}' is used outside its loop", v->name);
  }

  void check_access(const array* a) const {
    require(stage_ >= stage::resolved, "'{}' is indexed before pointers are resolved", a->name);
  }

  stage stage_;
  location where_;
  std::unordered_set<const void*> owned_;
  variable_pointers indices_, open_loops_;
  std::unordered_set<int> open_scopes_;
};

void check_host_values(const region& r, verifier& v) {
  int roots = 0;
  for (const host_value& value : r.host) {
    v.check(value.target);
    const std::string what = fmt::format("the host value '{}'", value.target->name);
    v.require(value.root < std::ssize(r.roots), "{} is part of no root", what);
    if (value.kind == host_value::kind::root) v.require(value.root == roots++, "{} is not the next root", what);
    else v.check_invariant(value.value, evaluator::host, what);
    if (value.extent) v.check_invariant(value.extent, evaluator::host, what);
    v.require(value.kind != host_value::kind::computed || value.value->type == value.target->type,
              "{} has a value of another type", what);
    v.require(!value.current || value.kind == host_value::kind::loaded, "{} is no uniform load to assign", what);
    v.require(!value.container || v.arguments.contains(value.container), "{} is in no host value", what);
    v.require(v.arguments.insert(value.target).second, "{} is defined twice", what);
  }
  v.require(roots == std::ssize(r.roots), "a root has no host value");
}

void check_host_calls(const region& r) {
  // These keep their pointers: the host makes the calls.
  verifier v(stage::lowered, r.where);
  v.arguments.insert(r.failure.begin(), r.failure.end());
  for (const auto* paths : {&r.error_paths, &r.recorded_paths})
    for (const std::vector<host_call>& path : *paths)
      for (const host_call& made : path)
        for (const expr& argument : made.arguments) v.check_invariant(argument, evaluator::host, "a deferred call");
}

verifier verifier_for(const kernel& k, stage reached) {
  verifier v(reached, k.where);
  v.arguments.insert(k.scalars.begin(), k.scalars.end());
  v.globals.insert(k.arrays.begin(), k.arrays.end());
  return v;
}

void check_collapsed_loops(const kernel& k, const counted_loop& marked, verifier& v) {
  v.check_body({{marked, k.where}});
  v.require(marked.count->variable == k.scalars[1], "the marked loop must count up to the kernel's second scalar");
  const counted_loop* loop = &marked;
  for (int level = 1; level < k.collapsed_loops; ++level) {
    loop = loop->body.size() == 1 ? loop->body[0].as<counted_loop>() : nullptr;
    v.require(loop && loop->bound, "the collapsed loops must be perfectly nested, and have bounds");
    v.check_invariant(loop->bound, evaluator::kernel, "the bound of a collapsed loop");
  }
}

void check_accumulators(const kernel& k, verifier& v) {
  variable_pointers state;
  for (const accumulator& a : k.accumulators) {
    v.check(a.value);
    v.check(a.other);
    const std::string what = fmt::format("the accumulator '{}'", a.value->name);
    v.check_invariant(a.identity, evaluator::kernel, what);
    v.require(a.identity->type == a.value->type && a.other->type == a.value->type, "{} must have one type", what);
    v.require(state.insert(a.value).second && state.insert(a.other).second && !v.arguments.contains(a.value),
              "{} must have variables of its own", what);
    v.require(!mentions(k.loop.body, a.other), "only 'combine' can use the other value of {}", what);
  }
  v.require(!k.failure || state.contains(k.failure), "a kernel's failure must be an accumulator");
  v.require(k.scan.empty() || (state.contains(k.ran_last) && k.collapsed_loops == 1),
            "a scan has one loop, and an accumulator that tells which copy ran last");
  for (const scan_level& level : k.scan) v.check_body(level.combine);
  v.check_body(k.combine);
  state.merge(assigned_by(k.combine));
  visit(k.combine, [&](const expr& e) {
    if (e->variable)
      v.require(state.contains(e->variable) || v.arguments.contains(e->variable),
                "'combine' uses '{}', which is neither an accumulator nor a scalar", e->variable->name);
    v.require(!e->array || e->array->space != space::global, "'combine' cannot read global memory");
  });
}

} // namespace

std::string_view name_of(stage s) {
  constexpr std::array names{"lowered", "inlined", "resolved", "counted", "isolated", "outlined", "scheduled"};
  return names.at(static_cast<std::size_t>(s));
}

void verify(const function& f) {
  verifier v(stage::lowered, f.where);
  v.allow_only(*f.symbols);
  for (const variable* parameter : f.parameters) v.check(parameter);
  v.require(variable_pointers(f.parameters.begin(), f.parameters.end()).size() == f.parameters.size(),
            "the parameters of '{}' must differ", f.name);
  if (f.result) v.check(f.result);
  v.check_body(f.body);
  walk(f.body, [&](const stmt& s) {
    const int inside = s.as<function_call>() ? s.as<function_call>()->callee->sites : 0;
    v.require(s.where.site + inside <= f.sites, "'{}' has more sites than it says", f.name);
  });
}

void verify(const region& r, stage reached) {
  verifier v(reached, r.where);
  if (reached == stage::lowered) v.allow_only(*r.symbols);
  check_host_values(r, v);
  check_host_calls(r);
  for (const region::global& each : r.globals) {
    v.require(each.array->space == space::global && v.globals.insert(each.array).second,
              "'{}' must be global, and be listed once", each.array->name);
    v.require(!each.address || v.arguments.contains(each.address), "the address of '{}' must be a host value",
              each.array->name);
  }
  for (const region::tracked_array& each : r.tracked) v.check_invariant(each.start, evaluator::host, "a tracked array");
  v.require(!r.output || v.arguments.contains(r.output), "the output must be a host value");
  const auto is_marked = [&](const stmt& s) { return s.as<counted_loop>() && s.as<counted_loop>()->index == r.index; };
  v.require(reached < stage::counted || std::ranges::count_if(r.body, is_marked) == 1,
            "the marked loop must have a count, and be one of the region's own statements");
  v.require(reached < stage::isolated || r.body.size() == 1, "the marked loop must be the region's only statement");
  v.check_body(r.body);
  for (const function* f : functions_called(r.body)) verify(*f);
}

void verify(const kernel& k) {
  verifier v = verifier_for(k, stage::outlined);
  for (const variable* scalar : k.scalars) {
    v.check(scalar);
    v.require(scalar->type != type::pointer, "the scalar '{}' cannot be a pointer", scalar->name);
  }
  v.require(k.scalars.size() >= 2 && k.scalars[0]->type == type::i64 && k.scalars[1]->type == type::i64,
            "a kernel's first two scalars are i64: the first iteration and the end");
  v.require(v.arguments.size() == k.scalars.size() && v.globals.size() == k.arrays.size(),
            "a kernel's arguments must differ");
  for (const array* a : k.arrays) v.require(a->space == space::global, "the argument '{}' must be global", a->name);
  for (const array* a : {k.rows, k.output})
    if (a) v.check(a);
  check_collapsed_loops(k, k.loop, v);
  v.require((k.rows != nullptr) == (k.direct_loop.index != nullptr), "rows and a direct loop come together");
  if (k.rows) check_collapsed_loops(k, k.direct_loop, v);
  check_accumulators(k, v);
  if (k.counter.first) v.check_invariant(k.counter.first, evaluator::kernel, "the counter's first value");
  if (!k.grid) return;
  v.require(k.grid->rank >= 1 && k.grid->rank <= std::min(3, k.collapsed_loops),
            "a grid has a loop for each dimension");
  for (const expr& size : k.grid->local_size) v.check_invariant(size, evaluator::kernel, "the size of a group");
  for (const expr& value : grid_values(k)) v.require(value != nullptr, "a value of the grid is missing");
}

void verify_arguments(const region& r, const kernel& k) {
  verify(r, stage::isolated);
  const verifier v = verifier_for(k, stage::outlined);
  variable_pointers on_host;
  for (const host_value& value : r.host) on_host.insert(value.target);
  for (std::size_t n = 2; n < k.scalars.size(); ++n)
    v.require(on_host.contains(k.scalars[n]), "the host has no value for the scalar '{}'", k.scalars[n]->name);
  visit(k.loop.body, [&](const expr& e) {
    if (on_host.contains(e->variable))
      v.require(v.arguments.contains(e->variable), "the host value '{}' is not an argument", e->variable->name);
  });
}

void verify_step(const kernel& k, const block& body) {
  verifier v = verifier_for(k, stage::scheduled);
  v.check_body(body);
  // The program itself may copy a variable that it never set.
  variable_pointers known = assigned_by(body), set_by_kernel = assigned_by({{k.loop}});
  for (const accumulator& a : k.accumulators) set_by_kernel.insert(a.value);
  visit(k.loop.body, [&](const expr& e) {
    if (e->variable && !set_by_kernel.contains(e->variable)) known.insert(e->variable);
  });
  visit(body, [&](const expr& e) {
    if (e->variable)
      v.require(known.contains(e->variable) || v.arguments.contains(e->variable), "nothing gives '{}' a value",
                e->variable->name);
  });
}

void verify_plan_value(const kernel& k, const expr& value, type wanted,
                       const std::function<bool(variable*)>& is_constant) {
  verifier v = verifier_for(k, stage::outlined);
  v.check(value, evaluator::plan);
  v.require(value->type == wanted, "a value of the plan must be {}, not {}", name_of(wanted), name_of(value->type));
  visit(value, [&](const expr& e) {
    if (e->variable) v.require(is_constant(e->variable), "the plan uses '{}', which varies", e->variable->name);
  });
}

stage stage_of(const region& r) {
  if (!functions_called(r.body).empty()) return stage::lowered;
  bool has_pointers = std::ranges::any_of(r.host, [](const host_value& v) { return v.target->type == type::pointer; });
  visit(r.body, [&](const expr& e) { has_pointers |= e->type == type::pointer; });
  return has_pointers ? stage::inlined : stage::resolved;
}

} // namespace pcc::ir
