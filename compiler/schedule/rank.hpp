// Which schedules a nest gets, best first.
#pragma once

#include "schedule/loops/distribute.hpp"
#include "schedule/loops/option.hpp"

namespace pcc::schedule {

/// Adds `more`, each under `condition` too. It leaves out what could never be chosen.
void offer(choice& options, choice more, const expr& condition = ir::boolean(true), const std::string& remark = {});

inline choice if_any(std::optional<option> o) { return o ? choice{std::move(*o)} : choice(); }

/// Whether the order of an iteration's atomic operations can be seen, so that its statements must stay as they are.
bool has_ordered_atomics(const block& body);

/// Statements without loops, and with far more accesses than there are registers. Comparing those would take long.
bool is_long_sequence(const block& body);

/// Keeps in variables the elements that an iteration touches again and again.
phases with_registers(const context& c, phases all);

/// `scheduled` gets each form of the nest whose offsets the options use.
choice for_device(context& c, const nest& n, std::vector<nest>& scheduled);
choice for_host(context& c, const nest& n);

/// For a device, where `expand` brings out a contraction.
std::optional<option> in_expanded_phases(context& c, const nest& n);

} // namespace pcc::schedule
