#include "ir/memory.hpp"
#include "simplify/passes.hpp"

#include <algorithm>

namespace pcc::simplify {

using namespace ir;

// std::atomic_ref is sequentially consistent by default, which few kernels need and which costs a GPU dearly. A fence
// matters only if one work-item learns something from an atomic value, and then reads or overwrites what another has
// written.
void relax_atomics(region& r) {
  std::set<expr, expr_order> learnt;
  walk(r.body, [&](stmt& s) {
    auto* update = s.as<atomic_update>();
    if (!update || !update->result) return;
    if (mentions(r.body, update->result)) learnt.insert(load(type::u8, update->target, update->offset));
    else update->result = nullptr;
  });
  const std::vector<touch> touches = touches_of(r.body);
  const auto is_published = [&](const touch& read) {
    return !read.writes && read.array->space != space::thread &&
           std::ranges::any_of(touches, [&](const touch& t) { return t.writes && t.array == read.array; });
  };
  const auto is_other_write = [&](const touch& t) {
    return t.writes && t.array->space != space::thread && !learnt.contains(load(type::u8, t.array, t.offset));
  };
  const auto is_one_of_several = [&](const touch& write) {
    return write.array->space != space::thread &&
           std::ranges::count_if(touches, [&](const touch& t) { return t.writes && t.array == write.array; }) > 1;
  };
  const bool overwrites =
      std::ranges::any_of(touches, is_other_write) && std::ranges::any_of(touches, is_one_of_several);
  if (learnt.size() > 1 || (!learnt.empty() && (overwrites || std::ranges::any_of(touches, is_published)))) return;
  replace_statements(r.body, [](stmt& s, block& out) {
    if (const auto* wait = s.as<barrier>(); !wait || wait->role != barrier::role::fence) out.push_back(std::move(s));
  });
}

} // namespace pcc::simplify
