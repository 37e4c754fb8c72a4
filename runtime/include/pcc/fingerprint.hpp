// Tells the instantiations of a template apart, in a way on which the translator and the host compiler agree.
// Programs do not use it directly.
//
// Compilers spell types differently, so a fingerprint is made of a type's structure and its bare name alone. A lambda
// has no name, and gets a number where it is written.
#pragma once

#include "generated.hpp"

PCC_GENERATED_BEGIN
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
namespace pcc::detail {

constexpr pcc_u64 mix(pcc_u64 seed, pcc_u64 value) {
  const pcc_u64 product = (seed ^ value) * 0x9E3779B97F4A7C15ULL;
  return (product ^ (product >> 29)) + seed * 31 + 1;
}

/// Of the last identifier in `text` that is outside all brackets.
constexpr pcc_u64 fingerprint_of_name(const char* text) {
  pcc_u64 last = 0;
  bool continues = false;
  for (int depth = 0; *text != 0; ++text) {
    const char c = *text;
    const bool letter = depth == 0 && (c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z'));
    if (letter) last = mix(continues ? last : 0, static_cast<pcc_u64>(c));
    continues = letter;
    depth += c == '<' || c == '(' || c == '{' ? 1 : c == '>' || c == ')' || c == '}' ? -1 : 0;
  }
  return last;
}

enum class shape : unsigned char { constant = 1, reference, pointer, array, size, arguments };
constexpr pcc_u64 mix(shape s, pcc_u64 value) { return mix(static_cast<pcc_u64>(s), value); }

template <pcc_u64 Value> struct number {
  static constexpr pcc_u64 value = Value;
};

template <class T> struct closure_key {
  friend constexpr auto number_of(closure_key);
};
template <class T, pcc_u64 Value> struct closure_binding {
  friend constexpr auto number_of(closure_key<T>) { return number<Value>{}; }
};

/// Goes around a lambda. The binding is in the signature, so that it comes before any use of the lambda.
template <pcc_u64 Value, class T, int = sizeof(closure_binding<T, Value>)> constexpr T numbered(T&& closure) {
  return static_cast<T&&>(closure);
}

template <class T> constexpr auto fingerprint_of_class(int) -> decltype(decltype(number_of(closure_key<T>{}))::value) {
  return decltype(number_of(closure_key<T>{}))::value;
}
template <class T> constexpr auto fingerprint_of_class(long) { return fingerprint_of_name(__PRETTY_FUNCTION__); }

template <class T> struct fingerprint : number<fingerprint_of_class<T>(0)> {};

template <class... T> constexpr pcc_u64 fingerprint_of(pcc_u64 seed) {
  ((seed = mix(seed, fingerprint<T>::value)), ...);
  return seed;
}

template <class T> constexpr auto to_number(T value, int) -> decltype(static_cast<pcc_u64>(value)) {
  return static_cast<pcc_u64>(value);
}
template <class T> constexpr pcc_u64 to_number(T, long) { return 0; }
/// A function type, which none of the patterns for the user's templates can match.
template <auto Value> using number_for = void(number<to_number(Value, 0)>);

template <pcc_u64 Value> struct fingerprint<void(number<Value>)> : number<Value> {};
template <class T> struct fingerprint<const T> : number<mix(shape::constant, fingerprint<T>::value)> {};
template <class T> struct fingerprint<T&> : number<mix(shape::reference, fingerprint<T>::value)> {};
template <class T> struct fingerprint<T&&> : fingerprint<T&> {};
template <class T> struct fingerprint<T*> : number<mix(shape::pointer, fingerprint<T>::value)> {};
template <class T, decltype(sizeof 0) N>
struct fingerprint<T[N]> : number<mix(mix(shape::array, N), fingerprint<T>::value)> {};
template <class T, decltype(sizeof 0) N>
struct fingerprint<const T[N]> : number<mix(mix(shape::array, N), fingerprint<const T>::value)> {};

template <template <class...> class C, class... T>
struct fingerprint<C<T...>> : number<fingerprint_of<T...>(fingerprint_of_class<C<T...>>(0L))> {};
template <template <auto, auto...> class C, auto V, auto... W>
struct fingerprint<C<V, W...>>
    : number<fingerprint_of<number_for<V>, number_for<W>...>(fingerprint_of_class<C<V, W...>>(0L))> {};
template <template <class, auto, auto...> class C, class T, auto V, auto... W>
struct fingerprint<C<T, V, W...>>
    : number<fingerprint_of<T, number_for<V>, number_for<W>...>(fingerprint_of_class<C<T, V, W...>>(0L))> {};

// A built-in type is known by its size and its kind.
constexpr pcc_u64 fingerprint_of_builtin(pcc_u64 size, bool is_real, bool is_signed, bool is_bool) {
  return mix(shape::size, size * 8 + (is_real ? 4 : 0) + (is_signed ? 2 : 0) + (is_bool ? 1 : 0));
}
#define PCC_BUILTIN(T)                                                                                                 \
  template <>                                                                                                          \
  struct fingerprint<T> : number<fingerprint_of_builtin(sizeof(T), static_cast<T>(1) / 2 > 0,                          \
                                                        static_cast<T>(-1) < static_cast<T>(0), __is_same(T, bool))> { \
  }
PCC_BUILTIN(bool);
PCC_BUILTIN(char);
PCC_BUILTIN(signed char);
PCC_BUILTIN(unsigned char);
PCC_BUILTIN(short);
PCC_BUILTIN(unsigned short);
PCC_BUILTIN(int);
PCC_BUILTIN(unsigned);
PCC_BUILTIN(long);
PCC_BUILTIN(unsigned long);
PCC_BUILTIN(long long);
PCC_BUILTIN(unsigned long long);
PCC_BUILTIN(float);
PCC_BUILTIN(double);
#undef PCC_BUILTIN

} // namespace pcc::detail
PCC_GENERATED_END
