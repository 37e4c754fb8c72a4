#include "inspect/rows.hpp"

#include "backends/cpu/cpu.hpp"
#include "inspect/host_frame.hpp"
#include "inspect/inspection.hpp"
#include "inspect/overlap.hpp"
#include "inspect/touches.hpp"
#include "memory/host_access.hpp"
#include "memory/jobs.hpp"
#include "memory/registry.hpp"

namespace pcc::runtime {
namespace {

std::span<const pcc_access> own_accesses(const pcc_call& call) {
  return {call.accesses, std::size_t(call.access_count - 2)};
}

bool are_rows_flagged(const pcc_call& call, int flag) { return (call.arrays[call.array_count - 2].flags & flag) != 0; }

/// Bytes that hold all of an access, as far as that shows without an inspector.
std::optional<range> bound_of(const pcc_call& call, const pcc_access& access) {
  const pcc_array& array = call.arrays[access.array];
  const std::int64_t base = address_of(array.base);
  const bool is_bounded = (access.flags & PCC_UNBOUNDED) == 0;
  const range offsets = is_bounded ? range{access.low, access.high} : range{-PCC_NO_LIMIT, PCC_NO_LIMIT};
  if (array.extent >= 0) return offsets.clipped({0, array.extent}).shifted(base);
  if (is_bounded && (access.flags & PCC_GUARDED) == 0) return offsets.shifted(base);
  if (const auto data = allocation_around(base); data && is_sure_of(*data, base))
    return offsets.shifted(base).clipped(data->bytes());
  return is_bounded ? std::optional(offsets.shifted(base)) : std::nullopt;
}

/// What it leaves out faults.
void bring_flagged_to_host(const pcc_call& call, int flag) {
  for (const pcc_access& access : own_accesses(call))
    if ((call.arrays[access.array].flags & flag) != 0)
      acquire_bytes_on_host(bound_of(call, access).value_or(range{}), PCC_READS);
  if (are_rows_flagged(call, flag)) await_jobs_on_exposed_memory();
}

std::int64_t shares_of(const pcc_call& call) {
  constexpr std::int64_t least_iterations = 2048;
  return std::clamp<std::int64_t>(std::int64_t(call.scalars[1]) / least_iterations, 1, cpu::threads());
}

reached_rows gather_rows(const rows_call& loop) {
  const pcc_call& call = loop.call;
  bring_flagged_to_host(call, PCC_ARRAY_GATHERING);
  host_frame arguments;
  const pcc_frame frame = arguments.of(call);
  // Before it follows a pointer that it has read from a row, `gather` must know of all writes.
  std::vector<pcc_touches> parts(are_rows_flagged(call, PCC_ARRAY_GATHERING) ? 1 : shares_of(call));
  cpu::for_each(std::ssize(parts), [&](std::int64_t part) {
    const auto first_of = [&](std::int64_t k) { return std::int64_t(call.scalars[1]) * k / std::ssize(parts); };
    loop.gather(&frame, first_of(part), first_of(part + 1), &parts[part]);
  });
  pcc_touches& touches = parts.front();
  for (const pcc_touches& each : std::span(parts).subspan(1)) touches.absorb(each);
  touches.sort();
  if (pcc_moves_addresses(&touches) != 0) return {.obstacle = "it changes a row from which it reads indices"};
  const bool meet = loop.tests_iterations && iterations_meet(touches.list);
  return {union_of(touches.list, PCC_UPDATES), union_of(touches.list, PCC_WRITES),
          meet ? "two iterations reach the same element through the pointers that they load" : nullptr};
}

} // namespace

// A witness that is made before the launch sees the loop's own writes too.
std::shared_ptr<const reached_rows> find_rows(const rows_call& loop, bool optional) {
  auto& known = immortal<memo<reached_rows, 256>>();
  question asked = loop.asked();
  asked.push_back(loop.tests_iterations ? 1 : 0);
  if (auto kept = known.recall(asked)) return kept;
  const bool keeps = known.is_time_to_keep(asked);
  if (optional && (!keeps || sample_rows(loop).is_scattered)) return nullptr;
  const auto found = std::make_shared<const reached_rows>(gather_rows(loop));
  if (witness sources = witness_for(loop.call.operations);
      keeps && found->obstacle == nullptr && watch_sources(loop.call, *found, sources))
    known.keep(asked, found, std::move(sources));
  return found;
}

rows_sample sample_rows(const rows_call& loop) {
  constexpr std::int64_t most_iterations = 16, long_row = 1024;
  const auto all = std::int64_t(loop.call.scalars[1]), count = std::min(all, most_iterations);
  bring_flagged_to_host(loop.call, PCC_ARRAY_GATHERING);
  host_frame arguments;
  const pcc_frame frame = arguments.of(loop.call);
  pcc_touches touches;
  loop.gather(&frame, 0, count, &touches);
  touches.sort();
  const std::int64_t bytes = union_of(touches.list, PCC_UPDATES).bytes(), parts = std::ssize(touches.list);
  return {double(bytes) * double(all) / double(count), 2 * parts > count && bytes < parts * long_row};
}

bool watch_sources(const pcc_call& call, const reached_rows& rows, witness& sources) {
  for (const pcc_access& access : own_accesses(call)) {
    if ((call.arrays[access.array].flags & PCC_ARRAY_GATHERING) == 0) continue;
    if (const std::optional<range> bytes = bound_of(call, access); !bytes || !sources.add(*bytes)) return false;
  }
  return !are_rows_flagged(call, PCC_ARRAY_GATHERING) || sources.add(rows.all);
}

bool meets_other_data(pcc_call& call, const reached_rows& rows) {
  const auto meets = [&](range bytes, bool writes) { return (writes ? rows.all : rows.written).overlaps(bytes); };
  std::optional<inspection> inspected;
  for (const pcc_access& access : own_accesses(call)) {
    const bool writes = (access.flags & PCC_WRITES) != 0;
    if (!meets(bound_of(call, access).value_or(range{0, PCC_NO_LIMIT}), writes)) continue;
    if ((access.flags & PCC_INSPECTABLE) == 0 || call.kernel->inspect == nullptr) return true;
    if (!inspected && !admit_inspection(call, PCC_ARRAY_STEERS)) return true;
    if (!inspected) bring_flagged_to_host(call, PCC_ARRAY_INSPECTED), inspected.emplace(call, shares_of(call));
    const range offsets = inspected->offsets(int(&access - call.accesses), 0, std::int64_t(call.scalars[1]));
    if (!offsets.empty() && meets(offsets.shifted(address_of(call.arrays[access.array].base)), writes)) return true;
  }
  return std::any_of(call.uniforms, call.uniforms + call.uniform_count, [&](const pcc_uniform& uniform) {
    return meets(range_at(uniform.address, uniform.size), uniform.written != 0);
  });
}

std::optional<range_set> bound_of_accesses(const pcc_call& call, int flag) {
  range_set all;
  for (const pcc_access& access : std::span(call.accesses, call.access_count)) {
    if ((access.flags & flag) == 0) continue;
    const std::optional<range> bytes = bound_of(call, access);
    if (!bytes) return std::nullopt;
    all |= *bytes;
  }
  return all;
}

void acquire_rows_on_host(const range_set& rows, int flags) {
  for_each_storage(rows.hull(), [&](const std::shared_ptr<storage>& data, range inside) {
    if (data->is_at_home() && !has_had_jobs()) return;
    for (const range& each : rows& inside) acquire_bytes_on_host(each, flags);
  });
}

} // namespace pcc::runtime
