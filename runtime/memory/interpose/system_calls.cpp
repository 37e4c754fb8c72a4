// The kernel does not fault on a closed page: the call fails. So each call borrows its memory until it returns.
#include "memory/interpose/borrowing.hpp"
#include "memory/interpose/hooks.hpp"
#include "memory/registry.hpp"
#include "memory/system_call.hpp"

#include <aio.h>
#include <poll.h>
#include <pthread.h>
#include <stdio_ext.h>
#include <sys/epoll.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <sys/uio.h>

#include <climits>
#include <csignal>

namespace pcc::runtime {
namespace {

using libc_call = word_call<7>;
constexpr bool fills = true, sends = false;

template <bool Writes, int First, int Count> void buffer(loan& lent, const libc_call& call) {
  lent.add(bytes_at(call[First], call[Count]), Writes);
}

void lend_vectors(loan& lent, const iovec* parts, std::size_t count, bool writes) {
  if (parts == nullptr || count > IOV_MAX) return;
  lent.add(bytes_at(address_of(parts), count * sizeof(iovec)), false);
  for (const iovec& each : std::span(parts, count)) lent.add(bytes_at(address_of(each.iov_base), each.iov_len), writes);
}

template <bool Writes> void vectors(loan& lent, const libc_call& call) {
  lend_vectors(lent, call.pointer<iovec>(1), unsigned(call[2]), Writes);
}

void lend_message(loan& lent, const msghdr* message, bool writes) {
  if (message == nullptr) return;
  lent.add(range_at(message, sizeof(mmsghdr)), true);
  lent.add(bytes_at(address_of(message->msg_name), message->msg_namelen), writes);
  lent.add(bytes_at(address_of(message->msg_control), message->msg_controllen), writes);
  lend_vectors(lent, message->msg_iov, message->msg_iovlen, writes);
}

template <bool Writes> void message(loan& lent, const libc_call& call) {
  lend_message(lent, call.pointer<msghdr>(1), Writes);
}

template <bool Writes> void messages(loan& lent, const libc_call& call) {
  for (const mmsghdr& each :
       std::span(call.pointer<mmsghdr>(1), call[1] == 0 ? 0 : std::min<unsigned>(call[2], IOV_MAX)))
    lend_message(lent, &each.msg_hdr, Writes);
}

/// Less than a stream's buffer is copied by code that can fault.
template <bool Writes, int Size> void elements(loan& lent, const libc_call& call) {
  const range bytes = bytes_at(call[0], std::uint64_t(call[Size]) * call[Size + 1]);
  if (may_be_tracked(bytes) && std::size_t(bytes.size()) >= __fbufsize(call.pointer<FILE>(Size + 2)))
    lent.add(bytes, Writes);
}

template <int First, int Count, int Size> void records(loan& lent, const libc_call& call) {
  lent.add(bytes_at(call[First], std::uint64_t{unsigned(call[Count])} * Size), true);
}

/// Paths and small structures, which may share a page with an array.
template <int... Places> void objects(loan& lent, const libc_call& call) {
  (lent.add(bytes_at(call[Places], PATH_MAX), true), ...);
}

void waited_on(loan& lent, const libc_call& call) { lent.add(bytes_at(call[0], sizeof(pthread_cond_t)), true); }

template <bool Writes, int Address> void datagram(loan& lent, const libc_call& call) {
  buffer<Writes, 1, 2>(lent, call);
  objects<Address, Address + 1>(lent, call);
}

// Nothing shows when the following are done with their memory.

template <int First, int Count> void for_good(loan& /*lent*/, const libc_call& call) {
  stop_tracking(bytes_at(call[First], call[Count]));
}

void stream_buffer(loan& /*lent*/, const libc_call& call) { stop_tracking(bytes_at(call[1], 1)); }

void signal_stack(loan& /*lent*/, const libc_call& call) {
  if (const auto* stack = call.pointer<stack_t>(0)) stop_tracking(bytes_at(address_of(stack->ss_sp), stack->ss_size));
}

void stop_tracking_request(const aiocb* request) {
  if (request != nullptr)
    stop_tracking(bytes_at(reinterpret_cast<std::intptr_t>(request->aio_buf), request->aio_nbytes));
}
void request(loan& /*lent*/, const libc_call& call) { stop_tracking_request(call.pointer<aiocb>(0)); }
void requests(loan& /*lent*/, const libc_call& call) {
  for (int k = 0; k < int(call[2]); ++k) stop_tracking_request(call.pointer<aiocb*>(1)[k]);
}

/// It replaces the pages without a fault, and their file may change them at any time.
void new_mapping(loan& lent, const libc_call& call) {
  if ((call[3] & MAP_FIXED) != 0) for_good<0, 1>(lent, call);
}

void advice(loan& lent, const libc_call& call) {
  if (const int kind = int(call[2]); kind == MADV_DONTNEED || kind == MADV_FREE || kind == MADV_REMOVE)
    buffer<fills, 0, 1>(lent, call);
}

void by_number(loan& lent, const libc_call& call) {
  libc_call inner{};
  std::copy(call.words.begin() + 1, call.words.end(), inner.words.begin());
  switch (call[0]) {
  case SYS_read:
  case SYS_pread64:
  case SYS_recvfrom:
  case SYS_getdents64: return buffer<fills, 1, 2>(lent, inner);
  case SYS_write:
  case SYS_pwrite64:
  case SYS_sendto: return buffer<sends, 1, 2>(lent, inner);
  case SYS_readv:
  case SYS_preadv: return vectors<fills>(lent, inner);
  case SYS_writev:
  case SYS_pwritev: return vectors<sends>(lent, inner);
  case SYS_recvmsg: return message<fills>(lent, inner);
  case SYS_sendmsg: return message<sends>(lent, inner);
  case SYS_getrandom: return buffer<fills, 0, 1>(lent, inner);
  case SYS_futex: return lent.add(bytes_at(inner[0], sizeof(int)), true);
  default: return;
  }
}

// clang-format off
constexpr auto libc_functions = std::to_array<borrowing_function<7>>({
    {"read", buffer<fills, 1, 2>}, {"__read_chk", buffer<fills, 1, 2>}, {"write", buffer<sends, 1, 2>},
    {"pread", buffer<fills, 1, 2>}, {"pread64", buffer<fills, 1, 2>},
    {"__pread_chk", buffer<fills, 1, 2>}, {"__pread64_chk", buffer<fills, 1, 2>},
    {"pwrite", buffer<sends, 1, 2>}, {"pwrite64", buffer<sends, 1, 2>},
    {"readv", vectors<fills>}, {"preadv", vectors<fills>}, {"preadv64", vectors<fills>},
    {"preadv2", vectors<fills>}, {"preadv64v2", vectors<fills>}, {"process_vm_readv", vectors<fills>, callers::program},
    {"writev", vectors<sends>}, {"pwritev", vectors<sends>}, {"pwritev64", vectors<sends>},
    {"pwritev2", vectors<sends>}, {"pwritev64v2", vectors<sends>}, {"process_vm_writev", vectors<sends>, callers::program},
    {"vmsplice", vectors<fills>},
    {"recv", buffer<fills, 1, 2>}, {"__recv_chk", buffer<fills, 1, 2>}, {"send", buffer<sends, 1, 2>},
    {"recvfrom", datagram<fills, 4>}, {"__recvfrom_chk", datagram<fills, 5>}, {"sendto", datagram<sends, 4>},
    {"recvmsg", message<fills>}, {"sendmsg", message<sends>}, {"recvmmsg", messages<fills>}, {"sendmmsg", messages<sends>},
    {"mq_receive", buffer<fills, 1, 2>}, {"mq_timedreceive", buffer<fills, 1, 2>},
    {"mq_send", buffer<sends, 1, 2>}, {"mq_timedsend", buffer<sends, 1, 2>},
    {"getrandom", buffer<fills, 0, 1>}, {"getentropy", buffer<fills, 0, 1>}, {"arc4random_buf", buffer<fills, 0, 1>},
    {"fread", elements<fills, 1>}, {"fread_unlocked", elements<fills, 1>},
    {"__fread_chk", elements<fills, 2>}, {"__fread_unlocked_chk", elements<fills, 2>},
    {"fwrite", elements<sends, 1>}, {"fwrite_unlocked", elements<sends, 1>},
    {"poll", records<0, 1, sizeof(pollfd)>}, {"ppoll", records<0, 1, sizeof(pollfd)>},
    {"epoll_wait", records<1, 2, sizeof(epoll_event)>}, {"select", objects<1, 2, 3, 4>},
    {"open", objects<0>}, {"open64", objects<0>}, {"__open_2", objects<0>}, {"openat", objects<1>}, {"openat64", objects<1>},
    {"creat", objects<0>}, {"fopen", objects<0>}, {"fopen64", objects<0>}, {"freopen", objects<0>}, {"opendir", objects<0>},
    {"stat", objects<0, 1>}, {"stat64", objects<0, 1>}, {"lstat", objects<0, 1>}, {"lstat64", objects<0, 1>},
    {"fstat", objects<1>}, {"fstat64", objects<1>}, {"fstatat", objects<1, 2>}, {"access", objects<0>},
    {"mkdir", objects<0>}, {"rmdir", objects<0>}, {"chdir", objects<0>}, {"unlink", objects<0>}, {"remove", objects<0>},
    {"rename", objects<0, 1>}, {"readlink", objects<0, 1>}, {"getcwd", objects<0>}, {"uname", objects<0>},
    {"pipe", objects<0>}, {"pipe2", objects<0>}, {"socketpair", objects<3>},
    {"bind", objects<1>}, {"connect", objects<1>}, {"accept", objects<1, 2>},
    {"system", objects<0>}, {"popen", objects<0>}, {"posix_spawn", objects<1>}, {"posix_spawnp", objects<1>},
    {"execv", objects<0>}, {"execve", objects<0>}, {"execvp", objects<0>},
    {"pthread_cond_wait", waited_on}, {"pthread_cond_timedwait", waited_on}, {"pthread_cond_clockwait", waited_on},
    {"pthread_barrier_wait", waited_on}, {"sem_wait", waited_on}, {"sem_timedwait", waited_on}, {"sem_clockwait", waited_on},
    {"nanosleep", objects<0, 1>}, {"wait", objects<0>}, {"waitpid", objects<1>},
    {"setvbuf", stream_buffer}, {"setbuf", stream_buffer}, {"setbuffer", stream_buffer},
    {"sigaltstack", signal_stack}, {"pthread_attr_setstack", for_good<1, 2>},
    {"aio_read", request}, {"aio_read64", request}, {"aio_write", request}, {"aio_write64", request},
    {"lio_listio", requests}, {"lio_listio64", requests},
    // Drivers lock the pages that they copy, and some libraries rewrite the code of these functions.
    {"mprotect", for_good<0, 1>, callers::program}, {"mlock", buffer<fills, 0, 1>, callers::program},
    {"mmap", new_mapping, callers::program}, {"mmap64", new_mapping, callers::program},
    {"madvise", advice, callers::program}, {"syscall", by_number, callers::program},
});
// clang-format on

} // namespace

bool hook_system_calls(const object_list& objects) { return word_hooks<libc_functions, 7>::install(objects); }

} // namespace pcc::runtime
