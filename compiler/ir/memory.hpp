// The places where a block touches memory.
#pragma once

#include "ir/stmt.hpp"

namespace pcc::ir {

/// One load, store or update. A wide one has the type of its parts.
struct touch {
  ir::array* array = nullptr;
  expr offset;
  ir::type type = ir::type::u8;
  bool writes = false;
  bool atomic = false;
  bool unaligned = false;
};

/// In program order. Pointers must have been resolved.
std::vector<touch> touches_of(const block& body);

/// Makes each load from `from` one from `to`, at the offset that `offset_of` makes of its own.
void redirect_loads(block& body, const array* from, array* to, const std::function<expr(const expr&)>& offset_of);

/// The same for every kind of access.
void redirect(block& body, const array* from, array* to, const std::function<expr(const expr&)>& offset_of);

/// `offset / divisor`, if the form of `offset` shows that nothing remains; otherwise null.
expr exact_quotient(const expr& offset, std::int64_t divisor);

/// Orders variables or arrays by creation, so that what is made from a set of them does not depend on addresses.
struct by_id {
  template <class T> bool operator()(const T* a, const T* b) const { return a->id < b->id; }
};

} // namespace pcc::ir
