// Output that running counts place: several streams, either direction, vectors that grow, and bins.
// DEVICES: cpu cuda
// SERIAL-LAUNCHES: 1
// AGAIN: PCC_CHECK=1
// WARNS: 'offset' does not give each iteration its own part of 'out'
#include "Inputs/digest.hpp"
#include <utility>
#include <vector>

int* expand(const std::vector<int>& x, int* out) {
  [[parallel]] for (int value : x)
    for (int k = 0; k < value % 3; ++k) *out++ = value + k;
  return out;
}

void pack(const std::vector<int>& length, std::vector<int>& out) {
  int offset = 8;
  [[parallel]] for (std::size_t i = 0; i < length.size(); ++i) {
    for (int k = 0; k < length[i]; ++k) out[offset + k] = int(i);
    offset += length[i];
  }
  show("pack", offset, digest(out));
}

int main() {
  const int n = 100003;
  std::vector<int> x(n), out(3 * n), start(n + 1);
  for (int i = 0; i < n; ++i) x[i] = i * 7919L % 10007;

  unsigned front = 0, back = n;
  [[parallel]] for (int i = 0; i < n; ++i) {
    if (x[i] < 3000) out[front++] = x[i];
    else out[--back] = x[i];
  }
  show("both ends", front, back, digest(out));
  show("pointer", expand(x, out.data()) - out.data());
  show("expanded", digest(out));

  std::vector<int> column;
  std::vector<std::pair<int, double>> entries{{1, 2}};
  [[parallel]] for (int i = 0; i < n; ++i) {
    for (int k = 0; k < 4; ++k)
      if ((x[i] >> k) % 2 != 0) column.push_back(k), entries.emplace_back(i, 0.5 * k);
    start[i + 1] = int(column.size());
  }
  show("vectors", digest(start), digest(column), column.capacity(), entries.size(), entries[0].second,
       entries[n].first);

  // The transpose of that matrix, filled from the ends of its rows.
  std::vector<int> end(4);
  for (int k : column) ++end[k];
  for (int k = 1; k < 4; ++k) end[k] += end[k - 1];
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int k = start[i]; k < start[i + 1]; ++k) out[--end[column[k]]] = i;
  show("transpose", end, digest(out));

  std::size_t kept = 0;
  [[parallel]] for (const auto& entry : entries)
    if (entry.first % 3 != 0) entries[kept++] = entry;
  show("in place", kept, entries[kept / 2].first, entries[kept - 1].second, entries[kept].first);

  pack({1, 0, 3, 2}, out);
  pack({3, -2, 3, 2}, out);
}
