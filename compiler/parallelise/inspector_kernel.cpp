#include "parallelise/inspector_kernel.hpp"

#include <algorithm>
#include <pcc/abi.h>

namespace pcc::parallelise {
namespace {

using namespace ir;

class inspector_builder {
public:
  inspector_builder(const region& r, const kernel& loop, const std::vector<analysis::access>& accesses)
      : region_(r), names_(*r.symbols), accesses_(accesses) {
    kernel& k = made_.kernel = {r.symbols, loop.name + "_inspector", loop.where, loop.strict_fp};
    k.only_inspects = true;
    k.scalars = {loop.scalars[0], loop.scalars[1], names_.new_variable("wanted", type::u64)};
    k.arrays = loop.arrays;
    k.loop = {.index = loop.loop.index, .count = loop.loop.count, .bound = loop.loop.bound};
  }

  /// `slice` notes offsets in array number `place`.
  void add(std::size_t place, block slice) {
    const std::size_t entry =
        std::ranges::find(made_.targets, place, &inspector_kernel::target::array) - made_.targets.begin();
    if (entry == made_.targets.size()) add_target(place);
    kernel& k = made_.kernel;
    variable *least = k.accumulators[2 * entry].value, *most = k.accumulators[2 * entry + 1].value;
    replace_statements(slice, [&](stmt& s, block& out) {
      const auto* a = s.as<assign>();
      if (!a || a->value->callee != intrinsic::note) return out.push_back(std::move(s));
      out.push_back({assign{least, minimum(use(least), a->value->operands[1])}, s.where});
      out.push_back({assign{most, maximum(use(most), a->value->operands[2])}, s.where});
    });
    visit(slice, [&](const expr& e) {
      if (e->variable && region_.find_host(e->variable) && std::ranges::count(k.scalars, e->variable) == 0)
        k.scalars.push_back(e->variable);
      for (std::size_t read = 0; e->array && read < accesses_.size(); ++read)
        if (const analysis::access& a = accesses_[read];
            !a.writes && a.array == e->array && a.where.site == e->where.site)
          made_.targets[entry].sources.insert(read);
    });
    const expr bit = binary(op::bit_and, use(k.scalars[2]), integer(std::int64_t{1} << place, type::u64));
    k.loop.body.push_back({branch{not_equal(bit, zero(type::u64)), std::move(slice)}, k.where});
  }

  std::optional<inspector_kernel> finish() && {
    if (std::ranges::all_of(made_.targets, [](const auto& each) { return each.sources.empty(); })) return std::nullopt;
    return std::move(made_);
  }

private:
  void add_target(std::size_t place) {
    made_.targets.push_back({place});
    kernel& k = made_.kernel;
    for (const op end : {op::minimum, op::maximum}) {
      const std::string name = k.arrays[place]->name + (end == op::minimum ? "_least" : "_most");
      variable *value = names_.new_variable(name, type::i64), *other = names_.new_variable("other_" + name, type::i64);
      k.accumulators.push_back({value, integer(end == op::minimum ? PCC_NO_LIMIT : -PCC_NO_LIMIT), other});
      k.combine.push_back({assign{value, binary(end, use(value), use(other))}, k.where});
    }
  }

  const region& region_;
  symbols& names_;
  const std::vector<analysis::access>& accesses_;
  inspector_kernel made_;
};

} // namespace

std::optional<inspector_kernel> make_inspector_kernel(const region& r, const parallel_loop& loop) {
  const std::vector<array*>& arrays = loop.kernel.arrays;
  if (loop.rows || loop.kernel.host_only || std::max(arrays.size(), loop.accesses.list.size()) >= 64)
    return std::nullopt;
  inspector_builder builder(r, loop.kernel, loop.accesses.list);
  for (const auto& [k, slice] : loop.inspectors) {
    const array* target = loop.accesses.list[k].array;
    if (!r.find_host(std::ranges::find(r.globals, target, &region::global::array)->address)->extent)
      builder.add(std::ranges::find(arrays, target) - arrays.begin(), slice);
  }
  return std::move(builder).finish();
}

} // namespace pcc::parallelise
