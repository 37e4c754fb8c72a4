// Checking mode's record of who has touched each part of some memory, and of the values that they have left there.
#pragma once

#include <array>
#include <cstdint>
#include <memory>
#include <unordered_map>

namespace pcc::runtime {

class shadow {
public:
  /// One access. A ticket of 0 stands for none.
  struct mark {
    std::uint64_t ticket : 45;
    std::uint64_t site : 17;
    std::uint64_t atomic : 1;
    std::uint64_t among_others : 1; ///< Another work-item of its group made such an access at the same time.
  };
  /// What is known of one granule.
  struct cell {
    mark changer;  ///< If there is one, the granule's value is in the shadow.
    mark observer; ///< It read the value, or stored the same again.
  };
  struct place {
    shadow::cell* cell;
    char* value;
  };

  /// No access covers a part of a `granule`, which is a power of two.
  explicit shadow(int granule);

  [[nodiscard]] int granule() const { return 1 << shift_; }

  place at(std::int64_t address) {
    const std::int64_t number = address >> chunk_bits, offset = address & ((1 << chunk_bits) - 1);
    recent_chunk& recent = recent_[number & (recent_.size() - 1)];
    if (recent.number != number) recent = {number, find_chunk(number)};
    return {reinterpret_cast<cell*>(recent.memory + (1 << chunk_bits)) + (offset >> shift_), recent.memory + offset};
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

  /// The values of a stretch of addresses, and then their cells.
  char* find_chunk(std::int64_t number);

  int shift_;
  std::array<recent_chunk, 256> recent_;
  std::unordered_map<std::int64_t, std::unique_ptr<char, unmap>> chunks_;
};

} // namespace pcc::runtime
