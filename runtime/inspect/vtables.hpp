// The tables of virtual functions in the program, by which a kernel knows the class of an object.
#pragma once

#include <cstdint>

namespace pcc::runtime {

/// What the part at `offset` of an object has as its first word, if its class has this table::class_key. Where that is
/// not known, a negative number that is the class's own. `is_internal` says that other files may have other classes of
/// the same name.
std::int64_t vtable_address(std::int64_t key, std::int64_t offset, bool is_internal);

} // namespace pcc::runtime
