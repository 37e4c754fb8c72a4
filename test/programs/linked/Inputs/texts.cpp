#include "texts.hpp"

static std::string prefix = "item ";

std::string label(int number) { return prefix + std::to_string(number); }
void measure(record& each) { each.length = static_cast<int>(each.name.size()); }
void measure_first(std::vector<record>& all, int by) { all[0].length = (all[0].length * 3 + by) % 1009; }
int next_id() {
  static int last = 0;
  return ++last;
}
int take_ticket() { return ticket() = (ticket() * 5 + 1) % 4093; }
