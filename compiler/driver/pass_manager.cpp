#include "driver/pass_manager.hpp"

#include "driver/report.hpp"
#include "ir/internal_error.hpp"
#include "ir/parse.hpp"
#include "ir/print.hpp"
#include "schedule/verify.hpp"

#include <algorithm>
#include <cstdlib>
#include <fmt/format.h>

namespace pcc::driver {
namespace {

std::string setting(const char* name) {
  const char* value = std::getenv(name); // NOLINT(concurrency-mt-unsafe): nothing here sets any
  return value && std::string_view(value) != "0" ? value : "";
}

debug_settings read_settings() {
  debug_settings found{.verifies = !setting("PCC_VERIFY_IR").empty(),
                       .reads_back = setting("PCC_VERIFY_IR") == "text",
                       .prints_changes = !setting("PCC_DEBUG_PASSES").empty(),
                       .dump_before = setting("PCC_DUMP_BEFORE")};
  if (!found.dump_before.empty() && !find_pass(found.dump_before))
    fmt::print(stderr, "pcc: warning: PCC_DUMP_BEFORE names '{}', which is no pass; see pcc-opt --list\n",
               found.dump_before);
  return found;
}

std::string_view line_around(std::string_view text, std::size_t offset) {
  const std::size_t start = offset == 0 ? 0 : text.rfind('\n', offset - 1) + 1;
  return text.substr(start, text.find('\n', start) - start);
}

template <class Unit, class... Stage> void check_round_trip(const Unit& unit, Stage... reached) {
  const std::string text = to_string(unit, ir::detail::locations);
  try {
    const ir::parsed_text parsed = ir::parse(text, "<text>");
    const Unit& copy = std::get<Unit>(parsed.loops.at(0));
    ir::verify(copy, reached...);
    const std::string again = to_string(copy, ir::detail::locations);
    const std::size_t offset = std::ranges::mismatch(text, again).in1 - text.begin();
    if (text != again)
      ir::internal_error(fmt::format("the IR's text changes when it is read back:\n{}\n{}", line_around(text, offset),
                                     line_around(again, offset)));
  } catch (const ir::syntax_error& error) {
    ir::internal_error(
        fmt::format("the IR's text does not parse at {}:{}: {}\n{}", error.line, error.column, error.what(), text));
  }
}

/// Does some of the work of `pass`.
template <class Work> auto watched(const ir::location& loop, std::string_view pass, const Work& work) {
  const ir::activity current(loop, pass);
  try {
    return work();
  } catch (const ir::refusal&) {
    throw;
  } catch (const ir::broken_ir& broken) {
    ir::internal_error(fmt::format("the IR from line {} breaks a rule: {}", broken.where.line, broken.what()));
  } catch (const std::exception& error) {
    ir::internal_error(fmt::format("unexpected exception: {}", error.what()));
  }
}

} // namespace

const debug_settings& debug_settings::from_environment() {
  static const debug_settings settings = read_settings();
  return settings;
}

bool pass_manager::operator()(const pass& next) {
  if (!std::exchange(has_run_, true)) watched(subject_.region.where, "lower", [&] { verify(), read_back(); });
  return watched(subject_.region.where, next.name, [&] {
    prepare_for(next);
    if (!settings_.dump_before.empty()) dump_before(next);
    const bool changed = next.run(subject_);
    stage_ = next.stages.leaves.value_or(stage_);
    if (settings_.prints_changes && changed) fmt::print(stderr, "// after {}\n{}", next.name, report(subject_, stage_));
    verify();
    if (changed) read_back();
    return changed;
  });
}

bool pass_manager::operator()(std::string_view name) {
  const pass* found = find_pass(name);
  if (!found) ir::internal_error(fmt::format("there is no pass '{}'", name));
  return (*this)(*found);
}

bool pass_manager::operator()(std::initializer_list<std::string_view> names) {
  bool changed = false;
  for (const std::string_view name : names) changed |= (*this)(name);
  return changed;
}

void pass_manager::prepare_for(const pass& next) {
  const ir::stage nearest = std::clamp(stage_, next.stages.first, next.stages.last);
  if (nearest == stage_) return;
  if (nearest == ir::stage::outlined || (nearest < stage_ && stage_ >= ir::stage::isolated))
    throw ir::broken_ir(subject_.region.where, fmt::format("this is {}", name_of(stage_)));
  stage_ = nearest;
  verify();
}

void pass_manager::verify() const {
  if (!settings_.verifies) return;
  if (stage_ < ir::stage::outlined) return ir::verify(subject_.region, stage_);
  // The kernel has the code now, and the region still has the host's values.
  if (!subject_.region.body.empty()) ir::verify_arguments(subject_.region, subject_.loop.kernel);
  ir::verify(subject_.loop.kernel);
  if (subject_.loop.device_inspector) ir::verify(subject_.loop.device_inspector->kernel);
  if (subject_.loop.dependence_test) ir::verify(subject_.loop.dependence_test->kernel);
  for (const auto* each : {&subject_.schedules, &subject_.inspector_schedules, &subject_.test_schedules})
    if (each->context) schedule::verify(*each);
}

void pass_manager::read_back() const {
  if (!settings_.reads_back) return;
  if (stage_ < ir::stage::outlined) return check_round_trip(subject_.region, stage_);
  check_round_trip(subject_.loop.kernel);
  if (subject_.loop.device_inspector) check_round_trip(subject_.loop.device_inspector->kernel);
  if (subject_.loop.dependence_test) check_round_trip(subject_.loop.dependence_test->kernel);
}

void pass_manager::dump_before(const pass& next) {
  const bool is_wanted = next.name == settings_.dump_before;
  if (stage_ < ir::stage::isolated) {
    if (is_wanted || next.stages.leaves == ir::stage::isolated)
      last_whole_text_ = to_string(subject_.region, ir::detail::locations);
    passes_since_ = next.name;
  } else {
    passes_since_ += fmt::format(",{}", next.name);
  }
  if (!is_wanted) return;
  const bool needs_only_kernel = stage_ == ir::stage::outlined && next.after[0].empty();
  fmt::print(stderr, "// RUN: %pcc-opt %s --passes={}\n{}\n", needs_only_kernel ? next.name : passes_since_,
             needs_only_kernel ? to_string(subject_.loop.kernel, ir::detail::locations) : last_whole_text_);
}

} // namespace pcc::driver
