#include "harness.hpp"

#include <algorithm>
#include <chrono>
#include <cstdio>
#include <future>
#include <random>
#include <thread>

namespace bench {
namespace {

bool quick_run = false;

/// Long enough for pcc to try its schedules, and for clocks to rise. The first call, which compiles, comes before.
constexpr double least_warm_up = 0.3, most_warm_up = 1.5;
constexpr int calls_to_tune = 40;
constexpr double batch_seconds = 0.01;
constexpr int rounds = 11;

class contender {
public:
  contender(const std::function<void()>& call, void (*wait)()) : call_(call), wait_(wait) {
    double last = time_batch(), spent = 0;
    for (int calls = 0; !quick_run && spent < (calls < calls_to_tune ? most_warm_up : least_warm_up); ++calls) {
      last = time_batch();
      spent += last;
    }
    calls_ = quick_run ? 1 : int(std::ceil(batch_seconds / last));
  }

  void warm_up() const {
    for (double spent = 0; spent < least_warm_up;) spent += time_batch();
  }
  void take_sample() { samples_.push_back(time_batch() / calls_); }

  double median() {
    std::ranges::sort(samples_);
    return samples_[samples_.size() / 2];
  }

private:
  double time_batch() const {
    const auto start = std::chrono::steady_clock::now();
    for (int i = 0; i < calls_; ++i) call_();
    wait_();
    return std::chrono::duration<double>(std::chrono::steady_clock::now() - start).count();
  }

  const std::function<void()>& call_;
  void (*wait_)();
  int calls_ = 1;
  std::vector<double> samples_;
};

} // namespace

std::size_t size(std::size_t on_gpu, std::size_t on_cpu, std::size_t quick) {
  if (quick_run) return quick;
  return peer::is_gpu() ? on_gpu : on_cpu;
}

double random_fraction() {
  // The fastest standard engine: rows fill gigabytes.
  thread_local std::linear_congruential_engine<std::uint64_t, 6364136223846793005U, 1, 0> engine(
      std::random_device{}());
  return double(engine() >> 11) * 0x1p-53;
}

void in_parts(std::size_t count, const std::function<void(std::size_t, std::size_t)>& work) {
  const std::size_t parts = std::min<std::size_t>(std::thread::hardware_concurrency(), count >> 16) + 1;
  std::vector<std::future<void>> running(parts);
  for (std::size_t part = 0; part < parts; ++part)
    running[part] = std::async(std::launch::async, work, count * part / parts, count * (part + 1) / parts);
  for (std::future<void>& each : running) each.get();
}

times compare(const std::function<void()>& ours, const std::function<void()>& theirs) {
  contender first(ours, pcc::wait), second(theirs, peer::wait);
  for (int round = 0; round < (quick_run ? 1 : rounds); ++round) {
    first.take_sample();
    second.take_sample();
  }
  return {first.median(), second.median()};
}

times compare_apart(const std::function<void()>& ours, const std::function<void()>& theirs) {
  contender first(ours, pcc::wait), second(theirs, peer::wait);
  for (int turn = 0; turn < (quick_run ? 1 : 5); ++turn)
    for (contender* side : {&first, &second}) {
      if (!quick_run) side->warm_up();
      for (int round = 0; round < (quick_run ? 1 : rounds); ++round) side->take_sample();
    }
  return {first.median(), second.median()};
}

int run(int argc, char** argv, std::initializer_list<row> rows) {
  std::vector<std::string> filters(argv + 1, argv + argc);
  quick_run = std::erase(filters, "--quick") != 0;
  int status = 0;
  for (const row& each : rows) {
    const auto matches = [&](const std::string& part) { return each.name.find(part) != std::string::npos; };
    if (!filters.empty() && std::ranges::none_of(filters, matches)) continue;
    try {
      const auto [peer, work, unit, measured] = each.run();
      std::printf("%s\t%s\t%s\t%s\t%.9g\t%.9g\t%.9g\n", each.name.c_str(), pcc::last_device().name.c_str(),
                  peer.c_str(), unit.c_str(), work, measured.seconds, measured.peer_seconds);
      std::fflush(stdout);
    } catch (const std::exception& error) {
      std::fprintf(stderr, "%s failed: %s\n", each.name.c_str(), error.what());
      status = 1;
    }
  }
  return status;
}

} // namespace bench
