// The body of a function that uses a region's host values.
#pragma once

#include "emit/printer.hpp"
#include "ir/region.hpp"

#include <fmt/format.h>

namespace pcc::emit {

/// Each host value is computed or read where it is first needed.
class host_code {
public:
  explicit host_code(const ir::region& r) : region_(r) {}

  template <class... Arguments> void line(fmt::format_string<Arguments...> format, Arguments&&... arguments) {
    text += "  " + fmt::format(format, std::forward<Arguments>(arguments)...) + "\n";
  }

  /// Defines the host values in `e`, and returns its text.
  std::string operator()(const ir::expr& e);
  std::string operator()(const ir::block& body);

  /// Defines a variable that is no host value.
  void define(const ir::variable* v, const std::string& value);

  /// Whether anything has used this host value.
  bool has_used(const ir::variable* v) const { return defined_.contains(v); }

  emit::printer printer{host_dialect()};
  std::string text;

private:
  void require(const ir::expr& e);
  void check_bounds(const ir::host_value& uniform, const std::string& address);

  const ir::region& region_;
  std::set<const void*> defined_;
};

/// The declarations and the statements that take the one of `paths` which the kernel has recorded, if any.
void take_error_path(const ir::region& r, const std::vector<std::vector<ir::host_call>>& paths, host_code& code,
                     std::string& declarations);

/// Defines `output::replay`, for pcc_replay_output.
std::string replay_function(const ir::region& r);

} // namespace pcc::emit
