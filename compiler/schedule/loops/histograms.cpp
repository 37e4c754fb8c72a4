#include "schedule/loops/histograms.hpp"

#include "ir/updates.hpp"

namespace pcc::schedule {
namespace {

constexpr std::int64_t local_bytes = 16 << 10, thread_bytes = 16 << 20;
/// A thread starts with so many bins. It clears more only once that costs no more than the misses that it has had.
constexpr std::int64_t first_bins = 1024, bins_for_a_miss = 16;

/// One update for each array that is touched by nothing but updates of that kind.
std::vector<ir::atomic_update> histograms_of(const block& body) {
  std::map<array*, ir::atomic_update, ir::by_id> kinds;
  array_set mixed;
  walk(body, [&](const stmt& s) {
    const auto* u = s.as<ir::atomic_update>();
    if (!u) return;
    const ir::atomic_update& first = kinds.emplace(u->target, *u).first->second;
    if (first.operation != u->operation || first.value->type != u->value->type ||
        !exact_quotient(u->offset, size_of(u->value->type)))
      mixed.insert(u->target);
  });
  for (const ir::touch& t : touches_of(body))
    if (!t.atomic) mixed.insert(t.array);
  std::vector<ir::atomic_update> all;
  for (const auto& [a, update] : kinds)
    if (a->space == ir::space::global && !mixed.contains(a)) all.push_back(update);
  return all;
}

} // namespace

std::optional<nest> with_private_bins(context& c, const nest& n, ir::space where, int group_size) {
  const std::vector<ir::atomic_update> histograms = histograms_of(n.body);
  if (histograms.empty() || histograms.size() > 16) return std::nullopt;
  const bool shared = where == ir::space::local;
  nest result = n;
  variable* bin = c.new_index("bin");
  const auto for_bins = [&](const expr& count, block body) {
    if (!shared) return repeat(bin, count, std::move(body));
    return range(bin, built_in(intrinsic::local_id), count, integer(group_size), std::move(body));
  };
  for (const ir::atomic_update& kind : histograms) {
    // Private bins are whole words, so that the hardware can update them.
    const type own = kind.value->type, t = widened(own);
    const std::int64_t count = (shared ? local_bytes : thread_bytes) / std::ssize(histograms) / size_of(t);
    array* bins = c.new_array(kind.target->name + "_bins", where, t, count);
    const expr identity = convert(t, identity_of(kind.operation, own)), total = element(t, bins, use(bin));
    const stmt clear = set_element(bins, use(bin), identity);
    variable *cleared = c.new_variable("cleared", type::i64), *misses = c.new_variable("misses", type::i64);
    const expr used = shared ? integer(count) : use(cleared);
    const expr more = minimum(use(cleared) * 2, integer(count));
    const block after_miss = sequence(set(misses, use(misses) + 1),
                                      when(less(use(cleared), use(misses) * bins_for_a_miss),
                                           {range(bin, use(cleared), more, nullptr, {clear}), set(cleared, more)}));
    replace_statements(result.body, [&](stmt& s, block& out) {
      const auto* u = s.as<ir::atomic_update>();
      if (!u || u->target != kind.target) {
        out.push_back(std::move(s));
        return;
      }
      variable *index = c.new_variable("bin", type::i64), *value = c.new_variable("value", own);
      const expr operand = convert(t, use(value));
      const stmt near =
          shared ? stmt{ir::atomic_update{bins, use(index) * size_of(t), u->operation, operand}}
                 : set_element(bins, use(index), operate(u->operation, element(t, bins, use(index)), operand));
      const stmt far{ir::atomic_update{u->target, use(index) * size_of(own), u->operation, use(value), u->keeps_nan}};
      const expr place = convert(type::u64, use(index));
      append(out,
             sequence(stmt{ir::assign{index, exact_quotient(u->offset, size_of(own))}, s.where}, set(value, u->value),
                      when(less(place, convert(type::u64, used)), {near},
                           sequence(far, when(shared ? ir::boolean(false) : less(place, integer(count, type::u64)),
                                              after_miss)))));
    });
    // A bin that was never updated may lie outside the array.
    const stmt pass_on{
        ir::atomic_update{kind.target, use(bin) * size_of(own), kind.operation, convert(own, total), kind.keeps_nan}};
    if (!shared) append(result.before, {set(cleared, integer(first_bins)), set(misses, integer(0))});
    result.before.push_back(for_bins(used, {clear}));
    result.after.push_back(
        for_bins(used, when(not_equal(bits_of(total, unsigned_of(t)), bits_of(identity, unsigned_of(t))), {pass_on})));
  }
  if (shared) {
    result.before.push_back({ir::barrier{}});
    result.after.insert(result.after.begin(), {ir::barrier{}});
  }
  return result;
}

} // namespace pcc::schedule
