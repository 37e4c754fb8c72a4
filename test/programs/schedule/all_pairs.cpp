// Every iteration goes through the same items, which a device takes in tiles.
// AGAIN: PCC_CANDIDATE=1
#include "Inputs/data.hpp"

#include <algorithm>
#include <cmath>

struct body {
  float x, y;
  double charge;
  short kind;
  float pull;
};

// It stores into the array that it reads, and leaves out the diagonal.
double attract(std::vector<body>& bodies) {
  double total = 0;
  [[parallel]] for (std::size_t i = 0; i < bodies.size(); ++i) {
    float pull = 1;
    double most = -1;
    for (std::size_t j = 0; j < bodies.size(); ++j) {
      if (j == i) continue;
      pull += (bodies[j].x - bodies[i].x) * std::abs(bodies[j].y - bodies[i].y);
      most = std::max(most, bodies[j].charge * bodies[j].kind + bodies[i].charge);
    }
    bodies[i].pull = pull;
    total += most;
  }
  return total;
}

// The first of the nearest wins, so the items stay in order. Only a closer item has its label read.
void label(int* out, const int* sites, const int* labels, int count, int width, int height) {
  [[parallel]] for (int y = 0; y < height; ++y)
    for (int x = 0; x < width; ++x) {
      int least = 1 << 30, found = -1;
      for (int k = 0; k < count; ++k)
        if (const int distance = std::abs(sites[2 * k] - x) + std::abs(sites[2 * k + 1] - y); distance < least)
          least = distance, found = labels[k];
      out[y * width + x] = found;
    }
}

// The diagonal would divide by zero.
void repel(double* force, const double* x, int n) {
  [[parallel]] for (int i = 0; i < n; ++i)
    for (int j = 0; j < n; ++j)
      if (j != i) force[i] += std::floor(4096 / std::sqrt((x[j] - x[i]) * (x[j] - x[i])));
}

int main() {
  for (const auto& [count, others] : {std::pair{1, 1}, {2, 300}, {300, 128}, {777, 515}}) {
    const auto values = numbers<int>(4 * count + 2 * others, 0, 60);
    std::vector<body> bodies(count);
    for (int i = 0; i < count; ++i)
      bodies[i] = {float(values[i] % 9), float(values[count + i] % 9), double(values[2 * count + i]), short(i % 5 - 2)};
    const double total = attract(bodies);
    std::vector<float> pulls;
    for (const body& each : bodies) pulls.push_back(each.pull);
    show("attract", total, digest(pulls));

    std::vector<double> force(count, 3), x(count);
    for (int i = 0; i < count; ++i) x[i] = 3 * i + i % 2;
    repel(force.data(), x.data(), count);
    show("repel", digest(force));

    std::vector<int> out(count * 61);
    label(out.data(), values.data(), numbers<int>(others, 0, 999).data(), others, 61, count);
    show("label", digest(out));
  }
}
