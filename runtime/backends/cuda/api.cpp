#include "backends/cuda/api.hpp"

#include "core/messages.hpp"

#include <cstdlib>
#include <memory>

namespace pcc::runtime::cuda {
namespace {

/// A cubin loads only on a driver of its compiler's major version or later, so the search starts at the driver's.
std::vector<std::string> nvrtc_names() {
  int version = 0;
  check(cu().driver_version(&version), "give its version");
  std::vector<std::string> folders{""};
  for (const char* variable : {"CUDA_HOME", "CUDA_PATH"})
    if (const char* root = std::getenv(variable)) folders.push_back(concat(root, "/lib64/"));
  folders.insert(folders.end(), {"/usr/local/cuda/lib64/", "/usr/local/cuda/lib/", "/opt/cuda/lib64/"});

  std::vector<std::string> names;
  for (int major = version / 1000; major >= 11; --major)
    for (const std::string& folder : folders)
      names.push_back(concat(folder, "libnvrtc.so.", major, major == 11 ? ".2" : ""));
  names.emplace_back("libnvrtc.so");
  return names;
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

} // namespace

const driver_api& cu() {
  static const driver_api loaded;
  return loaded;
}

const compiler_api& nvrtc() {
  static const compiler_api loaded{shared_library(nvrtc_names())};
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

std::string compile(const char* name, const char* source, const std::vector<std::string>& options) {
  object program = nullptr;
  check_compiler(nvrtc().create(&program, source, name, 0, nullptr, nullptr));
  const std::unique_ptr<object, result (*)(object*)> owner(&program, nvrtc().destroy);

  std::vector<const char*> words;
  words.reserve(options.size());
  for (const std::string& option : options) words.push_back(option.c_str());
  if (const result status = nvrtc().compile(program, static_cast<int>(words.size()), words.data()); status != 0)
    throw error(concat("NVRTC could not compile it (", nvrtc().error_string(status), "):\n",
                       output_of(program, nvrtc().log_size, nvrtc().log)));
  return output_of(program, nvrtc().cubin_size, nvrtc().cubin);
}

} // namespace pcc::runtime::cuda
