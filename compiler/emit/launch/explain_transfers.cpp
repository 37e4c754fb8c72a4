#include "emit/launch/explain_transfers.hpp"

#include "emit/launch/footprint.hpp"
#include "parallelise/inspect/inspector.hpp"

#include <algorithm>
#include <fmt/ranges.h>

namespace pcc::emit {

using namespace ir;

std::vector<std::string> explain_transfers(const region& r, const parallelise::parallel_loop& loop) {
  std::vector<std::string> sentences;
  for (const array* each : loop.kernel.arrays) {
    bool reads = false, writes = false, bounded = true, inspectable = true;
    for (std::size_t k = 0; k < loop.accesses.list.size(); ++k) {
      const analysis::access& a = loop.accesses.list[k];
      if (a.array != each) continue;
      reads |= !a.writes || a.atomic;
      writes |= a.writes;
      const bool has_range = footprint_of(polynomial::of(a.offset), a.domain, r) ||
                             (loop.alternatives.contains(k) && hull_of(loop.alternatives.at(k), r));
      bounded &= has_range;
      inspectable &= has_range || loop.inspectors.contains(k);
    }
    if (!reads && !writes) continue;
    const auto global = std::ranges::find(r.globals, each, &region::global::array);
    const host_value* base = global == r.globals.end() ? nullptr : r.find_host(global->address);
    const char* range = !base     ? "what it reaches through loaded pointers is gathered on the host, at each launch "
                                    "unless it is only read and lies in large blocks; a flat array avoids that"
                        : bounded ? "its range comes from the index expressions"
                        : base->extent ? "its index is irregular, so its range is the whole container"
                        : inspectable  ? "its index is irregular, so its range is the large heap block or static array "
                                         "that it is in; in other memory an inspector finds it"
                                       : "its index is irregular, so its range is the large heap block or static array "
                                         "that it is in; other memory needs std::span or pcc::wrap";
    const char* use = !writes ? "read" : reads ? "read and written" : "written";
    sentences.push_back(fmt::format("'{}' is {}: {}", each->name, use, range));
  }
  return sentences;
}

std::vector<std::string> summarise_transfers(const region& r, const parallelise::parallel_loop& loop) {
  std::set<std::string> read, written, gathered;
  for (const analysis::access& a : loop.accesses.list) {
    const auto global = std::ranges::find(r.globals, a.array, &region::global::array);
    const host_value* base = global == r.globals.end() ? nullptr : r.find_host(global->address);
    // The runtime makes such an array for its own use.
    if (base && base->value && base->value->callee == intrinsic::external) continue;
    const std::string name = fmt::format("'{}'", a.array->name);
    if (!a.writes || a.atomic) read.insert(name);
    if (a.writes) written.insert(name);
    if (parallelise::is_gathered(r, a.array)) gathered.insert(name);
  }
  std::vector<std::string> sentences;
  if (!read.empty()) sentences.push_back(fmt::format("it reads {}", fmt::join(read, ", ")));
  if (!written.empty()) sentences.push_back(fmt::format("it writes {}", fmt::join(written, ", ")));
  if (!gathered.empty())
    sentences.push_back(
        fmt::format("for a device, the host must gather {}; a flat array would be faster", fmt::join(gathered, ", ")));
  return sentences;
}

} // namespace pcc::emit
