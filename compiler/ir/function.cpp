#include "ir/function.hpp"

#include <set>

namespace pcc::ir {
namespace {

void add_callees(const block& body, std::set<const function*>& seen, std::vector<const function*>& all) {
  walk(body, [&](const stmt& s) {
    const auto* invocation = s.as<function_call>();
    if (!invocation || !seen.insert(invocation->callee.get()).second) return;
    add_callees(invocation->callee->body, seen, all);
    all.push_back(invocation->callee.get());
  });
}

} // namespace

std::vector<const function*> functions_called(const block& body) {
  std::set<const function*> seen;
  std::vector<const function*> all;
  add_callees(body, seen, all);
  return all;
}

} // namespace pcc::ir
