#pragma once
#include <string>
#include <vector>

struct record {
  std::string name;
  int length = 0;
};

std::string label(int number);
void measure(record& each);
void measure_first(std::vector<record>& all, int by);
int next_id();
inline int& ticket() {
  static int count = 0;
  return count;
}
int take_ticket();
