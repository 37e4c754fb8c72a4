// How addresses move with the indices of loops.
#pragma once

#include "schedule/loops/nest.hpp"

namespace pcc::schedule {

enum class pace : std::uint8_t {
  still,     ///< the offset does not mention the index
  unit,      ///< neighbouring iterations touch neighbouring elements, upwards
  near,      ///< a constant stride within a cache line
  far,       ///< any other stride
  irregular, ///< not linear in the index
};

pace pace_of(const expr& offset, type t, variable* index);
inline pace pace_of(const ir::touch& t, variable* index) { return pace_of(t.offset, t.type, index); }
inline bool is_close(pace p) { return p == pace::unit || p == pace::near; }

/// How well the accesses of `body` stay within cache lines as `index` moves. Those in inner loops weigh more.
double locality(const block& body, variable* index);

/// The axes in the order that puts neighbouring threads or lanes on neighbouring addresses, if reductions allow it.
std::vector<axis> in_memory_order(const context& c, const nest& n);

/// Whether the inner loops of the nest walk through memory better than its axes do.
bool runs_along_rows(const context& c, const nest& n);

/// A test for the plan: the address is a multiple of `bytes` whatever values the variables of `offset` take.
expr is_aligned(const context& c, array* a, const expr& offset, std::int64_t bytes);

} // namespace pcc::schedule
