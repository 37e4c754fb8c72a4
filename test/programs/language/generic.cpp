// Loops in templates, headers, members and lambdas, over whatever holds the data.
// FLAGS: %S/Inputs/second.cpp
#include "Inputs/matrix.hpp"
#include "case.hpp"
#include <deque>
#include <string>
#include <vector>

template <class Left, class Right> struct lazy_sum {
  const Left& left;
  const Right& right;
  double operator[](std::size_t i) const { return left[i] + right[i]; }
};

struct wave {
  std::vector<double> samples;
  std::string name = "never captured";
  double operator[](std::size_t i) const { return samples[i]; }
  template <class Expression> void assign(const Expression& e) {
    [[parallel]] for (std::size_t i = 0; i < samples.size(); ++i)
      samples[i] = e[i];
  }
};
template <class Left> lazy_sum<Left, wave> operator+(const Left& left, const wave& right) { return {left, right}; }

template <int Scale, class... T> void add_all(int n, double* out, const T*... in) {
  [[parallel]] for (int i = 0; i < n; ++i)
    out[i] = Scale * (in[i] + ...);
}

struct chain {
  int value;
  const chain* next;
};

int main() {
  matrix<float> m(7, 9);
  const char offset = 3;
  double scale = 0.5;
  m.each([=](int i, int j, float& value) { value = float(i * scale + j + offset); });
  const float before = sum_of(m);
  show("matrix", before, doubled_sum(m));

  const int n = 300;
  wave u{std::vector<double>(n, 1)}, v{std::vector<double>(n, 2)};
  u.assign(v + v + u);
  const auto shared = std::make_shared<std::vector<int>>(n, 4);
  add_all<2>(n, v.samples.data(), u.samples.data(), shared->data());
  show("templates", u.samples, v.samples);

  std::deque<double> queue(n, 2);
  std::vector<chain> links(n);
  for (int i = 0; i < n; ++i) links[i] = {i, i % 5 == 4 ? nullptr : &links[i + 1]};
  const std::vector<std::string> words{"alpha", "be", "a string that is too long to be kept in place"};
  [&] {
    [[parallel]] for (int i = 0; i < n; ++i) {
      for (const chain* each = &links[i]; each != nullptr; each = each->next) (*shared)[i] += each->value;
      for (const char c : words[i % 3]) queue[i] += c == 'a';
    }
  }();
  show("containers", *shared, queue);
}
