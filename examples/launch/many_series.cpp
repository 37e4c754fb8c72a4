/// Many series: find the period of each of 100,000 series of different lengths, in one launch.
///
/// The series lie end to end in one array, and `start` says where each begins. A work-group takes one series, each of
/// its work-items fits one frequency, and shuffles find the best. Nothing depends on a length but the trip count of a
/// loop, so there is one kernel and one launch.
///
/// Run:  tools/run examples/launch/many_series.cpp
/// See:  docs/launch.md
#include "../periodogram.hpp"
#include "../stopwatch.hpp"

#include <pcc/pcc.hpp>

#include <cstdio>

constexpr int series_count = 100'000, frequencies = pcc::kernel_context::sub_group_size;

struct measurement {
  float time, value;
};

struct batch {
  std::vector<measurement> points;
  std::vector<int> start{0}; // series s is points[start[s]] up to points[start[s + 1]]
  std::vector<int> true_frequency;
};

/// Series of 10 to 40 points, each a sine of 1 to `frequencies` cycles a day.
batch make_batch() {
  batch made;
  std::minstd_rand random;
  std::uniform_real_distribution<float> day(0, 10);
  for (int s = 0; s < series_count; ++s) {
    const int frequency = made.true_frequency.emplace_back(1 + random() % frequencies);
    for (int left = 10 + int(random() % 31); left > 0; --left) {
      const float time = day(random);
      made.points.push_back({time, float(std::sin(2 * std::numbers::pi * frequency * time + s))});
    }
    made.start.push_back(int(made.points.size()));
  }
  return made;
}

void search(const batch& all, std::vector<int>& best_frequency) {
  pcc::launch(pcc::grid{frequencies, series_count}.with_local(frequencies), [&](pcc::kernel_context context) {
    const std::size_t s = context.group_id(1);
    int frequency = 1 + int(context.lane());
    sine_fit fit(frequency);
    for (int p = all.start[s]; p < all.start[s + 1]; ++p) fit.add(all.points[p].time, all.points[p].value, 1);

    // Each round halves the field, and lane 0 ends with the winner.
    double power = fit.power();
    for (int distance = frequencies / 2; distance > 0; distance /= 2) {
      const double other_power = context.sub_group_shuffle(power, context.lane() + distance);
      const int other_frequency = context.sub_group_shuffle(frequency, context.lane() + distance);
      if (other_power > power) power = other_power, frequency = other_frequency;
    }
    if (context.lane() == 0) best_frequency[s] = frequency;
  });
}

int main() try {
  const batch all = make_batch();
  std::vector<int> found(series_count);
  const double time = milliseconds([&] { search(all, found); });
  std::printf("%d series, %zu points, on %s in %.1f ms\n", series_count, all.points.size(),
              pcc::last_device().id.c_str(), time);
  if (found != all.true_frequency) throw std::runtime_error("a series got the wrong frequency");
} catch (const std::exception& error) {
  std::fprintf(stderr, "many_series: %s\n", error.what());
  return 1;
}
