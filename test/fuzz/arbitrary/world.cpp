#include "world.hpp"

#include "view.h"

#include <unistd.h>

#include <array>
#include <cstdio>
#include <numeric>
#include <random>
#include <stdexcept>
#include <tuple>
#include <valarray>

namespace {

U hidden_tickets;

auto contents(const world& w) {
  return std::tie(*w.a, *w.b, *w.c, w.shuffled, w.repeating, w.once_repeated, w.previous, w.flags, w.packed, w.words,
                  w.texts, w.log, w.output, w.bins, w.s, w.t);
}

world run(void (*body)(world&), int n, U seed) {
  tickets = own_tickets = hidden_tickets = 0;
  std::srand(seed);
  world w(n, seed);
  body(w);
  w.log.insert(w.log.end(), {tickets, own_tickets, hidden_tickets});
  return w;
}

const char* judge(const program& each) {
  // The larger arrays are tracked, and the smaller copied.
  for (const int n : {37, 6000}) {
    const world expected = run(each.serial, n, each.seed);
    try {
      if (contents(run(each.marked, n, each.seed)) != contents(expected)) return "wrong";
    } catch (const std::runtime_error& error) {
      std::puts(error.what());
      return "declined";
    }
  }
  return "right";
}

std::array<void (*)(view*), 2> bodies_in_c;

template <int Which> void run_in_c(world& w) {
  std::valarray<bool> flags(w.flags.size());
  std::ranges::copy(w.flags, std::begin(flags));
  view seen{w.n,
            w.far,
            w.a->data(),
            w.b->data(),
            w.c->data(),
            w.shuffled.data(),
            w.repeating.data(),
            w.once_repeated.data(),
            w.previous.data(),
            w.output.data(),
            w.bins.data(),
            &flags[0],
            w.packed.data(),
            w.words.data(),
            w.s,
            w.t};
  bodies_in_c[Which](&seen);
  w.flags.assign(std::begin(flags), std::end(flags));
  w.s = seen.s, w.t = seen.t;
}

} // namespace

void compare_in_c(int first, int seed, void (*serial)(view*), void (*marked)(view*)) {
  bodies_in_c = {serial, marked};
  compare(first, {{seed, run_in_c<0>, run_in_c<1>}});
}

U next_hidden_ticket() { return ++hidden_tickets; }

world::world(int n, U seed) : n(n) {
  std::minstd_rand random(seed + 1);
  const std::size_t size = (2 * std::size_t(n)) + 16;
  const auto below = [&](U limit) {
    numbers all(size);
    std::ranges::generate(all, [&] { return U(random() % limit); });
    return all;
  };
  for (auto* each : {&a, &b, &c}) *each = std::make_shared<numbers>(below(1000));
  shuffled = repeating = previous = below(n);
  std::iota(shuffled.begin(), shuffled.begin() + n, 0);
  std::shuffle(shuffled.begin(), shuffled.begin() + n, random);
  std::iota(previous.begin() + 1, previous.begin() + n, 0);
  once_repeated = shuffled;
  once_repeated[n - 2] = once_repeated[2];
  for (const U value : below(1 << 16)) {
    flags.push_back(value % 2 != 0);
    packed.push_back({value % 32, value / 32});
  }
  words.resize(size);
  texts.resize(size);
}

void compare(int first, std::initializer_list<program> programs) {
  constexpr unsigned seconds_for_each = 120;
  for (const program& each : programs) {
    if (each.seed < first) continue;
    std::printf("start %d\n", each.seed);
    std::fflush(stdout);
    alarm(seconds_for_each);
    std::printf("verdict %d %s\n", each.seed, judge(each));
  }
}
