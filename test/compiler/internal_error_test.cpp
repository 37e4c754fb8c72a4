// What a bug in a pass looks like. No real pass has one to show, so these passes are made up.
#include "driver/pass_manager.hpp"
#include "ir/internal_error.hpp"
#include "ir/parse.hpp"

#include <csignal>
#include <gtest/gtest.h>

namespace pcc {
namespace {

using emit::compilation;

constexpr std::string_view fill = R"(
region fill {
  host n: i64
  array a: global
  parallel i < n {
    a[i * 8] = i
  }
})";

/// Runs the passes `before`, and then `work` as a pass.
void run_faulty(bool (*work)(compilation&), std::initializer_list<std::string_view> before = {}) {
  ir::parsed_text parsed = ir::parse(fill, "fill.ir");
  compilation c(std::get<ir::region>(parsed.loops[0]));
  driver::pass_manager run(c, ir::stage::counted, {.verifies = true});
  run(before);
  run(driver::pass{"faulty", work, {run.reached(), run.reached()}});
}

void run_on_schedules(bool (*work)(compilation&)) {
  run_faulty(work, {"find-independent-loops", "outline-kernel", "schedule-kernels"});
}

std::string error(const std::string& text) { return "fill.ir:2: internal compiler error in pass 'faulty': " + text; }

TEST(internal_error, names_a_failed_assertion) {
  EXPECT_DEATH(run_faulty([](compilation& c) { return PCC_ASSERT(c.region.body.empty()), true; }),
               error("'c.region.body.empty..' does not hold at .*internal_error_test.cpp"));
  run_faulty([](compilation& c) { return PCC_ASSERT(!c.region.body.empty()), true; });
}

TEST(internal_error, names_a_stray_exception) {
  EXPECT_DEATH(run_faulty([](compilation& c) { return c.region.body.at(5).where.line > 0; }),
               error("unexpected exception"));
}

TEST(internal_error, names_a_crash) {
  const auto crash = [](compilation&) {
    return std::signal(SIGSEGV, [](int) { ir::report_crash(), std::_Exit(1); }) != SIG_ERR && std::raise(SIGSEGV) == 0;
  };
  EXPECT_DEATH(run_faulty(crash), error("the compiler crashed"));
}

TEST(internal_error, is_not_what_a_refusal_becomes) {
  EXPECT_THROW(run_faulty([](compilation& c) -> bool { throw ir::refusal({c.region.where, "no"}); }), ir::refusal);
}

TEST(verifier, finds_a_wrong_type) {
  const auto mix = [](compilation& c) {
    ir::expr& value = c.region.loop().body[0].as<ir::store>()->value;
    value = value + ir::integer(1, ir::type::i32);
    return true;
  };
  EXPECT_DEATH(run_faulty(mix), error("the IR from line 6 breaks a rule: arithmetic takes one type"));
}

TEST(verifier, finds_a_jump_out_of_no_scope) {
  const auto jump = [](compilation& c) { return c.region.loop().body.push_back({ir::leave{1}}), false; };
  EXPECT_DEATH(run_faulty(jump), error(".*'leave' must be inside the scope"));
}

TEST(verifier, finds_a_missing_argument) {
  EXPECT_DEATH(run_on_schedules([](compilation& c) { return c.loop.kernel.arrays.clear(), true; }),
               error(".*'a' is not an argument"));
}

TEST(verifier, finds_a_step_that_never_sets_the_index) {
  const auto unscheduled = [](compilation& c) {
    c.schedules.device.fallback.back().step.value().body = c.loop.kernel.loop.body;
    return true;
  };
  EXPECT_DEATH(run_on_schedules(unscheduled), error(".*in the step .*: nothing gives 'i' a value"));
}

TEST(verifier, finds_a_choice_that_may_have_no_option) {
  const auto refuse = [](compilation& c) {
    return c.schedules.host.fallback.back().condition = ir::boolean(false), true;
  };
  EXPECT_DEATH(run_on_schedules(refuse), error(".*a choice must end with an option that has no condition"));
}

TEST(verifier, finds_a_plan_that_uses_an_index) {
  const auto vary = [](compilation& c) {
    c.schedules.host.fallback.back().step.value().groups = use(c.loop.kernel.loop.index);
    return true;
  };
  EXPECT_DEATH(run_on_schedules(vary), error(".*the plan uses 'i', which varies"));
}

} // namespace
} // namespace pcc
