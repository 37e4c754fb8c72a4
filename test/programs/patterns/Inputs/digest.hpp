#pragma once
#include "case.hpp"

// One number that depends on every value of a range, and on its place.
template <class Range> double digest(const Range& values) {
  double sum = 0;
  for (int place = 0; const auto& value : values) sum += double(value) * ((place++ % 251) + 1);
  return sum;
}
