/// A cell list: sort particles into the cells of a grid, and list the pairs that touch.
///
/// Each stage is the serial loop, and gives its results in the serial order. There is a search that stops, a histogram,
/// a prefix sum, a stable counting sort, and a loop that appends any number of pairs to a vector.
///
/// Run:  tools/run examples/cell_list.cpp
/// See:  docs/scans.md
#include <algorithm>
#include <cstdio>
#include <random>
#include <utility>
#include <vector>

struct point {
  int x, y;
};
using pairs = std::vector<std::pair<int, int>>;

constexpr int reach = 100, side = 32; // a cell is `reach` wide

int cell_of(point p) { return (p.y / reach * side) + (p.x / reach); }
bool touch(point a, point b) { return ((a.x - b.x) * (a.x - b.x)) + ((a.y - b.y) * (a.y - b.y)) < reach * reach; }

bool all_inside(const std::vector<point>& points) {
  [[parallel]] for (const point& p : points)
    if (std::min(p.x, p.y) < 0 || std::max(p.x, p.y) >= side * reach) return false;
  return true;
}

pairs touching(const std::vector<point>& points) {
  const int n = int(points.size()), cells = side * side;
  std::vector<int> count(cells), start(cells + 1), sorted(n);
  [[parallel]] for (const point& p : points)
    ++count[cell_of(p)];
  [[parallel]] for (int c = 0; c < cells; ++c)
    start[c + 1] = start[c] + count[c];
  std::vector<int> next = start;
  [[parallel]] for (int i = 0; i < n; ++i)
    sorted[next[cell_of(points[i])]++] = i;

  pairs found;
  [[parallel]] for (int i = 0; i < n; ++i) {
    const int column = points[i].x / reach, row = points[i].y / reach;
    const int left = std::max(column - 1, 0), right = std::min(column + 2, side);
    for (int y = std::max(row - 1, 0); y < std::min(row + 2, side); ++y)
      for (int k = start[(y * side) + left]; k < start[(y * side) + right]; ++k)
        if (i < sorted[k] && touch(points[i], points[sorted[k]])) found.emplace_back(i, sorted[k]);
  }
  return found;
}

int main() {
  std::mt19937 engine(1);
  std::uniform_int_distribution<int> coordinate(0, (side * reach) - 1);
  std::vector<point> points(10'000);
  for (point& p : points) p = {coordinate(engine), coordinate(engine)};
  if (!all_inside(points)) return 1;
  pairs found = touching(points);
  std::printf("%zu pairs of %zu particles touch\n", found.size(), points.size());

  pairs expected;
  for (int i = 0; i < int(points.size()); ++i)
    for (int k = i + 1; k < int(points.size()); ++k)
      if (touch(points[i], points[k])) expected.emplace_back(i, k);
  std::ranges::sort(found);
  return found == expected ? 0 : 1;
}
