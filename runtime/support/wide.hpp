// Arithmetic on offsets and strides that cannot overflow.
#pragma once

namespace pcc::runtime {

__extension__ using wide = __int128;

inline wide floor_divide(wide a, wide positive) { return a / positive - (a % positive < 0 ? 1 : 0); }

} // namespace pcc::runtime
