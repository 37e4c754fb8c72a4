#include "emit/checked_variant.hpp"

#include "emit/bytecode/assembler.hpp"
#include "emit/entries.hpp"
#include "ir/updates.hpp"
#include "schedule/cpu/schedules.hpp"
#include "schedule/loops/exchange.hpp"
#include "schedule/loops/private_arrays.hpp"
#include "schedule/loops/work_groups.hpp"

#include <fmt/format.h>
#include <pcc/checked.h>

namespace pcc::emit {
namespace {

using namespace schedule;

constexpr std::int64_t most_private_bytes = 64 << 10;
constexpr std::size_t most_compiled_sites = 16;
constexpr int most_compiled_operations = 400;
constexpr int first_flag_kind = 6;

class check_writer {
public:
  explicit check_writer(context& c)
      : context_(c), kernel_(c.kernel), shared_(kernel_.arrays), done_(kernel_.symbols->new_label()) {}

  checked_code write(const std::string& name, bool is_needed) {
    walk(kernel_.loop.body, [&](const stmt& s) {
      orders_ |= s.as<ir::barrier>() && s.as<ir::barrier>()->role == ir::barrier::role::fence;
    });
    block loop = kernel_.grid && kernel_.grid->cooperates ? groups() : iterations();
    const ir::kernel::counter_facts& counter = kernel_.counter;
    const expr first = counter.step != 0 ? counter.first : integer(0);
    const expr start = ir::call_external(type::i64, "start_check", {first, scratch_bytes_});
    block body = context_.with_derived(
        sequence(set(scratch_, start), start_accumulators(context_), stmt{ir::scope{done_, std::move(loop)}}));
    rewrite(body, [](const expr& e) { return e->callee == intrinsic::groups_x ? integer(1, e->type) : e; });

    const bool is_short =
        sites_.size() <= most_compiled_sites && operations_in(kernel_.loop.body) <= most_compiled_operations;
    checked_code out{{std::move(sites_), counter.name, counter.step}};
    if (is_needed && is_short)
      return out.function = own_name(name), out.text = compiled(out.function, std::move(body)), out;
    out.table.program = assembled(body);
    return out;
  }

private:
  bytecode::program assembled(const block& body) const {
    assembler code(static_cast<int>(kernel_.scalars.size()));
    for (reg input = 0; const variable* v : kernel_.scalars) code.bind(v, code.from_slot(v->type, input++));
    code.bind(context_.scratch, code.value_of(use(scratch_)));
    code.add(body);
    return code.finish();
  }

  /// The calls go to the functions of <pcc/checked.h>.
  std::string compiled(const std::string& name, block body) const {
    printer p(host_dialect());
    const expr run = p.verbatim("run"), windows = p.verbatim("windows");
    rewrite(body, [&](const expr& e) {
      if (e->callee != intrinsic::external) return e;
      std::vector<expr> arguments = e->operands;
      if (e->name == "checked_load" || e->name == "checked_store") {
        const type moved = e->name == "checked_load" ? e->type : arguments.back()->type;
        arguments.insert(arguments.begin(), windows);
        return ir::call_external(e->type, fmt::format("pcc_{}_{}", e->name, name_of(moved)), arguments);
      }
      const auto service = std::ranges::find(bytecode::service_names, e->name) - bytecode::service_names.begin();
      while (arguments.size() < PCC_SERVICE_ARGUMENTS) arguments.push_back(integer(0));
      arguments.insert(arguments.begin(), {run, integer(service)});
      return ir::call_external(e->type, e->name == "check_offset" ? "pcc_check_offset" : "pcc_serve", arguments);
    });
    p.declare(context_.scratch, fmt::format("((void*){})", p.declare(scratch_)));
    const std::string scalars = unpack_scalars(p, kernel_, body, "scalars");
    return fmt::format("PCC_BASELINE(\"off\") static void {}(const pcc_slot* scalars, pcc_checked_run* run, "
                       "const pcc_window* windows) {{\n  pcc_i64 {};\n{}{}}}\n",
                       name, p.name(scratch_), scalars, p.print(body));
  }

  stmt call(std::string function, std::vector<expr> arguments, const ir::location& where = {}) const {
    return {ir::assign{unused_, ir::call_external(type::i64, std::move(function), std::move(arguments))}, where};
  }

  block iterations() {
    who_ = kernel_.grid ? kernel_.identity : use(kernel_.loop.index);
    block body{repeat(kernel_.loop.index, use(kernel_.scalars[1]), kernel_.loop.body)};
    if (kernel_.failure)
      append(body[0].as<ir::counted_loop>()->body,
             when(not_equal(use(kernel_.failure), integer(0)), {{ir::leave{done_}}}));
    check_own_arrays(body);
    check_shared_arrays(body);
    scratch_bytes_ = move_to_scratch(context_, body, most_private_bytes, integer(0));
    return body;
  }

  block groups() {
    work_groups w = groups_of(context_, nest_of(context_, kernel_.loop, kernel_.collapsed_loops));
    who_ = number_in_group(w);
    check_own_arrays(w.body);
    replace_statements(w.body, [&](stmt& s, block& out) {
      const auto* wait = s.as<ir::barrier>();
      if (s.as<ir::shuffle>() || (wait && wait->role == ir::barrier::role::user)) out.push_back(call("arrive", {who_}));
      if (s.as<ir::shuffle>()) out.push_back({ir::barrier{}, s.where});
      out.push_back(std::move(s));
    });
    serial_group group = split_at_barriers(context_, w, false);

    block start;
    for (const auto& each : kernel_.grid->local_arrays) {
      if (each.array == kernel_.grid->sub_group_slots) {
        group.arrays.push_back(each);
        continue;
      }
      start.push_back(call("size_local_array", {integer(std::ssize(shared_)), each.bytes}));
      shared_.push_back(each.array);
    }
    check_shared_arrays(group.body);
    block body = sequence(call("start_group", {}), std::move(group.body));
    for (std::size_t k = w.axes.size(); k-- > 0;) body = {repeat(w.axes[k].index, w.axes[k].extent, std::move(body))};
    scratch_bytes_ = pack_arrays(context_, body, group.arrays, context_.scratch, integer(0));
    return sequence(std::move(start), std::move(body));
  }

  int number_of(const array* a) const {
    const auto found = std::ranges::find(shared_, a);
    return found == shared_.end() ? -1 : static_cast<int>(found - shared_.begin());
  }

  expr add_site(ir::location where, const ir::touch& t, int flags, int kind = 0) {
    if (!where.file) where = kernel_.where;
    const int size = size_of(t.type);
    sites_.push_back({.file = *where.file,
                      .line = where.line,
                      .name = t.array ? t.array->name : "",
                      .array = number_of(t.array),
                      .size = size,
                      .alignment = t.array && !t.unaligned ? size : 1,
                      .element = t.array && t.array->element != 0 ? t.array->element : size,
                      .flags = flags,
                      .kind = kind});
    return integer(std::ssize(sites_) - 1);
  }

  expr checked_offset(const expr& site, const expr& offset, int size, const expr& bytes) const {
    return ir::call_external(type::i64, "check_offset", {site, offset, integer(size), bytes, who_});
  }

  /// Private arrays, tables and rows have only their bounds to keep.
  void check_own_arrays(block& body) {
    const auto checked = [&](const ir::touch& t, const ir::location& where) {
      if (t.array->space < ir::space::thread) return t.offset;
      const expr bytes = t.array->run_time_bytes ? use(t.array->run_time_bytes)
                                                 : integer(std::max(t.array->bytes, std::ssize(t.array->data)));
      const auto known = constant_of(t.offset);
      if (known && *known >= 0 && *known + size_of(t.type) <= constant_of(bytes)) return t.offset;
      return checked_offset(add_site(where, t, 0), t.offset, size_of(t.type), bytes);
    };
    rewrite(body, [&](const expr& e) {
      if (e->callee == ir::intrinsic::checked_index) {
        array* row = kernel_.symbols->new_array(e->name, ir::space::thread);
        return checked_offset(add_site(e->where, {row}, 0), e->operands[0], 1, e->operands[1]);
      }
      return e->op == op::load ? with_operands(e, {checked({e->array, e->operands[0], e->type}, e->where)}) : e;
    });
    walk(body, [&](stmt& s) {
      if (auto* w = s.as<ir::store>()) w->offset = checked({w->target, w->offset, w->value->type}, s.where);
    });
  }

  expr checked_load(const ir::touch& t, const expr& site) const {
    return ir::call_external(t.type, "checked_load", {site, t.offset, who_});
  }

  stmt checked_store(const expr& site, const expr& offset, const expr& value, const ir::location& where) const {
    return call("checked_store", {site, offset, who_, value}, where);
  }

  /// The program orders its own atomic operations. Those on bits may well touch different ones.
  static int kind_of(const ir::atomic_update& u) {
    if (u.by_user) return 0;
    switch (u.operation) {
    case op::add: return 1;
    case op::multiply: return 2;
    case op::minimum: return 3;
    case op::maximum: return 4;
    default: return first_flag_kind - 1;
    }
  }

  /// `if (!seen[k]) seen[k] = 1` ends the same in any order, so it counts as one atomic operation.
  void check_flag(ir::branch& choice) {
    const auto is_fixed = [&](const expr& value) {
      return !ir::any_of(value, [&](const expr& e) {
        return e->array != nullptr || (e->variable && std::ranges::count(kernel_.scalars, e->variable) == 0);
      });
    };
    const auto sets_result = [&](const stmt& s) {
      const auto* a = s.as<ir::assign>();
      return a && is_fixed(a->value) && !mentions(kernel_.loop.body, a->target);
    };
    const auto only = std::ranges::find_if_not(choice.then, sets_result);
    if (!choice.otherwise.empty() || only == choice.then.end() ||
        !std::all_of(only + 1, choice.then.end(), sets_result))
      return;
    const auto* w = only->as<ir::store>();
    if (!w || number_of(w->target) < 0 || w->target == kernel_.output || !is_fixed(w->value)) return;
    const expr element = ir::load(w->value->type, w->target, w->offset);
    if (!ir::any_of(choice.condition, [&](const expr& e) { return same(e, element); })) return;
    const int kind =
        flag_kinds_.try_emplace(w->value, first_flag_kind + static_cast<int>(flag_kinds_.size())).first->second;
    const ir::touch place{w->target, w->offset, w->value->type, true, false, w->unaligned};
    const expr site = add_site(only->where, place, table::site::atomic | table::site::writes, kind);
    choice.condition =
        rewrite(choice.condition, [&](const expr& e) { return same(e, element) ? checked_load(place, site) : e; });
    *only = checked_store(site, w->offset, w->value, only->where);
  }

  block checked_update(const ir::atomic_update& u, const ir::location& where) {
    // Nothing is printed, and the real launch takes the first error path.
    if (u.target == kernel_.output)
      return u.operation == op::maximum ? block{{ir::leave{done_}}} : block{set(u.result, integer(INT32_MAX))};
    const int flags = table::site::atomic | table::site::writes | (orders_ ? table::site::orders : 0);
    const type t = u.value->type;
    variable *offset = context_.new_variable("offset", type::i64),
             *old = u.result ? u.result : context_.new_variable("old", t);
    const ir::touch place{u.target, use(offset), t};
    const expr site = add_site(where, place, flags, kind_of(u));
    return {set(offset, u.offset), set(old, checked_load(place, site)),
            checked_store(site, use(offset), updated(u, use(old)), where)};
  }

  void check_shared_arrays(block& body) {
    walk(body, [&](stmt& s) {
      if (auto* choice = s.as<ir::branch>()) check_flag(*choice);
    });
    rewrite(body, [&](const expr& e) {
      if (e->op != op::load || number_of(e->array) < 0) return e;
      const ir::touch read{e->array, e->operands[0], e->type, false, false, e->unaligned};
      return checked_load(read, add_site(e->where, read, 0));
    });
    replace_statements(body, [&](stmt& s, block& out) {
      const auto* w = s.as<ir::store>();
      if (const auto* wait = s.as<ir::barrier>()) {
        const int flags = wait->role == ir::barrier::role::user ? 0 : table::site::shuffles;
        if (s.where.file && wait->role != ir::barrier::role::fence)
          out.push_back(call("pass_barrier", {add_site(s.where, {}, flags)}, s.where));
      } else if (const auto* u = s.as<ir::atomic_update>()) {
        append(out, checked_update(*u, s.where));
      } else if (!w || number_of(w->target) < 0) {
        out.push_back(std::move(s));
      } else if (w->target != kernel_.output) {
        const ir::touch write{w->target, w->offset, w->value->type, true, false, w->unaligned};
        out.push_back(checked_store(add_site(s.where, write, table::site::writes), w->offset, w->value, s.where));
      }
    });
  }

  context& context_;
  const ir::kernel& kernel_;
  std::vector<array*> shared_; ///< the kernel's arrays, then its local ones
  expr who_, scratch_bytes_;
  variable* unused_ = context_.new_variable("unused", type::i64);
  variable* scratch_ = context_.new_variable("scratch", type::i64); ///< the address of that array
  int done_;
  bool orders_ = false;
  std::map<expr, int, ir::expr_order> flag_kinds_; ///< by the value that is stored
  std::vector<table::site> sites_;
};

} // namespace

checked_code checked_variant_of(schedule::context& c, const std::string& name, bool is_needed) {
  return check_writer(c).write(name, is_needed);
}

} // namespace pcc::emit
