// A Level Zero driver that runs SPIR-V on an OpenCL CPU device. It has just what pcc uses.
//
// It is as unhelpful as the specification allows. Nothing runs until it is waited for, the commands between two
// barriers run in reverse, and breaking a rule that the validation layer cannot see ends the process.
#include "backends/level_zero/context.hpp"

#define CL_TARGET_OPENCL_VERSION 300
#include <CL/cl.h>
#include <level_zero/ze_ddi.h>

#include <algorithm>
#include <array>
#include <chrono>
#include <cstdio>
#include <cstdlib>
#include <cstring>
#include <deque>
#include <functional>
#include <map>
#include <mutex>
#include <span>

struct _ze_device_handle_t {
  const char* name;
  std::uint32_t sub_group_size;
  std::uint64_t largest_allocation;
  bool has_double, is_integrated;
};

namespace {

using pcc::runtime::level_zero::system_memory_request;

constexpr std::uint32_t most_sub_groups = 32;
std::array<_ze_device_handle_t, 3> gpus{{{"pcc's test GPU", 32, 1 << 30, true, false},
                                         {"pcc's small test GPU", 8, 16 << 20, false, false},
                                         {"pcc's integrated test GPU", 16, 1 << 30, true, true}}};
_ze_device_handle_t npu{"pcc's test NPU"};

struct allocation {
  std::size_t bytes;
  std::uint64_t number; ///< Tells it from an earlier one at the same address.
  bool is_mapped;
};

// NOLINTNEXTLINE(bugprone-macro-parentheses): it declares `name`
#define PCC_IMPORT(name) decltype(&::cl##name) name = library["cl" #name]

struct machine {
  pcc::runtime::shared_library library{{"libOpenCL.so.1"}};
  PCC_IMPORT(GetPlatformIDs);
  PCC_IMPORT(GetDeviceIDs);
  PCC_IMPORT(GetDeviceInfo);
  PCC_IMPORT(CreateContext);
  PCC_IMPORT(CreateCommandQueueWithProperties);
  PCC_IMPORT(SVMAlloc);
  PCC_IMPORT(SVMFree);
  PCC_IMPORT(CreateProgramWithIL);
  PCC_IMPORT(SetProgramSpecializationConstant);
  PCC_IMPORT(BuildProgram);
  PCC_IMPORT(CreateKernel);
  PCC_IMPORT(SetKernelArg);
  PCC_IMPORT(SetKernelArgSVMPointer);
  PCC_IMPORT(EnqueueNDRangeKernel);
  PCC_IMPORT(Finish);

  cl_device_id device = nullptr;
  cl_context context = nullptr;
  cl_command_queue queue = nullptr;
  std::recursive_mutex mutex;
  std::map<const char*, allocation> allocations;
  std::uint64_t allocation_count = 0;
};

machine& cpu() {
  static machine& loaded = *new machine;
  return loaded;
}

void require(bool condition, const char* rule) {
  if (condition) return;
  std::fprintf(stderr, "Level Zero test driver: %s\n", rule);
  std::abort();
}

bool is_allocated(const void* first, std::size_t bytes) {
  const auto* start = static_cast<const char*>(first);
  auto found = cpu().allocations.upper_bound(start);
  if (found == cpu().allocations.begin()) return false;
  --found;
  return start + bytes <= found->first + found->second.bytes;
}

void copy_bytes(void* to, const void* from, std::size_t bytes) {
  require(is_allocated(to, bytes) && is_allocated(from, bytes), "a copy leaves its allocation");
  std::memcpy(to, from, bytes);
}

constexpr ze_result_t success = ZE_RESULT_SUCCESS;
constexpr std::size_t widest_fill = 4;
constexpr std::size_t margin = 4096; ///< An allocation shares no page with the heap, which the program may map.

} // namespace

/// For tests to set. The barrier on an immediate list that finds this at 0 fails.
extern "C" [[gnu::visibility("default")]] int pcc_test_barriers_until_failure;
int pcc_test_barriers_until_failure = -1;

struct _ze_event_handle_t {
  bool signalled = false;
  int users = 0; ///< Commands that refer to it and have not run.
  ze_command_list_handle_t list = nullptr;
};

struct _ze_command_list_handle_t {
  struct command {
    std::function<void()> work; ///< Empty for a barrier.
    ze_event_handle_t signal;
    std::vector<ze_event_handle_t> waits;
  };

  ze_result_t append(std::function<void()> work, ze_event_handle_t signal, std::uint32_t count,
                     ze_event_handle_t* waits) {
    const std::lock_guard lock(cpu().mutex);
    require(!is_closed, "a closed list is extended");
    if (!is_immediate) return commands.push_back({std::move(work), signal, {waits, waits + count}}), success;
    require(signal == nullptr || (!signal->signalled && signal->users == 0), "an event is signalled twice");
    if (signal != nullptr) signal->list = this, ++signal->users;
    for (ze_event_handle_t each : std::span(waits, count)) ++each->users;
    commands.push_back({std::move(work), signal, {waits, waits + count}});
    return success;
  }

  static void run_until(ze_event_handle_t event) {
    while (!event->signalled) {
      require(event->list != nullptr && !event->list->commands.empty(), "nothing will signal an awaited event");
      event->list->run_one();
    }
  }

  void run_one() {
    auto next = std::ranges::find_if(commands, [](const command& each) { return !each.work; });
    // A barrier with events to wait for does not wait for earlier commands, but it holds back later ones.
    if (next != commands.begin() && (next == commands.end() || next->waits.empty())) --next;
    const command taken = std::move(*next);
    commands.erase(next);
    for (ze_event_handle_t each : taken.waits) run_until(each), --each->users;
    if (taken.work) taken.work();
    if (taken.signal != nullptr) taken.signal->signalled = true, --taken.signal->users;
  }

  bool computes;
  std::deque<command> commands;
  bool is_immediate = true, is_closed = false;
  _ze_event_handle_t finished{true}; ///< For a list that is not immediate: its latest run is over.
};

struct _ze_command_queue_handle_t {
  _ze_command_list_handle_t pending{true};
};

/// Its native form is the number of its constants, their ids and values, and the SPIR-V.
struct _ze_module_handle_t {
  std::vector<std::uint32_t> native;
  cl_program program;
  ze_device_handle_t device;
};

struct _ze_kernel_handle_t {
  /// Level Zero does not say which arguments are pointers. Those that point at an allocation are taken for them.
  struct argument {
    std::string bytes;
    void* pointer;
    std::uint64_t allocation_number = 0;
    bool is_local = false;
  };

  void run(const ze_group_count_t& groups) const {
    for (const auto& [index, each] : arguments) {
      const auto found = cpu().allocations.find(static_cast<char*>(each.pointer));
      require(each.allocation_number == (found == cpu().allocations.end() ? 0 : found->second.number),
              "a kernel's memory was freed");
      const cl_int status = each.pointer != nullptr ? cpu().SetKernelArgSVMPointer(kernel, index, each.pointer)
                                                    : cpu().SetKernelArg(kernel, index, each.bytes.size(),
                                                                         each.is_local ? nullptr : each.bytes.data());
      require(status == CL_SUCCESS, "a kernel does not take an argument");
    }
    const std::array global{groups.groupCountX * local[0], groups.groupCountY * local[1],
                            groups.groupCountZ * local[2]};
    require(cpu().EnqueueNDRangeKernel(cpu().queue, kernel, 3, nullptr, global.data(), local.data(), 0, nullptr,
                                       nullptr) == CL_SUCCESS &&
                cpu().Finish(cpu().queue) == CL_SUCCESS,
            "a kernel cannot run");
  }

  cl_kernel kernel;
  std::uint32_t sub_group_size;
  std::array<std::size_t, 3> local{};
  std::map<std::uint32_t, argument> arguments;
};

namespace {

ze_result_t start(ze_init_flags_t /*flags*/) {
  static const bool found = [] {
    std::array<cl_platform_id, 8> platforms{};
    cpu().GetPlatformIDs(platforms.size(), platforms.data(), nullptr);
    for (cl_platform_id platform : platforms) {
      std::size_t languages = 0;
      if (platform == nullptr ||
          cpu().GetDeviceIDs(platform, CL_DEVICE_TYPE_CPU, 1, &cpu().device, nullptr) != CL_SUCCESS)
        continue;
      cpu().GetDeviceInfo(cpu().device, CL_DEVICE_IL_VERSION, 0, nullptr, &languages);
      if (languages <= 1) continue;
      cpu().context = cpu().CreateContext(nullptr, 1, &cpu().device, nullptr, nullptr, nullptr);
      cpu().queue = cpu().CreateCommandQueueWithProperties(cpu().context, cpu().device, nullptr, nullptr);
      return true;
    }
    return false;
  }();
  return found ? success : ZE_RESULT_ERROR_UNINITIALIZED;
}

/// For objects that have no state.
template <class Handle> ze_result_t give_token(Handle* made) {
  *made = reinterpret_cast<Handle>(&cpu());
  return success;
}

ze_result_t allocate(std::size_t bytes, void** made) {
  const std::lock_guard lock(cpu().mutex);
  *made = cpu().SVMAlloc(cpu().context, CL_MEM_READ_WRITE, bytes + 2 * margin, 0);
  if (*made == nullptr) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
  *made = static_cast<char*>(*made) + margin;
  std::memset(*made, 0x5a, bytes);
  cpu().allocations[static_cast<char*>(*made)] = {bytes, ++cpu().allocation_count, false};
  return success;
}

ze_result_t map(const system_memory_request& request, void** made) {
  const std::lock_guard lock(cpu().mutex);
  const auto* first = static_cast<const char*>(request.first);
  require(request.type == system_memory_request::structure_type, "an unknown structure extends a request");
  require((reinterpret_cast<std::uintptr_t>(first) | request.bytes) % 4096 == 0, "a mapping is not of whole pages");
  const auto next = cpu().allocations.lower_bound(first);
  require(!is_allocated(first, 1) && (next == cpu().allocations.end() || next->first >= first + request.bytes),
          "two mappings overlap");
  cpu().allocations[first] = {request.bytes, ++cpu().allocation_count, true};
  return *made = request.first, success;
}

/// A module's capabilities follow its header of five words.
bool uses_double(std::span<const std::uint32_t> module) {
  constexpr std::uint32_t capability = 0x00020011, float64 = 10;
  for (std::size_t k = 5; k + 1 < module.size() && module[k] == capability; k += 2)
    if (module[k + 1] == float64) return true;
  return false;
}

} // namespace

#define PCC_TABLE(name, type)                                                                                          \
  ze_result_t zeGet##name##ProcAddrTable(ze_api_version_t /*version*/, ze_##type##_dditable_t* table)

PCC_TABLE(Global, global) {
  table->pfnInit = start;
  return success;
}

PCC_TABLE(Driver, driver) {
  table->pfnGet = [](auto* count, auto* found) { return *count = 1, found == nullptr ? success : give_token(found); };
  table->pfnGetExtensionProperties = [](auto, auto* count, auto* found) {
    if (found != nullptr) std::snprintf(found->name, sizeof found->name, "%s", system_memory_request::extension);
    return *count = 1, success;
  };
  table->pfnGetProperties = [](auto, auto* found) { return found->driverVersion = 1, success; };
  return success;
}

PCC_TABLE(Device, device) {
  table->pfnGet = [](auto, auto* count, auto* found) {
    for (std::size_t k = 0; found != nullptr && k < gpus.size(); ++k) found[k] = &gpus[k];
    if (found != nullptr) found[gpus.size()] = &npu;
    return *count = gpus.size() + 1, success;
  };
  table->pfnCanAccessPeer = [](auto gpu, auto peer, auto* can) {
    return *can = gpu->is_integrated == peer->is_integrated, success;
  };
  table->pfnGetMemoryAccessProperties = [](auto, auto* found) {
    return found->hostAllocCapabilities = ZE_MEMORY_ACCESS_CAP_FLAG_RW | ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC, success;
  };
  table->pfnGetProperties = [](auto gpu, auto* found) {
    *found = {.stype = found->stype,
              .type = gpu == &npu ? ZE_DEVICE_TYPE_VPU : ZE_DEVICE_TYPE_GPU,
              .flags = gpu->is_integrated ? std::uint32_t{ZE_DEVICE_PROPERTY_FLAG_INTEGRATED} : 0,
              .maxMemAllocSize = gpu->largest_allocation,
              .numSubslicesPerSlice = 2,
              .numSlices = 1,
              .timerResolution = found->stype == ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2 ? 1'000'000'000U : 1U,
              .timestampValidBits = 36};
    std::snprintf(found->name, sizeof found->name, "%s", gpu->name);
    return success;
  };
  table->pfnGetComputeProperties = [](auto, auto* found) {
    *found = {found->stype, nullptr, 1024, 1024, 1024, 1024, UINT32_MAX, UINT32_MAX, UINT32_MAX, 1 << 16};
    return success;
  };
  table->pfnGetModuleProperties = [](auto gpu, auto* found) {
    if (gpu == &npu) return ZE_RESULT_ERROR_UNSUPPORTED_FEATURE;
    found->nativeKernelSupported.id[15] = 77;
    return found->flags = gpu->has_double ? ZE_DEVICE_MODULE_FLAG_FP64 : 0, success;
  };
  table->pfnGetMemoryProperties = [](auto, auto* count, auto* found) {
    if (found != nullptr) found->totalSize = std::uint64_t{4} << 30;
    return *count = 1, success;
  };
  table->pfnGetCommandQueueGroupProperties = [](auto, auto* count, auto* found) {
    constexpr ze_command_queue_group_property_flags_t copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    if (found != nullptr) {
      found[0] = {found->stype, nullptr, copies, 1, 1};
      found[1] = {found->stype, nullptr, copies | ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE, widest_fill, 2};
    }
    return *count = 2, success;
  };
  return success;
}

PCC_TABLE(Context, context) {
  table->pfnCreate = [](auto, auto, auto* made) { return give_token(made); };
  return success;
}

PCC_TABLE(CommandQueue, command_queue) {
  table->pfnCreate = [](auto, auto, auto* request, auto* made) {
    require(request->ordinal == 1 && request->index == 0, "there is no such queue for kernels");
    return *made = new _ze_command_queue_handle_t, success;
  };
  table->pfnExecuteCommandLists = [](auto queue, auto count, auto* lists, auto) {
    const std::lock_guard lock(cpu().mutex);
    for (ze_command_list_handle_t list : std::span(lists, count)) {
      require(list->is_closed && list->finished.signalled, "a list is submitted while it is open or running");
      for (auto& each : list->commands)
        queue->pending.append(each.work, each.signal, each.waits.size(), each.waits.data());
      queue->pending.append(nullptr, &(list->finished = {}), 0, nullptr);
    }
    return success;
  };
  table->pfnSynchronize = [](auto queue, auto) {
    const std::lock_guard lock(cpu().mutex);
    while (!queue->pending.commands.empty()) queue->pending.run_one();
    return success;
  };
  table->pfnDestroy = [](auto queue) {
    require(queue->pending.commands.empty(), "a queue is destroyed while it runs");
    return delete queue, success;
  };
  return success;
}

PCC_TABLE(CommandList, command_list) {
  table->pfnCreate = [](auto, auto, auto* request, auto* made) {
    return *made = new _ze_command_list_handle_t{request->commandQueueGroupOrdinal == 1, {}, false}, success;
  };
  table->pfnClose = [](auto list) { return list->is_closed = true, success; };
  table->pfnReset = [](auto list) {
    require(list->finished.signalled, "a list is reset while it runs");
    return list->commands.clear(), list->is_closed = false, success;
  };
  table->pfnDestroy = [](auto list) {
    require(list->finished.signalled, "a list is destroyed while it runs");
    return delete list, success;
  };
  table->pfnCreateImmediate = [](auto, auto, auto* request, auto* made) {
    require(request->ordinal < 2 && request->index == 0, "there is no such queue");
    return *made = new _ze_command_list_handle_t{request->ordinal == 1}, success;
  };
  table->pfnAppendBarrier = [](auto list, auto... events) {
    const bool is_counted = list->is_immediate && pcc_test_barriers_until_failure >= 0;
    if (is_counted && pcc_test_barriers_until_failure-- == 0) return ZE_RESULT_ERROR_OUT_OF_DEVICE_MEMORY;
    return list->append(nullptr, events...);
  };
  table->pfnAppendWriteGlobalTimestamp = [](auto list, std::uint64_t* to, auto... events) {
    return list->append([=] { *to = std::chrono::steady_clock::now().time_since_epoch().count(); }, events...);
  };
  table->pfnAppendMemoryCopy = [](auto list, void* to, const void* from, std::size_t bytes, auto... events) {
    return list->append([=] { copy_bytes(to, from, bytes); }, events...);
  };
  table->pfnAppendMemoryCopyRegion = [](auto list, void* to, auto* region, auto to_pitch, auto, const void* from, auto*,
                                        auto from_pitch, auto, auto... events) {
    const auto copy = [=, width = region->width, height = region->height] {
      for (std::size_t row = 0; row < height; ++row)
        copy_bytes(static_cast<char*>(to) + row * to_pitch, static_cast<const char*>(from) + row * from_pitch, width);
    };
    return list->append(copy, events...);
  };
  table->pfnAppendMemoryFill = [](auto list, void* to, const void* pattern, std::size_t width, std::size_t bytes,
                                  auto... events) {
    require(width <= (list->computes ? widest_fill : 1) && bytes % width == 0, "a fill's pattern is too wide");
    const auto fill = [=, values = std::string(static_cast<const char*>(pattern), width)] {
      require(is_allocated(to, bytes), "a fill leaves its allocation");
      for (std::size_t k = 0; k < bytes; ++k) static_cast<char*>(to)[k] = values[k % width];
    };
    return list->append(fill, events...);
  };
  table->pfnAppendLaunchKernel = [](auto list, auto kernel, auto* groups, auto... events) {
    require(list->computes, "a kernel is on a copy engine");
    return list->append([state = *kernel, count = *groups] { state.run(count); }, events...);
  };
  return success;
}

PCC_TABLE(EventPool, event_pool) {
  table->pfnCreate = [](auto, auto, auto, auto, auto* made) { return give_token(made); };
  return success;
}

PCC_TABLE(Event, event) {
  table->pfnCreate = [](auto, auto, auto* made) { return *made = new _ze_event_handle_t, success; };
  table->pfnHostSynchronize = [](auto event, auto) {
    const std::lock_guard lock(cpu().mutex);
    return _ze_command_list_handle_t::run_until(event), success;
  };
  table->pfnQueryStatus = [](auto event) {
    const std::lock_guard lock(cpu().mutex);
    return event->signalled ? success : ZE_RESULT_NOT_READY;
  };
  table->pfnHostReset = [](auto event) {
    const std::lock_guard lock(cpu().mutex);
    require(event->users == 0, "an event is reset while a command refers to it");
    return *event = {}, success;
  };
  return success;
}

PCC_TABLE(Mem, mem) {
  table->pfnAllocDevice = [](auto, auto, auto bytes, auto, auto gpu, auto* made) {
    return bytes > gpu->largest_allocation ? ZE_RESULT_ERROR_UNSUPPORTED_SIZE : allocate(bytes, made);
  };
  table->pfnAllocHost = [](auto, auto* request, auto bytes, auto, auto* made) {
    const auto* pages = static_cast<const system_memory_request*>(request->pNext);
    return pages != nullptr ? map(*pages, made) : allocate(bytes, made);
  };
  table->pfnFree = [](auto, void* memory) {
    const std::lock_guard lock(cpu().mutex);
    const auto freed = cpu().allocations.extract(static_cast<char*>(memory));
    require(!freed.empty(), "memory is freed twice");
    if (!freed.mapped().is_mapped) cpu().SVMFree(cpu().context, static_cast<char*>(memory) - margin);
    return success;
  };
  return success;
}

PCC_TABLE(Module, module) {
  table->pfnCreate = [](auto, auto gpu, const ze_module_desc_t* request, auto* made, auto*) {
    const auto* words = reinterpret_cast<const std::uint32_t*>(request->pInputModule);
    std::vector<std::uint32_t> native;
    if (request->format == ZE_MODULE_FORMAT_IL_SPIRV) {
      const ze_module_constants_t* constants = request->pConstants;
      native.push_back(constants == nullptr ? 0 : constants->numConstants);
      for (std::uint32_t k = 0; k < native[0]; ++k) {
        const auto* halves = static_cast<const std::uint32_t*>(constants->pConstantValues[k]);
        native.insert(native.end(), {constants->pConstantIds[k], halves[0], halves[1]});
      }
    }
    std::copy_n(words, request->inputSize / 4, std::back_inserter(native));
    const std::size_t head = 1 + 3 * std::size_t{native[0]};
    if (head >= native.size()) return ZE_RESULT_ERROR_INVALID_NATIVE_BINARY;
    if (!gpu->has_double && uses_double(std::span(native).subspan(head))) return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;

    cl_program program = cpu().CreateProgramWithIL(cpu().context, &native[head], (native.size() - head) * 4, nullptr);
    for (std::size_t k = 1; k < head; k += 3)
      require(cpu().SetProgramSpecializationConstant(program, native[k], sizeof(cl_long), &native[k + 1]) == CL_SUCCESS,
              "a module has no such constant");
    if (program == nullptr || cpu().BuildProgram(program, 0, nullptr, "", nullptr, nullptr) != CL_SUCCESS)
      return ZE_RESULT_ERROR_MODULE_BUILD_FAILURE;
    return *made = new _ze_module_handle_t{native, program, gpu}, success;
  };
  table->pfnGetNativeBinary = [](auto module, std::size_t* size, std::uint8_t* bytes) {
    *size = std::span(module->native).size_bytes();
    if (bytes != nullptr) std::memcpy(bytes, module->native.data(), *size);
    return success;
  };
  return success;
}

PCC_TABLE(Kernel, kernel) {
  table->pfnCreate = [](auto module, auto* request, auto* made) {
    cl_kernel kernel = cpu().CreateKernel(module->program, request->pKernelName, nullptr);
    if (kernel == nullptr) return ZE_RESULT_ERROR_INVALID_KERNEL_NAME;
    return *made = new _ze_kernel_handle_t{kernel, module->device->sub_group_size}, success;
  };
  table->pfnGetProperties = [](auto kernel, auto* found) {
    return found->maxSubgroupSize = kernel->sub_group_size, found->maxNumSubgroups = most_sub_groups, success;
  };
  table->pfnSetGroupSize = [](auto kernel, auto x, auto y, auto z) {
    if (x * y * z > kernel->sub_group_size * most_sub_groups) return ZE_RESULT_ERROR_INVALID_GROUP_SIZE_DIMENSION;
    return kernel->local = {x, y, z}, success;
  };
  table->pfnSetArgumentValue = [](auto kernel, std::uint32_t index, std::size_t size, const void* value) {
    const std::lock_guard lock(cpu().mutex);
    if (value == nullptr) return kernel->arguments[index] = {std::string(size, 0), nullptr, 0, true}, success;
    char* pointer = nullptr;
    if (size == sizeof pointer) std::memcpy(static_cast<void*>(&pointer), value, size);
    auto& given = kernel->arguments[index] = {{static_cast<const char*>(value), size}, nullptr};
    if (const auto found = cpu().allocations.find(pointer); found != cpu().allocations.end())
      given.pointer = pointer, given.allocation_number = found->second.number;
    return success;
  };
  return success;
}
