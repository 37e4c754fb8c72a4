// Runs passes or one schedule on IR that is written as text: pcc-opt loop.ir --passes=propagate,remove-dead-code
#include "driver/pass_manager.hpp"
#include "driver/pipeline.hpp"
#include "driver/report.hpp"
#include "driver/schedules.hpp"
#include "ir/internal_error.hpp"
#include "ir/parse.hpp"

#include <fmt/format.h>
#include <llvm/Support/CommandLine.h>
#include <llvm/Support/InitLLVM.h>
#include <llvm/Support/MemoryBuffer.h>
#include <llvm/Support/Signals.h>

namespace {

namespace cl = llvm::cl;
namespace driver = pcc::driver;
namespace ir = pcc::ir;

// NOLINTBEGIN(cert-err58-cpp,bugprone-throwing-static-initialization): this is how LLVM declares options.
cl::OptionCategory category("Options");
cl::opt<std::string> input(cl::Positional, cl::init("-"), cl::desc("<file.ir>"), cl::cat(category));
cl::list<std::string> passes("passes", cl::CommaSeparated, cl::value_desc("a,b,..."),
                             cl::desc("Run these passes, in this order"), cl::cat(category));
cl::opt<bool> pipeline("pipeline", cl::desc("Run what the translator runs, from a region with pointers to its kernel"),
                       cl::cat(category));
cl::opt<std::string> schedule("schedule", cl::value_desc("name"),
                              cl::desc("Apply this schedule or loop transformation to each kernel"), cl::cat(category));
cl::opt<int> sub_group_size("sub-group-size", cl::init(pcc::schedule::target().sub_group_size),
                            cl::desc("Schedule for sub-groups of so many work-items"), cl::cat(category));
cl::opt<int> group_size("group-size", cl::init(pcc::schedule::target().group_size),
                        cl::desc("Schedule for work-groups of so many work-items"), cl::cat(category));
cl::opt<bool> locations("locations", cl::desc("Print where each part of the IR comes from"), cl::cat(category));
cl::opt<bool> list("list", cl::desc("List the passes and then the schedules, whose names have a '/'"),
                   cl::cat(category));
// NOLINTEND(cert-err58-cpp,bugprone-throwing-static-initialization)

/// A mistake in the command line.
struct bad_usage : std::runtime_error {
  using std::runtime_error::runtime_error;
};

void say(const ir::location& where, std::string_view kind, std::string_view text) {
  fmt::print(stderr, "{}:{}: {}: {}\n", where.file ? *where.file : input, where.line, kind, text);
}

const driver::named_schedule* chosen_schedule() {
  if (schedule.empty()) return nullptr;
  const auto found = std::ranges::find(driver::all_schedules(), schedule.getValue(), &driver::named_schedule::name);
  if (found == driver::all_schedules().end())
    throw bad_usage(fmt::format("there is no schedule '{}'; see --list", schedule.getValue()));
  return &*found;
}

pcc::schedule::target chosen_target() {
  const pcc::schedule::target gpu{.sub_group_size = sub_group_size, .group_size = group_size};
  if (!gpu.is_supported())
    throw bad_usage("--sub-group-size takes 8, 16, 32 or 64, and --group-size takes 64, 128 or 256");
  return gpu;
}

void check_options() {
  if (pipeline && !passes.empty()) throw bad_usage("--pipeline and --passes cannot be combined");
  std::set<std::string_view> earlier;
  for (const std::string& name : passes) {
    const driver::pass* found = driver::find_pass(name);
    if (!found) throw bad_usage(fmt::format("there is no pass '{}'; see --list", name));
    for (const std::string_view needed : found->after)
      if (!needed.empty() && !earlier.contains(needed))
        throw bad_usage(fmt::format("'{}' needs '{}' to run before it", name, needed));
    earlier.insert(name);
  }
  chosen_schedule();
  chosen_target();
}

void prepare(driver::pass_manager& run, const driver::pass& next) {
  try {
    run.prepare_for(next);
  } catch (const ir::broken_ir& broken) {
    const auto [first, last, leaves] = next.stages;
    throw ir::broken_ir(broken.where, fmt::format("'{}' takes IR that is {}, but {}", next.name,
                                                  name_of(std::clamp(run.reached(), first, last)), broken.what()));
  }
}

std::string run_schedule(const driver::named_schedule& wanted, const ir::kernel& k) {
  const ir::activity current(k.where, wanted.name);
  try {
    return fmt::format("// {} on {}\n{}", wanted.name, k.name, wanted.run(k, chosen_target()));
  } catch (const ir::broken_ir& broken) {
    ir::internal_error(fmt::format("the result breaks a rule: {}", broken.what()));
  }
}

std::string transformed(pcc::emit::compilation& c, ir::stage reached) {
  driver::debug_settings settings = driver::debug_settings::from_environment();
  settings.verifies = true;
  c.target = chosen_target();
  driver::pass_manager run(c, reached, settings);
  if (pipeline) {
    c.wants_code = [](const auto&) { return false; };
    prepare(run, driver::all_passes().front());
    driver::run_pipeline(c, run);
  }
  for (const std::string& name : passes) {
    prepare(run, *driver::find_pass(name));
    run(name);
  }
  const driver::named_schedule* wanted = chosen_schedule();
  if (!wanted) return driver::report(c, run.reached(), locations);
  if (run.reached() != ir::stage::outlined) throw ir::broken_ir(c.region.where, "a schedule takes a kernel");
  return run_schedule(*wanted, c.loop.kernel);
}

std::string transformed(ir::region& r) {
  const ir::stage reached = stage_of(r);
  verify(r, reached);
  pcc::emit::compilation c(r);
  return transformed(c, reached);
}

std::string transformed(const ir::kernel& k) {
  verify(k);
  ir::region nothing;
  nothing.where = k.where;
  pcc::emit::compilation c(nothing);
  c.loop.kernel = k;
  return transformed(c, ir::stage::outlined);
}

/// Reports the errors of `work`, so that the next loop can have its turn. Returns whether there were none.
bool succeeds(const std::function<void()>& work) {
  try {
    work();
    return true;
  } catch (const ir::broken_ir& broken) {
    say(broken.where, "error", broken.what());
  } catch (const ir::refusal& refusal) {
    say(refusal.error.where, "error", refusal.error.text);
    for (const ir::remark& note : refusal.notes) say(note.where, "note", note.text);
  }
  return false;
}

int run() {
  check_options();
  const auto source = llvm::MemoryBuffer::getFileOrSTDIN(input);
  if (!source) throw bad_usage(fmt::format("cannot read '{}': {}", input.getValue(), source.getError().message()));
  ir::parsed_text parsed = ir::parse((*source)->getBuffer(), input);
  bool is_sound = true;
  for (const auto& f : parsed.functions) is_sound &= succeeds([&] { verify(*f); });
  if (!is_sound) return 1;
  for (auto& loop : parsed.loops)
    is_sound &= succeeds([&] {
      // Unbuffered, so that the output stays in order with the errors.
      llvm::outs() << std::visit([](auto& unit) { return transformed(unit); }, loop);
      llvm::outs().flush();
    });
  return is_sound ? 0 : 1;
}

} // namespace

int main(int argc, const char** argv) try {
  const llvm::InitLLVM stack_traces(argc, argv);
  llvm::setBugReportMsg("pcc-opt has crashed.\n");
  llvm::sys::AddSignalHandler([](void*) { ir::report_crash(); }, nullptr);
  cl::HideUnrelatedOptions(category);
  cl::ParseCommandLineOptions(argc, argv,
                              "Reads pcc's IR, verifies it, transforms it and prints it. See docs/ir.md.\n");
  if (!list) return run();
  for (const driver::pass& each : driver::all_passes()) llvm::outs() << each.name << '\n';
  for (const driver::named_schedule& each : driver::all_schedules()) llvm::outs() << each.name << '\n';
  return 0;
} catch (const ir::syntax_error& error) {
  llvm::errs() << input << ':' << error.line << ':' << error.column << ": error: " << error.what() << '\n';
  return 1;
} catch (const std::exception& error) {
  llvm::errs() << "pcc-opt: error: " << error.what() << '\n';
  return 1;
}
