// Checking mode's record of who has touched each part of some memory, and of the values that they have left there.
#pragma once

#include <array>
#include <cstdint>
#include <cstring>
#include <memory>
#include <unordered_map>

namespace pcc::runtime {

class shadow {
public:
  /// One access, as a single word: bit-fields would be written in parts, and be slow to read back.
  class mark {
  public:
    mark() = default;
    mark(std::uint64_t ticket, int site, bool atomic)
        : bits_(ticket << ticket_shift | static_cast<std::uint64_t>(site) << 2 | (atomic ? 2 : 0)) {}

    [[nodiscard]] std::uint64_t ticket() const { return bits_ >> ticket_shift; } ///< 0 stands for no access.
    [[nodiscard]] int site() const { return static_cast<int>((bits_ & ((1 << ticket_shift) - 1)) >> 2); }
    [[nodiscard]] bool is_atomic() const { return (bits_ & 2) != 0; }
    /// Whether another work-item of its group made such an access at the same time.
    [[nodiscard]] bool has_company() const { return (bits_ & 1) != 0; }

    [[nodiscard]] mark with_company() const { return mark(bits_ | 1); }
    [[nodiscard]] mark later_by(std::uint64_t tickets) const { return mark(bits_ + (tickets << ticket_shift)); }

  private:
    static constexpr int ticket_shift = 20;
    explicit mark(std::uint64_t bits) : bits_(bits) {}

    std::uint64_t bits_ = 0;
  };

  /// What is known of one granule. A cell is followed by a granule of bytes: its value, if it has a `changer`.
  class cell {
  public:
    explicit cell(char* bytes) : bytes_(bytes) {}

    [[nodiscard]] mark changer() const { return get<mark>(0); }
    /// It read the value, or stored the same again.
    [[nodiscard]] mark observer() const { return get<mark>(sizeof(mark)); }
    template <class Word> [[nodiscard]] Word value() const { return get<Word>(size); }
    void set_changer(mark access) const { set(0, access); }
    void set_observer(mark access) const { set(sizeof(mark), access); }
    template <class Word> void set_value(Word value) const { set(size, value); }

    static constexpr std::size_t size = 2 * sizeof(mark);

  private:
    template <class T> [[nodiscard]] T get(std::size_t offset) const {
      T found;
      std::memcpy(&found, bytes_ + offset, sizeof found);
      return found;
    }
    template <class T> void set(std::size_t offset, T value) const {
      std::memcpy(bytes_ + offset, &value, sizeof value);
    }

    char* bytes_;
  };

  /// No access covers a part of a `granule`, which is a power of two.
  explicit shadow(int granule) : granule_(granule) {}

  [[nodiscard]] int granule() const { return granule_; }

  /// `granule` is the shadow's own, which the caller may know as a constant.
  cell at(std::int64_t address, std::size_t granule) {
    const std::int64_t number = address >> chunk_bits;
    const std::size_t offset = address & ((1 << chunk_bits) - 1);
    recent_chunk& recent = recent_[number & (recent_.size() - 1)];
    if (recent.number != number) [[unlikely]]
      recent = {number, find_chunk(number)};
    return cell(recent.memory + (offset / granule * (cell::size + granule)));
  }

private:
  static constexpr int chunk_bits = 21;
  struct recent_chunk {
    std::int64_t number = INT64_MIN;
    char* memory = nullptr;
  };
  struct unmap {
    std::size_t bytes;
    void operator()(char* memory) const;
  };

  /// The cells of a stretch of addresses.
  char* find_chunk(std::int64_t number);

  int granule_;
  std::array<recent_chunk, 256> recent_;
  std::unordered_map<std::int64_t, std::unique_ptr<char, unmap>> chunks_;
};

} // namespace pcc::runtime
