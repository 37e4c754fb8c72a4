// Launches that are collected, and submitted as one once the same sequence has been seen before.
#pragma once

#include "backends/driver.hpp"

namespace pcc::runtime {

class batch {
public:
  [[nodiscard]] std::size_t size() const { return size_; }
  void add(const command& work);
  /// Leaves the batch empty.
  void submit(driver& backend, int queue);

private:
  /// A command that owns its arguments.
  struct kept_command {
    void* entry = nullptr;
    std::array<std::int64_t, 3> groups{};
    std::array<int, 3> local{};
    std::vector<address> memory;
    std::vector<pcc_slot> scalars;
    std::vector<unsigned char> scalar_sizes;
    int local_bytes = 0;

    [[nodiscard]] command view() const {
      return {entry, groups, local, memory, scalars, scalar_sizes.data(), local_bytes};
    }
    bool operator==(const kept_command&) const = default;
  };
  struct sequence {
    std::vector<kept_command> commands;
    std::unique_ptr<replay> prepared;
  };

  bool replay_if_seen(driver& backend, int queue, std::span<const kept_command> commands);

  std::vector<kept_command> commands_; ///< Those past `size_` are kept for their memory.
  std::size_t size_ = 0;
  std::vector<sequence> seen_; ///< The latest first.
};

} // namespace pcc::runtime
