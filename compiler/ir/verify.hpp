// The rules of the IR beyond its types (ir/typing.hpp): scopes, and what may exist at which stage.
#pragma once

#include "ir/function.hpp"
#include "ir/region.hpp"

#include <stdexcept>

namespace pcc::ir {

/// How far a loop has come.
enum class stage : std::uint8_t {
  lowered,   ///< memory is reached through pointers, and there may be calls of functions
  inlined,   ///< there are no calls
  resolved,  ///< memory is reached as arrays and offsets, and there are no pointers
  counted,   ///< the marked loop has a count, and is one of the region's own statements
  isolated,  ///< it is the only one
  outlined,  ///< there is a kernel, with no placeholder but `checked_index`
  scheduled, ///< a step: it may ask for its work-item, use scratch memory and wide accesses, and step its loops
};

std::string_view name_of(stage s);

/// The first rule that the verifier found broken.
struct broken_ir : std::runtime_error {
  location where;
  broken_ir(const location& where, const std::string& rule) : std::runtime_error(rule), where(where) {}
};

// Each of these throws a broken_ir.
void verify(const function& f);
void verify(const region& r, stage reached);
void verify(const kernel& k);
/// That `r`, from which `k` was outlined, has a value for each of its arguments, and `k` uses no other of the host's.
void verify_arguments(const region& r, const kernel& k);
/// The body of one of the steps of `k`.
void verify_step(const kernel& k, const block& body);
/// A value that the plan of `k` computes on the host, from launch constants and the target's facts.
void verify_plan_value(const kernel& k, const expr& value, type wanted,
                       const std::function<bool(variable*)>& is_constant);

/// For a region that was read from text: `lowered`, `inlined` or `resolved`, by what it holds.
stage stage_of(const region& r);

} // namespace pcc::ir
