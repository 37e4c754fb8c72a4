/// Black-Scholes: price a million options, and sum up the book in the same pass.
///
/// The loop calls a function from a header, which knows nothing of pcc, and that calls <cmath>. It also holds two
/// reductions, written as they would be serially: a sum, and a maximum with its index. There is no pcc header, so plain
/// g++ builds this file too.
///
/// Run:  tools/run examples/black_scholes.cpp
/// See:  docs/tutorial.md
#include "option.hpp"

#include <cstdio>
#include <random>
#include <span>
#include <vector>

struct summary {
  double value;
  std::size_t dearest;
};

summary price(std::span<const option> book, std::span<prices> result) {
  double value = 0, highest = 0;
  std::size_t dearest = 0;
  [[parallel]] for (std::size_t i = 0; i < book.size(); ++i) {
    const prices p = black_scholes(book[i]);
    result[i] = p;
    value += p.call;
    if (p.call > highest) {
      highest = p.call;
      dearest = i;
    }
  }
  return {value, dearest};
}

int main() {
  std::mt19937 random(1);
  const auto between = [&](double low, double high) { return std::uniform_real_distribution(low, high)(random); };
  std::vector<option> book(1'000'000);
  for (option& o : book) o = {between(50, 150), between(50, 150), between(0.1, 5), between(0.1, 0.6), 0.03};

  std::vector<prices> result(book.size());
  const auto [value, dearest] = price(book, result);
  std::printf("the calls are worth %.2f; the dearest is number %zu, at %.4f\n", value, dearest, result[dearest].call);

  // A call less a put is worth the stock less the strike, whatever the model.
  double serial_value = 0;
  for (std::size_t i = 0; i < book.size(); ++i) {
    const double gap = result[i].call - result[i].put - (book[i].spot - book[i].strike * book[i].discount());
    if (!(std::abs(gap) < 1e-9) || result[i].call > result[dearest].call) {
      std::printf("option %zu has the wrong price\n", i);
      return 1;
    }
    serial_value += result[i].call;
  }
  return std::abs(value / serial_value - 1) < 1e-9 ? 0 : 1;
}
