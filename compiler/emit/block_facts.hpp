// What a printer must know of a whole block before it prints the first line. It is the same in every dialect.
#pragma once

#include "ir/memory.hpp"

#include <map>
#include <set>

namespace pcc::emit {

struct array_facts {
  ir::type element = ir::type::u8; ///< the type of all accesses, if they are aligned and alike
  bool is_written = false;
};

struct block_facts {
  explicit block_facts(const ir::block& body);

  array_facts of(const ir::array* a) const;

  std::map<const ir::array*, array_facts, ir::by_id> arrays; ///< all that the block names
  /// The variables that are read where no assignment in an enclosing block comes first. The others can be declared by
  /// that assignment.
  std::set<const ir::variable*, ir::by_id> far_reads;
  bool has_barrier = false;
};

/// The type that holds a `t` in memory.
inline ir::type in_memory(ir::type t) { return t == ir::type::boolean ? ir::type::u8 : t; }

} // namespace pcc::emit
