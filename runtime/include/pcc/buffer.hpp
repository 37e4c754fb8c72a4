/// \file
/// Arrays that stay on the device between loops.
#pragma once

#if __cplusplus < 202002L
#error "pcc's headers need -std=c++20 or later; [[parallel]] alone needs no header"
#endif

#include <pcc/detail/storage.hpp>
#include <pcc/error.hpp>

#include <cstddef>
#include <span>
#include <type_traits>
#include <utility>

namespace pcc {

namespace detail {
template <class T> class some_elements;
} // namespace detail

/// Consecutive elements of a buffer, with all of a buffer's accessors. Like a `std::span`, it is cheap to copy. A
/// buffer converts to one.
// A class of this name could not have a member function `slice`.
template <class T> using slice = detail::some_elements<T>;

namespace detail {
template <class T, class ConstT> class elements;
template <class T> struct access;
} // namespace detail

/// Elements of a buffer as a contiguous range in host memory, for bulk work. While it lives, loops and tasks keep it
/// current, at the cost of plain memory.
template <class T> class view {
public:
  using value_type = std::remove_const_t<T>; ///< The type of an element.

  /// Takes over from `other`, which becomes empty.
  view(view&& other) noexcept
      : data_(std::exchange(other.data_, nullptr)), size_(std::exchange(other.size_, 0)),
        storage_(std::move(other.storage_)), how_(other.how_) {}
  /// Ends this view and takes over from `other`.
  view& operator=(view other) noexcept {
    std::swap(data_, other.data_);
    std::swap(size_, other.size_);
    std::swap(storage_, other.storage_);
    std::swap(how_, other.how_);
    return *this;
  }
  ~view() { detail::on_host_close_view(bytes()); }

  [[nodiscard]] std::size_t size() const { return size_; }        ///< The number of elements.
  [[nodiscard]] bool empty() const { return size_ == 0; }         ///< Whether there are none.
  T& operator[](std::size_t index) const { return data_[index]; } ///< One element.
  [[nodiscard]] T* data() const { return data_; }                 ///< The first element.
  [[nodiscard]] T* begin() const { return data_; }                ///< The first element.
  [[nodiscard]] T* end() const { return data_ + size_; }          ///< One past the last element.

  /// The same elements, for as long as this view lives.
  template <class U, std::size_t Extent>
    requires std::is_convertible_v<T (*)[], U (*)[]>
  operator std::span<U, Extent>() const& {
    return std::span<U, Extent>(data_, size_);
  }
  /// A span would outlive a temporary view, and go stale. Give the view a name first.
  template <class U, std::size_t Extent> operator std::span<U, Extent>() && = delete;

private:
  template <class, class> friend class detail::elements;

  view(T* data, std::size_t size, detail::handle storage, detail::mode how)
      : data_(data), size_(size), storage_(std::move(storage)), how_(how) {
    detail::on_host_open_view(bytes());
  }
  [[nodiscard]] detail::part bytes() const { return {storage_.get(), data_, size_ * sizeof(T), how_}; }

  T* data_;
  std::size_t size_;
  detail::handle storage_;
  detail::mode how_;
};

namespace detail {

/// What buffers and slices have in common. Through a const object, an element is a `ConstT`.
template <class T, class ConstT> class elements {
public:
  using value_type = std::remove_const_t<T>; ///< The type of an element.

  [[nodiscard]] std::size_t size() const { return size_; } ///< The number of elements.
  [[nodiscard]] bool empty() const { return size_ == 0; }  ///< Whether there are none.

  /// One element. On the host it has its current value, and so has the reference after any later loop.
  T& operator[](std::size_t index) { return at<T>(index); }
  /// \copydoc operator[]
  ConstT& operator[](std::size_t index) const { return at<ConstT>(index); }
  /// The first element.
  [[nodiscard]] T* begin() { return all<T>(); }
  [[nodiscard]] ConstT* begin() const { return all<ConstT>(); }       ///< \copydoc begin
  [[nodiscard]] T* end() { return all<T>() + size_; }                 ///< One past the last element.
  [[nodiscard]] ConstT* end() const { return all<ConstT>() + size_; } ///< \copydoc end
  /// A stable address. Loops that get it use the resident copy, and the host sees current values there. It does not
  /// wait for host tasks, as `get()` does.
  [[nodiscard]] T* data() { return address<T>(); }
  [[nodiscard]] ConstT* data() const { return address<ConstT>(); } ///< \copydoc data

  /// The elements, to read.
  [[nodiscard]] pcc::view<const T> view() const { return open<const T>(mode::read); }
  /// The elements, to read and write.
  [[nodiscard]] pcc::view<T> edit() { return open_to_write<T>(mode::read_write); }
  [[nodiscard]] pcc::view<T> edit() const { return open_to_write<ConstT>(mode::read_write); } ///< \copydoc edit
  /// The elements, to write all of them. Nothing is fetched.
  [[nodiscard]] pcc::view<T> overwrite() { return open_to_write<T>(mode::write); }
  [[nodiscard]] pcc::view<T> overwrite() const { return open_to_write<ConstT>(mode::write); } ///< \copydoc overwrite

  /// `count` elements, starting at `first`. Throws `pcc::error` if they pass the end.
  [[nodiscard]] pcc::slice<T> slice(std::size_t first, std::size_t count) { return cut<T>(first, count); }
  /// \copydoc slice
  [[nodiscard]] pcc::slice<ConstT> slice(std::size_t first, std::size_t count) const {
    return cut<ConstT>(first, count);
  }

  /// Sends what the host has to the devices now.
  void put() const { detail::put(bytes(mode::write)); }
  /// Waits for the tasks on these elements, and brings them to the host now.
  void get() const { detail::get(bytes(mode::read)); }

protected:
  elements() = default;
  elements(T* data, std::size_t size, handle storage) : data_(data), size_(size), storage_(std::move(storage)) {}
  [[nodiscard]] part bytes(mode how) const { return {storage_.get(), data_, size_ * sizeof(T), how}; }

  T* data_ = nullptr;
  std::size_t size_ = 0;
  handle storage_;

private:
  template <class> friend class some_elements;
  template <class> friend struct access;

  template <class U> static constexpr mode mode_of = std::is_const_v<U> ? mode::read : mode::read_write;

  template <class U> [[nodiscard]] U& at(std::size_t index) const {
    on_host_element(storage_.get(), data_, index, size_, sizeof(T), mode_of<U>);
    return data_[index];
  }
  template <class U> [[nodiscard]] U* all() const {
    on_host_range(bytes(mode_of<U>));
    return data_;
  }
  template <class U> [[nodiscard]] U* address() const {
    on_host_address(storage_.get());
    return data_;
  }
  template <class U> [[nodiscard]] pcc::view<U> open(mode how) const { return {data_, size_, storage_, how}; }
  template <class U> [[nodiscard]] pcc::view<T> open_to_write(mode how) const {
    static_assert(!std::is_const_v<U>, "these elements are read-only: use view()");
    return open<T>(how);
  }
  template <class U> [[nodiscard]] pcc::slice<U> cut(std::size_t first, std::size_t count) const {
    on_host_slice(first, count, size_);
    return {data_ + first, count, storage_};
  }
};

/// What `pcc::slice` stands for.
template <class T> class some_elements : public elements<T, T> {
public:
  /// No elements.
  some_elements() = default;
  /// All of a buffer, or of another slice.
  template <class U, class ConstU>
    requires std::is_convertible_v<U (*)[], T (*)[]>
  some_elements(elements<U, ConstU>& whole) : some_elements(whole.data_, whole.size_, whole.storage_) {}
  /// The same for a const one.
  template <class U, class ConstU>
    requires std::is_convertible_v<ConstU (*)[], T (*)[]>
  some_elements(const elements<U, ConstU>& whole) : some_elements(whole.data_, whole.size_, whole.storage_) {}

private:
  template <class, class> friend class elements;

  some_elements(T* data, std::size_t size, handle storage) : elements<T, T>(data, size, std::move(storage)) {}
};

} // namespace detail

/// An array that stays on the device between loops. The host sees current values whenever it looks.
template <class T> class buffer : public detail::elements<T, const T> {
  static_assert(std::is_trivially_copyable_v<T>, "the elements of a pcc::buffer are copied as bytes");

public:
  /// No elements.
  buffer() = default;
  /// `size` zeros, which take no memory until they are used. A class with a default constructor starts from that.
  explicit buffer(std::size_t size) : buffer(detail::allocate(size, sizeof(T), alignof(T)), size) {
    if constexpr (!std::is_trivially_default_constructible_v<T> && std::is_default_constructible_v<T>) fill(T());
  }
  /// `size` copies of `value`.
  buffer(std::size_t size, const T& value) : buffer(detail::allocate(size, sizeof(T), alignof(T)), size) {
    fill(value);
  }
  /// Takes the data of `other`, which becomes empty.
  buffer(buffer&& other) noexcept { swap(other); }
  /// Ends this buffer and takes the data of `other`.
  buffer& operator=(buffer&& other) noexcept {
    buffer(std::move(other)).swap(*this);
    return *this;
  }
  /// Wrapped memory is the caller's again. Work on data that the buffer owns may still be queued.
  ~buffer() { detail::end_buffer(this->storage_.get()); }

  /// Exchanges the data of two buffers. Nothing is copied.
  void swap(buffer& other) noexcept {
    std::swap(this->data_, other.data_);
    std::swap(this->size_, other.size_);
    std::swap(this->storage_, other.storage_);
  }

private:
  template <class U> friend buffer<U> wrap(U* first, std::size_t count);

  buffer(detail::handle storage, std::size_t size) {
    this->data_ = storage.get() == nullptr ? nullptr : reinterpret_cast<T*>(storage.get()->host);
    this->size_ = size;
    this->storage_ = std::move(storage);
  }
  void fill(const T& value) { detail::fill(this->bytes(detail::mode::write), &value, sizeof(T)); }
};

/// A buffer over `count` elements of the caller's memory, which must outlive it. Any loop that gets a pointer into that
/// memory uses the resident copy. Throws `pcc::error` if some of it is wrapped already.
template <class T> [[nodiscard]] buffer<T> wrap(T* first, std::size_t count) {
  return {detail::adopt(first, count, sizeof(T)), count};
}

/// A buffer over a contiguous range, such as a `std::vector`, an array or a `std::span`. A temporary container does not
/// wrap.
template <class Range>
  requires std::is_lvalue_reference_v<Range> || std::ranges::enable_borrowed_range<Range>
[[nodiscard]] auto wrap(Range&& range) -> decltype(wrap(std::data(range), std::size(range))) {
  return wrap(std::data(range), std::size(range));
}

} // namespace pcc

/// \cond
// A span of const elements takes any temporary range but another span. This leaves the choice to the view's
// conversions.
#ifdef __GLIBCXX__
template <class T> inline constexpr bool std::__detail::__is_span<pcc::view<T>> = true;
#endif
/// \endcond
