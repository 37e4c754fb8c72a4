// The protection of one range of pages.
#pragma once

#include "memory/pages.hpp"

namespace pcc::runtime {

/// Each change returns false if the process is short of mappings. The record is then still true.
class page_guard {
public:
  page_guard() = default;
  page_guard(const page_guard&) = delete;
  page_guard& operator=(const page_guard&) = delete;
  ~page_guard() { release(); }

  /// They are readable and writable.
  void cover(range pages) { pages_ = pages; }
  /// Opens all pages, and covers none from now on.
  void release() noexcept;

  [[nodiscard]] range pages() const { return pages_; }
  [[nodiscard]] bool is_all_open() const { return unwritable_.empty(); }
  [[nodiscard]] bool is_all_closed(range bytes) const { return closed_.contains(bytes); }
  [[nodiscard]] bool is_readable(range bytes) const { return !closed_.overlaps(bytes); }
  [[nodiscard]] bool is_writable(range bytes) const { return !unwritable_.overlaps(bytes); }

  /// These restrict the pages around `bytes`, and maybe those in between, but none around `spared`.
  [[nodiscard]] bool forbid_writes(const range_set& bytes, const range_set& spared);
  [[nodiscard]] bool forbid_access(const range_set& bytes, const range_set& spared);
  /// These open the pages that lie within `bytes`.
  [[nodiscard]] bool allow_reads(const range_set& bytes);
  [[nodiscard]] bool allow_writes(const range_set& bytes);

private:
  [[nodiscard]] range_set to_restrict(const range_set& bytes, const range_set& spared, const range_set& done) const;
  bool protect(const range_set& pages, int protection);
  void count_mappings();

  range pages_;
  range_set closed_, unwritable_; ///< The second holds the first.
  std::int64_t mappings_ = 0;
};

/// Replaces the most mappings that all guards may make between them, which is half of what the system allows.
void set_mapping_budget(std::int64_t mappings);

} // namespace pcc::runtime
