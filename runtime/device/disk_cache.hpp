// Compiled kernels and the results of tuning, kept between runs.
//
// An entry is one file, written under another name and then renamed, with a checksum. So processes need no lock, on
// a shared file system either, and whatever is damaged is a miss.
#pragma once

#include <cstdint>
#include <optional>
#include <string>
#include <vector>

namespace pcc::runtime {

class disk_cache {
public:
  struct entry {
    std::string label;
    std::int64_t bytes;
  };

  /// Different versions and users may share a folder, and never find each other's entries.
  disk_cache(std::string folder, std::int64_t limit, std::string version)
      : folder_(std::move(folder)), limit_(limit), version_(std::move(version)) {}

  [[nodiscard]] std::optional<std::string> load(const std::string& key) const;
  /// Warns once if it cannot. The entries that were used longest ago make room.
  void store(const std::string& key, const std::string& label, const std::string& content) const;

  [[nodiscard]] std::vector<entry> list() const;
  /// Removes the entries and no other file. Throws pcc::error.
  void clear() const;

  [[nodiscard]] const std::string& folder() const { return folder_; }
  [[nodiscard]] std::int64_t limit() const { return limit_; }

private:
  [[nodiscard]] std::string file_name(const std::string& key) const;
  void trim() const;

  std::string folder_;
  std::int64_t limit_;
  std::string version_;
};

/// The cache that the settings name.
disk_cache user_cache();

} // namespace pcc::runtime
