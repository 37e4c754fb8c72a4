// The steps of a schedule as functions: entries of a device's program, or tasks of the host.
#pragma once

#include "emit/printer.hpp"
#include "schedule/loops/narrow.hpp"
#include "schedule/schedule.hpp"

namespace pcc::emit {

/// How far a function may trust its arguments.
enum class arrays : std::uint8_t { may_overlap, apart };

/// The integer scalars that are trip counts or pitches, as pcc_device_code::specialisable has them.
std::uint64_t specialisable_scalars(const ir::kernel& k);

/// What a program declares before its entries, where they share one array for all constant tables.
std::string shared_tables(const dialect& language, const ir::kernel& k);

/// What all the entries of one program have in common.
struct entry_style {
  const dialect* language = nullptr;
  arrays trust = arrays::may_overlap;
  const schedule::index_arithmetic* indices = nullptr; ///< without it, indices have 64 bits
  std::uint64_t specialisable = 0;
};

/// A step, ready to be printed in any language.
class device_entry {
public:
  device_entry(const schedule::context& c, const schedule::step& s);
  std::string print(const entry_style& style) const;

private:
  const schedule::context* context_;
  const schedule::step* step_;
  ir::block body_;
  block_facts facts_;
};

/// Defines a pcc_step::task with the step's name.
std::string host_task(const schedule::context& c, const schedule::step& s, arrays trust);

/// Lines that declare the scalars that `body` uses, from the slots at `slots`.
std::string unpack_scalars(printer& p, const ir::kernel& k, const ir::block& body, const std::string& slots);

} // namespace pcc::emit
