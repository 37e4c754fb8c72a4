// Putting together what the runtime tells the user.
#pragma once

#include <pcc/detail/call.h>
#include <pcc/error.hpp>

#include <string>
#include <type_traits>

namespace pcc::runtime {

/// Joins text and integers, whatever the program's locale.
template <class... Parts> std::string concat(const Parts&... parts) {
  std::string text;
  const auto append = [&]<class Part>(const Part& part) {
    if constexpr (std::is_integral_v<Part>) text += std::to_string(part);
    else text += part;
  };
  (append(parts), ...);
  return text;
}

/// `file:line: `, for the loop or for one of its lines.
std::string location(const pcc_kernel& kernel, int line = 0);

void warn(const std::string& text);

enum class topic { in_order, fallback, cache, specialization, tracking };

/// True the first time that it is asked about this subject and topic.
bool is_first_warning(topic about, pcc_u64 subject = 0);

} // namespace pcc::runtime
