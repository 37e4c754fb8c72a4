// Finding the bytes that each access of a launch can touch, and the storages that hold them.
#pragma once

#include "inspect/inspector_cache.hpp"
#include "memory/storage.hpp"

namespace pcc::runtime {

/// Gives offsets that hold those of each inspectable access, and that lie between bytes which the loop touches. Nothing
/// is known yet of the accesses that are `open`. Gives nothing where the host should inspect instead.
using device_inspector = std::optional<std::vector<range>> (*)(const pcc_call& call, std::span<const char> open);

struct footprint {
  struct array {
    range hull;                     ///< Empty if the loop leaves it alone.
    std::shared_ptr<storage> owner; ///< Null unless its memory is tracked.
  };

  /// Gives every access its final `low` and `high`. Throws pcc::error if one is sure to leave its container or buffer.
  void resolve(pcc_call& call, device_inspector on_device = nullptr);
  /// Replaces estimates by what the inspector finds. Returns false if that can change nothing.
  bool sharpen(pcc_call& call);
  /// Derives the rest from the ranges of the accesses, and treats all memory as untracked.
  void describe_as_plain(const pcc_call& call);
  /// The same with storages. Returns an array that lies partly in one, or -1.
  int find_owners(const pcc_call& call);
  void clear() noexcept;

  /// Why it cannot be copied, if an array steps over memory that cannot be read.
  [[nodiscard]] std::string find_hole(const pcc_call& call) const;
  /// Whether every byte offset from an array's base fits in 31 bits.
  [[nodiscard]] bool is_narrow(const pcc_call& call) const;

  std::vector<array> arrays;
  std::vector<access_region> regions;
  std::string unknown;       ///< Why some access has no range, which keeps the loop off devices.
  std::vector<int> anywhere; ///< The accesses that have none. One element stands for each in `arrays` and `regions`.
  bool inspected = false;    ///< The ranges hold only if the loop writes nothing that the inspector reads.
  std::vector<inspector_result> inspections; ///< Those that this launch had to work out.

private:
  void bound(const pcc_call& call, pcc_access& access, int index);
  /// Unless it `is_exact`, an access may get more than it touches, though only what lies between touched bytes.
  void inspect(pcc_call& call, bool is_exact, device_inspector on_device = nullptr);
  /// The offsets of each inspectable access.
  std::vector<range> run_inspector(const pcc_call& call, bool is_exact, device_inspector on_device);
  std::vector<range> inspect_on_host(const pcc_call& call, bool is_exact);
  void give_up(pcc_call& call, pcc_access& access);

  bool is_probed_ = false; ///< The inspection was not exact.
  std::vector<char> open_; ///< For each access: nothing is known yet.
};

/// For an access `offset` bytes from the base of an array, and outside it. `place` and `when` go around the message.
[[noreturn]] void throw_outside(const std::string& place, const pcc_array& array, std::int64_t offset,
                                const char* when);

} // namespace pcc::runtime
