#include "backends/level_zero/recorded_list.hpp"
#include "support/messages.hpp"

#include <algorithm>
#include <bit>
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

/// The body of a stream task that the calling thread is in, and the list that it has asked for.
struct native_task {
  explicit native_task(const driver& device) : owner(device) {}
  native_task(const native_task&) = delete;
  native_task& operator=(const native_task&) = delete;
  ~native_task() { innermost = outer; }

  static const immediate_lists::loan* loan_on(const driver& device, int queue) {
    for (const native_task* each = innermost; each != nullptr; each = each->outer)
      if (&each->owner == &device && each->lent && each->queue == queue) return &*each->lent;
    return nullptr;
  }

  static inline thread_local native_task* innermost = nullptr;
  const driver& owner;
  native_task* outer = std::exchange(innermost, this);
  int queue = 0;
  std::optional<immediate_lists::loan> lent;
};

class device final : public driver {
public:
  device(ze_driver_handle_t owner, std::shared_ptr<context> shared, ze_device_handle_t id,
         const ze_device_properties_t& basics)
      : context_(std::move(shared)), id_(id), basics_(basics) {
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
                  .is_gpu = true,
                  .has_double = (modules.flags & ZE_DEVICE_MODULE_FLAG_FP64) != 0};
    for (const auto& each : list_of(ze_device_memory_properties_t{ZE_STRUCTURE_TYPE_DEVICE_MEMORY_PROPERTIES},
                                    ze().DeviceGetMemoryProperties, id))
      properties.memory = std::max<std::size_t>(properties.memory, each.totalSize);
    kind = pcc::backend::level_zero;
    for (const std::uint8_t each : modules.nativeKernelSupported.id) binary_format_ += concat(":", each);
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
    context_->open();
    if (!events_) events_.emplace(context_->handle(), basics_);

    const auto groups = list_of(ze_command_queue_group_properties_t{ZE_STRUCTURE_TYPE_COMMAND_QUEUE_GROUP_PROPERTIES},
                                ze().DeviceGetCommandQueueGroupProperties, id_);
    constexpr auto computes = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COMPUTE,
                   copies = ZE_COMMAND_QUEUE_GROUP_PROPERTY_FLAG_COPY;
    const auto compute = std::ranges::find_if(groups, [](const auto& each) { return (each.flags & computes) != 0; });
    const auto copy =
        std::ranges::find_if(groups, [](const auto& each) { return (each.flags & (computes | copies)) == copies; });
    if (compute == groups.end()) throw error("the Level Zero device has no queue for kernels");
    compute_group_ = std::uint32_t(compute - groups.begin());
    widest_fill_ = std::bit_floor(std::clamp<std::size_t>(compute->maxMemoryFillPatternSize, 1, zeros.size()));
    const auto copy_group = copy == groups.end() ? compute_group_ : std::uint32_t(copy - groups.begin());
    queues_.emplace(context_->handle(), id_, immediate_lists::engines{compute_group_, copy_group}, *events_, timed);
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
    const immediate_lists::loan* lent = native_task::loan_on(*this, queue);
    if (lent != nullptr) lent->lead_queue();
    append(queue, "copy on the device", ze().CommandListAppendMemoryCopy, pointer_at(to), pointer_at(from), bytes);
    if (lent != nullptr) lent->follow_queue();
  }
  [[nodiscard]] bool reaches(const driver& other) const override {
    const auto* peer = dynamic_cast<const device*>(&other);
    ze_bool_t can = 0;
    return peer != nullptr && peer->context_ == context_ &&
           ze().DeviceCanAccessPeer(id_, peer->id_, &can) == ZE_RESULT_SUCCESS && can != 0;
  }
  void zero(int queue, address to, std::size_t bytes) override {
    // A copy engine may take only single bytes.
    const std::size_t pattern = queue < kernel_queues && (to.offset | bytes) % widest_fill_ == 0 ? widest_fill_ : 1;
    append(queue, "fill memory", ze().CommandListAppendMemoryFill, pointer_at(to), zeros.data(), pattern, bytes);
  }

  std::string compiler_version() override { return concat(basics_.vendorId, ":", basics_.deviceId, binary_format_); }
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
    return record_list({*queues_, *context_, id_, compute_group_, *events_}, commands);
  }

  std::shared_ptr<event> record(int queue) override { return queues_->record(queue); }
  void enqueue_wait(int queue, event& awaited) override { queues_->enqueue_wait(queue, awaited); }
  void finish(int queue) override { record(queue)->wait(); }

  void* native_queue(int queue) override {
    if (const immediate_lists::loan* lent = native_task::loan_on(*this, queue)) return lent->handle();
    native_task* task = native_task::innermost;
    if (task == nullptr || &task->owner != this || task->lent)
      throw error("on Level Zero, only the body of a stream task may ask for its native list");
    task->queue = queue;
    return task->lent.emplace(*queues_, queue).handle();
  }
  detail::native_address native_address(address place) override { return {pointer_at(place), 0}; }
  void run_native(const std::function<void()>& body) override {
    native_task task(*this);
    std::exception_ptr thrown;
    try {
      body();
    } catch (...) {
      thrown = std::current_exception();
    }
    if (task.lent) task.lent->lead_queue();
    if (thrown) std::rethrow_exception(thrown);
  }

private:
  static constexpr std::array<char, 16> zeros{};

  template <class... Arguments> void append(Arguments... arguments) { queues_->append(arguments...); }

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
    if (status == ZE_RESULT_ERROR_MODULE_BUILD_FAILURE || status == ZE_RESULT_ERROR_MODULE_LINK_FAILURE)
      throw error(concat("Level Zero could not compile it:\n", text.data()));
    check(status, "load a kernel");
    return std::make_unique<loaded_module>(made, properties.max_group_size);
  }

  std::shared_ptr<context> context_;
  ze_device_handle_t id_;
  ze_device_properties_t basics_;
  std::string options_, binary_format_;
  std::uint32_t compute_group_ = 0;
  std::size_t widest_fill_ = 1;
  std::optional<event_pool> events_;
  std::optional<immediate_lists> queues_;
};

/// Other kinds of device, such as an NPU, need not answer the queries about kernels.
void add_gpus(ze_driver_handle_t owner, driver_list& found) {
  const auto shared = std::make_shared<context>(owner);
  for (ze_device_handle_t id : list_of(ze_device_handle_t{}, ze().DeviceGet, owner)) {
    const auto basics =
        properties_of<ze_device_properties_t>(ze().DeviceGetProperties, id, ZE_STRUCTURE_TYPE_DEVICE_PROPERTIES_1_2);
    if (basics.type == ZE_DEVICE_TYPE_GPU) found.push_back(std::make_unique<device>(owner, shared, id, basics));
  }
}

} // namespace
} // namespace level_zero

driver_list find_level_zero_devices() {
  using level_zero::ze;
  const ze_result_t status = ze().Init(0);
  if (status == ZE_RESULT_ERROR_UNINITIALIZED) throw error("the Level Zero loader finds no driver with a device");
  level_zero::check(status, "start");
  driver_list found;
  std::string absence = "the Level Zero drivers have no GPU";
  // One driver that is broken must not hide the others.
  for (ze_driver_handle_t owner : level_zero::list_of(ze_driver_handle_t{}, ze().DriverGet)) try {
      level_zero::add_gpus(owner, found);
    } catch (const error& cause) {
      absence = cause.what();
    }
  if (found.empty()) throw error(absence);
  return found;
}

} // namespace pcc::runtime
