// Tells the instantiations of a template apart, in a way on which the translator and the host compiler agree.
// Programs do not use it directly.
//
// Compilers spell types differently, so a fingerprint is made of a type's structure and its bare name alone. A lambda
// has no name, and gets a number where it is written. Like all that translated files include, this is C++11.
#pragma once

#include <pcc/generated.hpp>

PCC_GENERATED_BEGIN
#if !defined(__clang__)
#pragma GCC diagnostic ignored "-Wnon-template-friend"
#endif
namespace pcc::detail {

constexpr pcc_u64 folded(pcc_u64 product) { return product ^ (product >> 29); }
constexpr pcc_u64 mix(pcc_u64 seed, pcc_u64 value) {
  return folded((seed ^ value) * 0x9E3779B97F4A7C15ULL) + seed * 31 + 1;
}

/// Finds the last identifier that is outside all brackets.
struct name_reader {
  pcc_u64 last;
  bool continues;
  int depth;

  constexpr name_reader after(char c) const {
    return depth == 0 && (c == '_' || (c >= '0' && c <= '9') || ((c | 32) >= 'a' && (c | 32) <= 'z'))
               ? name_reader{mix(continues ? last : 0, static_cast<pcc_u64>(c)), true, 0}
               : name_reader{last, false,
                             depth + (c == '<' || c == '(' || c == '{') - (c == '>' || c == ')' || c == '}')};
  }
  /// By halves, since a name may be longer than calls may be deep.
  constexpr name_reader after(const char* text, pcc_u64 length) const {
    return length == 0   ? *this
           : length == 1 ? after(*text)
                         : after(text, length / 2).after(text + length / 2, length - length / 2);
  }
};
constexpr pcc_u64 fingerprint_of_name(const char* text) {
  return name_reader{0, false, 0}.after(text, __builtin_strlen(text)).last;
}

enum class shape : unsigned char { constant = 1, reference, pointer, array, size, arguments };
constexpr pcc_u64 mix(shape s, pcc_u64 value) { return mix(static_cast<pcc_u64>(s), value); }

template <pcc_u64 Value> struct number {
  static constexpr pcc_u64 value = Value;
};

#if __cplusplus >= 201402L
template <class Type> struct closure_key {
  friend constexpr auto number_of(closure_key);
};
template <class Type, pcc_u64 Value> struct closure_binding {
  friend constexpr auto number_of(closure_key<Type>) { return number<Value>{}; }
};
template <class Type> using closure_number = decltype(number_of(closure_key<Type>{}));
#else
template <class Type> struct closure_key {
  friend constexpr pcc_u64 number_of(closure_key);
};
template <class Type, pcc_u64 Value> struct closure_binding {
  friend constexpr pcc_u64 number_of(closure_key<Type>) { return Value; }
};
template <class Type> using closure_number = number<number_of(closure_key<Type>{})>;
#endif

/// Goes around a lambda. The binding is in the signature, so that it comes before any use of the lambda.
template <pcc_u64 Value, class Type, int = sizeof(closure_binding<Type, Value>)>
constexpr Type numbered(Type&& closure) {
  return static_cast<Type&&>(closure);
}

template <class Type, pcc_u64 Value = closure_number<Type>::value> constexpr pcc_u64 fingerprint_of_class(int) {
  return Value;
}
// An alias in the signature would be spelt out after the type.
template <class Type> constexpr unsigned long long fingerprint_of_class(long) {
  return fingerprint_of_name(__PRETTY_FUNCTION__);
}

template <class Type> struct fingerprint : number<fingerprint_of_class<Type>(0)> {};

constexpr pcc_u64 mix_all(pcc_u64 seed) { return seed; }
template <class... Rest> constexpr pcc_u64 mix_all(pcc_u64 seed, pcc_u64 first, Rest... rest) {
  return mix_all(mix(seed, first), rest...);
}
template <class... Type> constexpr pcc_u64 fingerprint_of(pcc_u64 seed) {
  return mix_all(seed, fingerprint<Type>::value...);
}

template <class Type> constexpr auto to_number(Type value, int) -> decltype(static_cast<pcc_u64>(value)) {
  return static_cast<pcc_u64>(value);
}
template <class Type> constexpr pcc_u64 to_number(Type, long) { return 0; }
/// A function type, which none of the patterns for the user's templates can match.
template <pcc_u64 Value> using number_for = void(number<Value>);

template <pcc_u64 Value> struct fingerprint<void(number<Value>)> : number<Value> {};
template <class Type> struct fingerprint<const Type> : number<mix(shape::constant, fingerprint<Type>::value)> {};
template <class Type> struct fingerprint<Type&> : number<mix(shape::reference, fingerprint<Type>::value)> {};
template <class Type> struct fingerprint<Type&&> : fingerprint<Type&> {};
template <class Type> struct fingerprint<Type*> : number<mix(shape::pointer, fingerprint<Type>::value)> {};
template <class Type, decltype(sizeof 0) Count>
struct fingerprint<Type[Count]> : number<mix(mix(shape::array, Count), fingerprint<Type>::value)> {};
template <class Type, decltype(sizeof 0) Count>
struct fingerprint<const Type[Count]> : number<mix(mix(shape::array, Count), fingerprint<const Type>::value)> {};

template <template <class...> class Template, class... Type>
struct fingerprint<Template<Type...>> : number<fingerprint_of<Type...>(fingerprint_of_class<Template<Type...>>(0L))> {};
// NOLINTBEGIN(bugprone-macro-parentheses): it declares parameters
#define PCC_VALUES(Kind)                                                                                               \
  template <template <Kind, Kind...> class Template, Kind First, Kind... Second>                                       \
  struct fingerprint<Template<First, Second...>>                                                                       \
      : number<mix_all(fingerprint_of_class<Template<First, Second...>>(0L), to_number(First, 0),                      \
                       to_number(Second, 0)...)> {};                                                                   \
  template <template <class, Kind, Kind...> class Template, class Type, Kind First, Kind... Second>                    \
  struct fingerprint<Template<Type, First, Second...>>                                                                 \
      : number<mix_all(fingerprint_of_class<Template<Type, First, Second...>>(0L), fingerprint<Type>::value,           \
                       to_number(First, 0), to_number(Second, 0)...)> {}
// NOLINTEND(bugprone-macro-parentheses)
#if __cplusplus >= 201703L
PCC_VALUES(auto);
#else
PCC_VALUES(bool);
PCC_VALUES(int);
PCC_VALUES(unsigned);
PCC_VALUES(long);
PCC_VALUES(unsigned long);
#endif
#undef PCC_VALUES

// A built-in type is known by its size and its kind.
constexpr pcc_u64 fingerprint_of_builtin(pcc_u64 size, bool is_real, bool is_signed, bool is_bool) {
  return mix(shape::size, size * 8 + (is_real ? 4 : 0) + (is_signed ? 2 : 0) + (is_bool ? 1 : 0));
}
#define PCC_BUILTIN(Type)                                                                                              \
  template <>                                                                                                          \
  struct fingerprint<Type>                                                                                             \
      : number<fingerprint_of_builtin(sizeof(Type), static_cast<Type>(1) / 2 > 0,                                      \
                                      static_cast<Type>(-1) < static_cast<Type>(0), __is_same(Type, bool))> {}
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
