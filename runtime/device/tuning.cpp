#include "device/tuning.hpp"

#include "device/disk_cache.hpp"
#include "support/background.hpp"
#include "support/messages.hpp"
#include "support/settings.hpp"

#include <algorithm>
#include <bit>
#include <charconv>
#include <cmath>

namespace pcc::runtime {
namespace {

// Work is counted in operations and bytes. A loop is hot after 8 long launches, or 2,000 short ones.
constexpr double hot = 2e9, least_heat = hot / 2000, most_heat = hot / 8;
constexpr int most_unasked_variants = 3, most_variants = 16;

double heat_of(const choice& chosen) { return std::clamp(chosen.work, least_heat, most_heat); }

/// Launches whose sizes are within a factor of two, and whose arrays relate alike, share a schedule.
std::uint64_t class_of(const pcc_call& call, const pcc_target& target, double bytes) {
  std::uint64_t key = call.kernel->id;
  for (const double size : {double(call.scalars[1] - call.scalars[0]), call.operations, bytes})
    key = mix(key, std::ilogb(size + 1));
  for (const int trait : {target.aliased, target.independent_loops, target.narrow, target.max_group_size})
    key = mix(key, trait);
  return key;
}

template <class Visit> void for_each_size(const pcc_call& call, const Visit& visit) {
  for (pcc_u64 rest = call.kernel->device_code.specialisable; rest != 0; rest &= rest - 1)
    visit(std::countr_zero(rest), static_cast<pcc_i64>(call.scalars[std::countr_zero(rest)]));
}

variant_request generic_request(const pcc_call& call, const pcc_plan& plan) { return {*call.kernel, plan}; }

built_variant& find_sized(const pcc_call& call, const pcc_plan& plan, program_cache& programs) {
  std::vector<build_request::constant> sizes;
  for_each_size(call, [&](std::uint32_t scalar, pcc_i64 value) { sizes.push_back({scalar, value}); });
  variant_request request = generic_request(call, plan);
  request.sizes = sizes;
  return programs.find(request);
}

void build_in_background(built_variant& variant) {
  run_in_background([&variant] {
    if (const std::string cause = variant.try_to_build(); !cause.empty() && is_first_warning(topic::specialization))
      warn(concat("a kernel keeps its generic variant, since none could be built for its sizes: ", cause));
  });
}

} // namespace

int make_plan(const pcc_kernel& kernel, const pcc_frame& frame, const pcc_target& target, int candidate,
              pcc_plan& plan) {
  for (;; --candidate) {
    plan.variant = PCC_NO_VARIANT;
    plan.define_count = plan.step_count = 0;
    plan.scratch_bytes = plan.partial_count = 0;
    if (kernel.plan(kernel.plan_state, &frame, &target, candidate, &plan) != 0 || candidate == 0) return candidate;
  }
}

tuning_record tuner::recall(const pcc_call& call, const char* kind, std::uint64_t subject) const {
  tuning_record made{.key = concat(kind, "\n", identity_(), "\n", subject),
                     .label = concat(location(*call.kernel), "the fastest ", kind)};
  if (const std::optional<std::string> text = user_cache().load(made.key)) {
    int winner = 0;
    std::from_chars(text->data(), text->data() + text->size(), winner);
    made.trial.decide(winner);
    made.saved = true;
  }
  return made;
}

void tuner::save(tuning_record& decided) {
  if (std::exchange(decided.saved, true)) return;
  user_cache().store(decided.key, decided.label, concat(decided.trial.option()));
}

choice tuner::choose_plan(const pcc_call& call, std::int64_t bytes_touched, const pcc_frame& frame,
                          const pcc_target& target, pcc_plan& plan, program_cache* ahead) {
  const settings& wanted = current_settings();
  const auto bytes = static_cast<double>(bytes_touched);
  choice chosen{.work = call.operations + bytes + 1};
  if (wanted.candidate || !wanted.tune || wanted.reproducible || wanted.check || chosen.work < too_short_to_tune) {
    make_plan(*call.kernel, frame, target, wanted.candidate.value_or(0), plan);
    return chosen;
  }

  const std::uint64_t key = class_of(call, target, bytes);
  const std::lock_guard lock(mutex_);
  auto found = schedules_.find(key);
  if (found == schedules_.end()) found = schedules_.emplace(key, recall(call, "schedule", key)).first;
  tuning_record& known = found->second;
  tuning_trial& trial = known.trial;
  if (!trial.is_decided()) known.heat += heat_of(chosen);
  if (!trial.is_decided() && known.heat > hot) {
    // With one schedule there is nothing to time, and nothing to remember.
    const int probed = std::max(trial.option(), 1);
    if (make_plan(*call.kernel, frame, target, probed, plan) != probed) trial.run_out(), known.saved = probed == 1;
    else if (ahead == nullptr || plan.variant == PCC_NO_VARIANT ||
             ahead->find(generic_request(call, plan)).build_ahead(builds_under_way_))
      chosen.timed = &known;
  }
  if (trial.is_decided()) save(known);
  chosen.tuned = trial.is_decided();
  chosen.option =
      make_plan(*call.kernel, frame, target, chosen.tuned || chosen.timed != nullptr ? trial.option() : 0, plan);
  return chosen;
}

built_variant& tuner::choose_variant(const pcc_call& call, bool demands_specialization, const pcc_plan& plan,
                                     program_cache& programs, choice& chosen) {
  const settings& wanted = current_settings();
  const bool demanded = wanted.specialize == specialization::always || demands_specialization;
  if (call.kernel->device_code.specialisable == 0 || wanted.specialize == specialization::off ||
      (!demanded && (wanted.reproducible || wanted.check)))
    return programs.get(generic_request(call, plan));

  std::uint64_t sizes = generic_request(call, plan).variant_id();
  for (const pcc_define& each : generic_request(call, plan).defines()) sizes = mix(sizes, each.value);
  for_each_size(call, [&](int /*scalar*/, pcc_i64 value) { sizes = mix(sizes, value); });

  std::unique_lock<std::mutex> lock(mutex_);
  std::list<sized_variant>& variants = sizes_[generic_request(call, plan).variant_id()].variants;
  const auto found = std::ranges::find(variants, sizes, &sized_variant::sizes);
  sized_variant* sized = found != variants.end() ? &*found : nullptr;
  if (sized == nullptr && variants.size() < most_variants)
    sized = demanded ? &variants.emplace_back(sizes, &find_sized(call, plan, programs), recall(call, "variant", sizes))
                     : start_variant(call, plan, programs, sizes, chosen);

  bool use_sized = sized != nullptr && demanded;
  if (sized != nullptr && !demanded && chosen.tuned && sized->variant->is_built()) {
    tuning_trial& trial = sized->versus_generic.trial;
    if (trial.option() == 2) trial.run_out();
    if (trial.is_decided()) save(sized->versus_generic);
    else chosen.timed = &sized->versus_generic, chosen.option = trial.option();
    use_sized = trial.option() == 1;
  }
  lock.unlock();

  if (sized == nullptr && demands_specialization && is_first_warning(topic::specialization, call.kernel->id))
    warn(concat(location(*call.kernel), "this loop has variants for ", most_variants,
                " sets of sizes already, so others run in its generic variant"));
  if (!use_sized) return programs.get(generic_request(call, plan));
  sized->variant->build();
  return *sized->variant;
}

tuner::sized_variant* tuner::start_variant(const pcc_call& call, const pcc_plan& plan, program_cache& programs,
                                           std::uint64_t sizes, const choice& chosen) {
  constexpr int sightings_to_look_on_disk = 2, most_looks = 256;
  size_history& history = sizes_[generic_request(call, plan).variant_id()];
  auto seen = std::ranges::find(history.recent, sizes, &size_history::sighting::sizes);
  if (seen == history.recent.end()) *(seen = history.recent.end() - 1) = {sizes};
  std::rotate(history.recent.begin(), seen, seen + 1);
  size_history::sighting& latest = history.recent.front();
  latest.count = std::min(latest.count + 1, sightings_to_look_on_disk + 1);
  const bool is_hot = (latest.heat += heat_of(chosen)) > hot && history.compiled_unasked < most_unasked_variants;
  if (!is_hot && (latest.count != sightings_to_look_on_disk || history.looks_on_disk == most_looks)) return nullptr;
  if (!is_hot) ++history.looks_on_disk;

  tuning_record versus_generic = recall(call, "variant", sizes);
  const tuning_trial& trial = versus_generic.trial;
  if (!is_hot && !trial.is_decided()) return nullptr;
  built_variant& variant = find_sized(call, plan, programs);
  if (const bool lost = trial.is_decided() && trial.option() == 0; !lost) build_in_background(variant);
  if (!trial.is_decided()) ++history.compiled_unasked;
  return &history.variants.emplace_back(sizes, &variant, std::move(versus_generic));
}

void tuner::record(const choice& chosen, double seconds) {
  const std::lock_guard lock(mutex_);
  chosen.timed->trial.record(chosen.option, seconds / chosen.work);
}

void tuner::reject(const choice& chosen) {
  const std::lock_guard lock(mutex_);
  if (chosen.timed->trial.option() == chosen.option) chosen.timed->trial.run_out();
}

} // namespace pcc::runtime
