// Drivers that fail, and processes that fork and exit at awkward moments.
#include "fixture.hpp"

#include "support/failure.hpp"

#include <sys/mman.h>
#include <sys/wait.h>

#include <iostream>
#include <random>
#include <set>
#include <thread>

namespace pcc::test {
namespace {

/// Each loop writes a fresh array from the one before, so it may be repeated after an error.
void run_with_retries(runtime::device& target) {
  constexpr std::int64_t n = 2000;
  const auto attempt = [&](const std::function<void()>& action) {
    if (const std::string thrown = error_of(action); thrown != "no error") {
      EXPECT_THAT(thrown, HasSubstr("injected fault"));
      action();
    }
  };
  const memory_limit limit(&target, 3 * n * 4);
  const numbers start = counting(n);
  numbers plain(n), wide(4 * n), wrapped_memory(n);
  buffer<unsigned> a(n), b(n), c(n), wrapped = wrap(wrapped_memory);
  const auto step = [&](const unsigned* from, unsigned* to, std::int64_t pitch = 1) {
    attempt([&] {
      sample_loop{.in = from, .out = to, .rows = n, .out_pitch = pitch, .add = 1, .operations = 1e11}.launch();
    });
  };
  step(start.data(), address_in(a));
  step(address_in(a), address_in(b));
  step(address_in(b), wrapped_memory.data());
  attempt([&] { stream_task(in(wrapped), out(c), [](stream& queue, auto from, auto to) { queue.copy(to, from); }); });
  step(address_in(c), plain.data());
  step(plain.data(), wide.data(), 4);
  attempt([&] { EXPECT_EQ(contents(a), counting(n, 1)); });
  attempt([&] { wrapped.get(); });
  EXPECT_EQ(wrapped_memory, counting(n, 3));
  for (std::int64_t i = 0; i < n; ++i) ASSERT_EQ(wide[4 * i] + wide[4 * i + 1], i + 5);
}

/// Loops that may not be repeated once they have begun. The message says whether they have.
void update_in_place(runtime::device& target) {
  constexpr std::int64_t n = 2000;
  const memory_limit limit(&target, n * 4);
  for (const std::string& where : {target.id(), "cpu," + target.id()})
    for (const std::int64_t rows : {n / 2, 4 * n}) {
      const device_scope scope(where);
      numbers data = counting(rows);
      const std::string thrown =
          error_of([&] { sample_loop{.in = data.data(), .out = data.data(), .rows = rows, .add = 1}.launch(); });
      if (thrown != "no error") {
        EXPECT_THAT(thrown, HasSubstr("injected fault"));
      }
      if (thrown.find("failed on") == std::string::npos) {
        EXPECT_EQ(data, counting(rows, thrown == "no error" ? 1 : 0)) << thrown;
      }
    }
}

/// Whatever happens to the device, the input stays as it was, and the CPU can do all the work again.
void run_until_lost(runtime::device& target) {
  gpu_of(target).failure_is_for_good = true;
  constexpr std::int64_t n = 2000;
  numbers plain(n);
  buffer<unsigned> input(n), middle(n);
  std::ranges::copy(counting(n), input.overwrite().begin());
  unsigned total = 0;
  const auto work = [&] {
    total = 0;
    graph copies{[&] {
      for (int k = 0; k < 3; ++k) elementwise(input, middle, 0, 1).launch();
    }};
    for (int time = 0; time < 3; ++time) copies();
    sample_loop{.in = address_in(middle), .out = plain.data(), .rows = n, .total = &total}.launch();
  };
  if (const std::string thrown = error_of(work); thrown != "no error") {
    EXPECT_THAT(thrown, HasSubstr("injected fault"));
    const device_scope scope("cpu");
    work();
  }
  EXPECT_EQ(contents(input), counting(n));
  EXPECT_EQ(plain, counting(n, 1));
  EXPECT_EQ(total, n * (n + 1) / 2);
}

/// Runs `body` in a new process of this program, which then exits normally.
#define EXPECT_AT_EXIT(body, status, pattern)                                                                          \
  GTEST_FLAG_SET(death_test_style, "threadsafe");                                                                      \
  EXPECT_EXIT(((body)(), std::exit(0)), testing::ExitedWithCode(status), pattern)

/// Runs a workload once for each call that it makes to the driver, with that call failing. Each run has a process and a
/// device of its own, so that it allocates and compiles afresh. Then prints what those calls were to do, in order of
/// their names. No pages are locked after a fork, so this too needs a process of its own.
void fail_each_call(bool like_cuda, bool named, const std::function<void(runtime::device&)>& workload) {
  auto* action = static_cast<const char**>(
      mmap(nullptr, sizeof(const char*), PROT_READ | PROT_WRITE, MAP_SHARED | MAP_ANONYMOUS, -1, 0));
  std::set<std::string> actions;
  for (int call = 0; call == 0 || *action != nullptr; ++call) {
    const pid_t child = fork();
    if (child == 0) {
      runtime::device& target = add_simulated_gpu(like_cuda);
      gpu_of(target).version = std::to_string(std::random_device()());
      gpu_of(target).calls_until_failure = call;
      runtime::set_automatic_gpu(&target);
      const device_scope scope(named ? target.id() : "auto");
      warnings_of([&] { workload(target); });
      *action = gpu_of(target).failed_action;
      const testing::TestResult& result = *testing::UnitTest::GetInstance()->current_test_info()->result();
      for (int k = 0; k < result.total_part_count(); ++k) std::cerr << result.GetTestPartResult(k);
      _exit(result.Failed() ? 1 : 0);
    }
    int status = -1;
    waitpid(child, &status, 0);
    if (status != 0) {
      std::cerr << "status " << status << " when call " << call << " fails\n";
      _exit(1);
    }
    if (*action != nullptr) actions.insert(*action);
  }
  for (const std::string& each : actions) std::cerr << each << ';';
}

TEST(faults, each_failing_call_gives_the_right_answer_or_an_error_and_loses_nothing) {
  const auto workload = [](runtime::device& target) {
    run_with_retries(target);
    EXPECT_EQ(runtime::totals.live_bytes, 0);
  };
  constexpr const char* actions = "allocate;allocate pinned memory;compile;.*download;.*launch;.*upload;";
  EXPECT_AT_EXIT([&] { fail_each_call(true, true, workload); }, 0, actions);
  EXPECT_AT_EXIT([&] { fail_each_call(false, true, workload); }, 0, actions);
  EXPECT_AT_EXIT([&] { fail_each_call(false, false, workload); }, 0, actions);
}

TEST(faults, a_loop_that_cannot_run_has_changed_nothing) {
  EXPECT_AT_EXIT([] { fail_each_call(true, true, update_in_place); }, 0, "allocate;.*compile;.*download;.*launch;");
}

TEST_F(simulated, no_share_runs_if_an_iteration_of_one_is_too_large) {
  const memory_limit limit(&target, 4);
  numbers in = counting(100000), out(100000);
  const device_scope team("cpu," + target.id());
  EXPECT_THAT(error_of([&] { sample_loop{.in = in.data(), .out = out.data(), .rows = 100000}.launch(); }),
              AllOf(HasSubstr("cannot run on"), HasSubstr("for one iteration")));
  EXPECT_EQ(out, numbers(100000));
}

TEST(faults, a_device_may_be_lost_at_any_call) {
  EXPECT_AT_EXIT([] { fail_each_call(true, true, run_until_lost); }, 0,
                 "allocate;.*compile;.*download;.*launch a graph;make a graph;.*upload;");
}

TEST(faults, a_lost_device_takes_only_what_it_alone_had) {
  runtime::device& target = add_simulated_gpu(true);
  buffer<unsigned> input(10, 2), output(10);
  {
    const device_scope scope(target.id());
    elementwise(input, output, 0, 1).launch();
  }
  gpu_of(target).lost = true;
  for (int time = 0; time < 2; ++time) EXPECT_THAT(error_of([&] { (void)output[0]; }), HasSubstr("injected fault"));
  EXPECT_THAT(error_of(wait), HasSubstr("injected fault"));
  const device_scope scope("cpu");
  elementwise(input, output, 0, 5).launch();
  EXPECT_EQ(contents(output), numbers(10, 7));
  gpu_of(target).lost = false;
}

TEST(faults, a_device_that_is_slow_to_refuse_is_not_asked_by_every_loop) {
  runtime::device& target = add_simulated_gpu(true);
  int attempts = 0;
  gpu_of(target).on_open = [&] {
    ++attempts;
    std::this_thread::sleep_for(std::chrono::milliseconds(100));
    throw error("it is taken");
  };
  for (int time = 0; time < 3; ++time) EXPECT_EQ(error_of([&] { target.open(); }), "it is taken");
  EXPECT_EQ(attempts, 1);
  gpu_of(target).on_open = nullptr;
}

TEST_F(simulated, a_kernel_with_double_is_refused_by_a_device_without) {
  numbers data(4);
  sample_loop loop{.in = data.data(), .out = data.data(), .rows = 4};
  loop.adjust = [](pcc_call&, pcc_kernel& kernel) { kernel.flags = PCC_USES_DOUBLE; };
  gpu.properties.has_double = false;
  EXPECT_THAT(error_of([&] { loop.launch(); }), AllOf(HasSubstr("sample.cpp:10"), HasSubstr("uses double")));
  loop.rows = 1000;
  buffer<unsigned> shared(loop.rows);
  loop.in = loop.out = address_in(shared), loop.add = 1;
  const device_scope team(simulated_device(false).id() + "," + target.id());
  EXPECT_THAT(error_of([&] { loop.launch(); }), HasSubstr("uses double"));
  EXPECT_EQ(contents(shared), numbers(loop.rows));
  gpu.properties.has_double = true;
}

TEST_P(any_device, work_in_flight_ends_before_the_process_does) {
  const auto leave_work = [] {
    buffer<unsigned> data(1000);
    host_task(out(data), [](std::span<unsigned> values) {
      std::this_thread::sleep_for(std::chrono::milliseconds(20));
      std::ranges::fill(values, 4);
    });
    elementwise(data, data, 0, 1).launch();
    host_task(in(data), [](std::span<const unsigned> values) { std::fprintf(stderr, "got %u", values[999]); });
    buffer<unsigned> unread(1000);
    elementwise(unread, unread, 0, 1).launch();
  };
  EXPECT_AT_EXIT(leave_work, 0, "got 5");
}

TEST_P(any_device, static_buffers_outlive_the_drivers) {
  struct late_reader {
    numbers memory = numbers(10);
    buffer<unsigned> owned{10}, wrapped = wrap(memory);
    ~late_reader() {
      elementwise(owned, wrapped, 1, 0).launch();
      wrapped = {};
      std::fprintf(stderr, "got %u", memory[9]);
    }
  };
  const auto use_statics = [] {
    static late_reader reader;
    elementwise(reader.owned, reader.owned, 0, 3).launch();
    elementwise(reader.owned, reader.wrapped, 0, 1).launch();
  };
  EXPECT_AT_EXIT(use_statics, 0, "got 7");
}

TEST(exits, a_failure_that_nobody_asked_about_fails_the_program) {
  const auto fail = [] { host_task([] { throw std::runtime_error("disk full"); }); };
  EXPECT_AT_EXIT(fail, 1, "pcc: error: a host task failed: disk full");
}

/// Prints the status of a child that calls `action` and then exit().
void run_in_child(const std::function<void()>& action) {
  const pid_t child = fork();
  if (child == 0) action(), std::exit(0);
  int status = -1;
  waitpid(child, &status, 0);
  std::fprintf(stderr, "status %d", status);
}

TEST(exits, any_thread_finishes_its_work_before_a_driver_ends) {
  const auto exit_from_thread = [] {
    std::thread([] {
      runtime::device& target = add_simulated_gpu(true);
      gpu_of(target).observer = [](const std::string& /*entry*/) { std::fputs("ran, ", stderr); };
      const device_scope scope(target.id());
      buffer<unsigned> data(10);
      elementwise(data, data, 0, 1).launch();
      std::atexit([] { std::fputs("ended", stderr); });
      std::exit(3);
    }).join();
  };
  EXPECT_AT_EXIT(exit_from_thread, 3, "ran, ended");
}

TEST(exits, a_thread_that_keeps_submitting_tasks_does_not_hold_up_the_end) {
  const auto leave_producer = [] {
    alarm(60);
    std::thread([] {
      for (buffer<unsigned> data(1);;) {
        host_task(inout(data), [](auto /*data*/) { std::this_thread::sleep_for(std::chrono::milliseconds(2)); });
        std::this_thread::sleep_for(std::chrono::milliseconds(1));
      }
    }).detach();
    std::this_thread::sleep_for(std::chrono::milliseconds(20));
  };
  EXPECT_AT_EXIT(leave_producer, 0, "");
}

TEST(exits, a_thread_leaves_the_driver_before_that_ends) {
  const auto exit_while_opening = [] {
    static std::atomic<bool> is_inside = false;
    runtime::device& target = add_simulated_gpu(true);
    gpu_of(target).on_open = [] {
      std::atexit([] { std::fputs(is_inside ? "too early" : "ended", stderr); });
      is_inside = true;
      std::this_thread::sleep_for(std::chrono::milliseconds(100));
      is_inside = false;
    };
    std::thread([&target] {
      const device_scope scope(target.id());
      buffer<unsigned> data(10);
      elementwise(data, data, 0, 1).launch();
      pause();
    }).detach();
    while (!is_inside) std::this_thread::yield();
  };
  EXPECT_AT_EXIT(exit_while_opening, 0, "ended");
}

TEST_P(own_memory, a_child_that_only_exits_misses_no_data) {
  const auto fork_with_a_wrap = [] {
    static numbers memory(10);
    static buffer<unsigned> data = wrap(memory);
    elementwise(data, data, 0, 1).launch();
    run_in_child([] {});
  };
  EXPECT_AT_EXIT(fork_with_a_wrap, 0, "^status 0");
}

TEST(exits, a_child_gets_back_what_its_own_device_has) {
  const auto fork_after_a_thread = [] {
    std::thread([] {}).join();
    run_in_child([] {
      static numbers memory(10);
      const device_scope scope(simulated_device().id());
      simulated_device().open();
      std::atexit([] { std::fprintf(stderr, "got %u, ", memory[9]); });
      static buffer<unsigned> data = wrap(memory);
      elementwise(data, data, 0, 1).launch();
    });
  };
  EXPECT_AT_EXIT(fork_after_a_thread, 0, "got 1, status 0");
}

TEST_P(own_memory, a_child_asks_the_driver_for_no_memory) {
  const auto fork_before_any_copy = [] {
    buffer<unsigned> data(10);
    elementwise(data, data, 0, 1).launch();
    run_in_child([&] { alarm(60), std::fputs(error_of([&] { (void)data[0]; }).c_str(), stderr), _exit(0); });
  };
  EXPECT_AT_EXIT(fork_before_any_copy, 0, "stayed with the parent.*status 0");
}

TEST(exits, a_child_does_not_answer_for_the_failures_of_its_parent) {
  const auto fork_after_failure = [] {
    runtime::record_failure("disk full");
    run_in_child([] {});
  };
  EXPECT_AT_EXIT(fork_after_failure, 1, "^status 0pcc: error: disk full");
}

TEST(exits, a_child_leaves_even_a_driver_without_threads_alone) {
  const auto fork_after_opening = [] {
    runtime::device& target = add_simulated_gpu(false);
    target.open();
    run_in_child([&] { std::fputs(error_of([&] { target.open(); }).c_str(), stderr); });
  };
  EXPECT_AT_EXIT(fork_after_opening, 0, "stayed with the parent.*status 0");
}

TEST_P(own_memory, the_child_of_a_fork_has_the_cpu_and_what_the_host_had) {
  buffer<unsigned> fetched(10), resident(10);
  elementwise(fetched, fetched, 0, 1).launch();
  elementwise(fetched, resident, 0, 1).launch();
  host_task(in(fetched), [](std::span<const unsigned>) {});
  wait();
  const pid_t child = fork();
  if (child == 0) {
    bool right = error_of([&] { (void)resident[0]; }).find("fork()") != std::string::npos &&
                 error_of([&] { elementwise(fetched, fetched, 0, 1).launch(); }).find("fork()") != std::string::npos;
    const device_scope scope("cpu");
    elementwise(fetched, fetched, 0, 1).launch();
    host_task(inout(fetched), [](std::span<unsigned> values) { values[0] *= 2; });
    wait();
    _exit(right && fetched[0] == 4 ? 0 : 1);
  }
  int status = -1;
  waitpid(child, &status, 0);
  EXPECT_EQ(status, 0);
  EXPECT_EQ(resident[0], 2);
}

} // namespace
} // namespace pcc::test
