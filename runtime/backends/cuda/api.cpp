#include "backends/cuda/api.hpp"

#include "support/messages.hpp"

#include <algorithm>
#include <cstdlib>
#include <memory>

namespace pcc::runtime::cuda {
namespace {

/// A cubin loads only on a driver of its compiler's major version or later, so the search starts at the driver's.
std::vector<std::string> nvrtc_names() {
  int version = 0;
  check(cu().driver_version(&version), "give its version");
  std::vector<std::string> names;
  const auto look_in = [&](const std::vector<std::string>& folders) {
    for (int major = version / 1000; major >= 11; --major)
      for (const std::string& folder : folders)
        names.push_back(concat(folder, "libnvrtc.so.", major, major == 11 ? ".2" : ""));
  };
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char* root = std::getenv(variable)) look_in({concat(root, "/lib64/"), concat(root, "/lib/")});
  look_in({"", "/usr/local/cuda/lib64/", "/usr/local/cuda/lib/", "/opt/cuda/lib64/"});
  names.emplace_back("libnvrtc.so");
  return names;
}

/// NVRTC asks the dynamic linker for its library of built-ins by name, which finds it only on the search path or if it
/// is loaded already.
compiler_api with_built_ins(const compiler_api& compiler) {
  int major = 0, minor = 0;
  compiler.version(&major, &minor);
  compiler.library.load_neighbour(concat("libnvrtc-builtins.so.", major, ".", minor));
  return compiler;
}

void check_compiler(result status) {
  if (status != 0) throw error(concat("NVRTC failed: ", nvrtc().error_string(status)));
}

std::string output_of(object program, result (*size_of)(object, std::size_t*), result (*read)(object, char*)) {
  std::size_t size = 0;
  check_compiler(size_of(program, &size));
  std::string bytes(size, '\0');
  check_compiler(read(program, bytes.data()));
  return bytes;
}

/// The latest architecture that NVRTC knows and the GPU runs.
int architecture_for(int capability) {
  int count = 0;
  check_compiler(nvrtc().architecture_count(&count));
  std::vector<int> ascending(count);
  check_compiler(nvrtc().architectures(ascending.data()));
  const auto later = std::ranges::upper_bound(ascending, capability);
  if (later == ascending.begin())
    throw error(concat("NVRTC no longer compiles for sm_", capability, "; set CUDA_HOME to an older toolkit"));
  return *std::prev(later);
}

/// GPUs before sm_60 have no such instruction, and NVRTC then has no such function.
constexpr const char* atomic_add_of_double = R"(__device__ inline double atomicAdd(double* at, double x) {
  unsigned long long* bits = (unsigned long long*)at;
  unsigned long long seen = *bits;
  for (unsigned long long old = ~seen; seen != old;) {
    old = seen;
    seen = atomicCAS(bits, old, (unsigned long long)__double_as_longlong(__longlong_as_double(old) + x));
  }
  return __longlong_as_double(seen);
}
#line 1
)";

} // namespace

const driver_api& cu() {
  static const driver_api loaded;
  return loaded;
}

const compiler_api& nvrtc() {
  static const compiler_api loaded = with_built_ins({shared_library(nvrtc_names())});
  return loaded;
}

void check(result status, const char* action) {
  if (status == 0) return;
  const char* name = nullptr;
  const char* text = nullptr;
  if (cu().error_name(status, &name) != 0 || cu().error_string(status, &text) != 0)
    throw error(concat("CUDA could not ", action, ": error ", status));
  throw error(concat("CUDA could not ", action, ": ", text, " (", name, ")"));
}

std::string compile(const char* name, const char* source, int capability, std::vector<std::string> options) {
  const int architecture = architecture_for(capability);
  const bool is_native = architecture == capability;
  options.push_back(concat("--gpu-architecture=", is_native ? "sm_" : "compute_", architecture));
  object program = nullptr;
  const std::string text = concat(architecture < 60 ? atomic_add_of_double : "", source);
  check_compiler(nvrtc().create(&program, text.c_str(), name, 0, nullptr, nullptr));
  const std::unique_ptr<object, result (*)(object*)> owner(&program, nvrtc().destroy);

  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  if (const result status = nvrtc().compile(program, static_cast<int>(words.size()), words.data()); status != 0)
    throw error(concat("NVRTC could not compile it (", nvrtc().error_string(status), "):\n",
                       output_of(program, nvrtc().log_size, nvrtc().log)));
  return is_native ? output_of(program, nvrtc().cubin_size, nvrtc().cubin)
                   : output_of(program, nvrtc().ptx_size, nvrtc().ptx);
}

} // namespace pcc::runtime::cuda
