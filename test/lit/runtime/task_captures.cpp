// RUN: %pcc --verify %s -- -std=c++20 -isystem %include
#include <pcc/pcc.hpp>

void twice(pcc::buffer<int>& b) {
  [[parallel]] for (std::size_t i = 0; i < b.size(); ++i) b[i] *= 2;
}

int sum(const pcc::buffer<int>& b) {
  int total = 0;
  [[parallel]] for (std::size_t i = 0; i < b.size(); ++i) total += b[i];
  return total;
}

void changes(pcc::buffer<int>& b) {
  for (int batch = 0; batch < 4; ++batch) {
    pcc::host_task(pcc::out(b), [&](auto v) { v[0] = batch; }); // expected-warning {{'batch', which changes on line 15}}
    twice(b);
  }
  for (int batch = 0; batch < 4; ++batch) {
    pcc::host_task(pcc::out(b), [batch](auto v) { v[0] = batch; });
    twice(b);
  }
  for (int batch = 0; batch < 4; ++batch) {
    pcc::host_task(pcc::out(b), [&](auto v) { v[0] = batch; });
    sum(b);
  }
}

void ends(pcc::buffer<int>& b, int given) {
  const auto fill = [&given](std::span<int> v) { v[0] = given; }; // expected-warning {{'given', which ends on line 32}}
  pcc::host_task(pcc::out(b), fill);
}

int is_awaited(pcc::buffer<int>& b, const int& outer, bool wanted) {
  int seen = 0;
  if (wanted) pcc::host_task(pcc::in(b), [&](auto v) { seen = v[0]; });
  if (wanted) pcc::wait();
  ++seen;
  pcc::host_task(pcc::out(b), [&](auto v) { v[0] = seen; });
  seen = b[0];
  pcc::host_task(pcc::out(b), [&](auto v) { v[0] = outer; });
  return seen;
}
