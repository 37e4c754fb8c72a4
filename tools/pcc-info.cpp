// pcc-info: the devices, why any are missing, and the kernel cache.
#include "../runtime/api/info.hpp"

#include <cstdio>
#include <exception>
#include <string>

namespace {

constexpr const char* usage = R"(Usage: pcc-info [OPTION]
Lists the devices that PCC_DEVICE can name, and says why a back end has none.

  --cache        list the entries of the kernel cache
  --clear-cache  remove them
  --help         show this text
)";

} // namespace

int main(int argc, char** argv) try {
  using namespace pcc::detail;
  const std::string option = argc == 2 ? argv[1] : "";
  std::string text;
  if (argc == 1) {
    text = describe_devices() + describe_cache(false);
  } else if (option == "--cache" || option == "--clear-cache") {
    if (option == "--clear-cache") clear_cache();
    text = describe_cache(true);
  } else if (option == "--help" || option == "-h") {
    text = usage;
  } else {
    std::fprintf(stderr, "pcc-info: error: unexpected argument '%s'\n%s", argv[argc - 1], usage);
    return 1;
  }
  std::fputs(text.c_str(), stdout);
  return 0;
} catch (const std::exception& cause) {
  std::fprintf(stderr, "pcc-info: error: %s\n", cause.what());
  return 1;
}
