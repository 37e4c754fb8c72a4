// Classes, their layouts and their lifetimes inside kernels.
#include "case.hpp"
#include <array>
#include <compare>
#include <cstddef>
#include <cstdint>
#include <vector>

#pragma pack(push, 1)
struct record {
  char tag;
  double value;
  short count;
};
#pragma pack(pop)

struct alignas(64) padded {
  float value;
  unsigned low : 3, high : 9;
  int negative : 4;
};

struct named {
  int id = 4;
};
struct empty {};
struct weighted {
  double weight = 0.5;
};
struct body : empty, named, weighted {
  float position[3] = {1, 2, 3};
  auto operator<=>(const body& other) const { return id <=> other.id; }
  static constexpr int sides = 6;
  static inline double gravity = 9.5;
};

union word {
  float real;
  std::uint32_t bits;
  unsigned char bytes[4];
};

class tally {
public:
  tally(long& sum, int digit) : sum_(sum), digit_(digit) {}
  tally(const tally& other) : tally(other.sum_, other.digit_ + 1) {}
  ~tally() { sum_ = sum_ * 10 + digit_; }
  explicit operator bool() const { return digit_ % 2 == 0; }

private:
  long& sum_;
  int digit_;
};

// NOLINTNEXTLINE(bugprone-crtp-constructor-accessibility): it must stay an aggregate
template <class Derived> struct shape {
  double doubled() const { return 2 * static_cast<const Derived&>(*this).area(); }
};
struct square : shape<square> {
  double side;
  double area() const { return side * side; }
};

struct animal {
  virtual int legs() const = 0;
  virtual ~animal() = default;
};
struct bird final : animal {
  int count = 2;
  int legs() const override { return count; }
};

template <class T, int R, int C> struct matrix {
  T at[R][C] = {};
  template <int K> matrix<T, R, K> operator*(const matrix<T, C, K>& other) const {
    matrix<T, R, K> product;
    for (int r = 0; r < R; ++r)
      for (int k = 0; k < K; ++k)
        for (int c = 0; c < C; ++c) product.at[r][k] += at[r][c] * other.at[c][k];
    return product;
  }
};

template <int N> constexpr long factorial() {
  if constexpr (N == 0) return 1;
  else return N * factorial<N - 1>();
}
constexpr int fibonacci(int n) { return n < 2 ? n : fibonacci(n - 1) + fibonacci(n - 2); }
template <class... T> auto sum_of(T... values) { return (values + ...); }
double apply(double (*f)(double), double x, double scale = 3) { return scale * f(x); }
double halve(double x) { return x / 2; }
int weight_of(int k) {
  static const int weights[] = {3, 1, 4, 1, 5};
  return weights[k % 5];
}

constexpr std::array<std::array<int, 2>, 3> steps{{{1, 0}, {0, -1}, {2, 2}}};
const char* const names[] = {"zero", "one", "two"};
double table[4] = {0.5, 1.5, 2.5, 3.5};

int main() {
  const int n = 41;
  std::vector<record> records(n);
  std::vector<padded> wide(n);
  std::vector<body> bodies(n);
  std::vector<long> k(n);
  std::vector<double> y(n);
  std::vector<_Float16> halves(n);
  table[2] = -1, body::gravity = 2;

  [[parallel]] for (int i = 0; i < n; ++i) {
    records[i] = {char('a' + i % 26), i * 0.25, short(-i)};
    wide[i].value = float(records[i].value);
    wide[i].low = i, wide[i].high = i * 20, wide[i].negative = -i;
    body b;
    b.id += i;
    weighted& base = b;
    base.weight *= body::gravity * body::sides;
    b.position[i % 3] = b < bodies[i] ? -1 : 9;
    bodies[i] = b;
    halves[i] = _Float16(i * 0.1f);
    halves[i] += 1;
  }
  for (int i = 0; i < n; ++i)
    show("layout", +records[i].tag, +records[i].value, +records[i].count, wide[i].value, +wide[i].low, +wide[i].high,
         +wide[i].negative, bodies[i].id, bodies[i].weight, bodies[i].position, float(halves[i]));

  [[parallel]] for (int i = 0; i < n; ++i) {
    long order = 0;
    for (int round = 0; round < 3; ++round) {
      const tally first(order, 1 + round);
      if (round == i % 4) continue;
      if (const tally second = first; second && i % 2) break;
      if (i % 3 == 0 && tally(order, 8)) order += 1;
    }
    word w{.real = float(i)};
    k[i] = order + w.bytes[3] + factorial<5>() + fibonacci(7) + steps[i % 3][1] + names[i % 3][1] + weight_of(i) +
           std::to_integer<int>(std::byte{6} << 1) + bird().legs();
  }
  show("lifetimes", k);

  [[parallel]] for (int i = 0; i < n; ++i) {
    matrix<double, 2, 3> a;
    matrix<double, 3, 2> b;
    for (int j = 0; j < 6; ++j) a.at[j / 3][j % 3] = i + j, b.at[j / 2][j % 2] = i - j;
    auto counter = [count = i](int by) mutable { return count += by; };
    counter(2);
    const double& either = i % 2 ? table[i % 4] : bodies[i].weight;
    // NOLINTNEXTLINE(misc-redundant-expression): a pointer to a member that is chosen at run time
    const auto member = i % 2 ? &record::tag : &record::tag;
    y[i] = (a * b).at[1][i % 2] + square{{}, 1.5}.doubled() + sum_of(i, 0.5, 2.f) + apply(halve, i) + counter(1) +
           either + records[i].*member;
  }
  show("generic", y);
}
