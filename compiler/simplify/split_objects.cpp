#include "analysis/aborts.hpp"
#include "ir/memory.hpp"
#include "simplify/passes.hpp"

#include <utility>

namespace pcc::simplify {
namespace {

using namespace ir;

/// A store through `c ? p : q` becomes two stores, as a load through it became two loads.
void add_store(store write, const location& where, block& out) {
  if (write.offset->op != op::select) {
    out.push_back({std::move(write), where});
    return;
  }
  const std::vector<expr> choice = write.offset->operands;
  branch split{choice[0]};
  write.offset = choice[1];
  add_store(write, where, split.then);
  write.offset = choice[2];
  add_store(write, where, split.otherwise);
  out.push_back({std::move(split), where});
}

struct piece {
  ir::type type = ir::type::u8;
  std::string name;
  variable* value = nullptr;
};

struct object {
  int unexplained_uses = 0;
  bool whole = false; ///< it has to stay in memory
  /// A virtual call may seem to read such an object as each of the classes that it might have.
  bool has_vtable = false, mixes_pointers = false;
  std::map<std::int64_t, piece> pieces;

  void add(std::int64_t offset, ir::type type, const std::string& name, std::int64_t bytes) {
    --unexplained_uses;
    const piece& known = pieces.try_emplace(offset, piece{type, name}).first->second;
    mixes_pointers |= (known.type == type::pointer) != (type == type::pointer);
    whole |= size_of(known.type) != size_of(type) || offset < 0 || offset + size_of(type) > bytes;
  }

  bool can_split() const {
    std::int64_t end = 0;
    for (const auto& [offset, part] : pieces)
      if (offset < std::exchange(end, offset + size_of(part.type))) return false;
    return !whole && !(has_vtable && mixes_pointers) && unexplained_uses == 0;
  }
};

/// A pointer and an integer convert to each other, and all else keeps its bits.
expr as_type(type t, const expr& value) {
  if (t == value->type) return value;
  if (value->type == type::pointer) return bit_cast(t, convert(type::i64, value));
  return t == type::pointer ? convert(t, bit_cast(type::i64, value)) : bit_cast(t, value);
}

} // namespace

bool split_objects(region& r) {
  replace_statements(r.body, [](stmt& s, block& out) {
    if (auto* write = s.as<store>()) add_store(std::move(*write), s.where, out);
    else out.push_back(std::move(s));
  });

  rewrite(r.body, [](const expr& e) {
    const auto is_address = [](const expr& part) { return part->op == op::address; };
    if (is_guarded_pointer(e) && any_of(e->operands[1], is_address)) return e->operands[1];
    const array* base = asks_if_own(e) ? base_of(e->operands[0])->array : nullptr;
    return base ? boolean(base->space == space::thread) : e;
  });

  std::map<array*, object, by_id> objects;
  const auto note = [&](const expr& pointer, type t, const std::string& name) {
    array* base = base_of(pointer)->array;
    if (const auto offset = constant_of(offset_of(pointer)); offset && base && base->space == space::thread)
      objects[base].add(*offset, t, name, base->bytes);
  };
  visit(r.body, [&](const expr& e) {
    if (e->op == op::address && e->array->space == space::thread) ++objects[e->array].unexplained_uses;
    if (e->op == op::dereference) note(e->operands[0], e->type, e->name);
  });
  walk(r.body, [&](const stmt& s) {
    const auto* write = s.as<store>();
    if (write) note(write->offset, write->value->type, write->name);
    array* base = write ? base_of(write->offset)->array : nullptr;
    if (base && base->space == space::thread && analysis::is_vtable(r, write->value)) objects[base].has_vtable = true;
  });
  std::erase_if(objects, [](const auto& entry) { return !entry.second.can_split(); });
  if (objects.empty()) return false;

  for (auto& [base, parts] : objects)
    for (auto& [offset, part] : parts.pieces) {
      const std::string& name = part.name.empty() ? base->name : part.name;
      part.value = r.symbols->new_variable(name.empty() ? "t" : name, part.type, name.empty());
    }
  const auto variable_at = [&](const expr& pointer) -> variable* {
    array* base = base_of(pointer)->array;
    const auto found = base ? objects.find(base) : objects.end();
    return found == objects.end() ? nullptr : found->second.pieces.at(offset_of(pointer)->integer).value;
  };
  rewrite(r.body, [&](const expr& e) {
    variable* v = e->op == op::dereference ? variable_at(e->operands[0]) : nullptr;
    return v ? as_type(e->type, use(v)) : e;
  });
  walk(r.body, [&](stmt& s) {
    const auto* write = s.as<store>();
    if (variable* v = write ? variable_at(write->offset) : nullptr) s.kind = assign{v, as_type(v->type, write->value)};
  });
  return true;
}

} // namespace pcc::simplify
