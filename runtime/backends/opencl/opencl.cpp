#include "backends/driver.hpp"
#include "backends/opencl/outcomes.hpp"
#include "support/foreign_compiler.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <charconv>
#include <cstdlib>

namespace pcc::runtime {
namespace opencl {
namespace {

/// Calls one of the clGet*Info functions twice: for the length, then for the text.
template <class Query, class... Subject> std::string text_of(Query query, Subject... subject) {
  std::size_t size = 0;
  check(query(subject..., 0, nullptr, &size), "answer a query");
  std::string text(size, '\0');
  check(query(subject..., size, text.data(), nullptr), "answer a query");
  text.resize(std::min(text.find('\0'), text.size()));
  return text;
}

template <class T> T property(cl_device_id device, cl_device_info name) {
  T value{};
  cl().GetDeviceInfo(device, name, sizeof value, &value, nullptr); // What a device lacks stays zero.
  return value;
}

/// These calls came with OpenCL 2.1 and 2.2, so older loaders lack them.
struct spirv_api {
  static constexpr cl_device_info languages = 0x105B; // CL_DEVICE_IL_VERSION
  cl_program (*create)(cl_context, const void*, std::size_t, cl_int*) = cl().library["clCreateProgramWithIL"];
  cl_int (*set_constant)(cl_program, cl_uint, std::size_t,
                         const void*) = cl().library["clSetProgramSpecializationConstant"];
};

std::string version_of(cl_device_id device) { return text_of(cl().GetDeviceInfo, device, CL_DEVICE_VERSION); }

/// Whether atomic updates and sequential fences can have the whole device as their scope. OpenCL 2 always has that.
bool has_device_scope(cl_device_id device) {
  constexpr cl_device_info updates = 0x1063, fences = 0x1064; // CL_DEVICE_ATOMIC_{MEMORY,FENCE}_CAPABILITIES
  constexpr cl_bitfield sequential = 1 << 2, whole_device = 1 << 5;
  if (version_of(device) < "OpenCL 3") return version_of(device) >= "OpenCL 2";
  const auto of_fences = property<cl_bitfield>(device, fences);
  return (property<cl_bitfield>(device, updates) & of_fences & whole_device) != 0 && (of_fences & sequential) != 0;
}

/// Whether the device takes the version of SPIR-V that the translator makes, and its specialisation constants.
bool reads_spirv(cl_device_id device) {
  try {
    [[maybe_unused]] const spirv_api calls;
    return property<cl_uint>(device, CL_DEVICE_ADDRESS_BITS) == 64 && version_of(device) >= "OpenCL 2.2" &&
           has_device_scope(device) &&
           text_of(cl().GetDeviceInfo, device, spirv_api::languages).find("SPIR-V_1.2") != std::string::npos;
  } catch (const error&) {
    return false;
  }
}

constexpr std::string_view pocl_name = "Portable Computing Language";

/// Zero for another driver.
int pocl_version(std::string_view driver) {
  int version = 0;
  if (driver.starts_with(pocl_name))
    std::from_chars(driver.data() + pocl_name.size() + 1, driver.data() + driver.size(), version);
  return version;
}

/// Generated code needs OpenCL C 1.2, with 64-bit integers and the host's order of bytes.
bool is_usable(cl_device_id device) {
  return property<cl_bool>(device, CL_DEVICE_AVAILABLE) != 0 &&
         property<cl_bool>(device, CL_DEVICE_COMPILER_AVAILABLE) != 0 &&
         property<cl_bool>(device, CL_DEVICE_ENDIAN_LITTLE) != 0 && version_of(device) >= "OpenCL 1.2" &&
         (text_of(cl().GetDeviceInfo, device, CL_DEVICE_PROFILE) == "FULL_PROFILE" ||
          text_of(cl().GetDeviceInfo, device, CL_DEVICE_EXTENSIONS).find("cles_khr_int64") != std::string::npos);
}

/// An accelerator is none: it may be an emulator. A simulator claims to be of every type.
bool is_gpu(cl_device_id device) {
  const auto type = property<cl_device_type>(device, CL_DEVICE_TYPE);
  return (type & (CL_DEVICE_TYPE_GPU | CL_DEVICE_TYPE_CPU)) == CL_DEVICE_TYPE_GPU;
}

bool is_nvidia(cl_device_id device) { return property<cl_uint>(device, CL_DEVICE_VENDOR_ID) == 0x10DE; }

/// Generated code lays its groups out along dimension 0.
int largest_group(cl_device_id device) {
  return static_cast<int>(std::min(property<std::size_t>(device, CL_DEVICE_MAX_WORK_GROUP_SIZE),
                                   property<std::array<std::size_t, 16>>(device, CL_DEVICE_MAX_WORK_ITEM_SIZES)[0]));
}

cl_mem buffer_of(address place) { return static_cast<cl_mem>(place.handle); }

struct buffer final : memory {
  cl_mem object = nullptr;
  cl_command_queue mapped_on = nullptr;

  ~buffer() override {
    if (host != nullptr) cl().EnqueueUnmapMemObject(mapped_on, object, host, 0, nullptr, nullptr);
    if (object != nullptr) cl().ReleaseMemObject(object);
  }
};

struct marker final : event {
  explicit marker(outcomes& earlier) : commands(earlier) {}
  outcomes& commands;
  cl_event object = nullptr;

  ~marker() override {
    if (object != nullptr) cl().ReleaseEvent(object);
  }
  void wait() override {
    check(cl().WaitForEvents(1, &object), "finish its work");
    commands.check_all();
  }
  double seconds_since(event& earlier) override {
    return static_cast<double>(nanoseconds() - static_cast<marker&>(earlier).nanoseconds()) / 1e9;
  }
  [[nodiscard]] cl_long nanoseconds() const {
    cl_long time = 0;
    check(cl().GetEventProfilingInfo(object, CL_PROFILING_COMMAND_END, sizeof time, &time, nullptr), "time its work");
    return time;
  }
};

class built_program final : public program {
public:
  built_program(cl_program object, cl_device_id device) : object_(object), device_(device) {}
  ~built_program() override {
    for (cl_kernel kernel : kernels_) cl().ReleaseKernel(kernel);
    cl().ReleaseProgram(object_);
  }

  void build(const std::string& options) {
    const cl_int status = cl().BuildProgram(object_, 1, &device_, options.c_str(), nullptr, nullptr);
    if (status == CL_BUILD_PROGRAM_FAILURE)
      throw error("OpenCL could not compile it:\n" +
                  text_of(cl().GetProgramBuildInfo, object_, device_, CL_PROGRAM_BUILD_LOG));
    check(status, "build a program");
  }

  std::string binary() override {
    std::size_t size = 0;
    check(cl().GetProgramInfo(object_, CL_PROGRAM_BINARY_SIZES, sizeof size, &size, nullptr), "give a binary");
    std::string bytes(size, '\0');
    char* first = bytes.data();
    check(cl().GetProgramInfo(object_, CL_PROGRAM_BINARIES, sizeof first, static_cast<void*>(&first), nullptr),
          "give a binary");
    return bytes;
  }

  entry_point entry(const char* name) override {
    cl_int status = CL_SUCCESS;
    cl_kernel kernel = cl().CreateKernel(object_, name, &status);
    check(status, "find a kernel");
    kernels_.push_back(kernel);
    // NVIDIA's driver gives a limit of 256 for kernels that run with 1024.
    std::size_t limit = largest_group(device_);
    if (!is_nvidia(device_))
      check(cl().GetKernelWorkGroupInfo(kernel, device_, CL_KERNEL_WORK_GROUP_SIZE, sizeof limit, &limit, nullptr),
            "describe a kernel");
    return {kernel, static_cast<int>(limit)};
  }

private:
  cl_program object_;
  cl_device_id device_;
  std::vector<cl_kernel> kernels_;
};

class device final : public driver {
public:
  device(cl_platform_id platform, cl_device_id id) : id_(id) {
    properties = {.name = text_of(cl().GetDeviceInfo, id, CL_DEVICE_NAME),
                  .driver = text_of(cl().GetPlatformInfo, platform, CL_PLATFORM_NAME) + " " +
                            text_of(cl().GetDeviceInfo, id, CL_DRIVER_VERSION),
                  .memory = property<cl_ulong>(id, CL_DEVICE_GLOBAL_MEM_SIZE),
                  .local_memory = property<cl_ulong>(id, CL_DEVICE_LOCAL_MEM_SIZE),
                  .compute_units = static_cast<int>(property<cl_uint>(id, CL_DEVICE_MAX_COMPUTE_UNITS)),
                  .max_group_size = largest_group(id),
                  .is_gpu = is_gpu(id),
                  .has_double = property<cl_device_fp_config>(id, CL_DEVICE_DOUBLE_FP_CONFIG) != 0};
    largest_allocation = property<cl_long>(id, CL_DEVICE_MAX_MEM_ALLOC_SIZE);
    // The number of work-items must fit in the device's size_t.
    if (property<cl_uint>(id, CL_DEVICE_ADDRESS_BITS) == 32) most_groups[0] = UINT32_MAX / properties.max_group_size;
    has_own_cache = pocl_version(properties.driver) != 0;
  }

  void open(bool timed) override {
    const kernel_format wanted = current_settings().opencl_format;
    takes_source = wanted != kernel_format::spirv;
    takes_spirv = wanted != kernel_format::source && reads_spirv(id_);
    if (!takes_source && !takes_spirv) throw error("its driver takes no SPIR-V; unset PCC_OPENCL_FORMAT");
    // Since version 4, PoCL has a second way to run work-groups. Its first is wrong for barriers in some loops.
    if (pocl_version(properties.driver) >= 4) setenv("POCL_WORK_GROUP_METHOD", "cbs", 0);
    cl_int status = CL_SUCCESS;
    if (context_ == nullptr) context_ = cl().CreateContext(nullptr, 1, &id_, nullptr, nullptr, &status);
    check(status, "create a context");
    for (cl_command_queue& queue : queues_) {
      if (queue == nullptr)
        queue = cl().CreateCommandQueue(context_, id_, timed ? CL_QUEUE_PROFILING_ENABLE : 0, &status);
      check(status, "create a queue");
    }
  }

  std::unique_ptr<memory> allocate(std::size_t bytes) override {
    auto made = std::make_unique<buffer>();
    cl_int status = CL_SUCCESS;
    made->handle = made->object = cl().CreateBuffer(context_, CL_MEM_READ_WRITE, bytes, nullptr, &status);
    if (status == CL_INVALID_BUFFER_SIZE || status == CL_MEM_OBJECT_ALLOCATION_FAILURE ||
        status == CL_OUT_OF_RESOURCES || status == CL_OUT_OF_HOST_MEMORY)
      return nullptr;
    check(status, "allocate memory");
    return made;
  }

  std::unique_ptr<memory> allocate_pinned(std::size_t bytes) override {
    auto made = std::make_unique<buffer>();
    cl_int status = CL_SUCCESS;
    made->object = cl().CreateBuffer(context_, CL_MEM_ALLOC_HOST_PTR, bytes, nullptr, &status);
    check(status, "allocate pinned memory");
    made->mapped_on = queues_.back();
    made->host = static_cast<char*>(cl().EnqueueMapBuffer(
        made->mapped_on, made->object, CL_TRUE, CL_MAP_READ | CL_MAP_WRITE, 0, bytes, 0, nullptr, nullptr, &status));
    check(status, "map pinned memory");
    return made;
  }

  void upload(int queue, address to, const char* pinned, rows shape) override {
    transfer(cl().EnqueueWriteBuffer, cl().EnqueueWriteBufferRect, queue, to, pinned, shape);
  }
  void download(int queue, char* pinned, address from, rows shape) override {
    transfer(cl().EnqueueReadBuffer, cl().EnqueueReadBufferRect, queue, from, pinned, shape);
  }
  void copy(int queue, address to, address from, std::size_t bytes) override {
    enqueue(queue, "copy on the device", cl().EnqueueCopyBuffer, buffer_of(from), buffer_of(to), from.offset, to.offset,
            bytes);
  }
  void zero(int queue, address to, std::size_t bytes) override {
    const std::array<char, 16> zeros{};
    const std::size_t pattern = (to.offset | bytes) % zeros.size() == 0 ? zeros.size() : 1;
    enqueue(queue, "fill memory", cl().EnqueueFillBuffer, buffer_of(to), zeros.data(), pattern, to.offset, bytes);
  }

  std::string compiler_version() override { return version_of(id_); }

  std::unique_ptr<program> build(const build_request& request) override {
    constexpr std::string_view long_atomics = "cl_khr_int64_base_atomics";
    if (request.code.find(long_atomics) != std::string::npos &&
        text_of(cl().GetDeviceInfo, id_, CL_DEVICE_EXTENSIONS).find(long_atomics) == std::string::npos)
      throw error(concat("it updates 64-bit numbers atomically, or prints, and the device lacks ", long_atomics));
    const foreign_compiler_scope compiling;
    std::string options = common_options();
    for (const std::string& define : request.defines) options += " " + define;
    // Other kernels stay OpenCL C 1.2, whose pointers are never generic.
    if (!request.is_spirv && request.code.find("memory_scope_device") != std::string::npos && has_device_scope(id_))
      options += version_of(id_) < "OpenCL 3" ? " -cl-std=CL2.0" : " -cl-std=CL3.0";
    cl_int status = CL_SUCCESS;
    const char* code = request.code.c_str();
    cl_program object = request.is_spirv ? spirv_api().create(context_, code, request.code.size(), &status)
                                         : cl().CreateProgramWithSource(context_, 1, &code, nullptr, &status);
    return finish_program(object, status, options, request.constants);
  }

  std::unique_ptr<program> load(const std::string& binary) override {
    cl_int status = CL_SUCCESS;
    const std::size_t size = binary.size();
    const auto* bytes = reinterpret_cast<const unsigned char*>(binary.data());
    cl_program object = cl().CreateProgramWithBinary(context_, 1, &id_, &size, &bytes, nullptr, &status);
    return finish_program(object, status, common_options(), {});
  }

  void launch(int queue, const command& work) override {
    auto* kernel = static_cast<cl_kernel>(work.entry);
    cl_uint next = 0;
    work.for_each_opencl_argument([&](const void* value, std::size_t size) {
      check(cl().SetKernelArg(kernel, next++, size, value), "pass an argument");
    });

    std::array<std::size_t, 3> global{};
    std::array<std::size_t, 3> local{};
    for (std::size_t d = 0; d < 3; ++d) {
      local[d] = work.local[d];
      global[d] = work.groups[d] * local[d];
    }
    enqueue(queue, "launch a kernel", cl().EnqueueNDRangeKernel, kernel, 3, nullptr, global.data(), local.data());
    // The kernel is on the queue, so an error here would have it run twice. Whatever waits for it flushes again.
    cl().Flush(queues_[queue]);
  }

  std::shared_ptr<event> record(int queue) override {
    auto made = std::make_shared<marker>(outcomes_);
    check(cl().EnqueueMarkerWithWaitList(queues_[queue], 0, nullptr, &made->object), "record an event");
    // Another queue may wait only for work that has been flushed.
    check(cl().Flush(queues_[queue]), "submit its work");
    return made;
  }
  void enqueue_wait(int queue, event& awaited) override {
    check(cl().EnqueueBarrierWithWaitList(queues_[queue], 1, &static_cast<marker&>(awaited).object, nullptr),
          "order its work");
  }
  void finish(int queue) override {
    check(cl().Finish(queues_[queue]), "finish its work");
    outcomes_.check_all();
  }

  void* native_queue(int queue) override { return queues_[queue]; }
  detail::native_address native_address(address place) override {
    return {place.handle, static_cast<std::size_t>(place.offset)};
  }

private:
  /// A binary may be an intermediate form, which the driver compiles with the options that it gets then.
  [[nodiscard]] std::string common_options() const {
    const auto abilities = property<cl_device_fp_config>(id_, CL_DEVICE_SINGLE_FP_CONFIG);
    return (abilities & CL_FP_CORRECTLY_ROUNDED_DIVIDE_SQRT) != 0 ? "-w -cl-fp32-correctly-rounded-divide-sqrt" : "-w";
  }

  template <class Enqueue, class... Arguments>
  void enqueue(int queue, const char* action, Enqueue function, Arguments... arguments) {
    cl_event made = nullptr;
    check(function(queues_[queue], arguments..., 0, nullptr, waits_report_failures_ ? nullptr : &made), action);
    if (made != nullptr) outcomes_.add(queue, made);
  }

  /// Some drivers take a rectangle only if it lies within whole rows that all fit in the buffer. So it is cut where it
  /// would wrap, and its last row goes alone.
  template <class Linear, class Pitched, class Host>
  void transfer(Linear linear, Pitched pitched, int queue, address place, Host* host, rows shape) try {
    constexpr const char* action = "copy between the host and the device";
    const std::size_t last = shape.count - 1;
    for (std::size_t column = 0; last > 0 && column < shape.width;) {
      const std::size_t first = place.offset + column;
      const std::array<std::size_t, 3> origin{first % shape.pitch, first / shape.pitch, 0}, host_origin{column, 0, 0};
      const std::array<std::size_t, 3> region{std::min(shape.width - column, shape.pitch - origin[0]), last, 1};
      enqueue(queue, action, pitched, buffer_of(place), CL_FALSE, origin.data(), host_origin.data(), region.data(),
              shape.pitch, 0, shape.width, 0, host);
      column += region[0];
    }
    enqueue(queue, action, linear, buffer_of(place), CL_FALSE, place.offset + last * shape.pitch, shape.width,
            host + last * shape.width);
  } catch (const error&) {
    cl().Finish(queues_[queue]); // The caller takes the host's memory back, which earlier parts may still use.
    throw;
  }

  std::unique_ptr<program> finish_program(cl_program object, cl_int status, const std::string& options,
                                          std::span<const build_request::constant> constants) {
    check(status, "create a program");
    auto made = std::make_unique<built_program>(object, id_);
    for (const auto& [id, value] : constants)
      check(spirv_api().set_constant(object, id, sizeof value, &value), "set a specialisation constant");
    made->build(options);
    return made;
  }

  cl_device_id id_;
  bool waits_report_failures_ = is_nvidia(id_); ///< Its launches need no events, which take time.
  outcomes outcomes_;
  cl_context context_ = nullptr;
  std::array<cl_command_queue, queue_count + 1> queues_{}; // The last maps memory, without waiting for other work.
};

/// Calls clGetPlatformIDs or clGetDeviceIDs twice: for the count, then for the list.
template <class Id, class Query, class... Subject> std::vector<Id> list_of(Query query, Subject... subject) {
  cl_uint count = 0;
  if (query(subject..., 0, nullptr, &count) != CL_SUCCESS || count == 0) return {};
  std::vector<Id> ids(count);
  check(query(subject..., count, ids.data(), nullptr), "list its devices");
  return ids;
}

} // namespace
} // namespace opencl

driver_list find_opencl_devices() {
  using namespace opencl;
  driver_list found;
  std::string reasons;
  // One driver that is broken must not hide the others.
  for (cl_platform_id platform : list_of<cl_platform_id>(cl().GetPlatformIDs)) try {
      for (cl_device_id id : list_of<cl_device_id>(cl().GetDeviceIDs, platform, CL_DEVICE_TYPE_ALL))
        if (is_usable(id)) found.push_back(std::make_unique<opencl::device>(platform, id));
      const std::string name = text_of(cl().GetPlatformInfo, platform, CL_PLATFORM_NAME);
      reasons += concat("; ", name, " has none",
                        name == pocl_name ? ", as happens if it cannot write to POCL_CACHE_DIR or ~/.cache" : "");
    } catch (const error& cause) {
      reasons += concat("; ", cause.what());
    }
  if (found.empty())
    throw error("the OpenCL loader finds no driver with a device for OpenCL 1.2 (see /etc/OpenCL/vendors)" + reasons);
  std::ranges::stable_partition(found, [](const auto& one) { return one->properties.is_gpu; });
  return found;
}

} // namespace pcc::runtime
