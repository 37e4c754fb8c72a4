#include "schedule/loops/private_arrays.hpp"

namespace pcc::schedule {
namespace {

constexpr std::int64_t alignment = 64;

/// The size of the elements of `a`, if every access is to one whole element.
std::optional<int> element_size(const array* a, const std::vector<ir::touch>& touches) {
  std::optional<int> size;
  for (const ir::touch& t : touches) {
    if (t.array != a) continue;
    if (size.value_or(size_of(t.type)) != size_of(t.type) || !exact_quotient(t.offset, size_of(t.type))) return {};
    size = size_of(t.type);
  }
  return size;
}

} // namespace

expr move_to_scratch(const context& c, block& body, std::int64_t most_bytes, const expr& worker, const expr& workers) {
  array_set all = touched_in(body);
  std::erase_if(all, [](const array* a) { return a->space != ir::space::thread; });
  // One whose address goes to a call must stay where it is.
  visit(body, [&](const expr& e) {
    if (e->op == op::address) all.erase(e->array);
  });
  std::vector<array*> arrays(all.begin(), all.end());
  std::ranges::stable_sort(arrays, {}, &array::bytes);

  const std::vector<ir::touch> touches = touches_of(body);
  std::int64_t kept = 0;
  expr moved = integer(0);
  for (const array* a : arrays) {
    kept += a->bytes;
    if (kept <= most_bytes) continue;
    const expr bytes = a->run_time_bytes ? use(a->run_time_bytes) : divide_up(integer(a->bytes), alignment) * alignment;
    auto size = workers ? element_size(a, touches) : std::nullopt;
    // The objects in a stack or an arena have members of all sizes, none of which crosses from one word to the next.
    const bool by_words =
        workers && !size && a->run_time_bytes &&
        std::ranges::none_of(touches, [&](const ir::touch& t) { return t.array == a && t.unaligned; });
    if (by_words) size = 8;
    variable* start = c.new_variable(a->name + "_start", type::i64);
    // It is no index, since its products may not fit in 32 bits.
    variable* spacing = c.new_variable(a->name + "_spacing", type::i64);
    redirect(body, a, c.scratch, [&](const expr& offset) {
      if (!by_words) return use(start) + (size ? offset * use(spacing) : offset);
      return use(start) + binary(op::bit_and, offset, integer(-8)) * use(spacing) +
             binary(op::bit_and, offset, integer(7));
    });
    // After the statements that define `worker`.
    const auto place = std::ranges::find_if(body, [](const stmt& s) { return !s.as<ir::assign>(); });
    const auto next = size ? body.insert(place, set(spacing, workers)) : place;
    body.insert(next, set(start, (workers ? workers : built_in(intrinsic::groups_x)) * moved +
                                     worker * (size ? integer(*size) : bytes)));
    moved = moved + bytes;
  }
  return moved;
}

} // namespace pcc::schedule
