// What a benchmark needs to time a loop beside its peer. docs/performance.md says how to add one.
#pragma once
#include "peer.hpp"

#include <pcc/pcc.hpp>

#include <algorithm>
#include <cmath>
#include <cstdint>
#include <functional>
#include <initializer_list>
#include <memory>
#include <span>
#include <stdexcept>
#include <string>
#include <vector>

namespace bench {

/// One value for a GPU, one for the CPU, and a small one for `--quick`, which only checks the results.
std::size_t size(std::size_t on_gpu, std::size_t on_cpu, std::size_t quick);

/// Uniform in [0, 1), and different on every run.
double random_fraction();

/// Calls `work(first, end)` on several threads, for parts that make up [0, count). Rows fill and check gigabytes.
void in_parts(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work);

template <class T> std::vector<T> random_values(std::size_t count, double low = -1, double high = 1) {
  std::vector<T> values(count);
  in_parts(count, [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i) values[i] = static_cast<T>(low + (high - low) * random_fraction());
  });
  return values;
}

/// A buffer that holds a copy of `values`.
template <class T> pcc::buffer<T> resident(const std::vector<T>& values) {
  pcc::buffer<T> result(values.size());
  std::ranges::copy(values, result.overwrite().begin());
  return result;
}

/// An array in the memory that the peer works on.
template <class T> class peer_array {
public:
  explicit peer_array(const std::vector<T>& values)
      : size_(values.size()), data_(static_cast<T*>(peer::allocate(size_ * sizeof(T))), peer::release) {
    peer::copy(data(), values.data(), size_ * sizeof(T));
  }

  T* data() const { return data_.get(); }

  std::vector<T> fetch() const {
    std::vector<T> values(size_);
    peer::copy(values.data(), data(), size_ * sizeof(T));
    return values;
  }

private:
  std::size_t size_;
  std::unique_ptr<T, void (*)(void*)> data_;
};

/// Throws unless every `got[i]` is within `tolerance` of `reference(i)`. A NaN never is.
template <class Range, class Reference>
void check(const std::string& whose, const Range& got, const Reference& reference, double tolerance) {
  in_parts(got.size(), [&](std::size_t first, std::size_t end) {
    for (std::size_t i = first; i < end; ++i)
      if (const double value = got[i], wanted = reference(i); !(std::abs(value - wanted) <= tolerance))
        throw std::runtime_error(whose + " gave " + std::to_string(value) + " at " + std::to_string(i) + ", not " +
                                 std::to_string(wanted));
  });
}

/// The same values on the host, for pcc and for the peer.
template <class T> struct data {
  explicit data(std::vector<T> start) : values(std::move(start)), ours(resident(values)), theirs(values) {}

  /// Checks what both sides have left in it.
  template <class Reference> void check(const Reference& reference, double tolerance) {
    bench::check("pcc", ours.view(), reference, tolerance);
    bench::check("the peer", theirs.fetch(), reference, tolerance);
  }

  std::vector<T> values;
  pcc::buffer<T> ours;
  peer_array<T> theirs;
};

inline data<float> random_floats(std::size_t count) { return data(random_values<float>(count)); }
inline data<float> poison(std::size_t count) { return data(std::vector<float>(count, NAN)); }

/// The name of the peer.
inline std::string on_gpu(const std::string& name) { return peer::is_gpu() ? name : "OpenMP"; }

/// The median time of one call.
struct times {
  double seconds, peer_seconds;
};

/// Warms both up, then times batches of each in turn. Either may return before its work is done.
times compare(const std::function<void()>& ours, const std::function<void()>& theirs);

/// The same, in five long turns for each side. Each has the processors to itself, as it would in a program of its own.
times compare_apart(const std::function<void()>& ours, const std::function<void()>& theirs);

struct result {
  std::string peer;
  double work; // in one call: bytes for "GB/s", operations for "GFLOP/s"
  std::string unit;
  times measured;
};

struct row {
  std::string name;
  std::function<result()> run;
};

/// Runs the rows whose names hold one of the arguments, or all, and prints a line for each. Gives the exit status.
int run(int argc, char** argv, std::initializer_list<row> rows);

} // namespace bench
