#include "support/access_profile.hpp"

#include "support/messages.hpp"
#include "support/process.hpp"
#include "support/profile.hpp"
#include "support/ranges.hpp"
#include "support/statistics.hpp"

#include <dlfcn.h>
#include <execinfo.h>
#include <fcntl.h>
#include <link.h>
#include <spawn.h>
#include <sys/wait.h>
#include <unistd.h>

#include <map>
#include <ranges>
#include <sstream>

namespace pcc::runtime {
namespace {

struct access_recorder {
  process_mutex mutex;
  std::map<call_stack, access_profile> by_stack;
};

/// What a command prints, which is nothing if it is not installed.
std::string output_of(std::vector<std::string> command) {
  std::vector<char*> words(command.size() + 1);
  std::ranges::transform(command, words.begin(), [](std::string& each) { return each.data(); });
  std::array<int, 2> ends{};
  if (pipe2(ends.data(), O_CLOEXEC) != 0) return {};
  posix_spawn_file_actions_t actions;
  posix_spawn_file_actions_init(&actions);
  posix_spawn_file_actions_adddup2(&actions, ends[1], STDOUT_FILENO);
  posix_spawn_file_actions_addopen(&actions, STDERR_FILENO, "/dev/null", O_WRONLY, 0);
  pid_t child = 0;
  const bool runs = posix_spawnp(&child, words[0], &actions, nullptr, words.data(), environ) == 0;
  posix_spawn_file_actions_destroy(&actions);
  close(ends[1]);
  std::string text;
  std::array<char, 4096> part{};
  for (ssize_t size = 0; (size = read(ends[0], part.data(), part.size())) > 0;) text.append(part.data(), size);
  close(ends[0]);
  if (runs) waitpid(child, nullptr, 0);
  return text;
}

/// Empty for code of the system's or of pcc's, whose caller says more.
std::string place_of(void* code) {
  Dl_info found{}, own{};
  link_map* object = nullptr;
  dladdr(reinterpret_cast<void*>(&access_profiles), &own);
  if (dladdr1(code, &found, reinterpret_cast<void**>(&object), RTLD_DL_LINKMAP) == 0 ||
      found.dli_fbase == own.dli_fbase)
    return {};
  const auto is_foreign = [](std::string_view path) {
    return path.starts_with("/usr/include/") || path.starts_with("/usr/lib") || path.starts_with("/lib") ||
           path.find("/include/pcc/") != std::string_view::npos;
  };
  if (is_foreign(object->l_name)) return {};
  std::ostringstream offset;
  offset.imbue(std::locale::classic());
  // A return address lies just after its call.
  offset << "0x" << std::hex << address_of(code) - object->l_addr - 1;
  const std::string file = *object->l_name == 0 ? concat("/proc/", getpid(), "/exe") : object->l_name;
  std::istringstream lines(
      output_of({"addr2line", "--functions", "--demangle", "--inlines", "-e", file, offset.str()}));
  if (lines.view().empty()) return concat(found.dli_fname, "+", offset.str());
  for (std::string function, line; std::getline(lines, function) && std::getline(lines, line);) {
    if (line.ends_with(":?") || line.ends_with(":0"))
      return function == "??" ? concat(found.dli_fname, "+", offset.str()) : function.substr(0, function.find('('));
    if (!is_foreign(line)) return line.substr(0, line.find(" (discriminator"));
  }
  return {};
}

} // namespace

call_stack current_call_stack() {
  call_stack frames{};
  backtrace(frames.data(), int(frames.size()));
  return frames;
}

host_access_scope::host_access_scope(const call_stack& from)
    : from_(from), start_(seconds_now()), bytes_before_(totals.bytes_to_host) {}

host_access_scope::~host_access_scope() {
  auto& record = immortal<access_recorder>();
  const std::lock_guard lock(record.mutex);
  access_profile& row = record.by_stack[from_];
  ++row.count;
  row.bytes += totals.bytes_to_host - bytes_before_;
  row.seconds += seconds_now() - start_;
}

std::vector<access_profile> access_profiles() {
  constexpr std::size_t most_stacks = 64, most_rows = 16;
  auto& record = immortal<access_recorder>();
  std::unique_lock<std::mutex> lock(record.mutex);
  std::vector<std::pair<call_stack, access_profile>> stacks(record.by_stack.begin(), record.by_stack.end());
  lock.unlock();
  std::ranges::sort(stacks, std::greater(), [](const auto& each) { return each.second.seconds; });

  std::map<void*, std::string> places{{nullptr, "elsewhere"}};
  std::vector<access_profile> rows;
  for (const auto& [frames, cost] : stacks | std::views::take(most_stacks)) {
    std::string place;
    for (const auto* code = frames.begin(); place.empty() && code != frames.end(); ++code)
      place = places.contains(*code) ? places[*code] : places[*code] = place_of(*code);
    const auto known = std::ranges::find(rows, place, &access_profile::place);
    access_profile& row = known != rows.end() ? *known : rows.emplace_back(place);
    row.count += cost.count, row.bytes += cost.bytes, row.seconds += cost.seconds;
  }
  std::ranges::sort(rows, std::greater(), &access_profile::seconds);
  rows.resize(std::min(rows.size(), most_rows));
  return rows;
}

} // namespace pcc::runtime
