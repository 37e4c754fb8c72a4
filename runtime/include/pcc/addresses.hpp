// How a translated file finds the addresses of the lambdas that its kernels call through pointers. Programs do not
// use it directly.
//
// It comes first in a translated file, ahead of the user's feature macros, so it includes no library header.
#pragma once

#include <pcc/generated.hpp>

PCC_GENERATED_BEGIN
namespace pcc::detail {

/// `File` is a type of the translated file's own.
template <class File, pcc_u64 Number> struct lambda_tag {};

/// For a lambda that a kernel may call, the end of the file has a better overload, which stores those addresses.
template <class Tag, class Closure> void note_addresses(Tag /*lambda*/, Closure* /*closure*/, long /*worse*/) {}

template <class Tag, class Closure> struct noted_lambda {
  static bool note() {
    alignas(Closure) char stand_in[sizeof(Closure)] = {};
    note_addresses(Tag(), reinterpret_cast<Closure*>(stand_in), 0);
    return true;
  }
  static bool is_noted;
};
template <class Tag, class Closure> bool noted_lambda<Tag, Closure>::is_noted = note();

/// Goes around a lambda. It has no effect but at the start of the program, so the lambda may be part of a constant.
template <class File, pcc_u64 Number, class Closure> constexpr Closure noted(Closure&& closure) {
  return (void)&noted_lambda<lambda_tag<File, Number>, Closure>::is_noted, static_cast<Closure&&>(closure);
}

} // namespace pcc::detail
PCC_GENERATED_END
