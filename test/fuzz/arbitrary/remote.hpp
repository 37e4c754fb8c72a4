// Ways to the world's data that lead through other files, which the link step must follow.
#pragma once

#include "world.hpp"

U& remote_element(numbers& all, long k);
U& remote_a(world& w, long k);
U& remote_b(world& w, long k);
U& remote_c(world& w, long k);

/// The other file keeps these pointers in a static array.
void aim(char name, numbers& all);
U& aimed(char name, long k);

class remote_table {
public:
  explicit remote_table(numbers& all);
  ~remote_table();
  U& operator[](long k) const;

private:
  struct hidden;
  std::unique_ptr<hidden> hidden_;
};

struct remote_place {
  U* start;
  long offset;
};
extern "C" U* element_in_c(remote_place place);

/// It counts in `tickets`, which each file has a declaration of.
U next_remote_ticket();
