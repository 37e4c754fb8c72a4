// A loop whose iterations may abort, as <pcc/detail/aborts.hpp> describes, is launched until none does.
#pragma once

#include "execute/fetched_memory.hpp"

#include <pcc/detail/aborts.hpp>
#include <pcc/detail/call.h>

#include <memory>

namespace pcc::runtime {

/// What a loop has turned out to need. Its next execution starts from that.
struct loop_needs {
  std::int64_t stack_depth = 16, arena_bytes = 1 << 10;
  fetched_memory fetched;
};

/// Whether it reads nothing that it writes. Running it again then makes up for an attempt that lacked room.
bool is_idempotent(const pcc_call& call);

/// Lasts for all the attempts at one execution of a loop.
class speculation {
public:
  explicit speculation(const pcc_kernel& kernel) : kernel_(kernel) {}
  speculation(const speculation&) = delete;
  speculation& operator=(const speculation&) = delete;
  ~speculation() {
    if (needs_) keep_needs();
  }

  loop_needs& needs();

  /// Makes the loop run in order if nothing shows what it writes. Returns false if the copy has moved.
  bool refresh_fetched(pcc_call& call);

  /// Provides for what made an iteration abort. Returns false if another attempt would fare no better.
  bool recover(table::abort_reason reason, std::int64_t argument);

  /// Follows the attempt in which none aborts.
  void succeed() const {
    if (crowded_by_ != nullptr) warn_of_growth();
  }

private:
  void keep_needs() noexcept;
  void warn_of_growth() const;
  bool grow(std::int64_t& limit, std::int64_t wanted, std::int64_t bytes_of_each, const char* what);

  const pcc_kernel& kernel_;
  std::unique_ptr<loop_needs> needs_;
  int fetches_ = 0;
  const char* crowded_by_ = nullptr;
};

} // namespace pcc::runtime
