// The memory in which dependence tests work. It stays where it was used, for the next test there.
#pragma once

#include "memory/zeros.hpp"

namespace pcc::runtime {

class shadow_array {
public:
  enum class role : std::uint8_t {
    marks, ///< They start as zeros, and only rise.
    values
  };

  /// Borrows one of at least so many bytes, for use on `home`.
  shadow_array(const device* home, role purpose, std::int64_t bytes, density used);
  shadow_array(const shadow_array&) = delete;
  shadow_array& operator=(const shadow_array&) = delete;
  ~shadow_array();

  [[nodiscard]] void* start() const { return kept_.data ? pointer_to(kept_.data->bytes().low) : nullptr; }

  /// Returns the first of `count` ranks that are above all marks when they are shifted left by `bits`. Returns 0 if a
  /// mark has no room for so many.
  std::uint32_t take_ranks(std::int64_t count, int bits);

  /// Frees those that are not in use.
  static void drop_spare();

private:
  struct entry {
    const device* home = nullptr;
    role purpose = role::marks;
    std::shared_ptr<storage> data;
    std::int64_t unused_mark = 1;
  };
  struct spare_list;

  void allocate(std::int64_t bytes);
  static void release(entry& old);

  entry kept_;
  density used_;
};

} // namespace pcc::runtime
