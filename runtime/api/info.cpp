#include "api/info.hpp"

#include "backends/cpu/cpu.hpp"
#include "device/devices.hpp"
#include "device/disk_cache.hpp"
#include "support/messages.hpp"

namespace pcc::detail {

using namespace runtime;

namespace {

std::string in_units(std::int64_t bytes) {
  int unit = 0;
  for (; unit < 3 && (bytes >= 10 * 1024 || (bytes > 0 && bytes % 1024 == 0)); ++unit) bytes = (bytes + 514) / 1024;
  return concat(bytes, std::array{" bytes", " KiB", " MiB", " GiB"}[unit]);
}

std::string padded(std::string text) {
  text.resize(std::max<std::size_t>(text.size() + 1, 12), ' ');
  return text;
}

std::string describe(const pcc::device& one) {
  return concat(padded(one.id), one.name, "\n", padded(""), one.driver, ", ", one.compute_units,
                one.id == "cpu" ? " threads, " : " compute units, ", in_units(std::int64_t(one.memory)), "\n",
                padded(""), "work-groups of up to ", one.max_group_size, " with ",
                in_units(std::int64_t(one.local_memory)), " of local memory", one.has_double ? "" : ", no double",
                "\n");
}

} // namespace

std::string describe_devices() {
  std::string text = describe(cpu::properties());
  for (const backend_report& backend : all_backends()) {
    if (backend.devices.empty()) text += concat(padded(backend.name), "none: ", backend.absence, "\n");
    for (const runtime::device* each : backend.devices) text += describe(each->backend->properties);
  }
  const runtime::device* gpu = automatic_gpu();
  return concat(text, padded("auto"), gpu == nullptr ? "cpu" : gpu->id() + ", or cpu where that ends sooner", "\n");
}

std::string describe_cache(bool with_entries) {
  const disk_cache cache = user_cache();
  if (cache.folder().empty()) return padded("cache") + "none: set PCC_CACHE_DIR or HOME\n";
  const std::vector<disk_cache::entry> entries = cache.list();
  std::int64_t total = 0;
  std::string lines;
  for (const disk_cache::entry& each : entries) {
    total += each.bytes;
    if (with_entries) lines += concat(padded(in_units(each.bytes)), each.label, "\n");
  }
  return concat(padded("cache"), cache.folder(), ": ", entries.size(), entries.size() == 1 ? " entry, " : " entries, ",
                in_units(total), " of ", in_units(cache.limit()), "\n", lines);
}

void clear_cache() { user_cache().clear(); }

} // namespace pcc::detail
