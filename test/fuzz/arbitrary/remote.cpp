#include "remote.hpp"

namespace {

numbers* targets[3];

} // namespace

U& remote_element(numbers& all, long k) { return all[k]; }
U& remote_a(world& w, long k) { return (*w.a)[k]; }
U& remote_b(world& w, long k) { return element(*w.b, k); }
U& remote_c(world& w, long k) { return *element_in_c({w.c->data(), k}); }

void aim(char name, numbers& all) { targets[name - 'a'] = &all; }
U& aimed(char name, long k) { return (*targets[name - 'a'])[k]; }

struct remote_table::hidden {
  table cells;
};
remote_table::remote_table(numbers& all) : hidden_(std::make_unique<hidden>(table{&all})) {}
remote_table::~remote_table() = default;
U& remote_table::operator[](long k) const { return hidden_->cells(k); }

U next_remote_ticket() { return ++tickets; }
