// Working memory that is on the stack unless it is large.
#pragma once

#include <array>
#include <memory>

namespace pcc::runtime {

/// Its elements start without values.
template <class T, std::size_t Inline> class inline_buffer {
public:
  // NOLINTNEXTLINE(cppcoreguidelines-pro-type-member-init)
  explicit inline_buffer(std::size_t count)
      : large_(count > Inline ? std::make_unique_for_overwrite<T[]>(count) : nullptr),
        data_(large_ ? large_.get() : small_.data()) {}
  inline_buffer(const inline_buffer&) = delete;
  inline_buffer& operator=(const inline_buffer&) = delete;
  ~inline_buffer() = default;

  T* data() { return data_; }
  T& operator[](std::size_t k) { return data_[k]; }

private:
  std::array<T, Inline> small_;
  std::unique_ptr<T[]> large_;
  T* data_;
};

} // namespace pcc::runtime
