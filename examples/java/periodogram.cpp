/// The period search, called from Java: keep the program in Java, and move only its hot loop.
///
/// PeriodSearch.java declares one native method, which this file implements through JNI. The library is built by
/// pcc-c++, and runs on whichever device the machine has. A C++ exception, pcc::error included, becomes a Java one.
///
/// Run:  examples/java/run
/// See:  docs/migration.md
#include "../periodogram.hpp"

#include <jni.h>

namespace {

std::vector<double> spectrum(const light_curve& curve, frequency_grid grid) {
  std::vector<double> power(grid.count);
  [[parallel]] for (int f = 0; f < grid.count; ++f)
    power[f] = power_at(curve, grid.step * (f + 1));
  return power;
}

// Copied, because pinning the array for the length of a kernel would hold up the garbage collector.
std::vector<double> from_java(JNIEnv* java, jdoubleArray array) {
  if (array == nullptr) throw std::runtime_error("an array is null");
  std::vector<double> values(java->GetArrayLength(array));
  java->GetDoubleArrayRegion(array, 0, jsize(values.size()), values.data());
  return values;
}

} // namespace

extern "C" JNIEXPORT jdoubleArray JNICALL Java_PeriodSearch_periodogram(JNIEnv* java, jclass, jdoubleArray time,
                                                                        jdoubleArray magnitude, jdoubleArray weight,
                                                                        jdouble step, jint count) try {
  light_curve curve{from_java(java, time), from_java(java, magnitude), from_java(java, weight)};
  if (curve.time.empty() || curve.value.size() != curve.time.size() || curve.weight.size() != curve.time.size())
    throw std::runtime_error("the three arrays must have the same length, above zero");
  if (count < 0) throw std::runtime_error("the number of frequencies is negative");
  curve.centre();
  const std::vector<double> power = spectrum(curve, {step, count});

  jdoubleArray result = java->NewDoubleArray(count);
  if (result != nullptr) java->SetDoubleArrayRegion(result, 0, count, power.data());
  return result;
} catch (const std::exception& error) {
  java->ThrowNew(java->FindClass("java/lang/RuntimeException"), error.what());
  return nullptr;
}
