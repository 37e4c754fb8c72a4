// Sending calls between shared objects to other functions, by rewriting the dynamic linker's tables.
//
// Exporting functions of the same names would not work in a library that `dlopen` loads, and would depend on the order
// of the link.
#pragma once

#include "memory/loaded_object.hpp"

namespace pcc::runtime {

enum class callers {
  all,    ///< Those that are loaded later too.
  program ///< Neither the runtime nor a driver.
};

struct hook {
  template <class Function, class Original>
  hook(std::string_view function, Function* replacement, Original*& original, callers scope = callers::all)
      : function(function), replacement(reinterpret_cast<void*>(replacement)),
        original(reinterpret_cast<void**>(&original)), scope(scope) {}

  std::string_view function;
  void* replacement;
  void** original; ///< It is set before any call is redirected, and stays null if nothing defines the function.
  callers scope;
};

/// The first object that defines a function, or null.
const loaded_object* definer_of(const object_list& objects, std::string_view function);

/// Returns false if some calls cannot be redirected.
bool redirect(const object_list& objects, std::span<const hook> hooks);

} // namespace pcc::runtime
