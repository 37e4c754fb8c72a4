// Signals stay the program's own.
//
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 %s -o %t && export PCC_DEVICE=opencl
// RUN: %t handler && %t blocked && timeout 120 %t timer
// RUN: not --crash %t null
// RUN: not --crash %t raised
// RUN: not --crash %t protected
// RUN: %t overflow | grep 'stack overflow'
#include "Inputs/stirred.hpp"

#include <sys/mman.h>
#include <sys/time.h>
#include <unistd.h>

#include <csetjmp>
#include <csignal>
#include <string_view>
#include <thread>

stirred* data = nullptr;
sigjmp_buf after_fault;
volatile std::sig_atomic_t calls = 0;
int* volatile null = nullptr;

void leave_fault(int /*signal*/) {
  calls = calls + (data->is_right() ? 1 : 100);
  siglongjmp(after_fault, 1);
}

void own_handler() {
  for (int round = 1; round <= 2; ++round) {
    REQUIRE((std::signal(SIGSEGV, leave_fault) == leave_fault) == (round == 2));
    data->stir();
    REQUIRE(data->is_right() && calls == round - 1);
    data->stir();
    if (sigsetjmp(after_fault, 1) == 0) *null = 1;
    REQUIRE(calls == round);
  }
}

void all_blocked() {
  sigset_t all;
  sigfillset(&all);
  pthread_sigmask(SIG_BLOCK, &all, nullptr);
  data->stir();
  REQUIRE(data->is_right());
  data->stir();
  std::jthread([] { REQUIRE(data->is_right()); });
}

/// The handler may come in the middle of a launch on the same array.
void frequent_timer() {
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { data->values.back() += 1, calls = calls + 1; };
  action.sa_flags = SA_RESTART;
  sigfillset(&action.sa_mask);
  sigaction(SIGALRM, &action, nullptr);
  const unsigned before = data->values.back();
  itimerval period{{0, 2000}, {0, 2000}};
  setitimer(ITIMER_REAL, &period, nullptr);
  while (calls < 100) stir(data->values.data(), stirred::count - 1);
  std::signal(SIGALRM, SIG_IGN);
  REQUIRE(data->values.back() == before + calls);
}

int descend(int depth) {
  volatile int frame[100]{depth};
  return depth < 0 ? 0 : descend(depth + 1) + frame[0];
}

void stack_overflow() {
  std::vector<char> spare(1 << 16);
  const stack_t stack{.ss_sp = spare.data(), .ss_size = spare.size()};
  sigaltstack(&stack, nullptr);
  struct sigaction action{};
  action.sa_handler = [](int /*signal*/) { _exit(write(STDOUT_FILENO, "stack overflow\n", 15) > 0 ? 0 : 1); };
  action.sa_flags = SA_ONSTACK;
  sigaction(SIGSEGV, &action, nullptr);
  data->stir();
  REQUIRE(data->is_right() && descend(0) == 0);
}

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  stirred array;
  data = &array;
  unsigned* values = array.stir();
  if (mode == "handler") own_handler();
  if (mode == "blocked") all_blocked();
  if (mode == "timer") frequent_timer();
  if (mode == "overflow") stack_overflow();
  if (mode == "null") *null = 1;
  if (mode == "raised") std::signal(SIGSEGV, SIG_DFL), std::raise(SIGSEGV);
  if (mode == "protected" && mprotect(values, 4096, PROT_READ) == 0 && array.is_right()) *static_cast<volatile unsigned*>(values) = 1;
}
