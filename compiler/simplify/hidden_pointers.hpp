// A union is copied as integers, which do not show where the pointers among its members lead.
#pragma once

#include <string_view>

namespace pcc::simplify {

/// The name of the stores that make such a copy.
inline constexpr std::string_view hidden_pointers = "union";

} // namespace pcc::simplify
