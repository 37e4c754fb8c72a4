#include "harness.hpp"

#include <array>
#include <cmath>
#include <csignal>
#include <cstdlib>
#include <cstring>
#include <exception>
#include <execinfo.h>
#include <string>
#include <string_view>
#include <sys/mman.h>
#include <unistd.h>

namespace {

constexpr std::size_t page = 4096;
int current_run = 0;

std::size_t mapped_bytes(std::size_t bytes) { return (bytes + page - 1) / page * page + 2 * page; }

void show_stack(int number) {
  std::array<void*, 24> frames{};
  backtrace_symbols_fd(frames.data(), backtrace(frames.data(), frames.size()), STDOUT_FILENO);
  std::signal(number, SIG_DFL);
  std::raise(number);
}

void run(const test_case& each) {
  try {
    each.body();
  } catch (const std::exception& error) {
    std::printf("threw: %s", error.what());
  }
}

} // namespace

U unseen(U x) {
  x = (x ^ x >> 15) * 2654435761U;
  return (x ^ x >> 13) * 2246822519U >> 4;
}

U unseen_bytes(const void* first, std::size_t bytes) {
  UL sum = 0;
  for (std::size_t k = 0; k < bytes; k += sizeof sum) {
    UL word = 0;
    std::memcpy(&word, static_cast<const char*>(first) + k, std::min(sizeof word, bytes - k));
    sum = (sum ^ word) * 0x9E3779B97F4A7C15UL;
    sum ^= sum >> 32;
  }
  return U(sum);
}

void fill(void* first, int count, const layout& element, U seed) {
  for (int k = 0; k < count; ++k) {
    const long integer = long(unseen(k * 131 + seed) % 50) - (element.is_signed ? 20 : 0);
    const auto single = float(integer);
    const auto twice = double(integer);
    const void* real = element.size == sizeof single ? static_cast<const void*>(&single) : &twice;
    std::memcpy(static_cast<char*>(first) + k * element.stride + element.offset, element.is_real ? real : &integer,
                element.size);
  }
}

void show_bytes(char name, const void* first, std::size_t bytes) {
  std::printf("%c=%u ", name, unseen_bytes(first, bytes));
}

void show(const char* name, long double value) { std::printf("%s=%.1Lf ", name, std::isnan(value) ? NAN : value); }

fence::fence(int count, const layout& element, char name) : bytes(count * element.stride), name(name) {
  const std::size_t all = mapped_bytes(bytes);
  pages = static_cast<char*>(mmap(nullptr, all, PROT_NONE, MAP_PRIVATE | MAP_ANONYMOUS, -1, 0));
  mprotect(pages + page, all - 2 * page, PROT_READ | PROT_WRITE);
  first = unseen(count + name) % 2 == 0 ? pages + page : pages + all - page - bytes;
  fill(first, count, element, name);
}

fence::~fence() { munmap(pages, mapped_bytes(bytes)); }

template <class T> in_vector<T>::in_vector(int count, char name) : values(count), name(name) {
  fill(values.data(), count, layout_of<T>, name);
}
template <class T> in_vector<T>::~in_vector() = default;
template <class T> void in_vector<T>::show() const { show_bytes(name, values.data(), values.size() * sizeof(T)); }

template <class T> in_rows<T>::in_rows(int count, char name) : rows((count + 15) / 16, std::vector<T>(16)), name(name) {
  for (std::size_t k = 0; k < rows.size(); ++k) fill(rows[k].data(), 16, layout_of<T>, name + k);
}
template <class T> in_rows<T>::~in_rows() = default;
template <class T> void in_rows<T>::show() const {
  U sum = 0;
  for (const std::vector<T>& row : rows) sum = unseen(sum) + unseen_bytes(row.data(), row.size() * sizeof(T));
  show_bytes(name, &sum, sizeof sum);
}

#define HOLD(T)                                                                                                        \
  template struct in_vector<T>;                                                                                        \
  template struct in_rows<T>
HOLD(UC);
HOLD(short);
HOLD(int);
HOLD(U);
HOLD(long);
HOLD(UL);
HOLD(float);
HOLD(double);

int pick(int small, int medium, int large) { return current_run == 0 ? small : current_run == 1 ? medium : large; }

std::vector<int> shuffled(int n) {
  std::vector<int> order(n);
  for (int k = 0; k < n; ++k) order[k] = k, std::swap(order[k], order[unseen(k) % (k + 1)]);
  return order;
}

std::vector<int> row_starts(int n, int m) {
  std::vector<int> starts(n + 1);
  for (int k = 0; k < n; ++k) starts[k + 1] = starts[k] + int(unseen(k + 1) % (m + 1));
  return starts;
}

int run_cases(char** arguments, std::initializer_list<test_case> cases) {
  constexpr int most_seconds = 300;
  void* frame = nullptr;
  backtrace(&frame, 1); // its first call allocates
  for (const int number : {SIGABRT, SIGSEGV}) std::signal(number, show_stack);
  const int runs = std::stoi(arguments[2]);
  for (std::size_t number = std::stoi(arguments[1]); number < cases.size(); ++number) {
    std::printf("case %zu\n", number);
    std::fflush(stdout);
    alarm(most_seconds);
    for (current_run = 0; current_run < runs; ++current_run) {
      run(cases.begin()[number]);
      std::puts("\nend of run");
      std::fflush(stdout);
    }
  }
  return 0;
}
