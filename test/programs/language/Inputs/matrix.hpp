// Loops in a header that two translation units use.
#pragma once

#include <cassert>
#include <memory>

template <class T> class matrix {
public:
  matrix(int rows, int columns) : rows_(rows), columns_(columns), values_(std::make_unique<T[]>(rows * columns)) {}
  T& operator()(int i, int j) {
    assert(i < rows_ && j < columns_);
    return values_[i * columns_ + j];
  }
  template <class Body> void each(Body&& body) {
    [[parallel]] for (int i = 0; i < rows_; ++i)
      for (int j = 0; j < columns_; ++j) body(i, j, (*this)(i, j));
  }

private:
  int rows_, columns_;
  std::unique_ptr<T[]> values_;
};

inline float sum_of(matrix<float>& m) {
  float sum = 0;
  m.each([&](int, int, auto& value) { sum += value; });
  return sum;
}

float doubled_sum(matrix<float>& m);
