// Virtual calls are a switch over the program's classes.
#include "case.hpp"

#include <memory>
#include <vector>

struct law {
  virtual ~law() = default;
  virtual double stress(double strain) const = 0;
  virtual double energy(double strain) const { return stress(strain) * strain / 2; }
  virtual void age(double /*years*/) {}
};
struct linear : law {
  double stiffness = 3;
  double stress(double strain) const override { return stiffness * strain; }
  void age(double years) override { stiffness -= years / 8; }
};
struct renamed : linear {};
struct tabulated final : law {
  std::vector<double> table{1, 4, 9, 16};
  double stress(double strain) const override { return table[int(strain) % 4]; }
};
namespace {
struct labelled {
  virtual ~labelled() = default;
  virtual int label() const { return 1; }
  long padding[3] = {};
};
/// Its law is not at its start.
template <int Power> struct polynomial : labelled, law {
  double factor = Power;
  int label() const override { return Power; }
  double stress(double strain) const override { return Power == 2 ? factor * strain * strain : factor; }
  double energy(double strain) const override { return law::energy(strain) + label(); }
};
} // namespace

std::unique_ptr<law> make_law(int kind) {
  switch (kind % 5) {
  case 0: return std::make_unique<linear>();
  case 1: return std::make_unique<renamed>();
  case 2: return std::make_unique<tabulated>();
  case 3: return std::make_unique<polynomial<2>>();
  default: return std::make_unique<polynomial<3>>();
  }
}

int main() {
  const int n = 300;
  std::vector<double> out(n);
  for (int kind = 0; kind < 5; ++kind) {
    const std::unique_ptr<law> one = make_law(kind);
    [[parallel]] for (int i = 0; i < n; ++i)
      out[i] += one->energy(i * 0.5);
  }
  show("the same in all iterations", out);

  std::vector<std::unique_ptr<law>> laws;
  for (int i = 0; i < n; ++i) laws.push_back(make_law(i * 7));
  [[parallel]] for (int i = 0; i < n; ++i) {
    laws[i]->age(i % 4);
    out[i] += laws[i]->stress(i);
  }
  show("one for each iteration", out);

  [[parallel]] for (int i = 0; i < n; ++i) {
    const linear first;
    const polynomial<2> second;
    const law& picked = i % 3 == 0 ? static_cast<const law&>(first) : second;
    out[i] = picked.energy(i);
  }
  show("made by the iteration", out);
}
