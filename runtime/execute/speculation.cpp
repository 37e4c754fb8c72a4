#include "execute/speculation.hpp"

#include "inspect/overlap.hpp"
#include "inspect/rows.hpp"
#include "support/messages.hpp"
#include "support/process.hpp"

#include <bit>
#include <map>

namespace pcc::runtime {
namespace {

/// A thread that runs a loop has its needs to itself meanwhile.
struct known_needs {
  process_mutex mutex;
  std::map<pcc_u64, std::unique_ptr<loop_needs>> of_kernel;
};

} // namespace

bool is_idempotent(const pcc_call& call) {
  const std::optional<range_set> written = bound_of_accesses(call, PCC_WRITES);
  if (written && written->empty()) return true;
  const std::optional<range_set> read = bound_of_accesses(call, PCC_READS);
  return written && read && (*written & *read).empty();
}

bool speculation::refresh_fetched(pcc_call& call) {
  std::optional<range_set> written = bound_of_accesses(call, PCC_WRITES);
  if (!written) {
    limit_independence(call, 0,
                       "nothing shows all the memory that it writes, where the pointers that it loads may lead");
    return true;
  }
  for (const pcc_uniform& each : std::span(call.uniforms, call.uniform_count))
    if (each.written != 0) *written |= range_at(each.address, each.size);
  return needs().fetched.refresh(*written);
}

loop_needs& speculation::needs() {
  if (needs_) return *needs_;
  auto& known = immortal<known_needs>();
  {
    const std::lock_guard lock(known.mutex);
    needs_ = std::move(known.of_kernel[kernel_.id]);
  }
  if (!needs_) needs_ = std::make_unique<loop_needs>();
  return *needs_;
}

void speculation::keep_needs() noexcept {
  auto& known = immortal<known_needs>();
  const std::lock_guard lock(known.mutex);
  known.of_kernel.find(kernel_.id)->second.swap(needs_);
}

bool speculation::grow(std::int64_t& limit, std::int64_t wanted, std::int64_t bytes_of_each, const char* what) {
  // The scratch memory of a launch is limited, so threads that need more than the first of these leave a GPU part idle.
  constexpr std::int64_t ample = 64 << 10, most = 1 << 20;
  const std::int64_t greatest = most / bytes_of_each;
  if (wanted <= limit || wanted > greatest) {
    needs().stack_depth = loop_needs().stack_depth, needs().arena_bytes = loop_needs().arena_bytes;
    return false;
  }
  limit = std::min(greatest, std::max(4 * limit, std::int64_t(std::bit_ceil(std::uint64_t(wanted)))));
  if (limit * bytes_of_each > ample) crowded_by_ = what;
  return true;
}

bool speculation::recover(table::abort_reason reason, std::int64_t argument) {
  using enum table::abort_reason;
  switch (reason) {
  case stack_overflow: return grow(needs().stack_depth, needs().stack_depth + 1, argument, "its recursion is deep");
  case arena_overflow: return grow(needs().arena_bytes, argument, 1, "its iterations allocate much memory");
  case not_fetched: {
    constexpr int most_fetches = 64;
    const int round = fetches_++;
    return round < most_fetches && needs().fetched.fetch(argument, round);
  }
  default: return false;
  }
}

void speculation::warn_of_growth() const {
  if (is_first_warning(topic::fallback, kernel_.id))
    warn(concat(location(kernel_),
                "this loop was repeated with more memory for each thread, and may get fewer threads: ", crowded_by_));
}

} // namespace pcc::runtime
