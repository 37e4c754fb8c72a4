#include "device/devices.hpp"

#include "backends/cpu/cpu.hpp"
#include "support/helper_threads.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

#include <algorithm>

namespace pcc::runtime {
namespace {

struct backend_kind {
  const char* name;
  driver_list (*find)();
};

void (*before_cuda)() = nullptr;
void (*before_opencl)() = nullptr;

driver_list start_cuda() {
  if (before_cuda != nullptr) before_cuda();
  return find_cuda_devices();
}

driver_list start_opencl() {
  if (before_opencl != nullptr) before_opencl();
  return find_opencl_devices();
}

/// In the order in which `auto` prefers them.
constexpr std::array kinds{backend_kind{"cuda", start_cuda}, backend_kind{"opencl", start_opencl},
                           backend_kind{"level_zero", find_level_zero_devices}};

std::array<std::atomic<device*>, most_devices> table{};
std::atomic<int> table_size = 0;
std::atomic<device*> chosen_gpu = nullptr;

device& enrol(const std::string& backend_name, std::size_t ordinal, std::unique_ptr<driver> found) {
  const int index = table_size++;
  if (index >= most_devices) throw error(concat("pcc can use at most ", most_devices, " devices"));
  found->properties.id = concat(backend_name, ":", ordinal);
  return *(table[index] = new device(std::move(found), index));
}

/// Loads one back end's driver, the first time.
const backend_report& report(std::size_t kind) {
  struct discovery {
    std::array<std::once_flag, kinds.size()> once;
    std::array<backend_report, kinds.size()> reports;
  };
  auto& known = immortal<discovery>();
  backend_report& made = known.reports[kind];
  std::call_once(known.once[kind], [&] {
    made.name = kinds[kind].name;
    try {
      const device_visit visit;
      const helper_thread_scope helpers;
      const account_scope counted(&time_account::starting);
      for (auto& found : kinds[kind].find())
        made.devices.push_back(&enrol(made.name, made.devices.size(), std::move(found)));
    } catch (const error& cause) {
      made.absence = cause.what();
    }
  });
  return made;
}

/// The ranks on one machine share out its GPUs.
device* for_this_rank(const std::vector<device*>& devices) {
  const auto gpus = std::ranges::count_if(devices, [](device* each) { return each->backend->properties.is_gpu; });
  return devices[gpus == 0 ? 0 : current_settings().local_rank % gpus];
}

struct team_list {
  process_mutex mutex;
  std::deque<device_team> all;
};

int find_team(const std::string& ids) {
  device_team team;
  for (std::size_t first = 0, end = 0; first <= ids.size(); first = end + 1) {
    end = std::min(ids.find(',', first), ids.size());
    const int member = find_placement(ids.substr(first, end - first));
    if (has_finished_work()) return detail::on_cpu;
    if (member == detail::automatic || std::ranges::count(team, main_device(member)) > 0)
      throw error(concat("'", ids, "' is no list of different devices, such as cuda:0,cuda:1"));
    team.push_back(main_device(member));
  }
  std::ranges::stable_sort(team, {},
                           [](const device* each) { return each == nullptr ? 0 : operations_a_second(each); });
  auto& teams = immortal<team_list>();
  const std::lock_guard lock(teams.mutex);
  const std::size_t number = std::ranges::find(teams.all, team) - teams.all.begin();
  if (number == teams.all.size()) teams.all.push_back(team);
  return most_devices + static_cast<int>(number);
}

[[noreturn]] void reject(const std::string& id, const std::string& reason) {
  std::string text = concat("there is no device '", id, "'", reason.empty() ? "" : ": ", reason,
                            "\nPCC_DEVICE can be:\n  auto\n  serial");
  for (const pcc::device& each : pcc::devices()) text += concat("\n  ", each.id, "  (", each.name, ")");
  throw error(text);
}

} // namespace

void device::open() {
  if (!queues.is_reachable()) throw error("its driver stayed with the parent process at fork()");
  if (is_exiting()) throw error("its driver has shut down, since the program is exiting");
  if (is_open.load(std::memory_order_acquire)) return;
  const account_scope counted(&time_account::starting);
  const std::lock_guard lock(opening_);
  if (is_open) return;
  // A GPU that is full or taken can be slow to say so, and under `auto` every loop asks.
  constexpr int patience = 20;
  const auto start = std::chrono::steady_clock::now();
  if (start < next_attempt_) throw error(refusal_);
  try {
    const helper_thread_scope helpers;
    backend->open(is_profiling());
  } catch (const error& cause) {
    refusal_ = cause.what();
    next_attempt_ = start + patience * (std::chrono::steady_clock::now() - start);
    throw;
  }
  memory.set_limit(current_settings().memory_limit);
  finish_work_at_exit();
  is_open = true;
}

std::vector<backend_report> all_backends() {
  std::vector<backend_report> all(kinds.size());
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) all[kind] = report(kind);
  return all;
}

bool has_found_devices() { return table_size > 0; }

std::vector<device*> open_devices() {
  std::vector<device*> open;
  for (device* each : table)
    if (each != nullptr && each->is_open && each->queues.is_reachable()) open.push_back(each);
  return open;
}

device& device_at(int index) { return *table[index]; }

device& add_device(const std::string& backend_name, std::unique_ptr<driver> found) {
  return enrol(backend_name, table_size, std::move(found));
}

int find_placement(const std::string& id) {
  if (id.empty() || id == "auto") return detail::automatic;
  if (id.find(',') != std::string::npos) return find_team(id);
  if (id == "cpu" || id == "cpu:0") return detail::on_cpu;
  if (id == "gpu") {
    if (const device* any = automatic_gpu()) return any->index;
    if (has_finished_work()) return detail::on_cpu;
    reject(id, "no back end has found a GPU; pcc-info says why");
  }
  for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
    if (id.substr(0, id.find(':')) != kinds[kind].name) continue;
    const backend_report& found = report(kind);
    if (found.devices.empty() && has_finished_work()) return detail::on_cpu;
    if (found.devices.empty()) reject(id, found.absence);
    if (id == found.name) return for_this_rank(found.devices)->index;
  }
  for (const device* each : table)
    if (each != nullptr && each->id() == id) return each->index;
  reject(id, "");
}

const device_team* team_at(int placement) {
  if (placement < most_devices) return nullptr;
  auto& teams = immortal<team_list>();
  const std::lock_guard lock(teams.mutex);
  return &teams.all[placement - most_devices];
}

device* main_device(int placement) {
  if (placement == detail::automatic) return automatic_gpu();
  if (const device_team* team = team_at(placement)) return team->back();
  return placement == detail::on_cpu ? nullptr : &device_at(placement);
}

device* automatic_gpu() {
  if (device* chosen = chosen_gpu) return chosen;
  static device* const first = []() -> device* {
    for (std::size_t kind = 0; kind < kinds.size(); ++kind) {
      const backend_report& found = report(kind);
      if (!found.devices.empty() && found.devices.front()->backend->properties.is_gpu)
        return for_this_rank(found.devices);
    }
    return nullptr;
  }();
  return first;
}

device* open_automatic_gpu() {
  if (device* chosen = chosen_gpu) return chosen;
  const auto is_open_gpu = [](const device* each) { return each->is_open && each->backend->properties.is_gpu; };
  if (std::none_of(table.begin(), table.begin() + std::min<int>(table_size, most_devices),
                   [&](const device* each) { return each != nullptr && is_open_gpu(each); }))
    return nullptr;
  device* first = automatic_gpu();
  return first != nullptr && first->is_open ? first : nullptr;
}

void set_automatic_gpu(device* chosen) { chosen_gpu = chosen; }

void call_before_loading_cuda(void (*hook)()) { before_cuda = hook; }
void call_before_loading_opencl(void (*hook)()) { before_opencl = hook; }

double operations_a_second(const device* on) {
  if (on == nullptr) return cpu::threads() * core_operations;
  const pcc::device& properties = on->backend->properties;
  return properties.compute_units * (properties.is_gpu ? unit_operations : core_operations);
}

} // namespace pcc::runtime

namespace pcc {

std::vector<device> devices() {
  std::vector<device> all{runtime::cpu::properties()};
  for (const runtime::backend_report& backend : runtime::all_backends())
    for (const runtime::device* each : backend.devices) all.push_back(each->backend->properties);
  return all;
}

} // namespace pcc
