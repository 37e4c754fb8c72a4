// Forks, privileges, coroutines and the exit.
//
// RUN: %pcc-c++ --no-spirv -std=c++20 -O1 %s -o %t && export PCC_DEVICE=opencl
// RUN: %t fork && %t unprivileged && %t coroutine
// RUN: %t exit | grep 'right at exit'
#include "Inputs/stirred.hpp"

#include <pcc/pcc.hpp>
#include <sys/wait.h>
#include <ucontext.h>
#include <unistd.h>

#include <array>
#include <string_view>

stirred data;

void with_child() {
  if (fork() == 0) {
    const pcc::device_scope scope("cpu");
    data.values[0] = data.model[0] = 5;
    data.stir();
    std::exit(data.is_right() ? 0 : 1);
  }
  int status = -1;
  wait(&status);
  data.stir();
  REQUIRE(status == 0 && std::system("true") == 0 && data.is_right());
}

void without_privileges() {
  constexpr uid_t nobody = 65534;
  REQUIRE(data.is_right() && (getuid() != 0 || setuid(nobody) == 0));
  data.stir();
  REQUIRE(data.is_right());
}

void on_a_heap_stack() {
  std::vector<char> stack(8 << 20);
  ucontext_t caller{}, coroutine{};
  getcontext(&coroutine);
  coroutine.uc_stack = {.ss_sp = stack.data(), .ss_size = stack.size()};
  coroutine.uc_link = &caller;
  const auto body = +[] {
    std::array<unsigned, 20'000> local{};
    stir(local.data(), local.size());
    REQUIRE(local[0] == 0 && local.back() == local.size() - 1);
  };
  makecontext(&coroutine, body, 0);
  swapcontext(&caller, &coroutine);
}

int main(int /*argc*/, char** argv) {
  const std::string_view mode = argv[1];
  data.stir();
  if (mode == "fork") with_child();
  if (mode == "unprivileged") without_privileges();
  if (mode == "coroutine") on_a_heap_stack();
  if (mode == "exit") {
    static const struct checker {
      ~checker() { std::puts(data.is_right() ? "right at exit" : "wrong"); }
    } last;
    data.stir();
  }
}
