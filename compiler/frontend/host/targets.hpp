// Where an lvalue of host code may be, or a pointer may point.
#pragma once

#include "frontend/host/effects.hpp"

namespace pcc::frontend::places {

struct target {
  enum class kind : std::uint8_t {
    named,    ///< all of `name`
    inside,   ///< somewhere in it
    local,    ///< the variable or temporary `key`, which lives and dies within the code
    anywhere, ///< as far as `name` tells
  };
  target::kind kind = kind::anywhere;
  named_memory name;
  const void* key = nullptr;
  const clang::VarDecl* variable = nullptr; ///< if the path is nothing more
  bool is_never_held = false;
  std::optional<enum named_memory::part> whole; ///< for an element of an array or a container: what holds all of them

  auto operator<=>(const target&) const = default;
};
using targets = std::set<target>;

inline targets local(const void* key) { return {{.kind = target::kind::local, .key = key}}; }

inline targets joined(targets a, const targets& b) {
  a.insert(b.begin(), b.end());
  return a;
}

inline targets inside(const targets& wholes) {
  targets parts;
  for (target t : wholes) {
    if (t.kind == target::kind::named) t.kind = target::kind::inside;
    parts.insert(t);
  }
  return parts;
}

/// Arithmetic can take a pointer from one element, or from what a reference names, to its neighbours.
inline targets address_of(const targets& objects) {
  using part = enum named_memory::part;
  targets all;
  for (target t : objects) {
    if (t.whole) t.name = {*std::exchange(t.whole, std::nullopt), t.name.path};
    const bool is_whole = t.variable && t.name.part == part::object && !t.variable->getType()->isReferenceType();
    if (t.kind != target::kind::local && !t.is_never_held && !is_whole && t.name.part != part::elements)
      t = {.name = {part::object, t.name.path}};
    all.insert(t);
  }
  return inside(all);
}

} // namespace pcc::frontend::places
