#include "execute/holding.hpp"

#include "device/thread_state.hpp"
#include "support/failure.hpp"

namespace pcc::runtime {
namespace {

/// Guards end while exceptions pass, and a second one would end the program.
template <class Action> void unless_unwinding_throws(const Action& action) {
  if (std::uncaught_exceptions() > 0) record_failure_of(action);
  else action();
}

/// `exit` destroys the thread's objects before it runs anything that may look at the program's data.
struct release_at_exit {
  ~release_at_exit() {
    this_thread().holding = false;
    record_failure_of([] { this_thread().held.release(); });
  }
};

range range_from(pcc_u64 address, pcc_u64 size) {
  return range_at(pointer_to(static_cast<std::int64_t>(address)), static_cast<std::int64_t>(size));
}

} // namespace

void honour_claims(const loop& work) {
  thread_state& thread = this_thread();
  if (thread.held.empty()) return;
  for (const footprint::array& each : work.touched.arrays)
    if (!each.buffer && each.hull.size() <= PCC_NEVER_HELD)
      thread.held.use_on_host(use_of(each.hull, PCC_READS | PCC_WRITES));
  for (const use& claim : thread.claims) thread.held.use_on_host(claim);
}

} // namespace pcc::runtime

using namespace pcc::runtime;

int pcc_hold_plain_memory(int on) {
  thread_state& thread = this_thread();
  const bool before = std::exchange(thread.holding, on != 0);
  if (on != 0) {
    thread_local const release_at_exit last;
  } else if (!thread.held.empty()) {
    unless_unwinding_throws([&] { thread.held.release(); });
  }
  return before ? 1 : 0;
}

int pcc_claim(pcc_u64 address, pcc_u64 size, int flags) {
  thread_state& thread = this_thread();
  if (size == 0) return 0;
  const use claim = use_of(range_from(address, size), flags);
  thread.held.use_on_host(claim);
  thread.claims.push_back(claim);
  return 1;
}

void pcc_drop_claims(int count) {
  std::vector<use>& claims = this_thread().claims;
  claims.erase(claims.end() - count, claims.end());
}

void pcc_forget(pcc_u64 address, pcc_u64 size, int unwanted) {
  plain_memory& held = this_thread().held;
  if (held.empty() || size == 0) return;
  const range bytes = range_from(address, size);
  unless_unwinding_throws([&] {
    held.use_on_host(use_of(bytes, unwanted != 0 ? PCC_WRITES : PCC_READS | PCC_WRITES));
    held.discard(bytes);
  });
}
