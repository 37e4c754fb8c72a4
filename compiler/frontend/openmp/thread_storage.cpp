#include "frontend/openmp/thread_storage.hpp"

#include "frontend/source/variable_uses.hpp"

namespace pcc::frontend {
namespace {

/// What a kernel does with some memory. The later kinds ask more of it.
enum class use : std::uint8_t { none, scratch, partial_result, read, written };

/// Adds the roots from which the host computes `e`.
void find_roots(const ir::expr& e, const ir::region& region, std::set<int>& roots) {
  ir::visit(e, [&](const ir::expr& part) {
    const ir::host_value* value = part->variable ? region.find_host(part->variable) : nullptr;
    if (value && value->kind == ir::host_value::kind::root) roots.insert(value->root);
    else if (value) find_roots(value->value, region, roots);
  });
}

class storage_checker {
public:
  storage_checker(const loop_construct& construct, const thread_numbers& numbers, bool relies_on_shares,
                  const lowered_loop& lowered, const parallelise::parallel_loop& compiled)
      : construct_(construct), team_(construct), numbers_(numbers), relies_on_shares_(relies_on_shares),
        lowered_(lowered), region_(lowered.region), compiled_(compiled), uses_(lowered.roots.size()) {}

  std::vector<team_input> run() {
    find_uses();
    std::vector<team_input> inputs;
    std::set<int> numbered;
    for (int k = 0; k < std::ssize(uses_); ++k) {
      const clang::ValueDecl* variable = lowered_.roots[k].variable;
      if (lowered_.borrowed.contains(variable) && uses_[k].is_stored_to)
        refuse(
            fmt::format("each thread's copy of '{}' may keep what an iteration leaves in it", region_.roots[k].name));
      const bool is_own = lowered_.roots[k].value.empty() && team_.may_own(variable);
      if (variable && (identifier_of(variable) == openmp_thread_number || (is_own && numbers_.reach(variable))))
        numbered.insert(k);
      else if (const auto input = is_own ? input_for(k) : std::nullopt) inputs.push_back(*input);
    }
    if (!compiled_.kernel.scan.empty() || !compiled_.prepasses.empty()) check_scans();
    if (!numbered.empty()) check_numbered(numbered);
    return inputs;
  }

private:
  struct root_uses {
    std::set<use> inside, behind; ///< in the variable itself, and where its pointers lead
    bool is_stored_to = false;

    bool has(use kind) const { return inside.contains(kind) || behind.contains(kind); }
  };

  [[noreturn]] void refuse(const std::string& reason) const { throw ir::refusal({region_.where, reason}); }

  use use_of(const ir::array* array) const {
    if (compiled_.scratch.contains(array)) return use::scratch;
    use found = use::none;
    for (const analysis::access& a : compiled_.accesses.list) {
      const bool folds = a.atomic && a.atomic != ir::op::exchange;
      if (a.array == array) found = std::max(found, folds ? use::partial_result : a.writes ? use::written : use::read);
    }
    return found == use::read && is_stored_to(array) ? use::written : found;
  }

  bool is_stored_to(const ir::array* array) const {
    return llvm::any_of(compiled_.accesses.list, [&](const auto& a) { return a.array == array && a.writes; }) ||
           llvm::any_of(region_.tracked, [&](const auto& each) { return each.array == array; });
  }

  use use_of(const ir::host_value& uniform) const {
    if (uniform.current) return region_.is_result(uniform) ? use::partial_result : use::scratch;
    return uniform.target->type == ir::type::pointer ? use::none : use::read;
  }

  /// The records that the runtime opens for a launch belong to no variable.
  bool is_record(const ir::region::global& each) const {
    const ir::expr& address = region_.find_host(each.address)->value;
    return address && address->op == ir::op::call;
  }

  void note(const ir::expr& address, use kind, bool is_stored_to) {
    std::set<int> roots;
    find_roots(address, region_, roots);
    const ir::host_value* base = region_.find_host(ir::base_of(address)->variable);
    while (base && base->kind == ir::host_value::kind::computed)
      base = region_.find_host(ir::base_of(base->value)->variable);
    for (const int k : roots) {
      const bool is_inside = (base && base->kind == ir::host_value::kind::root && base->root == k) ||
                             (lowered_.roots[k].variable && is_std(lowered_.roots[k].type, {"vector", "valarray"}));
      (is_inside ? uses_[k].inside : uses_[k].behind).insert(kind);
      uses_[k].is_stored_to |= is_stored_to;
    }
  }

  void find_uses() {
    for (const ir::region::global& each : region_.globals)
      if (each.address && !is_record(each)) note(ir::use(each.address), use_of(each.array), is_stored_to(each.array));
    for (const ir::host_value& each : region_.host)
      if (each.kind == ir::host_value::kind::loaded) note(each.value, use_of(each), region_.is_result(each));
  }

  /// Why the program may see that one thread has the whole result and the others none, or nothing.
  std::string sees_shares(const clang::ValueDecl* variable) const {
    if (construct_.loop.frees_assignment() || team_.merges(variable)) return "";
    if (construct_.loop.fixes_assignment()) return "its schedule fixes";
    if (numbers_.are_shown(variable, construct_.function)) return "the program prints what shows";
    return relies_on_shares_ ? "another loop in this file may rely on" : "";
  }

  /// Nothing if it does not matter what the other threads have.
  std::optional<team_input> input_for(int k) const {
    const root_source& root = lowered_.roots[k];
    const root_uses& uses = uses_[k];
    const std::string& name = region_.roots[k].name;
    const std::string seen = uses.has(use::partial_result) ? sees_shares(root.variable) : "";
    if ((uses.has(use::scratch) || uses.has(use::partial_result)) && seen.empty() && !uses.has(use::read) &&
        !uses.has(use::written))
      return std::nullopt;
    const bool must_be_shared =
        uses.inside.contains(use::written) || (uses.inside.contains(use::partial_result) && !seen.empty());
    const bool is_unseen = construct_.loop.binding != openmp_binding::current_team;
    if (!seen.empty() && (is_unseen || (must_be_shared && team_.owns(root.variable))))
      refuse(fmt::format("{} which iterations change each thread's '{}'", seen, name));
    if (must_be_shared && team_.owns(root.variable))
      refuse(fmt::format("each thread has its own '{}', which is neither scratch nor a partial result", name));
    if (is_unseen || !root.named_in_loop || (root.variable && is_from_pack(root.variable)))
      refuse(fmt::format("each thread may have another value in '{}'", name));
    const bool is_object =
        !root.variable || (root.variable->getType()->isReferenceType() && !root.type->isScalarType());
    return team_input{root.variable, must_be_shared || is_object};
  }

  /// A running value is that of the serial loop only if all threads share it: under a lock, or through `omp scan`.
  void check_scans() const {
    const auto is_running_copy = [&](const openmp_item& each) {
      return each.clause != omp::OMPC_private && !each.is_counter && !each.is_scanned &&
             !is_only_read(each.variable, construct_.statement);
    };
    bool is_own = lowered_.exclusive_sites.empty() &&
                  llvm::none_of(construct_.loop.directives.back()->items, std::mem_fn(&openmp_item::is_scanned));
    for (const openmp_directive* each : construct_.loop.directives)
      is_own |= llvm::any_of(each->items, is_running_copy);
    for (const auto [root, uses] : llvm::zip(lowered_.roots, uses_))
      is_own |=
          (team_.may_own(root.variable) && (uses.inside.contains(use::scratch) || uses.has(use::partial_result))) ||
          (root.variable && identifier_of(root.variable) == openmp_thread_number);
    if (is_own) refuse("an iteration uses a running value that the earlier ones of its thread have left");
  }

  /// The thread's number may pick scratch and partial results, and must have no other effect.
  void check_numbered(const std::set<int>& numbered) const {
    std::set<const ir::variable*> derived;
    for (const ir::host_value& each : region_.host) {
      std::set<int> roots;
      find_roots(ir::use(each.target), region_, roots);
      if (llvm::any_of(roots, [&](int k) { return numbered.contains(k); })) derived.insert(each.target);
    }
    const std::function<bool(const ir::expr&)> varies = [&](const ir::expr& e) {
      return derived.contains(e->variable) || (e->op != ir::op::load && llvm::any_of(e->operands, varies));
    };
    const ir::block& body = compiled_.kernel.loop.body;
    for (std::size_t known = 0; std::exchange(known, derived.size()) != derived.size();)
      ir::walk(body, [&](const ir::stmt& s) {
        if (const auto* a = s.as<ir::assign>(); a && varies(a->value)) derived.insert(a->target);
      });

    const auto refuse_value = [&](const ir::location& where) {
      throw ir::refusal({where, "it uses the thread's number for more than to pick scratch or a partial result"});
    };
    const auto check_picked = [&](use kind, const std::string& name, const ir::location& where) {
      if (kind > use::partial_result) refuse_value(where);
      if (const std::string seen = kind == use::partial_result ? sees_shares(nullptr) : ""; !seen.empty())
        refuse(fmt::format("{} which iterations change each thread's part of '{}'", seen, name));
    };
    const auto check_array = [&](const ir::array* array, const ir::expr& offset, const ir::location& where) {
      const auto global = std::ranges::find(region_.globals, array, &ir::region::global::array);
      if (global != region_.globals.end() && (!global->address || !is_record(*global)) &&
          (varies(offset) || derived.contains(global->address)))
        check_picked(use_of(array), array->name, where);
      // A copy of scratch has the offsets of the original.
      const auto is_original = [&](const auto& each) { return array->name.starts_with(each.first->name); };
      if (global == region_.globals.end() && varies(offset) && llvm::none_of(compiled_.scratch, is_original))
        refuse_value(where);
    };
    ir::walk(body, [&](const ir::stmt& s) {
      const auto* write = s.as<ir::store>();
      const auto* update = s.as<ir::atomic_update>();
      const ir::expr* offset = write ? &write->offset : update ? &update->offset : nullptr;
      if (offset) check_array(ir::array_of(s), *offset, s.where);
      for (const ir::expr* e : ir::exprs_of(s)) {
        if (e != offset && !s.as<ir::assign>() && varies(*e)) refuse_value(s.where);
        ir::visit(*e, [&](const ir::expr& part) {
          if (part->op == ir::op::load) check_array(part->array, part->operands[0], s.where);
        });
      }
    });
    const auto is_derived = [&](const ir::accumulator& each) { return derived.contains(each.value); };
    if (varies(compiled_.count) || llvm::any_of(compiled_.kernel.accumulators, is_derived)) refuse_value(region_.where);
    for (const ir::host_value& each : region_.host) {
      if (!each.current) continue;
      if (varies(each.value)) check_picked(use_of(each), each.target->name, each.where);
      // A value that all iterations store needs no statement in the kernel.
      for (const ir::stmt& s : compiled_.afterwards)
        if (const auto* a = s.as<ir::assign>();
            a && a->target == each.current && !varies(each.value) && varies(a->value))
          refuse_value(each.where);
    }
  }

  const loop_construct& construct_;
  const openmp_team team_;
  const thread_numbers& numbers_;
  bool relies_on_shares_;
  const lowered_loop& lowered_;
  const ir::region& region_;
  const parallelise::parallel_loop& compiled_;
  std::vector<root_uses> uses_;
};

} // namespace

std::vector<team_input> check_thread_storage(const loop_construct& construct, const thread_numbers& numbers,
                                             bool relies_on_shares, const lowered_loop& lowered,
                                             const parallelise::parallel_loop& compiled) {
  return storage_checker(construct, numbers, relies_on_shares, lowered, compiled).run();
}

} // namespace pcc::frontend
