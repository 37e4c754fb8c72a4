#include "execute/dependence_test.hpp"

#include "device/devices.hpp"
#include "execute/device_inspection.hpp"
#include "execute/dispatch.hpp"
#include "support/float_state.hpp"
#include "support/messages.hpp"

#include <bit>

namespace pcc::runtime {
namespace {

using pass = table::dependence_test::pass;
using tested_array = table::dependence_test::array;

constexpr unsigned result_bit(std::size_t array) { return 1U << std::min(array, table::dependence_test::last_bit); }

pcc_access access_to_all(int array, std::int64_t bytes, int flags) {
  return {.array = array, .flags = flags | PCC_UNBOUNDED, .low = 0, .high = bytes, .width = 1};
}

} // namespace

dependence_test::dependence_test(const pcc_call& call, footprint& touched, verdict& found)
    : call_(call), touched_(touched), facts_(*call.kernel->dependence_test->facts), wanted_(find_wanted()) {
  if (wanted_ == 0 || call.scalars[1] == 1) return;
  std::string reason = find_obstacle(found.aliased);
  if (reason.empty()) {
    if ((facts_.has_quick_form && recall(call, PCC_ARRAY_TESTED, int(wanted_))) ||
        recall(call, PCC_ARRAY_TESTED_EXACTLY, int(wanted_)))
      return;
    lay_out();
    reason = judge();
  }
  if (!reason.empty()) found = {.reason = std::move(reason)};
}

unsigned dependence_test::find_wanted() const {
  unsigned suspect = 0, buffered = 0;
  for (std::size_t k = 0; k < facts_.arrays.size(); ++k) {
    if ((call_.arrays[facts_.arrays[k].number].flags & PCC_ARRAY_SUSPECT) != 0) suspect |= result_bit(k);
    if (facts_.arrays[k].is_buffered) buffered |= result_bit(k);
  }
  return suspect == 0 ? 0 : suspect | buffered;
}

std::string dependence_test::find_obstacle(bool is_aliased) const {
  if (!is_aliased && touched_.unknown.empty()) return {};
  for (const tested_array& each : facts_.arrays) {
    const pcc_array& array = call_.arrays[each.number];
    const auto may_be_lost = [&](const pcc_access& access) {
      return access.array == each.number && (access.flags & (PCC_GUARDED | PCC_UNBOUNDED)) != 0;
    };
    if (!touched_.unknown.empty() && array.extent == -1 && !touched_.arrays[each.number].owner &&
        std::any_of(call_.accesses, call_.accesses + call_.access_count, may_be_lost))
      return concat("its iterations may depend on each other, and ", touched_.unknown);
    // The test would miss what an iteration stores there under the other name.
    for (const access_region& other : touched_.regions)
      if ((array.flags & PCC_ARRAY_TESTED_EXACTLY) != 0 && other.array != each.number && other.writes &&
          other.where.hull().overlaps(touched_.arrays[each.number].hull))
        return concat("'", array.name, "' and '", call_.arrays[other.array].name,
                      "' overlap in memory, so its iterations may depend on each other");
  }
  return {};
}

void dependence_test::lay_out() {
  constexpr std::int64_t line = 128;
  total_.marks = line; // for the word that stops the test
  for (std::size_t k = 0; k < facts_.arrays.size(); ++k) {
    const tested_array& each = facts_.arrays[k];
    const range hull = touched_.arrays[each.number].hull;
    const std::int64_t base = address_of(call_.arrays[each.number].base);
    layouts_.push_back({hull.empty() ? range{} : hull.shifted(-base), 0, total_.values});
    if (each.mark_bits == 0 || (wanted_ & result_bit(k)) == 0) continue;
    layouts_.back().marks = total_.marks;
    total_.marks += (hull.size() * 8 / each.mark_bits * std::int64_t{sizeof(std::uint32_t)} + line) & -line;
    if (each.is_buffered) total_.values += (hull.size() + line) & -line;
  }
}

std::string dependence_test::judge() {
  unsigned may_repeat = 0;
  for (std::size_t k = 0; k < facts_.arrays.size(); ++k) may_repeat |= facts_.arrays[k].keeps_last ? result_bit(k) : 0;
  std::atomic<bool>& has_met = call_.kernel->dependence_test->has_met;
  int sources = PCC_ARRAY_TESTED;
  std::optional<unsigned> met = facts_.has_quick_form && !has_met ? run(sources) : std::nullopt;
  if (met != 0U) met = run(sources = PCC_ARRAY_TESTED_EXACTLY);
  has_met = met != 0U;
  if (!met) return "it has too many iterations for a dependence test";
  if (*met == 0) touched_.inspections.push_back({sources, int(wanted_), {}});
  const unsigned conflicts = *met & ~may_repeat;
  has_repeats_ = *met != 0 && conflicts == 0;
  if (conflicts == 0) return {};
  const auto first = static_cast<std::size_t>(std::countr_zero(conflicts));
  if (first > table::dependence_test::last_bit)
    return "its iterations may depend on each other: without the others, one leaves its arrays or does not end";
  return concat("its iterations depend on each other through '", call_.arrays[facts_.arrays[first].number].name, "'");
}

device* dependence_test::choose_device(int sources) const {
  // The host tests fewer in the time that it takes to hear from a device.
  constexpr pcc_slot enough_iterations = 8192;
  const int placement = placement_of(*call_.kernel);
  if (placement == detail::on_cpu || (call_.kernel->dependence_test->kernel.flags & PCC_HOST_ONLY) != 0 ||
      !float_state::rounds_to_nearest())
    return nullptr;
  const bool is_long = call_.scalars[1] >= enough_iterations;
  if (is_long && placement != detail::automatic) return main_device(placement);
  for (int k = 0; k < call_.array_count; ++k) {
    const auto& [hull, owner] = touched_.arrays[k];
    if (!owner || (!is_long && (call_.arrays[k].flags & sources) == 0)) continue;
    const std::lock_guard lock(owner->mutex);
    if (device* holder = owner->sole_holder(hull)) return holder;
  }
  return nullptr;
}

std::optional<unsigned> dependence_test::run(int sources) {
  if (device* target = choose_device(sources))
    if (const std::optional<unsigned> met = run_on(target, sources)) return met;
  return run_on(nullptr, sources);
}

std::vector<pcc_slot> dependence_test::scalars() const {
  std::vector<pcc_slot> all{0, call_.scalars[1], wanted_, pcc_slot(pass::exact), epoch_};
  for (std::size_t k = 0; k < layouts_.size(); ++k) {
    const auto& [offsets, marks, values] = layouts_[k];
    all.insert(all.end(), {pcc_slot(offsets.low), pcc_slot(offsets.size())});
    if (facts_.arrays[k].mark_bits != 0) all.push_back(marks);
    if (facts_.arrays[k].is_buffered) all.push_back(values);
  }
  for (const int slot : facts_.slots) all.push_back(call_.scalars[slot]);
  return all;
}

std::optional<unsigned> dependence_test::run_on(device* target, int sources) {
  const auto count = static_cast<std::int64_t>(call_.scalars[1]);
  const density used = total_.marks / page_size < count ? density::dense : density::sparse;
  marks_.reset();
  epoch_ = marks_.emplace(target, shadow_array::role::marks, total_.marks, used)
               .take_ranks((2 * count) + 1, facts_.class_bits);
  if (epoch_ == 0) return std::nullopt;
  const shadow_array values(target, shadow_array::role::values, total_.values, used);

  std::vector<pcc_array> arrays;
  std::vector<pcc_access> accesses;
  for (const tested_array& each : facts_.arrays) {
    pcc_array& array = arrays.emplace_back(call_.arrays[each.number]);
    if (each.is_rows) array.base = nullptr;
    if (each.is_rows || (array.flags & sources) == 0) continue;
    for (pcc_access read : std::span(call_.accesses, call_.access_count)) {
      if (read.array != each.number) continue;
      read.array = int(arrays.size()) - 1;
      read.flags = PCC_READS | (read.flags & PCC_STRIDED);
      accesses.push_back(read);
    }
  }
  for (const auto& [start, bytes] : {std::pair(marks_->start(), total_.marks), {values.start(), total_.values}}) {
    accesses.push_back(access_to_all(int(arrays.size()), bytes, PCC_READS | PCC_WRITES));
    arrays.push_back({"the dependence test", start, bytes, 1});
  }
  std::vector<pcc_slot> arguments = scalars();
  pcc_slot met = 0;
  const pcc_call test{&call_.kernel->dependence_test->kernel,
                      arguments.data(),
                      &met,
                      int(arrays.size()),
                      arrays.data(),
                      int(accesses.size()),
                      accesses.data()};
  if (pcc_slot& which = arguments[3]; sources == PCC_ARRAY_TESTED) {
    which = pcc_slot(pass::claim);
    if (!run_inspector_on(target, test, false)) return std::nullopt;
    which = pcc_slot(pass::verify);
  }
  if (!run_inspector_on(target, test)) return std::nullopt;
  return static_cast<unsigned>(met);
}

void dependence_test::keep_last_stores(loop& work) {
  pcc_call& call = work.call;
  loops_arrays_.assign(call.arrays, call.arrays + call.array_count);
  loops_arrays_.back().base = marks_.value().start();
  loops_arrays_.back().extent = total_.marks;
  call.arrays = loops_arrays_.data();
  call.accesses[call.access_count - 1] = access_to_all(call.array_count - 1, total_.marks, PCC_READS);

  pcc_slot* next = call.scalars + call.kernel->scalar_count;
  for (std::size_t k = layouts_.size(); k-- > 0;)
    if (facts_.arrays[k].keeps_last) *--next = layouts_[k].marks, *--next = layouts_[k].offsets.low;
  *--next = epoch_ + call.scalars[1] + 1;
  work.touched.find_owners(call);
}

} // namespace pcc::runtime
