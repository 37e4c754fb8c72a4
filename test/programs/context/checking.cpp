// Each report of checking mode, beside a case that must stay silent.
// ENV: PCC_CHECK=1
// SERIAL-LAUNCHES: 2
#include "case.hpp"

#include <pcc/pcc.hpp>

#include <array>
#include <atomic>
#include <cmath>
#include <memory_resource>
#include <numeric>
#include <span>
#include <string>
#include <vector>

std::string report;

/// Whether `action` throws a report that names this line and holds all of `parts`.
template <class Action> bool reports(int line, std::vector<std::string> parts, const Action& action) {
  try {
    action();
    return false;
  } catch (const pcc::error& error) {
    report = error.what();
  }
  parts.push_back("checking.cpp:" + std::to_string(line) + ": ");
  for (const std::string& part : parts)
    if (report.find(part) == std::string::npos) return std::fprintf(stderr, "%s\n", report.c_str()), false;
  return true;
}

void loops() {
  std::vector<int> place(100), in(100, 5), out(100);
  std::iota(place.begin(), place.end(), 0);
  constexpr int line = __LINE__;
  const auto scatter = [&](int* to) {
    [[parallel("independent")]] for (int i = 10; i < 100; i += 2) {
      int own[4] = {};
      own[in[i] % 8 / 2] = in[i];
      to[place[i]] = own[2] + own[3];
    }
  };
  place[60] = 20;
  scatter(out.data());
  in[60] = 6;
  REQUIRE(reports(line + 5, {"race on index 20 of 'to'", "iteration i = 60 writes", "iteration i = 20 writes"},
                  [&] { scatter(out.data()); }));
  REQUIRE(out[20] == 5);
  in[60] = -4;
  REQUIRE(reports(line + 4, {"index -2", "i = 60", "'own' has 4 elements"}, [&] { scatter(out.data()); }));
  in[60] = 5, place[60] = 100;
  const auto resident = pcc::wrap(out);
  REQUIRE(reports(line + 5, {"index 100", "i = 60", "'to' has 100 elements"}, [&] { scatter(out.data()); }));
}

struct particle {
  float x, y, z;
};

void indices() {
  std::vector<particle> particles(10);
  std::vector<int> next{1, 2, 3, 4, 5, 6, 7, 8, 9, 10};
  constexpr int line = __LINE__;
  const auto shift = [&](int by) {
    [[parallel]] for (int i = 0; i < 10; ++i)
      particles[i + by].y = 1;
  };
  const auto follow = [&] {
    [[parallel("independent")]] for (int i = 0; i < 9; ++i)
      particles[i].x = particles[next[i]].x + 1;
  };
  const auto add_up = [&](int k) {
    [[parallel]] for (int i = 0; i < 10; ++i)
      next[k] += i;
  };
  shift(0);
  REQUIRE(reports(line + 11, {"index 10", "'next' has 10 elements"}, [&] { add_up(10); }));
  REQUIRE(reports(line + 3, {"index 10", "i = 9", "'particles' has 10 elements"}, [&] { shift(1); }));
  REQUIRE(reports(line + 7, {"race on index 1", "i = 1 writes", "i = 0 reads"}, follow));

  // A histogram is no race, and neither is what runs in order.
  std::vector<int> counts(2);
  [[parallel("independent")]] for (int i = 0; i < 10; ++i)
    ++counts[next[i] % 2];
  int *from = next.data(), *to = from + 1;
  [[parallel]] for (int i = 0; i < 9; ++i)
    to[i] = from[i];
  REQUIRE(counts[0] == 5 && next[9] == 1);
}

void updates() {
  std::vector<int> bin{0, 1, 0, 1, 2}, seen(4), values(4, 1), rank(5);
  constexpr int line = __LINE__;
  const auto mix = [&] {
    [[parallel("independent")]] for (int i = 0; i < 5; ++i)
      values[bin[i]] += 2, values[bin[i] + 1] *= 3;
  };
  const auto number = [&] {
    [[parallel("independent")]] for (int i = 0; i < 5; ++i)
      rank[i] = values[bin[i]]++;
  };
  REQUIRE(reports(line + 3, {"race on index 1 of 'values'"}, mix));
  REQUIRE(reports(line + 7, {"race on index 0 of 'values'"}, number));
  bool changed = false;
  [[parallel("independent")]] for (int i = 0; i < 5; ++i)
    if (!seen[bin[i]]) seen[bin[i]] = 1, changed = true;
  REQUIRE(changed && seen[2] == 1 && seen[3] == 0);
}

void short_rows() {
  std::vector<std::string> words{"abc", "a", "abc"};
  std::vector<std::vector<int>> table{{1}, {2}, {}};
  std::vector<int> out(3);
  constexpr int line = __LINE__;
  const auto letters = [&](int k) {
    [[parallel]] for (int i = 0; i < 3; ++i)
      out[i] = words[i][k];
  };
  const auto ends = [&](int n) {
    [[parallel]] for (int i = 0; i < n; ++i)
      out[i] = table[i].front() + table[i].back();
  };
  letters(1), ends(2);
  REQUIRE(out[1] == 4 && out[2] == 'b');
  REQUIRE(reports(line + 3, {"index 2", "i = 1"}, [&] { letters(2); }));
  REQUIRE(reports(line + 7, {"index 0", "i = 2", "has 0 elements"}, [&] { ends(3); }));
}

void rows() {
  std::vector<std::vector<int>> table(10, std::vector<int>(8, 1));
  std::vector<int> flat(80);
  constexpr int line = __LINE__;
  const auto add = [&](int width) {
    [[parallel]] for (int i = 0; i < 10; ++i)
      for (int j = 0; j < width; ++j) table[i][j] += i;
  };
  const auto fill = [&](int last) {
    [[parallel]] for (int i = 0; i < 9; ++i)
      std::span(flat).subspan(8 * i, 8)[last] = i;
  };
  add(8), fill(7);
  REQUIRE(reports(line + 3, {"index 8", "i = 0", "'table[]' has 8 elements"}, [&] { add(9); }));
  REQUIRE(reports(line + 7, {"index 8", "i = 0", "has 8 elements"}, [&] { fill(8); }));
  // The kernel takes for granted that this index does not wrap, so nothing may run it.
  const auto shift = [&](unsigned by) {
    [[parallel]] for (unsigned i = 1; i < 10; ++i)
      table[i + by][0] = 0;
  };
  shift(-1U);
  REQUIRE(table[0][0] == 0 && table[9][0] == 10);
  REQUIRE(table[9][7] == 10 && flat[71] == 8 && flat[72] == 0);
}

struct cell {
  int corners[4];
  std::array<int, 3> sides;
};

void inner_arrays() {
  static int matrix[6][5];
  std::vector<cell> cells(6);
  std::vector<bool> bits(70);
  std::vector<std::vector<int>> table(6, std::vector<int>(2));
  constexpr int line = __LINE__;
  const auto in_loop = [&](int column, int corner, int side, int bit) {
    [[parallel]] for (int i = 0; i < 5; ++i) {
      matrix[i][column] = i;
      cells[i].corners[corner] = i;
      cells[i].sides[side] = bits[bit + i] ? 1 : 2;
    }
  };
  const auto in_launch = [&](std::size_t across, int column) {
    pcc::launch(pcc::grid{4}.with_local(4), [&](pcc::kernel_context context) {
      const auto tile = context.local_array<int[4], 5>();
      tile[context.local_id(0)][across] = table[context.global_id(0)][column];
      context.barrier();
      matrix[context.global_id(0)][0] = tile[3 - context.local_id(0)][across];
    });
  };
  in_loop(4, 3, 2, 65), in_launch(3, 1);
  REQUIRE(matrix[4][4] == 4 && cells[4].corners[3] == 4 && cells[4].sides[2] == 2);
  REQUIRE(reports(line + 3, {"index 5", "i = 0", "'matrix[]' has 5 elements"}, [&] { in_loop(5, 0, 0, 0); }));
  REQUIRE(reports(line + 4, {"index 4", "i = 0", "'corners' has 4 elements"}, [&] { in_loop(0, 4, 0, 0); }));
  REQUIRE(reports(line + 5, {"index -1", "i = 0", "'sides' has 3 elements"}, [&] { in_loop(0, 0, -1, 0); }));
  REQUIRE(reports(line + 5, {"index 70", "i = 4", "'bits' has 70 elements"}, [&] { in_loop(0, 0, 0, 66); }));
  REQUIRE(reports(line + 11, {"index 4", "work-item 0", "'tile[]' has 4 elements"}, [&] { in_launch(4, 0); }));
  REQUIRE(reports(line + 11, {"index 2", "work-item 0", "'table[]' has 2 elements"}, [&] { in_launch(0, 2); }));
}

/// Nothing here is a fault.
void right_rows() {
  struct {
    int m[8][4] = {};
  } grid;
  std::pmr::vector<int> ones(8, 1);
  std::pmr::vector<bool> flags(8, true);
  std::vector<int> index(8, 77), other(100);
  [[parallel]] for (int i = 0; i < 8; ++i)
    for (int* p = &grid.m[i][0]; p < &grid.m[i + 1][0]; ++p) *p = flags[i] ? ones[i] : 0;

  const auto resident = pcc::wrap(other);
  [[parallel]] for (int i = 0; i < 100; ++i)
    other[i] = 2;
  pcc::wait();
  other.assign(100, 5);
  const auto look_up = [&](int* to, const int* from) {
    [[parallel]] for (int i = 0; i < 8; ++i) {
      to[i] = from[i] & 3;
      ones[i] = grid.m[i][from[i]] + 1;
    }
  };
  look_up(index.data(), index.data());
  resident.put();
  int sum = 0;
  [[parallel]] for (int i = 0; i < 100; ++i)
    sum += other[i];
  REQUIRE(sum == 500 && ones[7] == 2);
}

enum class fault { none, no_barrier, early_store, some_wait, some_shuffle, unwritten, past_the_end, between_groups };

void groups() {
  std::vector<int> out(128);
  int total = 0;
  constexpr int line = __LINE__;
  const auto run = [&](fault f) {
    pcc::launch(pcc::grid{64, 2}.with_local(32, 2), [&, f](pcc::kernel_context context) {
      const auto tile = context.local_array<int, 64>();
      const int me = int(context.local_id(1) * 32 + context.local_id(0)), group = int(context.group_id(0));
      if (f != fault::unwritten || me != 7 || group == 0) tile[me] = me;
      if (f != fault::some_wait || me < 40) context.barrier();
      int value = tile[f == fault::past_the_end ? me + 1 : 63 - me] + tile[0];
      if (f != fault::early_store) context.barrier();
      tile[me] = value + 1;
      if (f != fault::no_barrier) context.barrier();
      value = tile[63 - me];
      if (me < (f == fault::some_shuffle ? 16 : 32)) value += context.sub_group_sum(1);
      std::atomic_ref(total) += 1;
      out[f == fault::between_groups ? me : group * 64 + me] = value + group;
    });
  };
  run(fault::none);
  REQUIRE(total == 128 && out[3] == 36 && out[127] == 65);
  REQUIRE(reports(line + 6, {"only 40 of the 64", "barrier", "work-item (8, 1)"}, [&] { run(fault::some_wait); }));
  REQUIRE(reports(line + 7, {"index 7 of 'tile'", "never written", "group (1, 0)"}, [&] { run(fault::unwritten); }));
  REQUIRE(reports(line + 7, {"index 64", "work-item (31, 1)", "'tile' has 64"}, [&] { run(fault::past_the_end); }));
  REQUIRE(reports(line + 9, {"race on index 0 of 'tile'", "no barrier"}, [&] { run(fault::early_store); }));
  REQUIRE(reports(line + 11, {"race on index 63 of 'tile'", "no barrier"}, [&] { run(fault::no_barrier); }));
  REQUIRE(reports(line + 12, {"only 16 of the 32", "sub-group"}, [&] { run(fault::some_shuffle); }));
  REQUIRE(reports(line + 14, {"race on index 0 of 'out'", "group (0, 0)"}, [&] { run(fault::between_groups); }));
  REQUIRE(total == 128);
}

/// The last group to finish reads what the others wrote, which an atomic counter has ordered.
void handing_over() {
  std::vector<int> parts(8);
  int finished = 0, sum = 0;
  pcc::launch(pcc::grid{8}.with_local(1), [&](pcc::kernel_context context) {
    parts[context.group_id(0)] = 3;
    if (std::atomic_ref(finished).fetch_add(1) == 7) sum = std::accumulate(parts.begin(), parts.end(), 0);
  });
  REQUIRE(sum == 24);
}

int main() {
  loops();
  indices();
  updates();
  short_rows();
  rows();
  inner_arrays();
  right_rows();
  groups();
  handing_over();
}
