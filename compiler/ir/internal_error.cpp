#include "ir/internal_error.hpp"

#include <cstdlib>
#include <fmt/format.h>
#include <unistd.h>
#include <utility>

namespace pcc::ir {
namespace {

thread_local const std::string* current_heading = nullptr;

void print_internal_error(std::string_view heading, std::string_view text) {
  for (const std::string_view part : {heading, text, std::string_view("\n")})
    if (::write(STDERR_FILENO, part.data(), part.size()) < 0) return;
}

} // namespace

activity::activity(const location& loop, std::string_view pass)
    : heading_(fmt::format("{}:{}: internal compiler error in pass '{}': ", loop.file ? *loop.file : "<unknown>",
                           loop.line, pass)),
      outer_(std::exchange(current_heading, &heading_)) {}

activity::~activity() { current_heading = outer_; }

void internal_error(std::string_view text) {
  const std::string* heading = std::exchange(current_heading, nullptr);
  print_internal_error(heading ? std::string_view(*heading) : "internal compiler error: ", text);
  std::abort();
}

void assertion_failed(std::string_view condition, std::source_location where) {
  internal_error(fmt::format("'{}' does not hold at {}:{}", condition, where.file_name(), where.line()));
}

void report_crash() {
  if (const std::string* heading = std::exchange(current_heading, nullptr))
    print_internal_error(*heading, "the compiler crashed");
}

} // namespace pcc::ir
