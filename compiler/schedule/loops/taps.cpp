#include "schedule/loops/taps.hpp"

#include "ir/polynomial.hpp"

namespace pcc::schedule {
namespace {

constexpr int most_taps = 7, most_unrolled_size = 200;

/// Whether an iteration of the loop moves some load just as a step along an axis does.
bool steps_like_an_axis(const nest& n, const ir::counted_loop& loop) {
  return std::ranges::any_of(touches_of(loop.body), [&](const ir::touch& t) {
    const ir::polynomial offset = ir::polynomial::of(t.offset);
    const auto own = offset.stride_of(loop.index);
    return own && own->constant() != 0 && std::ranges::any_of(n.axes, [&](const axis& a) {
             const auto along = offset.stride_of(a.index);
             return along && (*along == *own || (*along + *own).constant() == 0);
           });
  });
}

} // namespace

bool unroll_taps(nest& n) {
  if (writes_thread_arrays(n.body)) return false;
  bool has_taps = false;
  block body = n.body;
  replace_statements(body, [&](stmt& s, block& out) {
    const auto* loop = s.as<ir::counted_loop>();
    const std::int64_t count = loop ? constant_of(loop->count).value_or(INT64_MAX) : INT64_MAX;
    if (count > most_taps || has_loop(loop->body) || escapes(loop->body) ||
        count * operations_in(loop->body) > most_unrolled_size || !steps_like_an_axis(n, *loop))
      return out.push_back(std::move(s));
    has_taps = true;
    for (std::int64_t k = 0; k < count; ++k) append(out, substitute(loop->body, loop->index, integer(k)));
  });
  if (!has_taps || operations_in(body) > most_unrolled_size) return false;
  n.body = std::move(body);
  return true;
}

} // namespace pcc::schedule
