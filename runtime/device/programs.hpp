// The kernels that are built for one device.
#pragma once

#include "backends/driver.hpp"
#include "device/device_code.hpp"

#include <atomic>
#include <deque>
#include <mutex>
#include <unordered_map>

namespace pcc::runtime {

/// Hashes numbers that are few, or hashes already.
inline std::uint64_t mix(std::uint64_t hash, std::uint64_t value) {
  hash = (hash ^ value) * 0x9e3779b97f4a7c15;
  return (hash ^ (hash >> 29)) + 1;
}

struct variant_request {
  const pcc_kernel& kernel;
  const pcc_plan& plan;
  std::span<const build_request::constant> sizes; ///< Scalars by their numbers. Empty for the generic variant.

  [[nodiscard]] std::span<const pcc_define> defines() const { return {plan.defines, std::size_t(plan.define_count)}; }
  /// Of the variant, whatever the defines and the sizes are.
  [[nodiscard]] std::uint64_t variant_id() const { return mix(kernel.device_code.id, plan.variant); }
};

/// One variant with one set of defines and sizes. It copies all that it needs, since the library that holds the variant
/// may be unloaded.
class built_variant {
public:
  built_variant(driver& backend, const variant_request& request, const variant_code& code);

  /// Loads it from the disk cache or compiles it, once. Throws pcc::error.
  void build();
  /// The same. Returns why it could not, or nothing.
  std::string try_to_build() noexcept;

  /// Loads it from the disk cache, or else has it compiled in the background, counted in `under_way` meanwhile. Returns
  /// whether that is over, even if it has failed.
  bool build_ahead(std::atomic<int>& under_way);

  [[nodiscard]] bool is_built() const { return built_.load(std::memory_order_acquire); }
  entry_point entry(const char* name);

private:
  [[nodiscard]] std::string cache_key() const;
  bool load_cached();
  [[nodiscard]] std::unique_ptr<program> compile() const;

  driver& backend_;
  build_request request_;
  bool lacks_spirv_ = false; ///< Then the request holds the source of the module that it needs.
  pcc_u64 specialisable_;
  std::string name_, label_; ///< For the entries of the disk cache.

  std::mutex mutex_;
  std::atomic<bool> built_ = false, is_queued_ = false, has_been_tried_ = false;
  std::unique_ptr<program> program_;
  using named_entry = std::pair<std::string, entry_point>;
  std::deque<named_entry> entries_;
  std::atomic<const named_entry*> latest_entry_ = nullptr; ///< Spares most launches the lock.
  int failures_ = 0;
  std::string failure_;
};

class program_cache {
public:
  explicit program_cache(driver& backend) : backend_(backend) {}

  /// It may not be built yet. It lives as long as the process.
  built_variant& find(const variant_request& request);
  built_variant& get(const variant_request& request);

private:
  driver& backend_;
  std::mutex mutex_;
  blob_reader blobs_;
  using variant_table = std::unordered_map<std::uint64_t, built_variant>;
  variant_table variants_;
  std::array<std::atomic<variant_table::value_type*>, 64> recent_{}; ///< By key. They spare most launches the lock.
};

} // namespace pcc::runtime
