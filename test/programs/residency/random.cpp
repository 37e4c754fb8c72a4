// Launches mixed at random with all that the host can do to the same memory. Each seed prints what it has read.
// AGAIN: PCC_TRACKING=off PCC_MEMORY_LIMIT=700K
#include "case.hpp"

#include <fcntl.h>
#include <sys/mman.h>
#include <sys/socket.h>
#include <unistd.h>

#include <algorithm>
#include <array>
#include <cstring>
#include <random>
#include <span>
#include <thread>
#include <vector>

using numbers = std::span<unsigned>;

void stir(unsigned* values, long count, unsigned by) {
  [[parallel]] for (long i = 0; i < count; ++i)
    values[i] = values[i] * 3 + by + unsigned(i);
}

void assign(const unsigned* from, unsigned* to, long count) {
  [[parallel]] for (long i = 0; i < count; ++i)
    to[i] = from[i] + 1;
}

void assign_some(const unsigned* from, unsigned* to, long count) {
  [[parallel]] for (long i = 0; i < count; ++i)
    if (from[i] % 3 == 0) to[i] = from[i];
}

void stir_block(unsigned* values, long rows, long columns, long pitch) {
  [[parallel]] for (long i = 0; i < rows; ++i)
    for (long j = 0; j < columns; ++j) values[i * pitch + j] += unsigned(i + j);
}

void pick(const unsigned* indices, const unsigned* from, unsigned length, unsigned* to, long count) {
  [[parallel]] for (long i = 0; i < count; ++i)
    to[i] += from[indices[i] % length];
}

unsigned sum(const unsigned* values, long count) {
  unsigned total = 0;
  [[parallel]] for (long i = 0; i < count; ++i)
    total += values[i];
  return total;
}

constexpr long longest = 50'000;
std::array<unsigned, longest> global;

class experiment {
public:
  explicit experiment(unsigned seed) : engine_(seed) {
    std::ranges::fill(global, seed);
    for (int k = 0; k < heap_count; ++k) renew(k);
  }
  experiment(const experiment&) = delete;
  experiment& operator=(const experiment&) = delete;
  ~experiment() {
    for (int k = 0; k < heap_count; ++k) std::free(arrays_[k].data());
    munmap(arrays_.back().data(), arrays_.back().size_bytes());
    std::fclose(file_);
  }

  unsigned long run(int steps) {
    for (int step = 0; step < steps; ++step) {
      std::ranges::shuffle(order_, engine_);
      const numbers a = part_of(order_[0]), b = part_of(order_[1]);
      const long common = long(std::min(a.size(), b.size()));
      if (roll(0, 1) == 0) launch(a, b, common);
      else use_on_host(a, b, common);
    }
    for (const numbers each : arrays_) see(each);
    return seen_;
  }

private:
  static constexpr int heap_count = 4;

  long roll(long least, long most) { return least + long(engine_() % (most - least + 1)); }
  void see(unsigned value) { seen_ = seen_ * 1'000'003 + value; }
  void see(numbers values) {
    for (const unsigned each : values) see(each);
  }

  numbers part_of(int array) {
    const long size = std::ssize(arrays_[array]), first = roll(0, 1) == 0 ? 0 : roll(0, size - 1);
    return arrays_[array].subspan(first, roll(0, 1) == 0 ? size - first : roll(1, size - first));
  }

  void launch(numbers a, numbers b, long common) {
    const long pitch = roll(1, 5000), columns = std::min(roll(1, 3) == 1 ? roll(1, pitch) : 1, std::ssize(a));
    const numbers third = arrays_[order_[2]];
    switch (roll(0, 6)) {
    case 0: return assign(a.data(), b.data(), common);
    case 1: return assign_some(a.data(), b.data(), common);
    case 2: return stir_block(a.data(), (std::ssize(a) - columns) / pitch + 1, columns, pitch);
    case 3: return pick(a.data(), third.data(), unsigned(third.size()), b.data(), common);
    case 4: return see(sum(a.data(), std::ssize(a)));
    default: return stir(a.data(), std::ssize(a), unsigned(roll(0, 9)));
    }
  }

  void use_on_host(numbers a, numbers b, long common) {
    const std::size_t pitch = roll(1, 6000);
    switch (roll(0, 10)) {
    case 0: return see(a[0]);
    case 1: a.back() = unsigned(roll(0, 99)); return;
    case 2: return see(a);
    case 3: std::memcpy(b.data(), a.data(), common * sizeof(unsigned)); return;
    case 4: std::for_each(a.rbegin(), a.rend(), [](unsigned& each) { each ^= 5; }); return;
    case 5:
      for (std::size_t i = 0; i < a.size(); i += pitch) see(a[i]++);
      return;
    case 6: return through_file(a.first(common), b.first(common));
    case 7: return through_socket(a.first(common), b.first(common));
    case 8: return share_out(a);
    case 9: return renew(int(roll(0, heap_count - 1)));
    default: return resize(int(roll(0, heap_count - 1)));
    }
  }

  void through_file(numbers from, numbers to) {
    REQUIRE(std::fseek(file_, 0, SEEK_SET) == 0);
    REQUIRE(std::fwrite(from.data(), sizeof(unsigned), from.size(), file_) == from.size() && std::fflush(file_) == 0);
    REQUIRE(pread(fileno(file_), to.data(), to.size_bytes(), 0) == long(to.size_bytes()));
  }

  /// While one thread is blocked in the call, another launches on a neighbour of its bytes.
  static void through_socket(numbers from, numbers to) {
    const long half = std::ssize(to) / 2, bytes = half * long(sizeof(unsigned));
    std::array<int, 2> ends{};
    REQUIRE(socketpair(AF_UNIX, SOCK_STREAM, 0, ends.data()) == 0);
    std::thread receiver([&] { REQUIRE(bytes == 0 || recv(ends[0], to.data(), bytes, MSG_WAITALL) == bytes); });
    stir(to.data() + half, std::ssize(to) - half, 1);
    REQUIRE(send(ends[1], from.data(), bytes, 0) == bytes);
    receiver.join();
    for (const int each : ends) close(each);
  }

  /// The parts meet inside pages.
  static void share_out(numbers all) {
    std::array<std::jthread, 3> threads;
    for (std::size_t k = 0; k < threads.size(); ++k)
      threads[k] = std::jthread([=] {
        const numbers mine(all.begin() + long(all.size() * k / 3), all.begin() + long(all.size() * (k + 1) / 3));
        for (int round = 0; round < 3 && !mine.empty(); ++round) {
          if (k != 1) stir(mine.data(), std::ssize(mine), round);
          mine.front() += 1, mine.back() *= 3;
        }
      });
  }

  /// A few sizes, so that blocks are used again. The shortest is not tracked.
  long random_length() { return std::array{1000L, 8192L, 20'001L, longest}[roll(0, 3)]; }

  void renew(int k) {
    std::free(arrays_[k].data());
    const long length = random_length();
    const bool is_cleared = roll(0, 1) == 0;
    void* memory = is_cleared ? std::calloc(length, sizeof(unsigned)) : std::malloc(length * sizeof(unsigned));
    arrays_[k] = {static_cast<unsigned*>(memory), std::size_t(length)};
    if (!is_cleared) assign(global.data(), arrays_[k].data(), length);
  }

  void resize(int k) {
    const std::size_t before = arrays_[k].size(), length = random_length();
    arrays_[k] = {static_cast<unsigned*>(std::realloc(arrays_[k].data(), length * sizeof(unsigned))), length};
    if (length > before) std::ranges::fill(arrays_[k].subspan(before), 7);
  }

  static numbers mapped() {
    void* pages = mmap(nullptr, longest * sizeof(unsigned), PROT_READ | PROT_WRITE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0);
    return {static_cast<unsigned*>(pages), longest};
  }

  std::mt19937_64 engine_;
  std::array<numbers, heap_count + 2> arrays_{{{}, {}, {}, {}, global, mapped()}};
  std::array<int, heap_count + 2> order_{0, 1, 2, 3, 4, 5};
  std::FILE* file_ = std::tmpfile();
  unsigned long seen_ = 0;
};

/// Arguments give other seeds: the first, and how many.
int main(int argc, char** argv) {
  const unsigned first = argc > 1 ? std::stoul(argv[1]) : 0, count = argc > 2 ? std::stoul(argv[2]) : 30;
  for (unsigned seed = first; seed < first + count; ++seed) show("seed", seed, experiment(seed).run(300));
}
