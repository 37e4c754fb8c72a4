// The disk cache, tuning, specialisation and the settings.
#include "fixture.hpp"

#include "device/device_code.hpp"
#include "device/disk_cache.hpp"
#include "support/settings.hpp"

#include <sys/resource.h>
#include <sys/stat.h>

#include <filesystem>
#include <fstream>
#include <random>
#include <thread>

namespace pcc::test {
namespace {

namespace fs = std::filesystem;

class cache : public testing::Test {
protected:
  ~cache() override { fs::remove_all(folder); }
  [[nodiscard]] fs::path only_file() const { return fs::directory_iterator(folder)->path(); }

  fs::path folder = fs::path(testing::TempDir()) / ("pcc cache " + std::to_string(getpid()));
  runtime::disk_cache disk{folder, 10'000, "pcc 1"};
};

TEST_F(cache, entries_come_back_and_are_private) {
  const std::string binary("a\0b", 3);
  disk.store("key", "label", binary);
  EXPECT_EQ(disk.load("key"), binary);
  EXPECT_EQ(disk.load("other"), std::nullopt);
  EXPECT_EQ(disk.list().at(0).label, "label");
  EXPECT_EQ(fs::status(folder).permissions(), fs::perms::owner_all);
  EXPECT_EQ(fs::status(only_file()).permissions(), fs::perms::owner_read | fs::perms::owner_write);
  fs::permissions(only_file(), fs::perms::others_write, fs::perm_options::add);
  EXPECT_EQ(disk.load("key"), std::nullopt);
}

TEST_F(cache, an_entry_of_another_version_is_a_miss) {
  const runtime::disk_cache later{folder, 10'000, "pcc 2"};
  disk.store("key", "label", "old");
  EXPECT_EQ(later.load("key"), std::nullopt);
  later.store("key", "label", "new");
  EXPECT_EQ(disk.load("key"), "old");
  EXPECT_EQ(later.load("key"), "new");
}

TEST_F(cache, a_damaged_or_cut_entry_is_a_miss_and_is_replaced) {
  for (const int at : {0, 40, 100}) {
    disk.store("key", "label", std::string(100, 'x'));
    std::fstream(only_file(), std::ios::in | std::ios::out).seekp(at) << '!';
    EXPECT_EQ(disk.load("key"), std::nullopt);
    disk.store("key", "label", std::string(100, 'x'));
    EXPECT_NE(disk.load("key"), std::nullopt);
    fs::resize_file(only_file(), at);
    EXPECT_EQ(disk.load("key"), std::nullopt);
  }
}

TEST_F(cache, a_listing_shows_no_damaged_bytes_and_a_pipe_is_a_miss) {
  disk.store("key", "label", "x");
  const fs::path file = only_file();
  std::fstream(file, std::ios::in | std::ios::out).seekp(33) << '\x1b';
  EXPECT_EQ(disk.list().at(0).label, "(damaged)");
  fs::remove(file);
  mkfifo(file.c_str(), S_IRUSR | S_IWUSR);
  EXPECT_EQ(disk.load("key"), std::nullopt);
}

TEST_F(cache, an_entry_that_cannot_fit_ends_neither_the_program_nor_other_entries) {
  const auto store_too_much = [&] {
    disk.store("small", "", "x");
    disk.store("large", "", std::string(20'000, 'x'));
    rlimit usual{};
    getrlimit(RLIMIT_FSIZE, &usual);
    const rlimit most{1000, usual.rlim_max};
    setrlimit(RLIMIT_FSIZE, &most);
    disk.store("medium", "", std::string(2000, 'x'));
    setrlimit(RLIMIT_FSIZE, &usual); // The tests' own output may go to a longer file.
    const bool kept = disk.load("small") && disk.list().size() == 1;
    fs::remove_all(folder);
    _exit(kept ? 0 : 1);
  };
  GTEST_FLAG_SET(death_test_style, "threadsafe");
  EXPECT_EXIT(store_too_much(), testing::ExitedWithCode(0), "larger than PCC_CACHE_LIMIT");
}

TEST_F(cache, two_users_may_share_a_folder) {
  constexpr uid_t nobody = 65534;
  disk.store("key", "label", "first");
  fs::permissions(folder, fs::perms::all | fs::perms::sticky_bit);
  if (getuid() != 0 || seteuid(nobody) != 0) GTEST_SKIP() << "only root can be two users";
  EXPECT_EQ(disk.load("key"), std::nullopt);
  disk.store("key", "label", "second");
  EXPECT_EQ(disk.load("key"), "second");
  EXPECT_EQ(error_of([&] { disk.clear(); }), "no error");
  ASSERT_EQ(seteuid(getuid()), 0);
  EXPECT_EQ(disk.load("key"), "first");
}

TEST_F(cache, writers_that_race_never_show_half_an_entry) {
  std::vector<std::jthread> writers(4);
  for (char letter = 'a'; auto& each : writers)
    each = std::jthread([this, content = std::string(2000, letter++)] {
      for (int round = 0; round < 50; ++round) {
        disk.store("key", "label", content);
        const std::string seen = disk.load("key").value_or("missing");
        EXPECT_EQ(seen, std::string(2000, seen[0]));
      }
    });
}

TEST_F(cache, the_limit_and_clearing_remove_entries_and_no_other_file) {
  disk.store("old", "", std::string(4000, 'x'));
  fs::last_write_time(only_file(), fs::file_time_type::clock::now() - std::chrono::hours(5));
  const fs::path abandoned = only_file().string() + ".Ab12Cd";
  fs::copy_file(only_file(), abandoned);
  fs::last_write_time(abandoned, fs::file_time_type::clock::now() - std::chrono::hours(5));
  std::ofstream(folder / "notes.pcc") << std::string(20'000, 'x');
  for (const char* key : {"newer", "newest"}) disk.store(key, "", std::string(4000, 'x'));
  EXPECT_EQ(disk.load("old"), std::nullopt);
  EXPECT_FALSE(fs::exists(abandoned));
  EXPECT_EQ(disk.list().size(), 2);
  disk.clear();
  EXPECT_EQ(only_file().filename(), "notes.pcc");
}

TEST_F(cache, a_folder_that_cannot_be_written_gives_one_warning) {
  std::ofstream{folder} << "a file";
  const runtime::disk_cache blocked(folder / "below", 1000, "pcc 1");
  EXPECT_THAT(warnings_of([&] { blocked.store("key", "", "x"); }),
              AllOf(HasSubstr("below"), HasSubstr("PCC_CACHE_DIR")));
  EXPECT_EQ(warnings_of([&] { blocked.store("key", "", "x"); }), "");
}

/// A simulated GPU of a kind that the user's cache has never seen. A second one with its version is the next run.
struct new_gpu {
  explicit new_gpu(const std::string& version = std::to_string(std::random_device()())) {
    gpu.version = version;
    gpu.observer = [this](const std::string& entry) {
      latest = entry;
      if (entry.find(fast) == std::string::npos) std::this_thread::sleep_for(std::chrono::milliseconds(3));
    };
  }
  new_gpu(const new_gpu&) = delete;
  new_gpu& operator=(const new_gpu&) = delete;
  ~new_gpu() { gpu.observer = nullptr; }

  /// Gives the entry that ran.
  std::string run(std::int64_t columns, double operations = 0) {
    const numbers in = counting(columns);
    numbers out(columns);
    sample_loop{.in = in.data(), .out = out.data(), .rows = 1, .columns = columns, .operations = operations}.launch();
    EXPECT_EQ(out, in);
    return latest;
  }
  bool comes_to_run(const std::string& entry, std::int64_t columns) {
    int streak = 0;
    for (int round = 0; round < 2000 && streak < 20; ++round) streak = run(columns, 1e9) == entry ? streak + 1 : 0;
    return streak == 20;
  }

  runtime::device& target = add_simulated_gpu(true);
  simulated_gpu& gpu = gpu_of(target);
  device_scope scope{target.id()};
  std::string latest, fast;
};

TEST(kernels, they_are_compiled_once_for_all_sizes_and_again_for_a_new_driver) {
  new_gpu first;
  for (int columns = 1; columns < 300; ++columns) first.run(columns);
  EXPECT_EQ(first.gpu.builds, 1);
  for (const bool upgraded : {false, true}) {
    new_gpu next(first.gpu.version + (upgraded ? ".1" : ""));
    next.run(5);
    EXPECT_EQ(next.gpu.builds, upgraded ? 1 : 0);
  }
}

TEST(kernels, a_hot_loop_finds_its_fastest_schedule_and_the_next_run_starts_with_it) {
  new_gpu first;
  first.fast = "other";
  EXPECT_EQ(first.run(10, 1e9), "sample");
  for (int round = 0; round < 30; ++round) first.run(10, 1e9);
  EXPECT_THAT(new_gpu(first.gpu.version).run(10, 1e9), HasSubstr("other"));
}

TEST(kernels, damaged_device_code_is_an_error) {
  const pcc_blob blob{1, "not a frame", 11};
  runtime::blob_reader reader;
  EXPECT_THROW(reader.find({&blob, 1}, PCC_LANGUAGE_CUDA, PCC_VARIANT_NARROW), pcc::error);
}

TEST(kernels, sizes_that_repeat_get_a_variant_if_it_is_faster) {
  new_gpu first;
  first.fast = "PCC_SCALAR";
  for (int round = 0; round < 300 && first.latest.find("=10") == std::string::npos; ++round) first.run(10, 1e9);
  const std::string sized = first.latest, generic = sized.substr(0, sized.find(' '));
  ASSERT_EQ(sized, generic + " -DPCC_SPECIALISED=1 -DPCC_SCALAR_2=10");
  EXPECT_TRUE(first.comes_to_run(sized, 10));
  EXPECT_EQ(first.run(11, 1e9), generic);

  new_gpu next(first.gpu.version);
  EXPECT_TRUE(next.comes_to_run(sized, 10));
  EXPECT_EQ(next.gpu.builds, 0);
  for (int columns = 20; columns < 30; ++columns)
    for (int round = 0; round < 12; ++round) next.run(columns, 1e9);
  EXPECT_LE(next.gpu.builds, 3);
}

TEST(tuning_trials, the_present_way_wins_unless_another_is_clearly_faster) {
  for (const auto& [rival, winner] : {std::pair{0.99, 0}, {2.0, 0}, {0.9, 1}}) {
    runtime::tuning_trial trial;
    while (trial.option() < 2) trial.record(trial.option(), trial.option() == 0 ? 1 : rival);
    trial.run_out();
    EXPECT_EQ(trial.option(), winner);
  }
}

TEST(kernels, a_demand_is_met_at_once_up_to_a_bound) {
  new_gpu device;
  EXPECT_EQ(device.run(specialize(7)), "sample -DPCC_SPECIALISED=1 -DPCC_SCALAR_2=7");
  EXPECT_EQ(device.run(8), "sample");
  EXPECT_THAT(warnings_of([&] {
                for (int columns = 10; columns < 40; ++columns) device.run(specialize(columns));
              }),
              HasSubstr("16 sets of sizes"));
  EXPECT_EQ(device.gpu.builds, 17);
}

/// The settings with one variable changed.
runtime::settings settings_with(const char* name, const char* value) {
  runtime::current_settings();
  setenv(name, value, 1);
  const std::unique_ptr<const char, int (*)(const char*)> restore(name, unsetenv);
  return runtime::read_settings();
}

TEST(settings, sizes_have_units_and_nonsense_is_named) {
  for (const auto& [text, bytes] : {std::pair{"4096", 4096L}, {"2G", 2L << 30}, {"1.5k", 1536L}, {"64MiB", 64L << 20}})
    EXPECT_EQ(settings_with("PCC_MEMORY_LIMIT", text).memory_limit, bytes);
  for (const char* text : {"lots", "G", "-1", "0", "2X", "1,5G", "nan", "1e30"})
    EXPECT_THAT(error_of([&] { settings_with("PCC_MEMORY_LIMIT", text); }), HasSubstr("PCC_MEMORY_LIMIT is '"));
  EXPECT_THAT(error_of([] { settings_with("PCC_SPECIALIZE", "yes"); }), HasSubstr("off, auto or always"));
  EXPECT_THAT(error_of([] { settings_with("PCC_CHECK", "on"); }), HasSubstr("0 or 1"));
}

} // namespace
} // namespace pcc::test
