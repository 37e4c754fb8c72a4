// Random sequences of everything that can be done to data, against a plain serial model.
// --gtest_random_seed=N with --gtest_shuffle gives other sequences.
#include "fixture.hpp"

#include "inspect/overlap.hpp"
#include "memory/access_region.hpp"
#include "memory/reservation.hpp"

#include <random>

namespace pcc::test {
namespace {

class dice {
public:
  explicit dice(int sequence) : engine_(seed() * 1000 + sequence) {}
  /// From `least` to `most`, both included.
  std::int64_t operator()(std::int64_t least, std::int64_t most) {
    return least + std::int64_t(engine_() % (most - least + 1));
  }
  bool one_in(int cases) { return (*this)(1, cases) == 1; }

private:
  static int seed() { return GTEST_FLAG_GET(shuffle) ? testing::UnitTest::GetInstance()->random_seed() : 0; }
  std::mt19937_64 engine_;
};

class experiment {
public:
  experiment(int sequence, std::vector<std::string> ids, runtime::device* target)
      : length(sequence % 4 < 2 ? 3000 : 9000), roll_(sequence), ids_(std::move(ids)), target_(target) {
    for (int k = 0; k < array_count; ++k) renew(k);
  }

  void step() {
    const int k = int(roll_(0, array_count - 1));
    const std::int64_t first = roll_(0, length - 1), count = roll_(1, length - first);
    const auto value = static_cast<unsigned>(roll_(0, 1000));
    switch (roll_(0, 11)) {
    case 0: return roll_.one_in(2) ? read_and_write_scalars(k, first) : touch_memory(k, first, count, value);
    case 1: return run_graph();
    case 2: return evict();
    case 3: return touch_element(k, first, value);
    case 4: return use_view(k, first, count, value);
    case 5: return run_host_task(k, first, count, value);
    case 6: return copy_on_stream(k, first, count);
    case 7: return put_or_get(k, first, count, value);
    case 8: return roll_.one_in(4) ? (compare(k), renew(k)) : wait();
    default: return run(random_loop());
    }
  }

  void compare(int k) {
    if (is_wrapped(k)) data_[k] = {};
    ASSERT_EQ(k < owned_count ? contents(data_[k]) : memory_[k], model_[k]) << "array " << k;
  }

  static constexpr int owned_count = 2, buffer_count = 4, array_count = 6;
  const std::int64_t length; ///< Only the longer arrays are tracked heap blocks.

private:
  struct placed_loop {
    sample_loop loop;
    int in, out;
    std::int64_t in_first, out_first;
  };

  static bool is_wrapped(int k) { return k >= owned_count && k < buffer_count; }
  unsigned* address(int k) { return k < owned_count ? address_in(data_[k]) : memory_[k].data(); }

  void renew(int k) {
    model_[k] = memory_[k] = k < owned_count ? numbers(length) : counting(length, roll_(0, 99));
    if (k < buffer_count) data_[k] = k < owned_count ? buffer<unsigned>(length) : wrap(memory_[k]);
  }

  placed_loop random_loop() {
    sample_loop loop{.rows = roll_(1, 20), .columns = roll_(1, 60)};
    loop.in_pitch = roll_.one_in(2) ? loop.columns : roll_(0, 140);
    loop.out_step = roll_.one_in(4) ? 2 : 1;
    loop.out_pitch = roll_.one_in(2) ? loop.columns * loop.out_step : roll_(50, 140);
    loop.keep = roll_(0, 2), loop.add = roll_(0, 9), loop.mask = roll_.one_in(3) ? 2 : 0;
    loop.inspectable = roll_.one_in(2);
    const auto place = [&](std::int64_t pitch, std::int64_t step) {
      return roll_.one_in(3) ? 0 : roll_(0, length - 1 - (loop.rows - 1) * pitch - (loop.columns - 1) * step);
    };
    const int arrays = roll_.one_in(2) ? owned_count : array_count;
    return {loop, int(roll_(0, arrays - 1)), int(roll_(0, arrays - 1)), place(loop.in_pitch, 1),
            place(loop.out_pitch, loop.out_step)};
  }

  void run(placed_loop placed) {
    const device_scope scope(ids_[roll_.one_in(5) ? roll_(0, std::ssize(ids_) - 1) : 0]);
    sample_loop& loop = placed.loop;
    const bool sums = roll_.one_in(6);
    unsigned expected = 0, total = 0;
    loop.in = &model_[placed.in][placed.in_first], loop.out = &model_[placed.out][placed.out_first];
    loop.total = sums ? &expected : nullptr;
    loop.run_serially();
    loop.in = address(placed.in) + placed.in_first, loop.out = address(placed.out) + placed.out_first;
    loop.total = sums ? &total : nullptr;
    loop.launch();
    ASSERT_EQ(total, expected);
  }

  void read_and_write_scalars(int k, std::int64_t at) {
    unsigned value = 0;
    pcc_read(&value, address(k) + at, 4, 0);
    ASSERT_EQ(value, model_[k][at]);
    pcc_write(address(k) + at, &++model_[k][at], 4);
  }

  /// Through a bare pointer, which does not wait for tasks.
  void touch_memory(int k, std::int64_t first, std::int64_t count, unsigned value) {
    wait();
    const std::span memory((k < owned_count ? data_[k].data() : address(k)) + first, count);
    const std::span expected(&model_[k][first], count);
    if (value % 2 == 0) std::ranges::fill(memory, value), std::ranges::fill(expected, value);
    ASSERT_TRUE(std::ranges::equal(memory, expected));
  }

  void run_graph() {
    const std::array loops{random_loop(), random_loop(), random_loop(), random_loop()};
    graph all{[&] {
      for (const placed_loop& each : loops) run(each);
    }};
    for (int round = 0; round < 3; ++round) all();
  }

  void evict() {
    if (target_ != nullptr) runtime::evict_idle_data(*target_, {});
  }

  void touch_element(int k, std::int64_t at, unsigned value) {
    unsigned& element = k < buffer_count ? data_[k][at] : memory_[k][at];
    ASSERT_EQ(element, model_[k][at]);
    if (value % 2 == 0) element = model_[k][at] = value;
  }

  void use_view(int k, std::int64_t first, std::int64_t count, unsigned value) {
    if (k >= buffer_count) return;
    const std::span expected(&model_[k][first], count);
    const slice<unsigned> part = data_[k].slice(first, count);
    if (value % 3 == 0) {
      const auto seen = part.view();
      run(random_loop());
      ASSERT_TRUE(std::ranges::equal(seen, expected));
      return;
    }
    const auto edited = value % 3 == 1 ? part.edit() : part.overwrite();
    if (value % 3 == 2) std::ranges::fill(edited, value), std::ranges::fill(expected, value);
    for (int round = 0; round < 2; ++round) {
      run(random_loop());
      run_host_task(k, first, count, value);
      ASSERT_TRUE(std::ranges::equal(edited, expected));
      edited[count / 2] = expected[count / 2] = value + round;
    }
  }

  void run_host_task(int k, std::int64_t first, std::int64_t count, unsigned value) {
    if (k >= buffer_count) return;
    const int other = (k + 1) % buffer_count;
    const auto body = [value](std::span<const unsigned> from, std::span<unsigned> to) {
      for (std::size_t i = 0; i < to.size(); ++i) to[i] = from[i] + (value % 2 == 0 ? to[i] : value);
    };
    body({model_[other].data(), std::size_t(count)}, {&model_[k][first], std::size_t(count)});
    const auto to = data_[k].slice(first, count);
    host_task(in(data_[other].slice(0, count)), value % 2 == 0 ? inout(to) : out(to), body);
  }

  void copy_on_stream(int k, std::int64_t first, std::int64_t count) {
    if (k >= buffer_count) return;
    const int other = (k + 1) % buffer_count;
    std::copy_n(model_[other].begin(), count, &model_[k][first]);
    stream_task(in(data_[other].slice(0, count)), out(data_[k].slice(first, count)),
                [](stream& queue, auto from, auto to) { queue.copy(to, from); });
  }

  void put_or_get(int k, std::int64_t first, std::int64_t count, unsigned value) {
    if (!is_wrapped(k)) return;
    const slice<unsigned> part = data_[k].slice(first, count);
    const std::span memory(&memory_[k][first], count), expected(&model_[k][first], count);
    if (value % 2 == 0) {
      part.get();
      ASSERT_TRUE(std::ranges::equal(memory, expected));
    } else {
      wait();
      std::ranges::fill(memory, value), std::ranges::fill(expected, value);
      part.put();
    }
  }

  dice roll_;
  std::vector<std::string> ids_;
  runtime::device* target_;
  std::array<numbers, array_count> model_, memory_;
  std::array<buffer<unsigned>, buffer_count> data_;
};

TEST_P(any_device, random_work_gives_what_the_serial_model_gives) {
  const bool is_simulated = id.starts_with("simulated");
  for (int sequence = 0; sequence < (is_simulated ? 40 : 6) && !HasFailure(); ++sequence) {
    SCOPED_TRACE(sequence);
    const std::string other = simulated_device(id != simulated_device(true).id()).id();
    experiment work(sequence, {id, "cpu", other, id + "," + other}, target);
    const memory_limit limit(target, sequence % 2 == 0 ? INT64_MAX : work.length * 4 * 2);
    warnings_of([&] {
      for (int step = 0; step < 150 && !HasFailure(); ++step) work.step();
      for (int k = 0; k < experiment::array_count; ++k) work.compare(k);
      wait();
    });
  }
}

/// An access of up to three loops, with the bytes that it touches in each iteration.
struct traced_access {
  traced_access(dice& roll, int array, int flags)
      : access{.array = array, .flags = flags | PCC_STRIDED | PCC_DENSE, .rank = 3} {
    access.offset = 4000 + roll(0, 12);
    access.width = roll(1, 4);
    for (pcc_dimension& each : std::span(access.dimensions, 3))
      each = {roll(-3, 3) * std::array{1, 4, 16, 256}[roll(0, 3)], roll(0, 1), roll(1, 3)};
    access.low = runtime::box_of(access).low;
    access.high = runtime::box_of(access).high;
    const pcc_dimension* d = access.dimensions;
    for (pcc_i64 i = d[0].first; i <= d[0].last; ++i)
      for (pcc_i64 j = d[1].first; j <= d[1].last; ++j)
        for (pcc_i64 k = d[2].first; k <= d[2].last; ++k) {
          const pcc_i64 at = access.offset + i * d[0].stride + j * d[1].stride + k * d[2].stride;
          points.push_back({i, j, {at, at + access.width}});
        }
  }
  struct point {
    pcc_i64 i, j;
    runtime::range bytes;
  };
  pcc_access access;
  std::vector<point> points;
};

constexpr std::array<pcc_array, 2> arrays_at_zero{pcc_array{"a", nullptr, -1, 1}, pcc_array{"b", nullptr, -1, 1}};

TEST(overlaps, no_dependence_is_missed_and_few_are_imagined) {
  dice roll(0);
  int exact = 0;
  constexpr int cases = 2000;
  for (int round = 0; round < cases; ++round) {
    const traced_access a(roll, 0, PCC_WRITES), b(roll, 1, PCC_READS);
    int truth = 2;
    for (const auto& x : a.points)
      for (const auto& y : b.points)
        if (x.bytes.overlaps(y.bytes)) truth = std::min(truth, x.i != y.i ? 0 : x.j != y.j ? 1 : 2);
    std::array accesses{a.access, b.access};
    const pcc_kernel kernel{};
    const pcc_call call{.kernel = &kernel,
                        .array_count = 2,
                        .arrays = arrays_at_zero.data(),
                        .access_count = 2,
                        .accesses = accesses.data(),
                        .independent_loops = 2};
    const int found = runtime::test_overlaps(call, false).independent_loops;
    ASSERT_LE(found, truth) << round;
    exact += found == truth ? 1 : 0;
  }
  EXPECT_GT(exact, cases * 9 / 10);
}

TEST(regions, they_hold_every_byte_that_is_written_and_exact_ones_no_other) {
  dice roll(0);
  for (int round = 0; round < 2000; ++round) {
    traced_access a(roll, 0, PCC_WRITES), b = a;
    const std::int64_t shift = roll(0, 6);
    b.access.offset += shift, b.access.low += shift, b.access.high += shift;
    runtime::range_set truth, covered;
    for (const auto& each : a.points)
      truth |= each.bytes, truth |= runtime::range{each.bytes.low + shift, each.bytes.high + shift};
    std::array accesses{a.access, b.access};
    std::vector<runtime::access_region> regions;
    runtime::find_regions(
        {.array_count = 1, .arrays = arrays_at_zero.data(), .access_count = 2, .accesses = accesses.data()}, regions);
    for (const runtime::access_region& each : regions) {
      covered |= each.where.rows();
      ASSERT_TRUE(each.exact ? (each.where.rows() - truth).empty() : each.reads) << round;
    }
    ASSERT_TRUE((truth - covered).empty()) << round;
  }
}

} // namespace
} // namespace pcc::test
