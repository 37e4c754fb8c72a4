// Large blocks among the nodes of a list belong to somebody else, such as a driver. They must stay open to it.
#include "case.hpp"

#include <sys/ioctl.h>
#include <unistd.h>

#include <array>
#include <memory>
#include <vector>

struct node {
  const node* next;
  std::array<int, 5000> values;
};

int main() {
  constexpr int count = 300, n = 5000;
  std::vector<std::unique_ptr<node>> nodes;
  std::vector<std::vector<int>> bystanders;
  const node* head = nullptr;
  for (int k = 0; k < count; ++k) {
    nodes.push_back(std::make_unique<node>(head));
    nodes.back()->values.fill(k % 7);
    head = nodes.back().get();
    bystanders.emplace_back(10'000);
  }

  const std::vector<const node*> heads(n, head);
  std::vector<int> sums(n, 1);
  [[parallel]] for (int i = 0; i < n; ++i)
    for (const node* each = heads[i]; each != nullptr; each = each->next) sums[i] += each->values[sums[i] % n];
  show("the sums", sums[0], sums[n - 1]);

  // This call fails on a protected page.
  std::array<int, 2> ends{};
  int failures = pipe(ends.data());
  for (std::vector<int>& each : bystanders) failures += ioctl(ends[0], FIONREAD, &each[5000]) != 0 ? 1 : 0;
  show("failures", failures);
}
