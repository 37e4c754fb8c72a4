// An array that a loop changes, and a model of it that the host changes.
#pragma once
#include "../../../programs/case.hpp"

#include <algorithm>
#include <vector>

inline void stir(unsigned* values, long count) {
  [[parallel]] for (long i = 0; i < count; ++i)
    values[i] = values[i] * 3 + unsigned(i);
}

struct stirred {
  static constexpr long count = 1 << 16, bytes = count * sizeof(unsigned);

  /// Afterwards only the device has the values.
  unsigned* stir() {
    for (long i = 0; i < count; ++i) model[i] = model[i] * 3 + unsigned(i);
    ::stir(values.data(), count);
    return values.data();
  }
  [[nodiscard]] bool is_right() const { return values == model; }

  std::vector<unsigned> values = std::vector<unsigned>(count, 1), model = values;
};
