/// A swap through a temporary: put work of your own on the device's queue, in order with the loops around it.
///
/// pcc::stream_task gives its callable a pcc::stream and the device's copy of each buffer. pcc::inout and pcc::out say
/// what it does to them, which is all that the ordering needs. The temporary comes from a pool, never exists on the
/// host, and may end while the copies are still queued.
///
/// Run:  tools/run examples/data/swap_through_temporary.cpp
/// See:  docs/data.md
#include <pcc/pcc.hpp>

#include <cstdio>

void exchange(const pcc::slice<double>& first, const pcc::slice<double>& second) {
  pcc::buffer<double> temporary(first.size());
  pcc::stream_task(pcc::inout(first), pcc::inout(second), pcc::out(temporary),
                   [](pcc::stream& stream, auto a, auto b, auto spare) {
                     stream.copy(spare, a);
                     stream.copy(a, b);
                     stream.copy(b, spare);
                   });
}

int main() {
  const std::size_t half = 4096;
  pcc::buffer<double> values(2 * half);
  [[parallel]] for (std::size_t i = 0; i < values.size(); ++i)
    values[i] = double(i);

  exchange(values.slice(0, half), values.slice(half, half));

  bool right = true;
  for (std::size_t i = 0; i < values.size(); ++i) right = right && values[i] == double((i + half) % (2 * half));
  std::puts(right ? "the halves have changed places" : "wrong");
  return right ? 0 : 1;
}
