// What lowering finds out about a loop's calls too late to act on. It then starts again, and knows better.
#pragma once

#include "frontend/lower/lower.hpp"
#include "frontend/lower/values.hpp"
#include "frontend/source/call_targets.hpp"
#include "parallelise/speculate/remove_recursion.hpp"

namespace pcc::frontend {

struct call_plan {
  struct changed : std::exception {};

  call_targets targets;
  /// Enough functions to break every cycle of calls. Those that reach each other have the same number.
  std::map<const clang::FunctionDecl*, int> cycles;
  /// The targets of indirect calls, and those of them that no device can run.
  std::set<const clang::FunctionDecl*> dispatched;
  unfit_targets unfit;
};

using place_change = std::function<place(place)>;

struct dispatch_case {
  std::string name;
  const clang::FunctionDecl* target = nullptr;
  std::int64_t adjustment = 0;   ///< of `this`
  std::function<ir::expr()> key; ///< the value that selects it
  /// It is given a function that makes a pointer lead nowhere unless this is the target.
  std::function<void(const place_change&)> call;
};

/// Functions that call each other, while they are being lowered.
struct recursion {
  struct member {
    const clang::FunctionDecl* definition = nullptr;
    bool has_self = false;
    ir::location called_at;
    std::optional<place> result;                ///< without it, the caller passes the place for an object
    std::vector<std::optional<place>> channels; ///< for the parameters that are small objects
  };

  int name = 0; ///< as in call_plan::cycles
  std::vector<member> members;
  std::vector<parallelise::recursive_function> functions; ///< one for each member
  std::size_t current = 0;
  ir::block prologue;
};

} // namespace pcc::frontend
