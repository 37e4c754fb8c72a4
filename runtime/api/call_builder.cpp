#include "api/call_builder.hpp"

#include "inspect/measure.hpp"
#include "inspect/overlap.hpp"
#include "memory/registry.hpp"
#include "support/ranges.hpp"

#include <algorithm>
#include <bit>

namespace pcc::runtime {
namespace {

void unbound(pcc_access& access) {
  access.flags = (access.flags & ~(PCC_STRIDED | PCC_DENSE | PCC_GUARDED)) | PCC_UNBOUNDED;
}

/// Whether several work-items are sure to reach one element, or may reach the `only` one.
bool is_shared(const pcc_access& access, int collapsed_loops, bool only) {
  const bool repeats =
      std::any_of(access.dimensions, access.dimensions + std::min(collapsed_loops, access.rank),
                  [](const pcc_dimension& each) { return each.stride == 0 && each.first < each.last; });
  return repeats && access.low < access.high && (only || (access.flags & PCC_DENSE) != 0);
}

} // namespace

call_builder::call_builder(const table::loop& from, const pcc_kernel& kernel, const pcc_slot* registers)
    : table_(from), registers_(registers), slots_(from.scalars.size() + from.starts.size()),
      arrays_(from.arrays.size()), accesses_(from.accesses.size()), uniforms_(from.uniforms.size()),
      pairs_(from.pairs.size()) {
  // Member by member, since compilers clear a struct of this size with a slow instruction.
  call.kernel = &kernel;
  call.independent_loops = kernel.collapsed_loops;
  call.obstacle = nullptr;
  call.operations = std::bit_cast<double>(registers[from.operations]);
  call.grid = {};
  add_arguments();
  add_accesses();
  add_dependences();
  for (const table::grid& each : from.grid) add_grid(each);
}

void call_builder::add_arguments() {
  pcc_slot* next = call.scalars = slots_.data();
  for (const table::reg each : table_.scalars) *next++ = registers_[each];
  call.results = next;
  for (const table::reg each : table_.starts) *next++ = registers_[each];

  int arrays = 0, uniforms = 0;
  for (const table::array& each : table_.arrays)
    arrays_[arrays++] = {each.name.c_str(), pointer_to(integer(each.base)), integer(each.extent), each.element,
                         static_cast<int>(integer(each.flags))};
  for (const table::uniform& each : table_.uniforms)
    uniforms_[uniforms++] = {each.name.c_str(), pointer_to(integer(each.address)), each.size, each.written ? 1 : 0};
  call.arrays = arrays_.data();
  call.array_count = arrays;
  call.uniforms = uniforms_.data();
  call.uniform_count = uniforms;
}

void call_builder::measure(const table::shape& shape, pcc_access& out) const {
  out.flags = shape.flags;
  out.rank = static_cast<int>(shape.dimensions.size());
  out.offset = integer(shape.offset);
  out.width = shape.width;
  out.low = out.high = 0;
  for (int d = 0; const auto& [stride, count] : shape.dimensions)
    out.dimensions[d++] = {integer(stride), 0, integer(count) - 1};
  if ((shape.flags & PCC_UNBOUNDED) != 0) return;
  if (shape.constraints.empty()) return measure_box(out);

  inline_buffer<pcc_constraint, 8> constraints(shape.constraints.size());
  for (int k = 0; const auto& [excludes_zero, constant, factors] : shape.constraints) {
    pcc_constraint& made = constraints[k++] = {excludes_zero ? 1 : 0, integer(constant)};
    std::ranges::transform(factors, made.factors, [&](table::reg factor) { return integer(factor); });
  }
  measure_within(out, {constraints.data(), shape.constraints.size()});
}

/// An unsigned 32-bit index that wraps to a little below zero is past the end of any shorter array, so a guard on data
/// must keep it from doing that.
bool call_builder::fails(const table::assumption& assumed, bool counts_on_guards) const {
  pcc_access range;
  measure(assumed.value, range);
  if (range.low >= range.high) return false;
  // An end at the limit stands for any value beyond it.
  if (range.high - 1 > assumed.most || range.high > PCC_NO_LIMIT || range.low <= -PCC_NO_LIMIT) return true;
  if (range.low >= assumed.least) return false;
  const auto is_shorter = [&](const pcc_array& array) {
    const auto block = array.extent < 0 ? allocation_around(address_of(array.base)) : nullptr;
    return (block ? block->bytes().size() : array.extent) / array.element <= assumed.most + range.low;
  };
  return !counts_on_guards || (range.flags & PCC_GUARDED) == 0 || assumed.most != UINT32_MAX || range.low < INT32_MIN ||
         !std::all_of(call.arrays, call.arrays + call.array_count, is_shorter);
}

void call_builder::add_accesses() {
  int count = 0;
  for (const table::access& each : table_.accesses) {
    pcc_access& made = accesses_[count++];
    made.array = each.array;
    made.line = each.line;
    measure(each.shape, made);
    for (const table::shape& one : each.cases) {
      pcc_access part{};
      measure(one, part);
      widen_to_hold(made, part);
    }
    for (const table::assumption& assumed : each.assumptions)
      if (fails(assumed, false)) unbound(made);
  }
  call.accesses = accesses_.data();
  call.access_count = count;
}

void call_builder::add_dependences() {
  for (const table::assumption& assumed : table_.assumptions) {
    if (!fails(assumed, true)) continue;
    // An index wraps around, so the offsets are wrong. The loop runs in order, and may go anywhere.
    limit_independence(call, 0, assumed.obstacle.c_str());
    for (pcc_access& each : std::span(call.accesses, call.access_count)) {
      unbound(each);
      each.flags &= ~PCC_INSPECTABLE;
    }
  }
  for (const table::limit& each : table_.limits)
    if (integer(each.condition) != 0) limit_independence(call, each.independent_loops, each.obstacle.c_str());
  int count = 0;
  for (const table::pair& each : table_.pairs)
    if (integer(each.condition) != 0) pairs_[count++] = {each.first, each.second};
  call.pairs = pairs_.data();
  call.pair_count = count;
}

void call_builder::add_grid(const table::grid& facts) {
  pcc_grid& callers = *std::bit_cast<pcc_grid*>(registers_[0]);
  callers.repeats = integer(facts.repeats);
  pcc_grid& grid = call.grid = callers;
  grid.flags |= facts.flags;
  // Each starts at a multiple of 16 bytes. A negative size leaves a negative sum.
  for (const table::reg size : facts.local_array_bytes)
    grid.local_bytes = std::min(integer(size), grid.local_bytes) < 0
                           ? -1
                           : grid.local_bytes + ((std::min(integer(size), 1LL << 56) + 15) / 16 * 16);
  for (const auto& [access, has_one_element, obstacle] : facts.plain_updates)
    if (is_shared(call.accesses[access], call.kernel->collapsed_loops, has_one_element))
      limit_independence(call, 0, obstacle.c_str());
}

} // namespace pcc::runtime
