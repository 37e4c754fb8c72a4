// Which objects of a link define each symbol.
#pragma once
#include "link_inputs.hpp"

#include <llvm/ADT/StringMap.h>

namespace pcc::link {

struct definition {
  std::size_t object;
  bool is_weak;
};

/// In the order of the link.
using symbol_table = llvm::StringMap<std::vector<definition>>;

symbol_table defined_symbols(const std::vector<linked_object>& objects);

} // namespace pcc::link
