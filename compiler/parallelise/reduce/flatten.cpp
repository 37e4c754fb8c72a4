#include "parallelise/reduce/flatten.hpp"

#include "ir/memory.hpp"

#include <map>

namespace pcc::parallelise {
namespace {

using namespace analysis;
using namespace ir;

using values_of_side = std::map<variable*, expr, by_id>;

/// In terms of the values before it. Nothing if it has any other effect.
std::optional<values_of_side> values_after(const block& side, const std::set<const variable*>& outlive) {
  constexpr int largest_value = 400;
  values_of_side values;
  for (const stmt& s : side) {
    const auto* a = s.as<assign>();
    if (!a || outlive.contains(a->target)) return std::nullopt;
    const expr value = rewrite(
        a->value, [&](const expr& e) { return e->variable && values.contains(e->variable) ? values[e->variable] : e; });
    if (node_count(value) > largest_value) return std::nullopt;
    values[a->target] = value;
  }
  return values;
}

} // namespace

void flatten_choices(block& body, const std::set<const variable*>& outlive,
                     const std::function<bool(const branch&)>& wanted) {
  std::map<const variable*, int> reads;
  visit(body, [&](const expr& e) { ++reads[e->variable]; });
  replace_statements(body, [&](stmt& s, block& out) {
    const auto* choice = out.emplace_back(std::move(s)).as<branch>();
    if (!choice || !wanted(*choice)) return;
    const auto first = values_after(choice->then, outlive), second = values_after(choice->otherwise, outlive);
    if (!first || !second) return;
    std::map<const variable*, int> inside;
    for (const block* side : blocks_of(out.back())) visit(*side, [&](const expr& e) { ++inside[e->variable]; });
    std::set<variable*, by_id> needed;
    for (const auto* side : {&*first, &*second})
      for (const auto& entry : *side)
        if (reads[entry.first] > inside[entry.first]) needed.insert(entry.first);
    variable* only = needed.size() == 1 ? *needed.begin() : nullptr;
    if (!only || !first->contains(only) || !second->contains(only)) return;
    const assign merged{only, select(choice->condition, first->at(only), second->at(only))};
    visit(block{out.back()}, [&](const expr& e) { --reads[e->variable]; });
    visit(merged.value, [&](const expr& e) { ++reads[e->variable]; });
    out.back().kind = merged;
  });
}

} // namespace pcc::parallelise
