#include "device/programs.hpp"

#include "device/disk_cache.hpp"
#include "device/spirv_compiler.hpp"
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

std::vector<pcc_define> defines_of(const variant_request& request) {
  std::vector<pcc_define> all(request.defines().begin(), request.defines().end());
  if (request.plan.variant == PCC_VARIANT_WIDE) all.push_back({"PCC_WIDE_INDICES", 1});
  return all;
}

build_request from_source(const variant_request& request, std::string_view source) {
  build_request made{.code = std::string(source)};
  for (const pcc_define& each : defines_of(request)) made.defines.push_back(concat("-D", each.name, "=", each.value));
  if (!request.sizes.empty()) made.defines.emplace_back("-DPCC_SPECIALISED=1");
  for (const auto& [scalar, value] : request.sizes) made.defines.push_back(concat("-DPCC_SCALAR_", scalar, "=", value));
  return made;
}

build_request from_spirv(const variant_request& request, std::string_view module) {
  build_request made{.code = std::string(module), .is_spirv = true};
  made.constants.assign(request.sizes.begin(), request.sizes.end());
  if (!request.sizes.empty()) made.constants.push_back({PCC_SPECIALISED_ID, 1});
  return made;
}

std::string with_defines(const variant_request& request, std::string_view source) {
  std::string text;
  for (const pcc_define& each : defines_of(request)) text += concat("#define ", each.name, " ", each.value, "\n");
  return text.append(source);
}

const char* name_of_variant(int variant) {
  return variant == PCC_VARIANT_NARROW ? "32-bit indices" : variant == PCC_VARIANT_WIDE ? "64-bit indices" : "fallback";
}

} // namespace

built_variant::built_variant(driver& backend, const variant_request& request, const variant_code& code)
    : backend_(backend), specialisable_(request.kernel.device_code.specialisable),
      name_(concat(location(request.kernel), name_of_variant(request.plan.variant))) {
  const bool uses_embedded = backend.takes_spirv && !code.spirv.empty() && request.defines().empty();
  lacks_spirv_ = !uses_embedded && !backend.takes_source;
  request_ = uses_embedded  ? from_spirv(request, code.spirv)
             : lacks_spirv_ ? from_spirv(request, with_defines(request, code.source))
                            : from_source(request, code.source);
  request_.name = request.kernel.name;
  request_.strict_fp = (request.kernel.flags & PCC_STRICT_FP) != 0;
  label_ = concat(name_, request.sizes.empty() ? "" : ", specialised", request_.is_spirv ? ", from SPIR-V" : "",
                  ", for ", backend.properties.name);
}

std::unique_ptr<program> built_variant::compile() const {
  if (!lacks_spirv_) return backend_.build(request_);
  build_request complete = request_;
  complete.code = spirv_for(request_.code, specialisable_, name_ + ", as SPIR-V");
  return backend_.build(complete);
}

std::string built_variant::cache_key() const {
  std::string key = concat("binary\n", backend_.identity(), "\n", request_.strict_fp ? "strict" : "",
                           lacks_spirv_ ? " through SPIR-V" : "", "\n");
  for (const std::string& each : request_.defines) key += each + " ";
  for (const auto& [id, value] : request_.constants) key += concat(id, "=", value, " ");
  return key + "\n" + request_.code;
}

bool built_variant::load_cached() {
  if (is_built()) return true;
  const std::optional<std::string> binary = user_cache().load(cache_key());
  if (!binary) return false;
  try {
    program_ = backend_.has_own_cache ? compile() : backend_.load(*binary);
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
    program_ = compile();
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
  std::uint64_t key = mix(request.variant_id(), request.kernel.flags & PCC_STRICT_FP);
  for (const pcc_define& each : request.defines())
    key = mix(mix(key, std::hash<std::string_view>()(each.name)), each.value);
  for (const auto& each : request.sizes) key = mix(key, each.value);
  std::atomic<variant_table::value_type*>& recent = recent_[key % recent_.size()];
  if (auto* known = recent.load(std::memory_order_acquire); known != nullptr && known->first == key)
    return known->second;
  const std::lock_guard lock(mutex_);
  auto found = variants_.find(key);
  if (found == variants_.end()) {
    const variant_code code = blobs_.find(request.kernel.device_code, backend_.language, request.plan.variant);
    found = variants_.try_emplace(key, backend_, request, code).first;
  }
  recent.store(&*found, std::memory_order_release);
  return found->second;
}

built_variant& program_cache::get(const variant_request& request) {
  built_variant& found = find(request);
  found.build();
  return found;
}

} // namespace pcc::runtime
