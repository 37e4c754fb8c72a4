#include "execute/device_run.hpp"

#include "device/thread_state.hpp"
#include "execute/grid.hpp"
#include "execute/kernel_record.hpp"
#include "support/messages.hpp"

namespace pcc::runtime {
namespace {

constexpr std::int64_t modest_scratch_bytes = 512 << 20;

void check_limits(const pcc_step& step, const entry_point& entry, const driver& backend) {
  if (const int size = step.local[0] * step.local[1] * step.local[2]; size > entry.max_group_size)
    throw error(concat("its work-groups have ", size, " work-items, and the limit is ", entry.max_group_size));
  for (int d = 0; d < 3; ++d)
    if (step.groups[d] > backend.most_groups[d])
      throw error(concat("it has ", step.groups[d], " work-groups in dimension ", d, ", and the limit is ",
                         backend.most_groups[d]));
}

} // namespace

device_run::~device_run() {
  space_.reserved.release();
  space_.plain.discard();
  space_.reserved.end();
}

void device_run::plan() {
  try {
    choose_plan();
  } catch (const error&) {
    if (!gives_up_trial()) throw;
    choose_plan();
  }
  is_planned_ = true;
}

bool device_run::start(bool insist) {
  if (!is_planned_) plan();
  try {
    if (try_to_start(insist)) return true;
    if (plan_.scratch_bytes <= modest_scratch_bytes || std::exchange(is_short_of_memory_, true)) return false;
  } catch (const error&) {
    if (!gives_up_trial()) throw;
  }
  space_.reserved.end();
  plan();
  return try_to_start(insist);
}

/// A schedule that fails while it is only being tried has lost. The loop can then run as it did before.
bool device_run::gives_up_trial() {
  if (chosen_.timed == nullptr || chosen_.option == 0 || has_effects_) return false;
  target_.tuning.reject(chosen_);
  return true;
}

bool device_run::try_to_start(bool insist) {
  if (!take_working_memory(insist)) return false;
  find_owners();
  if (!space_.reserved.acquire(target_, space_.regions, insist)) return false;
  launch();
  space_.reserved.release();
  return true;
}

pcc_target device_run::describe_target() const {
  const pcc::device& properties = target_.backend->properties;
  if ((work_.kernel().flags & PCC_USES_DOUBLE) != 0 && !properties.has_double)
    throw error("it uses double, which the device lacks");
  if (work_.call.grid.flags != 0) check_grid_limits(work_.call.grid, properties);
  pcc_target target = work_.target();
  target.language = target_.backend->language;
  target.is_gpu = properties.is_gpu ? 1 : 0;
  target.has_matrix_units = target_.backend->has_matrix_units ? 1 : 0;
  target.compute_units = properties.compute_units;
  target.max_group_size = properties.max_group_size;
  target.local_memory = static_cast<pcc_i64>(properties.local_memory);
  // Iterations with large arrays of their own need much to fill a GPU.
  const std::int64_t ample = properties.is_gpu && !is_short_of_memory_ ? target_.memory.capacity() / 4 : 0;
  target.scratch_bytes = std::min(std::max(ample, modest_scratch_bytes), target_.backend->largest_allocation);
  return target;
}

built_variant& device_run::first_variant() {
  make_plan(work_.kernel(), space_.frame.of(work_.call), describe_target(), 0, plan_);
  if (plan_.variant == PCC_NO_VARIANT) throw error("it has no variant for this device");
  return target_.programs.find({work_.kernel(), plan_});
}

void device_run::choose_plan() {
  pcc_target target = describe_target();
  const pcc_frame frame = space_.frame.of(work_.call);

  // An entry that needs many registers takes smaller groups than the device does.
  for (int asked = 0; asked != target.max_group_size;) {
    asked = target.max_group_size;
    chosen_ = target_.tuning.choose_plan(work_.call, work_.bytes_touched(), frame, target, plan_,
                                         current_placement() == detail::automatic ? &target_.programs : nullptr);
    if (plan_.variant == PCC_NO_VARIANT) throw error("it has no variant for this device");
    built_variant& built =
        target_.tuning.choose_variant(work_.call, work_.demands_specialization, plan_, target_.programs, chosen_);
    for (int k = 0; k < plan_.step_count; ++k) {
      pcc_step& step = plan_.steps[k];
      for (int d = 1; d < 3; ++d)
        if (step.local[d] == 0) step.local[d] = 1, step.groups[d] = std::max<pcc_i64>(step.groups[d], 1);
      entries_[k] = built.entry(step.entry);
      if (step.local[0] * step.local[1] * step.local[2] > entries_[k].max_group_size)
        target.max_group_size = std::min(target.max_group_size, entries_[k].max_group_size);
    }
  }
  for (int k = 0; k < plan_.step_count; ++k) check_limits(plan_.steps[k], entries_[k], *target_.backend);
}

bool device_run::take_working_memory(bool insist) {
  const auto take = [&](std::int64_t bytes) {
    pooled taken = target_.memory.take(bytes, 0);
    while (!taken && insist && evict_idle_data(target_, {})) taken = target_.memory.take(bytes, 0);
    return taken;
  };
  scratch_ = nullptr;
  partials_ = nullptr;
  if (plan_.scratch_bytes > 0) scratch_ = take(plan_.scratch_bytes);
  if (plan_.scratch_bytes > 0 && !scratch_) return false;
  const std::int64_t bytes = plan_.partial_count * work_.kernel().result_count * std::int64_t{sizeof(pcc_slot)};
  if (bytes == 0) return true;
  partials_ = target_.backend->kernels_reach_pinned_memory ? target_.pinned.take(bytes) : take(bytes);
  return partials_ != nullptr;
}

void device_run::find_owners() {
  plain_memory& plain = space_.plain;
  const auto& arrays = work_.touched.arrays;
  for (std::size_t k = 0; k < arrays.size(); ++k)
    if (!arrays[k].owner && !arrays[k].hull.empty()) plain.cover(arrays[k].hull, address_of(work_.call.arrays[k].base));
  space_.regions = work_.touched.regions;
  for (access_region& each : space_.regions)
    if (each.owner == nullptr) each.owner = plain.find(each.where.hull());
}

void device_run::launch() {
  constexpr double long_kernel_work = 1e9;
  thread_state& thread = this_thread();
  const bool batched = thread.graph != nullptr && !partials_ && space_.plain.empty();
  if (batched)
    if (device* other = std::exchange(thread.batching_on, &target_); other != nullptr && other != &target_)
      other->queues.flush();

  reservation& reserved = space_.reserved;
  const int queue = reserved.prepare(batched, std::array{scratch_.get(), partials_.get()});
  space_.addresses.assign(work_.call.array_count, {});
  for (const access_region& each : space_.regions)
    space_.addresses[each.array] = each.owner->replica_on(target_)->at(address_of(work_.call.arrays[each.array].base));
  for (const block* extra : {scratch_.get(), partials_.get()})
    space_.addresses.push_back({extra == nullptr ? nullptr : extra->allocation->handle, 0});

  ticket last;
  try {
    last = launch_steps(queue, batched);
  } catch (...) {
    if (has_effects_) reserved.abandon();
    throw;
  }
  if (!has_effects_) return;
  reserved.commit(last, &record_of(work_.kernel()).place);
  if (chosen_.timed != nullptr) {
    target_.queues.wait(last);
    target_.tuning.record(chosen_, seconds_now() - started_);
  } else if (chosen_.work >= long_kernel_work) {
    target_.queues.mark(last);
  }
}

ticket device_run::launch_steps(int queue, bool batched) {
  const std::span touches = space_.reserved.touches();
  if (chosen_.timed != nullptr) {
    target_.queues.wait_for_all();
    started_ = seconds_now();
  }
  command work{.memory = space_.addresses,
               .scalars = {work_.call.scalars, std::size_t(work_.kernel().scalar_count)},
               .scalar_sizes = work_.kernel().scalar_sizes};
  ticket last;
  for (int k = 0; k < plan_.step_count; ++k) {
    const pcc_step& step = plan_.steps[k];
    if (step.groups[0] == 0 || step.groups[1] == 0 || step.groups[2] == 0) continue;
    work.entry = entries_[k].handle;
    std::ranges::copy(step.groups, work.groups.begin());
    std::ranges::copy(step.local, work.local.begin());
    work.local_bytes = step.local_bytes;
    last = target_.queues.launch(queue, touches, work, batched);
    has_effects_ = true;
  }
  return last;
}

void device_run::finish() {
  const int width = work_.kernel().result_count;
  const pcc_slot* partials = nullptr;
  pooled staging;
  if (partials_ && partials_->allocation->host == nullptr) {
    const std::size_t bytes = plan_.partial_count * width * sizeof(pcc_slot);
    staging = target_.pinned.take(static_cast<std::int64_t>(bytes));
    const int queue = partials_->history.write.queue;
    const std::array touches{touch{&partials_->history, false}, touch{&staging->history, true}};
    target_.queues.submit(queue, touches, [&] {
      target_.backend->download(queue, staging->allocation->host, {partials_->allocation->handle, 0},
                                {bytes, 1, bytes});
    });
  }
  space_.reserved.refresh();
  space_.plain.discard();
  if (const block* arrived = staging ? staging.get() : partials_.get()) {
    target_.queues.wait(arrived->history);
    partials = reinterpret_cast<const pcc_slot*>(arrived->allocation->host);
  }
  if (width > 0) work_.kernel().combine(work_.call.scalars, partials, plan_.partial_count, work_.call.results);
}

} // namespace pcc::runtime
