#include "backends/cuda/api.hpp"
#include "backends/driver.hpp"
#include "support/messages.hpp"

#include <set>

namespace pcc::runtime {
namespace cuda {
namespace {

/// Makes a context current, and puts back the one that the program had chosen, if any.
class use_context {
public:
  explicit use_context(object context) {
    cu().get_context(&previous_);
    if (previous_ == context) previous_ = nullptr;
    else cu().set_context(context);
  }
  use_context(const use_context&) = delete;
  use_context& operator=(const use_context&) = delete;
  ~use_context() {
    if (previous_ != nullptr) cu().set_context(previous_);
  }

private:
  object previous_ = nullptr;
};

/// Frees a driver's object in its context.
struct releaser {
  object context;
  result (*release)(object);
  void operator()(object owned) const {
    const use_context current(context);
    release(owned);
  }
};
using owned = std::unique_ptr<void, releaser>;

/// Calls a function that gives a new object through its first parameter.
template <class Create, class... Arguments>
owned make(releaser release, const char* action, Create create, Arguments... arguments) {
  const use_context current(release.context);
  object made = nullptr;
  check(create(&made, arguments...), action);
  return {made, release};
}

pointer pointer_to(address place) { return reinterpret_cast<pointer>(place.handle) + place.offset; }

struct allocation final : memory {
  explicit allocation(owned bytes) : owner(std::move(bytes)) { handle = owner.get(); }
  owned owner;
};

struct marker final : event {
  explicit marker(owned made) : handle(std::move(made)) {}
  void wait() override {
    const use_context current(handle.get_deleter().context);
    check(cu().event_synchronize(handle.get()), "finish its work");
  }
  double seconds_since(event& earlier) override {
    const use_context current(handle.get_deleter().context);
    float milliseconds = 0;
    check(cu().event_elapsed(&milliseconds, static_cast<marker&>(earlier).handle.get(), handle.get()), "time its work");
    return milliseconds / 1e3;
  }
  owned handle;
};

class loaded_module final : public program {
public:
  loaded_module(object context, std::string cubin)
      : cubin_(std::move(cubin)),
        module_(make({context, cu().module_unload}, "load a kernel", cu().module_load, cubin_.data())) {}

  std::string binary() override { return cubin_; }
  entry_point entry(const char* name) override {
    const use_context current(module_.get_deleter().context);
    entry_point found{};
    check(cu().module_function(&found.handle, module_.get(), name), "find a kernel");
    check(cu().function_attribute(&found.max_group_size, function_max_threads, found.handle), "describe a kernel");
    return found;
  }

private:
  std::string cubin_;
  owned module_;
};

/// Lays out a command as the driver takes it. The result is good until the next call.
class argument_packer {
public:
  kernel_node pack(const command& work) {
    const std::size_t arrays = work.memory.size(), count = arrays + work.scalars.size();
    if (count > values_.size()) grow(count);
    for (std::size_t k = 0; k < count; ++k)
      values_[k] = k < arrays ? pointer_to(work.memory[k]) : work.scalars[k - arrays];

    kernel_node node{
        .function = work.entry, .shared_bytes = unsigned(work.local_bytes), .arguments = arguments_.data()};
    for (std::size_t d = 0; d < 3; ++d) {
      node.grid[d] = static_cast<unsigned>(work.groups[d]);
      node.block[d] = static_cast<unsigned>(work.local[d]);
    }
    return node;
  }

private:
  void grow(std::size_t count) {
    arguments_.resize(count);
    values_.resize(count);
    for (std::size_t k = 0; k < count; ++k) arguments_[k] = &values_[k];
  }

  std::vector<pointer> values_;
  std::vector<void*> arguments_;
};

using stream_array = std::array<object, queue_count>;

class kernel_chain final : public replay {
public:
  kernel_chain(object context, const stream_array& streams, std::span<const command> commands)
      : context_(context), streams_(streams),
        graph_(make({context, cu().graph_destroy}, "create a graph", cu().graph_create, 0U)) {
    const use_context current(context_);
    for (const command& work : commands) {
      const kernel_node node = packer_.pack(work);
      const object* before = nodes_.empty() ? nullptr : &nodes_.back();
      object added = nullptr;
      check(cu().graph_add_kernel(&added, graph_.get(), before, nodes_.empty() ? 0 : 1, &node), "extend a graph");
      nodes_.push_back(added);
    }
    instance_ =
        make({context, cu().graph_destroy_instance}, "prepare a graph", cu().graph_instantiate, graph_.get(), 0ULL);
  }

  void update(std::size_t index, const command& changed) override {
    const use_context current(context_);
    const kernel_node node = packer_.pack(changed);
    check(cu().graph_update_kernel(instance_.get(), nodes_[index], &node), "update a graph");
  }
  void launch(int queue) override {
    const use_context current(context_);
    check(cu().graph_launch(instance_.get(), streams_[queue]), "launch a graph");
  }

private:
  object context_;
  stream_array streams_;
  owned graph_, instance_;
  std::vector<object> nodes_;
  argument_packer packer_;
};

class device final : public driver {
public:
  explicit device(int ordinal) {
    check(cu().device_get(&id_, ordinal), "find a device");
    std::array<char, 256> name{};
    check(cu().device_name(name.data(), name.size() - 1, id_), "name a device");
    int version = 0;
    check(cu().driver_version(&version), "give its version");
    properties = {.name = name.data(),
                  .driver = concat("CUDA ", version / 1000, ".", version % 1000 / 10),
                  .local_memory = static_cast<std::size_t>(property(attribute::shared_memory_per_block)),
                  .compute_units = property(attribute::multiprocessors),
                  .max_group_size = property(attribute::max_threads_per_block),
                  .is_gpu = true};
    check(cu().device_memory(&properties.memory, id_), "measure its memory");
    language = PCC_LANGUAGE_CUDA;
    kind = pcc::backend::cuda;
    most_groups = {0x7fffffff, 0xffff, 0xffff};
    has_replay = kernels_reach_pinned_memory = true;
    has_matrix_units = property(attribute::capability_major) >= 8;
  }

  // The primary context is the one that the CUDA runtime and its libraries use.
  void open(bool timed) override {
    event_flags_ = timed ? 0 : event_disable_timing;
    check(cu().retain_primary_context(&context_, id_), "create a context");
    for (object& stream : streams_) call("create a stream", cu().stream_create, &stream, stream_non_blocking);
  }

  std::unique_ptr<memory> allocate(std::size_t bytes) override {
    const use_context current(context_);
    void* made = nullptr;
    const result status = cu().allocate(&made, bytes);
    if (status == out_of_memory) return nullptr;
    check(status, "allocate memory");
    return std::make_unique<allocation>(owned(made, {context_, cu().free}));
  }

  // With unified addressing, kernels reach pinned memory at its host address.
  std::unique_ptr<memory> allocate_pinned(std::size_t bytes) override {
    auto made = std::make_unique<allocation>(make({context_, cu().free_host}, "allocate pinned memory",
                                                  cu().allocate_host, bytes, host_portable_and_mapped));
    made->host = static_cast<char*>(made->handle);
    return made;
  }

  std::unique_ptr<resource> lock_pages(void* first, std::size_t bytes) override {
    const use_context current(context_);
    if (cu().register_host(first, bytes, 0) != 0) return nullptr;
    return std::make_unique<allocation>(owned(first, {context_, cu().unregister_host}));
  }

  void upload(int queue, address to, const char* pinned, rows shape) override {
    if (shape.count > 1) copy_rows(queue, side(pinned, shape), side(to, shape), shape);
    else call("copy to the device", cu().copy_to_device, pointer_to(to), pinned, shape.width, streams_[queue]);
  }
  void download(int queue, char* pinned, address from, rows shape) override {
    if (shape.count > 1) copy_rows(queue, side(from, shape), side(pinned, shape), shape);
    else call("copy to the host", cu().copy_to_host, pinned, pointer_to(from), shape.width, streams_[queue]);
  }
  void copy(int queue, address to, address from, std::size_t bytes) override {
    call("copy on the device", cu().copy_on_device, pointer_to(to), pointer_to(from), bytes, streams_[queue]);
  }
  [[nodiscard]] bool reaches(const driver& other) const override {
    return dynamic_cast<const device*>(&other) != nullptr;
  }
  void copy_from(int queue, address to, driver& other, address from, std::size_t bytes) override {
    object theirs = static_cast<device&>(other).context_;
    const use_context current(context_);
    // Where the two have no link, this fails, and the driver stages the copy itself.
    if (peers_.insert(theirs).second) cu().enable_peer(theirs, 0);
    call("copy between devices", cu().copy_between, pointer_to(to), context_, pointer_to(from), theirs, bytes,
         streams_[queue]);
  }
  void zero(int queue, address to, std::size_t bytes) override {
    call("fill memory", cu().set_bytes, pointer_to(to), 0, bytes, streams_[queue]);
  }

  std::string compiler_version() override {
    int major = 0;
    int minor = 0;
    nvrtc().version(&major, &minor);
    return concat("NVRTC ", major, ".", minor);
  }

  // NVRTC's defaults keep subnormals, and round division and square roots correctly.
  std::unique_ptr<program> build(const build_request& request) override {
    std::vector<std::string> options = request.defines;
    options.emplace_back("--std=c++17");
    if (request.strict_fp) options.emplace_back("--fmad=false");
    const int capability = property(attribute::capability_major) * 10 + property(attribute::capability_minor);
    return load(compile(request.name.c_str(), request.code.c_str(), capability, std::move(options)));
  }
  // An NVRTC that is newer than the driver may make code that the driver cannot read.
  std::unique_ptr<program> load(const std::string& binary) override try {
    return std::make_unique<loaded_module>(context_, binary);
  } catch (const error& cause) {
    throw error(
        concat(cause.what(), "; it comes from ", compiler_version(), ", and the driver is for ", properties.driver));
  }

  void launch(int queue, const command& work) override {
    const kernel_node node = packer_.pack(work);
    call("launch a kernel", cu().launch, node.function, node.grid[0], node.grid[1], node.grid[2], node.block[0],
         node.block[1], node.block[2], node.shared_bytes, streams_[queue], node.arguments, nullptr);
  }
  std::unique_ptr<replay> make_replay(std::span<const command> commands) override {
    return std::make_unique<kernel_chain>(context_, streams_, commands);
  }

  std::shared_ptr<event> record(int queue) override {
    auto made = std::make_shared<marker>(
        make({context_, cu().event_destroy}, "create an event", cu().event_create, event_flags_));
    call("record an event", cu().event_record, made->handle.get(), streams_[queue]);
    return made;
  }
  void enqueue_wait(int queue, event& awaited) override {
    call("order its work", cu().stream_wait_event, streams_[queue], static_cast<marker&>(awaited).handle.get(), 0U);
  }
  void finish(int queue) override { call("finish its work", cu().stream_synchronize, streams_[queue]); }

  void* native_queue(int queue) override { return streams_[queue]; }
  detail::native_address native_address(address place) override {
    return {static_cast<char*>(place.handle) + place.offset, 0};
  }
  void run_native(const std::function<void()>& body) override {
    const use_context current(context_);
    body();
  }

private:
  template <class Function, class... Arguments>
  void call(const char* action, Function function, Arguments... arguments) {
    const use_context current(context_);
    check(function(arguments...), action);
  }

  [[nodiscard]] int property(attribute which) const {
    int value = 0;
    check(cu().device_attribute(&value, which, id_), "describe a device");
    return value;
  }

  static copy_side side(const char* pinned, rows shape) {
    return {.memory_type = copy_side::on_host, .host = pinned, .pitch = shape.width};
  }
  static copy_side side(address place, rows shape) {
    return {.memory_type = copy_side::on_device, .device = pointer_to(place), .pitch = shape.pitch};
  }
  void copy_rows(int queue, copy_side from, copy_side to, rows shape) {
    const copy_2d request{from, to, shape.width, shape.count};
    call("copy rows", cu().copy_rows, &request, streams_[queue]);
  }

  int id_ = 0;
  unsigned event_flags_ = 0;
  object context_ = nullptr;
  stream_array streams_{};
  std::set<object> peers_;
  argument_packer packer_;
};

} // namespace
} // namespace cuda

driver_list find_cuda_devices() {
  using namespace cuda;
  check(cu().init(0), "start");
  int count = 0;
  check(cu().device_count(&count), "count its devices");
  if (count == 0) throw error("the CUDA driver finds no device");
  nvrtc();
  driver_list found;
  for (int ordinal = 0; ordinal < count; ++ordinal) found.push_back(std::make_unique<cuda::device>(ordinal));
  return found;
}

} // namespace pcc::runtime
