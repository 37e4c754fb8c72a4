#include "support/handlers.hpp"

#include <unwind.h>

namespace pcc::runtime {
namespace {

/// The table of a function's exceptions starts with the encodings of two optional parts. Only one that catches has the
/// second, which lists types.
bool catches(_Unwind_Context* frame) {
  constexpr unsigned char omitted = 0xff;
  const auto* table = static_cast<const unsigned char*>(_Unwind_GetLanguageSpecificData(frame));
  return table != nullptr && (table[0] != omitted || table[1] != omitted);
}

struct handler_search {
  _Unwind_Ptr entry;
  bool is_outside = false, has_found = false;

  static _Unwind_Reason_Code visit(_Unwind_Context* frame, void* state) {
    auto& self = *static_cast<handler_search*>(state);
    self.has_found = self.is_outside && catches(frame);
    self.is_outside = self.is_outside || _Unwind_GetRegionStart(frame) == self.entry;
    return self.has_found ? _URC_END_OF_STACK : _URC_NO_REASON;
  }
};

} // namespace

bool may_be_caught_outside(const void* entry) {
  handler_search search{reinterpret_cast<_Unwind_Ptr>(entry)};
  _Unwind_Backtrace(handler_search::visit, &search);
  return search.has_found || !search.is_outside;
}

} // namespace pcc::runtime
