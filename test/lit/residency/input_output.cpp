// Files, pipes and sockets get current data, and what they deliver reaches the next loop.
//
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 %s -o %t && env PCC_DEVICE=opencl %t
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 -D_FORTIFY_SOURCE=2 -D_FILE_OFFSET_BITS=64 -fno-plt %s -o %t
// RUN: env PCC_DEVICE=opencl %t
#include "Inputs/stirred.hpp"

#include <aio.h>
#include <sys/socket.h>
#include <sys/syscall.h>
#include <sys/uio.h>
#include <unistd.h>

#include <array>
#include <fstream>
#include <functional>
#include <string>
#include <thread>

constexpr long bytes = stirred::bytes;
using call = std::function<long(void* data)>;

/// Both calls move all of an array. They may wait for each other.
void transfer(const call& send, const call& receive, bool at_once = false) {
  stirred from, to;
  unsigned *source = (from.stir(), from.stir()), *target = to.stir();
  std::thread sender([&] { REQUIRE(send(source) == bytes); });
  if (!at_once) sender.join();
  REQUIRE(receive(target) == bytes);
  if (at_once) sender.join();
  to.model = from.model;
  to.stir();
  REQUIRE(from.is_right() && to.is_right());
}

call with_vectors(const std::function<long(iovec*)>& use) {
  return [=](void* data) {
    std::array<iovec, 2> halves{{{data, 1000}, {static_cast<char*>(data) + 1000, bytes - 1000}}};
    return use(halves.data());
  };
}

call asynchronously(int file, int (*start)(aiocb*)) {
  return [=](void* data) {
    aiocb request{.aio_fildes = file, .aio_buf = data, .aio_nbytes = bytes};
    const aiocb* all = &request;
    return start(&request) == 0 && aio_suspend(&all, 1, nullptr) == 0 ? aio_return(&request) : -1;
  };
}

void files() {
  std::FILE* stream = std::tmpfile();
  const int file = fileno(stream);
  const std::string path = "/proc/self/fd/" + std::to_string(file);
  transfer([&](void* data) { return pwrite(file, data, bytes, 0); }, [&](void* data) { return pread(file, data, bytes, 0); });
  transfer(with_vectors([&](iovec* parts) { return pwritev(file, parts, 2, 0); }),
           with_vectors([&](iovec* parts) { return preadv(file, parts, 2, 0); }));
  transfer([&](void* data) { return syscall(SYS_pwrite64, file, data, bytes, 0); },
           [&](void* data) { return syscall(SYS_pread64, file, data, bytes, 0); });
  transfer([&](void* data) { return long(std::fwrite(data, 1, bytes, stream)); },
           [&](void* data) { return std::rewind(stream), long(std::fread(data, 1, bytes, stream)); });
  transfer([&](void* data) { return std::ofstream(path).write(static_cast<char*>(data), bytes) ? bytes : 0; },
           [&](void* data) { return std::ifstream(path).read(static_cast<char*>(data), bytes).gcount(); });
  transfer(asynchronously(file, aio_write), asynchronously(file, aio_read));
  std::fclose(stream);
}

void pipes_and_sockets() {
  std::array<int, 2> ends{};
  REQUIRE(pipe(ends.data()) == 0);
  const auto read_all = [&](void* data) {
    long done = 0;
    for (long step = 1; step > 0 && done < bytes; done += step) step = read(ends[0], static_cast<char*>(data) + done, bytes - done);
    return done;
  };
  transfer([&](void* data) { return write(ends[1], data, bytes); }, read_all, true);
  transfer(with_vectors([&](iovec* parts) { return writev(ends[1], parts, 2); }), read_all, true);

  REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
  transfer([&](void* data) { return send(ends[1], data, bytes, 0); },
           [&](void* data) { return recv(ends[0], data, bytes, MSG_WAITALL); }, true);
  const auto with_message = [](const std::function<long(msghdr*)>& use) {
    return with_vectors([=](iovec* parts) {
      msghdr message{.msg_iov = parts, .msg_iovlen = 2};
      return use(&message);
    });
  };
  transfer(with_message([&](msghdr* message) { return sendmsg(ends[1], message, 0); }),
           with_message([&](msghdr* message) { return recvmsg(ends[0], message, MSG_WAITALL); }), true);
}

int main() {
  files();
  pipes_and_sockets();
}
