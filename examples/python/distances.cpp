/// A Python module: for each of some points in NumPy arrays, find the nearest of some others.
///
/// pybind11 hands over the arrays' own memory, and the loop works on it through plain pointers, so the host makes no
/// copy. The module is an ordinary shared library, built by pcc-c++. main.py calls it and compares it with NumPy.
///
/// Run:  examples/python/run
/// See:  docs/building.md
#include <pybind11/numpy.h>

#include <limits>

namespace py = pybind11;

namespace {

using table = py::array_t<float, py::array::c_style>;

void find_nearest(const float* points, long count, const float* centres, long centre_count, long width, long* result) {
  [[parallel]] for (long p = 0; p < count; ++p) {
    float least = std::numeric_limits<float>::infinity();
    long best = 0;
    for (long c = 0; c < centre_count; ++c) {
      float squared = 0;
      for (long k = 0; k < width; ++k) {
        const float offset = points[p * width + k] - centres[c * width + k];
        squared += offset * offset;
      }
      if (squared < least) {
        least = squared;
        best = c;
      }
    }
    result[p] = best;
  }
}

py::array_t<long> nearest(const table& points, const table& centres) {
  if (points.ndim() != 2 || centres.ndim() != 2 || points.shape(1) != centres.shape(1))
    throw py::value_error("points and centres must be tables with the same number of columns");
  if (centres.shape(0) == 0) throw py::value_error("there are no centres");
  py::array_t<long> result(points.shape(0));
  {
    const py::gil_scoped_release let_other_threads_run;
    find_nearest(points.data(), points.shape(0), centres.data(), centres.shape(0), points.shape(1),
                 result.mutable_data());
  }
  return result;
}

} // namespace

PYBIND11_MODULE(distances, module) {
  // With noconvert, an array that would have to be copied first is a TypeError.
  module.def("nearest", nearest, py::arg("points").noconvert(), py::arg("centres").noconvert(),
             "The index of the nearest centre for each point. Both are C-ordered float32 arrays with a point a row.");
}
