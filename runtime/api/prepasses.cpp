#include "api/prepasses.hpp"

#include "api/loaded_loop.hpp"
#include "memory/host_access.hpp"
#include "memory/mappings.hpp"
#include "memory/registry.hpp"
#include "support/messages.hpp"

#include <cstring>
#include <new>

namespace pcc::runtime {
namespace {

using shared_slot = table::prepass::slot;

constinit thread_local pcc_i64 iterations_done = 0;

/// Makes room for more bytes in a std::vector of elements that may be copied as bytes, as that many push_backs would.
/// Returns the bytes that are free afterwards, or -1 if there is no memory.
pcc_i64 grow_vector(pcc_i64 address, pcc_i64 element, pcc_i64 alignment, pcc_i64 more) {
  struct {
    pcc_i64 start, end, limit;
  } vector{};
  pcc_read(&vector, pointer_to(address), sizeof vector, 0);
  const pcc_i64 size = vector.end - vector.start;
  pcc_i64 capacity = vector.limit - vector.start;
  if (more <= capacity - size) return capacity - size;
  if (more > PCC_NO_LIMIT / 4) return -1;
  while (capacity < size + more) capacity = std::max(2 * capacity, element);
  const bool is_over_aligned = alignment > pcc_i64{__STDCPP_DEFAULT_NEW_ALIGNMENT__};
  const std::align_val_t aligned{static_cast<std::size_t>(alignment)};
  void* fresh =
      is_over_aligned ? ::operator new(capacity, aligned, std::nothrow) : ::operator new(capacity, std::nothrow);
  if (fresh == nullptr) return -1;
  void* old = pointer_to(vector.start);
  if (size > 0) {
    acquire_bytes_on_host(range_at(old, size), PCC_READS);
    std::memcpy(fresh, old, size);
  }
  if (is_over_aligned) ::operator delete(old, aligned);
  else ::operator delete(old);
  vector = {address_of(fresh), address_of(fresh) + size, address_of(fresh) + capacity};
  pcc_write(pointer_to(address), &vector, sizeof vector);
  return capacity - size;
}

/// The kernel itself tests the offsets that are not strided.
bool can_read(const pcc_array& array, const pcc_access& access) {
  if ((access.flags & PCC_STRIDED) == 0 || access.low >= access.high) return true;
  if (array.extent >= 0) return access.low >= 0 && access.high <= array.extent;
  if (access.low < -PCC_NO_LIMIT || access.high > PCC_NO_LIMIT) return false;
  const range bytes = range{access.low, access.high}.shifted(address_of(array.base));
  const std::shared_ptr<storage> data = find_storage(bytes);
  return data ? data->bytes().contains(bytes) : !has_hole(bytes);
}

void warn_of_rest(const pcc_kernel& kernel, pcc_i64 first, const std::string& reason) {
  if (is_first_warning(topic::in_order, kernel.id))
    warn(concat(location(kernel), "this loop runs in order on the host after ", first, " iterations: ", reason));
}

} // namespace

prepasses::prepasses(pcc_loop& last) : last_(last), slots_(load(last).table.prepass.slot_count) {
  slots_[shared_slot::limit] = slots_[shared_slot::exit] = INT64_MAX;
}

bool prepasses::run() {
  const bool resumes = load(last_).table.prepass.resumes;
  const bool has_run = run_from(last_);
  iterations_done = has_run ? slots_[shared_slot::limit] : 0;
  if (!has_run || resumes) await_jobs_on_exposed_memory();
  return has_run && !resumes;
}

bool prepasses::run_from(pcc_loop& loop) {
  if (loop.prepass != nullptr && !run_from(*loop.prepass)) return false;
  return load(loop).table.prepass.finds_exit ? find_exit(loop) : launch(loop);
}

/// The chunks grow, so that neither the launches nor the iterations after the exit cost much more than those before it.
bool prepasses::find_exit(pcc_loop& search) {
  constexpr double first_operations = 1 << 17;
  constexpr pcc_i64 grain = 256, long_chunk = 1 << 24;
  double operations = 1;
  const pcc_i64 total = describe(search, [&](const pcc_call& call) { operations = std::max(call.operations, 1.0); });
  const auto shortest = static_cast<pcc_i64>(std::min(first_operations * double(total) / operations, first_operations));
  pcc_i64& done = slots_[shared_slot::first];
  for (bool is_over = false; !is_over && done < total;) {
    const pcc_i64 grown = std::max(shortest, std::min(3 * done, std::max(long_chunk, done / 2)));
    const pcc_i64 wanted = std::min(total - done, (grown / grain + 1) * grain),
                  size = readable_iterations(search, wanted);
    slots_[shared_slot::limit] = done + size;
    if (size > 0 && !launch(search)) return false;
    const pcc_i64 exit = slots_[shared_slot::exit];
    is_over = exit != INT64_MAX || size < wanted;
    done = std::min(done + size, exit / 2);
    if (exit != INT64_MAX && exit % 2 != 0)
      warn_of_rest(load(search).kernel, done, "an inner loop took too long to be sure that it ends");
  }
  // The serial loop would have ended before a read that it is sure to make, but it may skip others.
  if (slots_[shared_slot::exit] == INT64_MAX && total - done > shortest) {
    slots_[shared_slot::limit] = done + 1;
    describe(search, [&](const pcc_call& call) {
      for (const pcc_access& each : std::span(call.accesses, call.access_count))
        if ((each.flags & PCC_GUARDED) != 0 && !can_read(call.arrays[each.array], each))
          warn_of_rest(*call.kernel, done,
                       concat("the search for its end might read outside '", call.arrays[each.array].name, "'"));
    });
  }
  slots_[shared_slot::limit] = done;
  return true;
}

/// The loop's condition may allow more iterations than its arrays have elements, since it counts on the exit.
pcc_i64 prepasses::readable_iterations(pcc_loop& search, pcc_i64 wanted) {
  const auto is_readable = [&](pcc_i64 size) {
    bool is_inside = true;
    slots_[shared_slot::limit] = slots_[shared_slot::first] + size;
    describe(search, [&](const pcc_call& call) {
      is_inside = std::ranges::all_of(std::span(call.accesses, call.access_count),
                                      [&](const pcc_access& each) { return can_read(call.arrays[each.array], each); });
    });
    return is_inside;
  };
  pcc_i64 least = 0, most = wanted;
  for (pcc_i64 tried = wanted; least < most; tried = most - ((most - least) / 2)) {
    if (is_readable(tried)) least = tried;
    else most = tried - 1;
  }
  return least;
}

pcc_i64 prepasses::serve(bytecode::service wanted, std::span<const pcc_i64> x) {
  using enum bytecode::service;
  if (wanted == prepass_slots) return address_of(slots_.data());
  if (wanted == iteration_limit) return slots_[shared_slot::limit];
  if (wanted == grow_vector) return runtime::grow_vector(x[0], x[1], x[2], x[3]);
  auto& record = arrays_[x[0]];
  if (!record) record.reset(pcc_open_record(x[1]));
  return address_of(record.get());
}

} // namespace pcc::runtime

pcc_i64 pcc_iterations_done() { return pcc::runtime::iterations_done; }
