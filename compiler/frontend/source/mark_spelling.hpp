// What the translator and the compiler drivers take for an attempt at [[parallel]].
#pragma once

#include <llvm/ADT/StringRef.h>

namespace pcc::frontend {

inline bool resembles_mark(llvm::StringRef word) {
  constexpr unsigned most_slips = 2;
  return word.edit_distance_insensitive("parallel", true, most_slips) <= most_slips;
}

} // namespace pcc::frontend
