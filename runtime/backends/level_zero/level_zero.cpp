#include "backends/level_zero/recorded_list.hpp"
#include "core/messages.hpp"

#include <algorithm>
#include <deque>
#include <optional>

namespace pcc::runtime {
namespace level_zero {
namespace {

template <class Properties, class Query, class Subject>
Properties properties_of(Query query, Subject subject, ze_structure_type_t type) {
  Properties found{type}; // NOLINT(bugprone-invalid-enum-default-initialization): the query fills it
  check(query(subject, &found), "answer a query");
  return found;
}

/// Calls a query twice: for the count, then for the list.
template <class Item, class Query, class... Subject>
std::vector<Item> list_of(const Item& blank, Query query, Subject... subject) {
  std::uint32_t count = 0;
  check(query(subject..., &count, nullptr), "answer a query");
  std::vector<Item> items(count, blank);
  check(query(subject..., &count, items.data()), "answer a query");
  return items;
}

char* pointer_at(address place) { return static_cast<char*>(place.handle) + place.offset; }

/// Whether its kernels can work on the program's own pages, as fast as on memory of the device.
bool shares_host_memory(ze_driver_handle_t owner, ze_device_handle_t id, const ze_device_properties_t& basics) {
  if ((basics.flags & ZE_DEVICE_PROPERTY_FLAG_INTEGRATED) == 0) return false;
  const auto access = properties_of<ze_device_memory_access_properties_t>(
      ze().DeviceGetMemoryAccessProperties, id, ZE_STRUCTURE_TYPE_DEVICE_MEMORY_ACCESS_PROPERTIES);
  return (access.hostAllocCapabilities & ZE_MEMORY_ACCESS_CAP_FLAG_ATOMIC) != 0 &&
         std::ranges::any_of(
             list_of(ze_driver_extension_properties_t{}, ze().DriverGetExtensionProperties, owner),
             [](const auto& each) { return std::string_view(each.name) == system_memory_request::extension; });
}

class loaded_module final : public program {
public:
  loaded_module(ze_module_handle_t handle, int max_group_size) : handle_(handle), max_group_size_(max_group_size) {}
  ~loaded_module() override {
    for (ze_kernel_handle_t kernel : kernels_) ze().KernelDestroy(kernel);
    ze().ModuleDestroy(handle_);
  }

  std::string binary() override {
    std::size_t size = 0;
    check(ze().ModuleGetNativeBinary(handle_, &size, nullptr), "give a binary");
    std::string bytes(size, '\0');
    check(ze().ModuleGetNativeBinary(handle_, &size, reinterpret_cast<std::uint8_t*>(bytes.data())), "give a binary");
    return bytes;
  }

  entry_point entry(const char* name) override {
    const ze_kernel_desc_t request{ZE_STRUCTURE_TYPE_KERNEL_DESC, nullptr, 0, name};
    ze_kernel_handle_t kernel = nullptr;
    check(ze().KernelCreate(handle_, &request, &kernel), "find a kernel");
    kernels_.push_back(kernel);
    // The compiler gives each kernel sub-groups of 8, 16 or 32, and a work-group holds only so many of them.
    const auto limits =
        properties_of<ze_kernel_properties_t>(ze().KernelGetProperties, kernel, ZE_STRUCTURE_TYPE_KERNEL_PROPERTIES);
    const auto most = static_cast<int>(limits.maxSubgroupSize * limits.maxNumSubgroups);
    return {kernel, most > 0 ? std::min(most, max_group_size_) : max_group_size_};
  }

private:
  ze_module_handle_t handle_;
  int max_group_size_;
  std::vector<ze_kernel_handle_t> kernels_;
};

class device final : public driver {
public:
  device(ze_driver_handle_t owner, std::shared_ptr<context> shared, ze_device_handle_t id)
      : context_(std::move(shared)), id_(id), basics_(properties_of<ze_device_properties_t>(
                                                  ze().DeviceGetProperties, id, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES)) {
    const auto compute = properties_of<ze_device_compute_properties_t>(ze().DeviceGetComputeProperties, id,
                                                                       ZE_STRUCTURE_TYPE_DEVICE_COMPUTE_PROPERTIES);
    const auto modules = properties_of<ze_device_module_properties_t>(ze().DeviceGetModuleProperties, id,
                                                                      ZE_STRUCTURE_TYPE_DEVICE_MODULE_PROPERTIES);
    const auto version =
        properties_of<ze_driver_properties_t>(ze().DriverGetProperties, owner, ZE_STRUCTURE_TYPE_DRIVER_PROPERTIES);
    properties = {.name = basics_.name,
                  .driver = concat("Level Zero driver ", version.driverVersion),
                  .local_memory = compute.maxSharedLocalMemory,
                  .compute_units = static_cast<int>(basics_.numSlices * basics_.numSubslicesPerSlice),
                  .max_group_size = static_cast<int>(std::min(compute.maxTotalGroupSize, compute.maxGroupSizeX)),
                  .is_gpu = basics_.type == ZE_DEVICE_TYPE_GPU,
                  .has_double = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0};
    for (const auto& each : list_of(ze_device_memory_properties_t{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
                                    ze().DeviceGetMemoryProperties, id))
      properties.memory = std::max<std::size_t>(properties.memory, each.totalSize);
    kind = pcc::backend::level_zero;
    largest_allocation = static_cast<std::int64_t>(basics_.maxMemAllocSize);
    if (shares_host_memory(owner, id, basics_)) smallest_shared = worth_sharing;
    most_groups = {compute.maxGroupCountX, compute.maxGroupCountY, compute.maxGroupCountZ};
    has_replay = kernels_reach_pinned_memory = true;
    takes_spirv = true;
    takes_source = false;
    if ((modules.fp32flags & ZE_DEVICE_FP_FLAG_ROUNDED_DIVIDE_SQRT) != 0)
      options_ += "-ze-fp32-correctly-rounded-divide-sqrt ";
    if (basics_.maxMemAllocSize > std::uint64_t{1} << 32) options_ += "-ze-opt-greater-than-4GB-buffer-required";
  }

  void open(bool timed) override {
    timed_ = timed;
    context_->open();
    events_.emplace(context_->handle(), basics_);

    const auto groups = list_of(ze_command_queue_group_properties_t{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
                                ze().DeviceGetCommandQueueGroupProperties, id_);
    constexpr auto computes = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE,
                   copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    const auto compute = std::ranges::find_if(groups, [](const auto& each) { return (each.flags & computes) != 0; });
    const auto copy =
        std::ranges::find_if(groups, [](const auto& each) { return (each.flags & (computes | copies)) == copies; });
    if (compute == groups.end()) throw error("the Level Zero device has no queue for kernels");
    compute_group_ = std::uint32_t(compute - groups.begin());
    widest_fill_ = std::min<std::size_t>(compute->maxMemoryFillPatternSize, zeros.size());
    for (int queue = 0; queue < queue_count; ++queue) {
      const auto group = queue >= kernel_queues && copy != groups.end() ? copy : compute;
      const ze_command_queue_desc_t request{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_DESC,
                                            nullptr,
                                            std::uint32_t(group - groups.begin()),
                                            queue % group->numQueues,
                                            0,
                                            ZE_COMMAND_QUEUE_MODE_ASYNCHRONOUS};
      check(ze().CommandListCreateImmediate(context_->handle(), id_, &request, &queues_[queue].list),
            "create a command list");
    }
  }

  std::unique_ptr<memory> allocate(std::size_t bytes) override { return context_->allocate(id_, bytes); }
  std::unique_ptr<memory> allocate_pinned(std::size_t bytes) override { return context_->allocate_pinned(bytes); }
  std::unique_ptr<memory> share(void* first, std::size_t bytes) override {
    return context_->map(range_at(first, static_cast<std::int64_t>(bytes)));
  }

  void upload(int queue, address to, const char* pinned, rows shape) override {
    copy_rows(queue, pointer_at(to), shape.pitch, pinned, shape.width, shape);
  }
  void download(int queue, char* pinned, address from, rows shape) override {
    copy_rows(queue, pinned, shape.width, pointer_at(from), shape.pitch, shape);
  }
  void copy(int queue, address to, address from, std::size_t bytes) override {
    append(queue, "copy on the device", ze().CommandListAppendMemoryCopy, pointer_at(to), pointer_at(from), bytes);
  }
  [[nodiscard]] bool reaches(const driver& other) const override {
    const auto* peer = dynamic_cast<const device*>(&other);
    ze_bool_t can = 0;
    return peer != nullptr && peer->context_ == context_ &&
           ze().DeviceCanAccessPeer(id_, peer->id_, &can) == ZE_RESULT_SUCCESS && can != 0;
  }
  void zero(int queue, address to, std::size_t bytes) override {
    const std::size_t pattern = (to.offset | bytes) % widest_fill_ == 0 ? widest_fill_ : 1;
    append(queue, "fill memory", ze().CommandListAppendMemoryFill, pointer_at(to), zeros.data(), pattern, bytes);
  }

  std::string compiler_version() override { return concat(basics_.vendorId, ":", basics_.deviceId); }
  std::unique_ptr<program> build(const build_request& request) override {
    std::vector<std::uint32_t> ids;
    std::vector<const void*> values;
    for (const auto& [id, value] : request.constants) ids.push_back(id), values.push_back(&value);
    const ze_module_constants_t constants{std::uint32_t(ids.size()), ids.data(), values.data()};
    return make_module(ZE_MODULE_FORMAT_IL_SPIRV, request.code, ids.empty() ? nullptr : &constants);
  }
  std::unique_ptr<program> load(const std::string& binary) override {
    return make_module(ZE_MODULE_FORMAT_NATIVE, binary, nullptr);
  }

  void launch(int queue, const command& work) override {
    const ze_group_count_t groups = group_count(work);
    append(queue, "launch a kernel", ze().CommandListAppendLaunchKernel, bind_arguments(work), &groups);
  }

  std::unique_ptr<replay> make_replay(std::span<const command> commands) override {
    const auto signal = [this](int queue, marker& reached) {
      const std::lock_guard lock(mutex_);
      check(ze().CommandListAppendBarrier(queues_[queue].list, reached.slot.handle, 0, nullptr), "order its work");
    };
    return record_list({*this, *context_, id_, compute_group_, *events_, signal}, commands);
  }

  std::shared_ptr<event> record(int queue) override {
    const std::lock_guard lock(mutex_);
    queue_state& state = queues_[queue];
    while (!state.in_use.empty() && state.in_use.front().signalled->has_happened()) state.in_use.pop_front();
    std::shared_ptr<marker> made = events_->take();
    check(ze().CommandListAppendBarrier(state.list, timed_ ? nullptr : made->slot.handle, 0, nullptr),
          "record an event");
    if (timed_)
      check(ze().CommandListAppendWriteGlobalTimestamp(state.list, made->slot.timestamp, made->slot.handle, 0, nullptr),
            "time its work");
    state.in_use.push_back({made, nullptr});
    return made;
  }

  void enqueue_wait(int queue, event& awaited) override {
    const std::lock_guard lock(mutex_);
    const std::shared_ptr<marker> passed = events_->take();
    check(ze().CommandListAppendBarrier(queues_[queue].list, passed->slot.handle, 1,
                                        &static_cast<marker&>(awaited).slot.handle),
          "order its work");
    queues_[queue].in_use.push_back({passed, awaited.shared_from_this()});
  }
  void finish(int queue) override { record(queue)->wait(); }

  void* native_queue(int queue) override {
    const std::lock_guard lock(mutex_);
    return after_earlier_work(queue);
  }
  detail::native_address native_address(address place) override { return {pointer_at(place), 0}; }

private:
  static constexpr std::array<char, 16> zeros{};

  /// Keeps the events of a command until it has signalled its own.
  struct event_use {
    std::shared_ptr<marker> signalled;
    std::shared_ptr<event> awaited;
  };
  struct queue_state {
    ze_command_list_handle_t list = nullptr;
    std::deque<event_use> in_use;
  };

  /// The commands of one list may overlap, unless a barrier stands between them.
  ze_command_list_handle_t after_earlier_work(int queue) {
    check(ze().CommandListAppendBarrier(queues_[queue].list, nullptr, 0, nullptr), "order its work");
    return queues_[queue].list;
  }

  template <class Append, class... Arguments>
  void append(int queue, const char* action, Append function, Arguments... arguments) {
    const std::lock_guard lock(mutex_);
    check(function(after_earlier_work(queue), arguments..., nullptr, 0, nullptr), action);
  }

  void copy_rows(int queue, char* to, std::size_t to_pitch, const char* from, std::size_t from_pitch, rows shape) {
    constexpr const char* action = "copy between the host and the device";
    const ze_copy_region_t region{0, 0, 0, std::uint32_t(shape.width), std::uint32_t(shape.count), 0};
    if (shape.count == 1) append(queue, action, ze().CommandListAppendMemoryCopy, to, from, shape.width);
    else
      append(queue, action, ze().CommandListAppendMemoryCopyRegion, to, &region, to_pitch, 0, from, &region, from_pitch,
             0);
  }

  std::unique_ptr<program> make_module(ze_module_format_t format, const std::string& bytes,
                                       const ze_module_constants_t* constants) {
    const ze_module_desc_t request{ZE_STRUCTURE_TYPE_MODULE_DESC,
                                   nullptr,
                                   format,
                                   bytes.size(),
                                   reinterpret_cast<const std::uint8_t*>(bytes.data()),
                                   options_.c_str(),
                                   constants};
    ze_module_handle_t made = nullptr;
    ze_module_build_log_handle_t log = nullptr;
    const ze_result_t status = ze().ModuleCreate(context_->handle(), id_, &request, &made, &log);
    std::string text;
    if (log != nullptr) {
      std::size_t size = 0;
      ze().ModuleBuildLogGetString(log, &size, nullptr);
      text.resize(size);
      ze().ModuleBuildLogGetString(log, &size, text.data());
      ze().ModuleBuildLogDestroy(log);
    }
    if (status == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE)
      throw error(concat("Level Zero could not compile it:\n", text.data()));
    check(status, "load a kernel");
    return std::make_unique<loaded_module>(made, properties.max_group_size);
  }

  std::shared_ptr<context> context_;
  ze_device_handle_t id_;
  ze_device_properties_t basics_;
  std::string options_;
  bool timed_ = false;
  std::uint32_t compute_group_ = 0;
  std::size_t widest_fill_ = 1;
  std::optional<event_pool> events_;
  std::mutex mutex_; ///< Waiting for a list appends to it, and any thread may wait.
  std::array<queue_state, queue_count> queues_;
};

} // namespace
} // namespace level_zero

driver_list find_level_zero_devices() {
  using level_zero::ze;
  const ze_result_t status = ze().Init(0);
  if (status == ZE_RESULT_ERROR_UNINITIALIZED) throw error("the Level Zero loader finds no driver with a device");
  level_zero::check(status, "start");
  driver_list found;
  for (ze_driver_handle_t owner : level_zero::list_of(ze_driver_handle_t{}, ze().DriverGet)) {
    const auto shared = std::make_shared<level_zero::context>(owner);
    for (ze_device_handle_t id : level_zero::list_of(ze_device_handle_t{}, ze().DeviceGet, owner))
      found.push_back(std::make_unique<level_zero::device>(owner, shared, id));
  }
  std::erase_if(found, [](const auto& each) { return !each->properties.is_gpu; });
  if (found.empty()) throw error("the Level Zero drivers have no GPU");
  return found;
}

} // namespace pcc::runtime
