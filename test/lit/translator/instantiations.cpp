// Both host compilers must find each instantiation's kernel, whatever kinds of argument tell them apart.
// RUN: %pcc --no-spirv %s -o %t.cpp
// RUN: %cxx -std=c++20 -Wall -Wextra -Werror -fsyntax-only -isystem %include %t.cpp
// RUN: clang++ -std=c++20 -Wall -Wextra -Werror -fsyntax-only -isystem %include %t.cpp
#include <array>
#include <span>
#include <vector>

enum class sign { plus = 1, minus = -1 };
template <int N> struct scale {
  int operator()(int x) const { return N * x; }
};
template <class T, bool Twice> struct shift {
  T by = 1;
  T operator()(T x) const { return x + (Twice ? 2 : 1) * by; }
};

template <sign S, class Range, class F> void apply(Range& values, F f) {
  [[parallel]] for (auto& value : values) value = static_cast<int>(S) * f(value);
}

template <class T> void nested(std::vector<T>& values, T by) {
  apply<sign::plus>(values, [=](auto x) { return x + by; });
}

void all(std::vector<int>& a, std::vector<long>& b, std::array<int, 5>& c, std::span<int> d, int (&e)[3]) {
  apply<sign::plus>(a, scale<2>());
  apply<sign::minus>(a, scale<2>());
  apply<sign::plus>(c, scale<-3>());
  apply<sign::plus>(d, shift<int, true>());
  apply<sign::plus>(e, shift<int, false>());
  nested(a, 1);
  nested(b, 2L);
}
