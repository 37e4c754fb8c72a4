// Devices have no pointer that can point anywhere. Each pointer becomes an integer, its address on the host, and each
// access names the arrays that it can be in. Where that is more than one, the top byte of every pointer tells which.
#include "ir/polynomial.hpp"
#include "ir/updates.hpp"
#include "simplify/hidden_pointers.hpp"
#include "simplify/passes.hpp"

#include <algorithm>

namespace pcc::simplify {
namespace {

using namespace ir;

constexpr std::size_t most_tags = 127;

struct base {
  ir::array* array = nullptr;
  variable* host = nullptr;
};
using base_set = std::set<std::size_t>; ///< places in `bases_`

class resolver {
public:
  explicit resolver(region& r) : region_(r) {}

  void run() {
    while (spread_targets()) {
    }
    if (find_absorbed()) {
      bases_.clear(), held_.clear();
      while (spread_targets()) {
      }
    }
    refuse_hidden_pointers();
    for (const auto& entry : held_) tagged_ |= entry.second.size() > 1;
    if (tagged_ && bases_.size() > most_tags)
      throw refusal({region_.where, "this loop chooses among more arrays than a kernel can tell apart"}).of_devices();

    if (region_.output) find_changed_texts();
    std::vector<variable*> pointer_results;
    for (const host_value& value : region_.host)
      if (value.current && value.current->type == type::pointer) pointer_results.push_back(value.current);
    walk(region_.body, [&](const stmt& s) {
      const auto* a = s.as<assign>();
      if (!a || std::ranges::count(pointer_results, a->target) == 0) return;
      where_ = s.where;
      for (const std::size_t k : targets(a->value)) require_lasting(bases_[k].array);
    });
    for (host_value& value : region_.host)
      for (expr* e : {&value.value, &value.extent})
        if (*e) *e = resolved(*e, false);
    replace_statements(region_.body, [&](stmt& s, block& out) { add(s, out); });
    for (variable* v : pointer_results)
      if (tagged_) region_.body.push_back({assign{v, untagged(use(as_integer(v)))}, region_.where});
    for (const host_value& value : region_.host) as_integer(value.target);
    for (const base& each : bases_)
      if (each.array->element == 0) each.array->element = region_.element_sizes[each.array->name];
    for (const base& each : bases_)
      if (each.array->space == space::global) region_.globals.push_back({each.array, each.host});
  }

private:
  static bool is_own(const array* a) { return a->space == space::thread || a->space == space::local; }

  /// The source has no name for a pointer that is an element, or that an iterator leads to.
  static std::string name_of_rows(const expr& p, const array* holder) {
    return p->name.empty() || p->name.starts_with('[') ? holder->name + "[]" : p->name;
  }

  static variable* as_integer(variable* v) {
    if (v->type == type::pointer) v->type = type::i64;
    return v;
  }

  /// A container's start is also the pointer that it was made from, and differences must cancel.
  expr address_in(variable* host) const {
    const host_value& known = *region_.find_host(host);
    const bool is_alias = known.kind == host_value::kind::computed && known.value->op == op::variable;
    return use(as_integer(is_alias ? known.value->variable : host));
  }

  std::size_t base_for(array* known, variable* host, const std::string& name) {
    const auto found = std::ranges::find_if(bases_, [&](const base& b) {
      return known ? b.array == known : b.host == host && b.array->space == space::global;
    });
    if (found != bases_.end()) return found - bases_.begin();
    bases_.push_back({known ? known : region_.symbols->new_array(name, space::global), host});
    return bases_.size() - 1;
  }

  base_set targets(const expr& p) {
    base_set all;
    switch (p->op) {
    case op::address: return {base_for(p->array, nullptr, "")};
    case op::variable:
      if (absorbed_.contains(p->variable)) return {base_for(nullptr, nullptr, p->variable->name)};
      return region_.find_host(p->variable) ? base_set{base_for(nullptr, p->variable, p->variable->name)}
                                            : held_[p->variable];
    case op::advance: return targets(p->operands[0]);
    case op::select:
      all = targets(p->operands[1]);
      all.merge(targets(p->operands[2]));
      return all;
    case op::dereference:
      for (const std::size_t k : targets(p->operands[0]))
        if (const array* holder = bases_[k].array; is_own(holder)) all.merge(base_set(held_[holder]));
        else if (holder->space == space::global) all.insert(base_for(nullptr, nullptr, name_of_rows(p, holder)));
      return all;
    case op::convert: throw refusal({where_, "a device cannot turn an integer into a pointer"}).of_devices();
    default: return all;
    }
  }

  bool spread_targets() {
    bool grew = false;
    const auto hold = [&](const void* holder, const base_set& more) {
      for (const std::size_t k : more) grew |= held_[holder].insert(k).second;
    };
    walk(region_.body, [&](const stmt& s) {
      where_ = s.where;
      if (const auto* a = s.as<assign>(); a && a->value->type == type::pointer) hold(a->target, targets(a->value));
      if (const auto* write = s.as<store>(); write && write->value->type == type::pointer)
        for (const std::size_t k : targets(write->offset))
          if (is_own(bases_[k].array)) hold(bases_[k].array, targets(write->value));
    });
    return grew;
  }

  /// A recursion that starts from one of the host's objects, and goes on to those that it loads, treats them alike.
  bool find_absorbed() {
    const auto is_loaded = [&](std::size_t k) { return bases_[k].array->space == space::global && !bases_[k].host; };
    if (std::ranges::none_of(bases_, [](const base& b) { return b.array->run_time_bytes != nullptr; })) return false;
    base_set written;
    walk(region_.body, [&](const stmt& s) {
      where_ = s.where;
      if (const auto* write = s.as<store>()) written.merge(targets(write->offset));
      if (const auto* update = s.as<atomic_update>()) written.merge(targets(update->offset));
    });
    if (std::ranges::any_of(written, is_loaded)) return false;
    for (const auto& [holder, all] : held_)
      for (const std::size_t k : std::ranges::any_of(all, is_loaded) ? all : base_set())
        if (const variable* host = bases_[k].host; host && !written.contains(k) && !region_.find_host(host)->extent)
          absorbed_.insert(host);
    return !absorbed_.empty();
  }

  void refuse_hidden_pointers() {
    base_set holders;
    walk(region_.body, [&](const stmt& s) {
      where_ = s.where;
      if (const auto* write = s.as<store>(); write && write->name == hidden_pointers)
        holders.merge(targets(write->offset));
    });
    std::erase_if(holders, [&](std::size_t k) { return !is_own(bases_[k].array); });
    if (holders.empty()) return;
    visit(region_.body, [&](const expr& e) {
      if (e->op != op::dereference || e->type != type::pointer) return;
      if (std::ranges::any_of(targets(e->operands[0]), [&](std::size_t k) { return holders.contains(k); }))
        throw refusal({e->where, "a device cannot follow a pointer from memory into which a union has been copied"},
                      {{region_.where, "keep the pointer in a struct, and not in a union or a std::variant"}})
            .of_devices();
    });
  }

  expr tag_of(std::size_t k) const {
    const bool loaded = bases_[k].array->space == space::global && !bases_[k].host;
    return integer(tagged_ && !loaded ? static_cast<std::int64_t>(k) + 1 : 0);
  }
  expr untagged(const expr& value) const {
    return tagged_ ? binary(op::bit_and, value, integer((std::int64_t{1} << tag_shift) - 1)) : value;
  }

  /// The pointer to the start of a base. Arrays of the kernel's own get addresses that the host never has.
  expr start_of(std::size_t k, bool with_tag) {
    const base& b = bases_[k];
    const expr address =
        b.host ? address_in(b.host)
               : integer(b.array->space == space::global ? 0 : (1LL << 55) + (std::int64_t{b.array->id} << 32));
    return with_tag ? address + binary(op::shift_left, tag_of(k), integer(tag_shift)) : address;
  }

  bool is_start(const expr& p) const {
    return p->op == op::address || (p->variable && region_.find_host(p->variable) && !absorbed_.contains(p->variable));
  }

  expr offset_in(const expr& p, std::size_t k) {
    const expr offset = resolved(offset_of(p));
    return is_start(base_of(p)) ? offset : resolved(base_of(p)) - start_of(k, true) + offset;
  }
  expr points_into(const expr& p, std::size_t k) {
    return equal(binary(op::shift_right, resolved(base_of(p)), integer(tag_shift)), tag_of(k));
  }

  expr points_into_own(const expr& p) {
    if (p->op == op::select)
      return select(resolved(p->operands[0]), points_into_own(p->operands[1]), points_into_own(p->operands[2]));
    expr is_so = boolean(true);
    const base_set all = targets(p);
    for (const std::size_t k : all)
      if (bases_[k].array->space != space::thread)
        is_so = both(is_so, all.size() > 1 ? negation(points_into(p, k)) : boolean(false));
    return is_so;
  }

  void require_lasting(const array* target) const {
    if (target->run_time_bytes && target->name == "arena")
      throw refusal({where_, "what an iteration allocates on a device cannot outlast that iteration"},
                    {{region_.where, R"(allocate it before the loop, or mark the loop [[parallel("cpu")]])"}})
          .of_devices();
  }

  /// The host's address for what `p` points at.
  expr host_address(const expr& p, bool is_text = false) {
    if (p->op == op::select)
      return select(resolved(p->operands[0]), host_address(p->operands[1], is_text),
                    host_address(p->operands[2], is_text));
    expr address = resolved(p, false);
    for (const std::size_t k : targets(p)) {
      array* target = bases_[k].array;
      if (!is_text) require_lasting(target);
      if (is_own(target) && !(is_text && target->space == space::thread))
        throw refusal({where_, "the address of a variable of the loop cannot leave the loop on a device"}).of_devices();
      if (target->space != space::constant) continue;
      const expr twin =
          use(region_.on_host(call(type::i64, intrinsic::to_integer, {ir::address(target)}), target->name));
      address =
          select(tagged_ ? points_into(p, k) : not_equal(resolved(p), integer(0)), twin + offset_in(p, k), address);
    }
    return address;
  }

  void find_changed_texts() {
    const auto note = [&](const auto* write) {
      if (write && size_of(write->value->type) == 1 && write->value->type != type::boolean)
        changed_texts_.merge(targets(write->offset));
    };
    walk(region_.body, [&](const stmt& s) { where_ = s.where, note(s.as<store>()), note(s.as<atomic_update>()); });
  }

  /// The bytes from `p` to the end of the thread array that it points into, or 0 if it is no such array.
  expr own_bytes(const expr& p, std::int64_t most) {
    if (p->op == op::select)
      return select(resolved(p->operands[0]), own_bytes(p->operands[1], most), own_bytes(p->operands[2], most));
    const base_set all = targets(p);
    expr bytes = integer(0);
    for (const std::size_t k : all) {
      const array* target = bases_[k].array;
      if (target->space == space::global && changed_texts_.contains(k))
        throw refusal(
            {where_, "a device cannot print text from outside the loop that the loop changes"},
            {{region_.where, "build the text in an array that is declared inside the loop, or print it afterwards"}})
            .of_devices();
      if (target->space != space::thread) continue;
      if (target->bytes > most)
        throw refusal(
            {where_, "a device cannot print from an array of more than " + std::to_string(most) + " characters here"})
            .of_devices();
      const expr rest = integer(target->bytes) - offset_in(p, k);
      bytes = all.size() > 1 ? select(points_into(p, k), rest, bytes) : rest;
    }
    return bytes;
  }

  expr resolved(const expr& e, bool with_tag = true) {
    if (e->op == op::dereference) {
      const expr& p = e->operands[0];
      const type t = e->type == type::pointer ? type::i64 : e->type;
      expr value;
      for (const std::size_t k : targets(p)) {
        node read = *load(t, bases_[k].array, offset_in(p, k), e->where);
        read.unaligned = e->unaligned;
        read.name = e->name;
        const expr loaded = std::make_shared<const node>(std::move(read));
        value = value ? select(points_into(p, k), loaded, value) : loaded;
      }
      if (!value) return zero(t);
      return e->type == type::pointer && !with_tag ? untagged(value) : value;
    }
    if (e->type == type::pointer) return resolved_pointer(e, with_tag);
    if (e->callee == intrinsic::host_address || e->callee == intrinsic::text_address)
      return host_address(e->operands[0], e->callee == intrinsic::text_address);
    if (e->callee == intrinsic::to_integer) return e;
    if (asks_if_own(e)) return points_into_own(e->operands[0]);
    if (e->callee == intrinsic::own_bytes) return own_bytes(e->operands[0], e->operands[1]->integer);
    if (e->op == op::convert && e->operands[0]->type == type::pointer)
      return convert(e->type, resolved(e->operands[0], false));
    std::vector<expr> operands;
    for (const expr& operand : e->operands) operands.push_back(resolved(operand));
    if (const expr simpler = with_addresses_cancelled(e, operands)) return simpler;
    return operands == e->operands ? e : with_operands(e, std::move(operands));
  }

  /// For a difference or a comparison of two pointers into one array, whose `operands` have been resolved.
  static expr with_addresses_cancelled(const expr& e, const std::vector<expr>& operands) {
    const bool compares = e->op >= op::equal && e->op <= op::less_equal;
    const auto is_address = [](const expr& part) { return part->type == type::pointer; };
    if ((!compares && e->op != op::divide) || operands[0]->type != type::i64 || !any_of(e->operands[0], is_address) ||
        reads_memory(e))
      return nullptr;
    if (compares) {
      const auto apart = (polynomial::of(operands[0]) - polynomial::of(operands[1])).constant();
      return apart ? binary(e->op, integer(*apart), integer(0)) : nullptr;
    }
    const std::int64_t size = constant_of(operands[1]).value_or(0);
    const auto quotient = size > 0 ? polynomial::of(operands[0]).divided_by(size) : std::nullopt;
    return quotient ? quotient->to_expr() : nullptr;
  }

  expr resolved_pointer(const expr& p, bool with_tag) {
    const auto& parts = p->operands;
    if (p->variable && is_start(p) && !with_tag) return address_in(p->variable);
    if (is_start(p)) return start_of(*targets(p).begin(), with_tag);
    switch (p->op) {
    case op::variable: return with_tag ? use(as_integer(p->variable)) : untagged(use(as_integer(p->variable)));
    case op::advance: return resolved(parts[0], with_tag) + resolved(parts[1]);
    case op::select: return select(resolved(parts[0]), resolved(parts[1], with_tag), resolved(parts[2], with_tag));
    case op::convert: return resolved(parts[0]);
    case op::call: return is_guarded_pointer(p) ? resolved(parts[1], with_tag) : integer(0);
    default: return integer(p->integer);
    }
  }

  block resolved(const atomic_update& original) {
    block updates;
    for (const std::size_t k : targets(original.offset)) {
      stmt s{original, where_};
      atomic_update& update = *s.as<atomic_update>();
      for (expr* e : exprs_of(s)) *e = e == &update.offset ? offset_in(*e, k) : resolved(*e);
      update.target = bases_[k].array;
      block one = update.target->space == space::thread ? without_atomicity(s) : block{s};
      if (!updates.empty())
        one = {{branch{points_into(original.offset, k), std::move(one), std::move(updates)}, where_}};
      updates = std::move(one);
    }
    return updates;
  }

  void add(stmt& s, block& out) {
    where_ = s.where;
    if (const auto* update = s.as<atomic_update>()) return append(out, resolved(*update));
    const auto* write = s.as<store>();
    if (!write) {
      for (expr* e : exprs_of(s)) *e = resolved(*e);
      if (const auto* a = s.as<assign>()) as_integer(a->target);
      out.push_back(std::move(s));
      return;
    }
    block stores;
    for (const std::size_t k : targets(write->offset)) {
      array* target = bases_[k].array;
      if (target->space == space::constant) continue;
      const bool escapes = write->value->type == type::pointer && target->space == space::global;
      const expr value = escapes ? host_address(write->value) : resolved(write->value);
      block one{{store{target, offset_in(write->offset, k), value, write->unaligned, write->name}, s.where}};
      if (!stores.empty()) one = {{branch{points_into(write->offset, k), std::move(one), std::move(stores)}, s.where}};
      stores = std::move(one);
    }
    append(out, std::move(stores));
  }

  region& region_;
  location where_;
  std::vector<base> bases_;
  std::map<const void*, base_set> held_; ///< by each pointer variable, and by the pointers in each thread array
  base_set changed_texts_;               ///< the host prints after the kernel, when these may hold other characters
  std::set<const variable*> absorbed_;   ///< host values that count as pointers which the loop has loaded
  bool tagged_ = false;
};

} // namespace

void resolve_pointers(region& r) { resolver(r).run(); }

} // namespace pcc::simplify
