#include "device/programs.hpp"

#include "device/disk_cache.hpp"
#include "support/background.hpp"
#include "support/messages.hpp"
#include "support/profile.hpp"
#include "support/statistics.hpp"

#include <algorithm>
#include <clocale>
#include <cstring>
#include <string_view>

namespace pcc::runtime {
namespace {

/// A driver's compiler runs in this process, where the locale may want decimal commas.
class classic_locale {
public:
  classic_locale() = default;
  classic_locale(const classic_locale&) = delete;
  classic_locale& operator=(const classic_locale&) = delete;
  ~classic_locale() { uselocale(before_); }

private:
  static locale_t classic() {
    static const locale_t made = newlocale(LC_ALL_MASK, "C", nullptr);
    return made;
  }
  locale_t before_ = uselocale(classic());
};

build_request spell_out(const driver& backend, const variant_request& request) {
  const bool has_spirv = request.variant.spirv_bytes != 0 && request.defines.empty();
  if (!has_spirv && !backend.takes_source) throw error("it has no SPIR-V; build the program without --no-spirv");
  build_request made{.name = request.kernel.name,
                     .is_spirv = has_spirv && backend.takes_spirv,
                     .strict_fp = (request.kernel.flags & PCC_STRICT_FP) != 0};
  if (made.is_spirv) {
    made.code.assign(request.variant.spirv, request.variant.spirv_bytes);
    made.constants.assign(request.sizes.begin(), request.sizes.end());
    if (!request.sizes.empty()) made.constants.push_back({PCC_SPECIALISED_ID, 1});
    return made;
  }
  made.code = request.variant.source;
  for (const pcc_define& each : request.defines) made.defines.push_back(concat("-D", each.name, "=", each.value));
  if (!request.sizes.empty()) made.defines.emplace_back("-DPCC_SPECIALISED=1");
  for (const auto& [scalar, value] : request.sizes) made.defines.push_back(concat("-DPCC_SCALAR_", scalar, "=", value));
  return made;
}

} // namespace

built_variant::built_variant(driver& backend, const variant_request& request)
    : backend_(backend), request_(spell_out(backend, request)),
      label_(concat(location(request.kernel), request.variant.name, request.sizes.empty() ? "" : ", specialised",
                    request_.is_spirv ? ", from SPIR-V" : "", ", for ", backend.properties.name)) {}

std::string built_variant::cache_key() const {
  std::string key = concat("binary\n", backend_.identity(), "\n", request_.strict_fp ? "strict" : "", "\n");
  for (const std::string& each : request_.defines) key += each + " ";
  for (const auto& [id, value] : request_.constants) key += concat(id, "=", value, " ");
  return key + "\n" + request_.code;
}

bool built_variant::load_cached() {
  if (is_built()) return true;
  const std::optional<std::string> binary = user_cache().load(cache_key());
  if (!binary) return false;
  try {
    program_ = backend_.has_own_cache ? backend_.build(request_) : backend_.load(*binary);
  } catch (const error&) {
    return false; // The driver changed and kept its version. A new binary replaces this one.
  }
  return built_ = true;
}

bool built_variant::build_ahead(std::atomic<int>& under_way) {
  if (is_built() || is_queued_.exchange(true)) return is_built() || has_been_tried_;
  const account_scope counted(&time_account::compiling);
  const classic_locale for_the_compiler;
  if (const std::unique_lock lock(mutex_, std::try_to_lock); lock && load_cached()) return true;
  ++under_way;
  run_in_background([this, &under_way] {
    try_to_build();
    has_been_tried_ = true;
    --under_way;
  });
  return false;
}

void built_variant::build() {
  constexpr int most_attempts = 2;
  if (is_built()) return;
  const account_scope counted(&time_account::compiling);
  const std::lock_guard lock(mutex_);
  if (failures_ == most_attempts) throw error(failure_);
  const classic_locale for_the_compiler;
  if (load_cached()) return;
  try {
    count_compilation();
    const timed_scope timed(deed::compilation);
    program_ = backend_.build(request_);
    user_cache().store(cache_key(), label_, backend_.has_own_cache ? "" : program_->binary());
  } catch (const error& cause) {
    ++failures_;
    failure_ = cause.what();
    throw;
  }
  built_ = true;
}

std::string built_variant::try_to_build() noexcept try {
  build();
  return {};
} catch (const std::exception& cause) {
  return cause.what();
}

entry_point built_variant::entry(const char* name) {
  const named_entry* latest = latest_entry_.load(std::memory_order_acquire);
  if (latest != nullptr && std::strcmp(latest->first.c_str(), name) == 0) return latest->second;
  const std::lock_guard lock(mutex_);
  const auto known = std::ranges::find(entries_, name, &named_entry::first);
  latest = known != entries_.end() ? &*known : &entries_.emplace_back(name, program_->entry(name));
  latest_entry_.store(latest, std::memory_order_release);
  return latest->second;
}

built_variant& program_cache::find(const variant_request& request) {
  std::uint64_t key = mix(mix(request.variant.id, request.variant.spirv_bytes), request.kernel.flags & PCC_STRICT_FP);
  for (const pcc_define& each : request.defines)
    key = mix(mix(key, std::hash<std::string_view>()(each.name)), each.value);
  for (const auto& each : request.sizes) key = mix(key, each.value);
  std::atomic<variant_table::value_type*>& recent = recent_[key % recent_.size()];
  if (auto* known = recent.load(std::memory_order_acquire); known != nullptr && known->first == key)
    return known->second;
  const std::lock_guard lock(mutex_);
  variant_table::value_type& found = *variants_.try_emplace(key, backend_, request).first;
  recent.store(&found, std::memory_order_release);
  return found.second;
}

built_variant& program_cache::get(const variant_request& request) {
  built_variant& found = find(request);
  found.build();
  return found;
}

} // namespace pcc::runtime
