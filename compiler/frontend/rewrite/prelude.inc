// Library functions that devices lack, in terms of those that they have. The translator parses this before the user's
// file, as C or as C++, and inlines from it; the host compiler never sees it. Its names are reserved, to be safe from the
// user's: `__pcc_f` stands for `f`.
R"prelude(
# 1 "<pcc prelude>" 3
#ifdef __cplusplus
typedef bool __pcc_bool;
#else
typedef _Bool __pcc_bool;
#endif
#define PCC_OVERLOADED __attribute__((__overloadable__))
#define PCC_FUNCTION static __inline__ PCC_OVERLOADED

PCC_FUNCTION int __pcc_abs(int __x) { return __x < 0 ? -__x : __x; }
PCC_FUNCTION long __pcc_labs(long __x) { return __x < 0 ? -__x : __x; }
PCC_FUNCTION long long __pcc_llabs(long long __x) { return __x < 0 ? -__x : __x; }

PCC_FUNCTION unsigned short __pcc_bswap16(unsigned short __x) { return (unsigned short)(__x << 8 | __x >> 8); }
PCC_FUNCTION unsigned __pcc_bswap32(unsigned __x) { return (unsigned)(__pcc_bswap16((unsigned short)__x)) << 16 | __pcc_bswap16((unsigned short)(__x >> 16)); }
PCC_FUNCTION unsigned long __pcc_bswap64(unsigned long __x) { return (unsigned long)__pcc_bswap32((unsigned)(__x)) << 32 | __pcc_bswap32((unsigned)(__x >> 32)); }
PCC_FUNCTION int __pcc_parity(unsigned __x) { return __builtin_popcount(__x) & 1; }
PCC_FUNCTION int __pcc_parityl(unsigned long __x) { return __builtin_popcountl(__x) & 1; }
PCC_FUNCTION int __pcc_parityll(unsigned long long __x) { return __builtin_popcountll(__x) & 1; }
PCC_FUNCTION int __pcc_ffs(int __x) { return __x ? __builtin_ctz((unsigned)(__x)) + 1 : 0; }

#define PCC_PRELUDE(_Tp, _Up, __divide) \
struct __divide##_result { _Tp quot, rem; }; \
PCC_FUNCTION struct __divide##_result __divide(_Tp __a, _Tp __b) { return (struct __divide##_result){__a / __b, __a % __b}; } \
PCC_FUNCTION __pcc_bool __pcc_add_overflow(_Up __a, _Up __b, _Up* __r) { return (*__r = __a + __b) < __a; } \
PCC_FUNCTION __pcc_bool __pcc_sub_overflow(_Up __a, _Up __b, _Up* __r) { return *__r = __a - __b, __a < __b; } \
PCC_FUNCTION __pcc_bool __pcc_mul_overflow(_Up __a, _Up __b, _Up* __r) { return *__r = __a * __b, __a != 0 && __a * __b / __a != __b; } \
PCC_FUNCTION __pcc_bool __pcc_add_overflow(_Tp __a, _Tp __b, _Tp* __r) { return ((*__r = (_Tp)((_Up)__a + (_Up)__b)) < __a) != (__b < 0); } \
PCC_FUNCTION __pcc_bool __pcc_sub_overflow(_Tp __a, _Tp __b, _Tp* __r) { return ((*__r = (_Tp)((_Up)__a - (_Up)__b)) > __a) != (__b < 0); } \
PCC_FUNCTION __pcc_bool __pcc_mul_overflow(_Tp __a, _Tp __b, _Tp* __r) { \
  const _Tp __p = *__r = (_Tp)((_Up)__a * (_Up)__b); \
  return __a == -1 ? __b < 0 && __p < 0 : __a != 0 && __p / __a != __b; \
}
PCC_PRELUDE(int, unsigned, __pcc_div)
PCC_PRELUDE(long, unsigned long, __pcc_ldiv)
PCC_PRELUDE(long long, unsigned long long, __pcc_lldiv)
#undef PCC_PRELUDE

PCC_FUNCTION int __pcc_memcmp(const void* __a, const void* __b, unsigned long __n) {
  for (unsigned long __k = 0; __k < __n; ++__k)
    if (((const unsigned char*)__a)[__k] != ((const unsigned char*)__b)[__k]) return ((const unsigned char*)__a)[__k] - ((const unsigned char*)__b)[__k];
  return 0;
}

PCC_FUNCTION void* __pcc_memchr(const void* __p, int __c, unsigned long __n) {
  for (unsigned long __k = 0; __k < __n; ++__k)
    if (((const unsigned char*)__p)[__k] == (unsigned char)__c) return (unsigned char*)__p + __k;
  return 0;
}

PCC_FUNCTION unsigned long __pcc_strlen(const char* __s) {
  unsigned long __n = 0;
  while (__s[__n]) ++__n;
  return __n;
}

/* Unsigned numbers of 128 bits, in halves. __out gets the quotient and then the remainder, each with its low half first. */
PCC_FUNCTION void __pcc_wide_divide(unsigned long __low, unsigned long __high, unsigned long __by_low, unsigned long __by_high, unsigned long* __out) {
  unsigned long __rest = 0, __over = 0;
  int __bits = 128;
  if (__by_high == 0 && __high == 0) __rest = __low % __by_low, __low /= __by_low, __bits = 0;
  else if (__by_high == 0 && __high < __by_low) __rest = __high, __high = __low, __low = 0, __bits = 64;
  for (; __bits > 0; --__bits) {
    __over = __over << 1 | __rest >> 63, __rest = __rest << 1 | __high >> 63;
    __high = __high << 1 | __low >> 63, __low <<= 1;
    if (__over > __by_high || (__over == __by_high && __rest >= __by_low))
      __over -= __by_high + (__rest < __by_low), __rest -= __by_low, __low |= 1;
  }
  __out[0] = __low, __out[1] = __high, __out[2] = __rest, __out[3] = __over;
}

PCC_OVERLOADED double __pcc_frexp_fraction(double);
PCC_OVERLOADED float __pcc_frexp_fraction(float);
PCC_OVERLOADED int __pcc_frexp_exponent(double);
PCC_OVERLOADED int __pcc_frexp_exponent(float);

#define PCC_PRELUDE(_Tp, _Fn, __least_normal, __huge) \
PCC_FUNCTION long __pcc_lround(_Tp __x) { return (long)(_Fn(round)(__x)); } \
PCC_FUNCTION long long __pcc_llround(_Tp __x) { return (long long)_Fn(round)(__x); } \
PCC_FUNCTION long __pcc_lrint(_Tp __x) { return (long)(_Fn(rint)(__x)); } \
PCC_FUNCTION long long __pcc_llrint(_Tp __x) { return (long long)_Fn(rint)(__x); } \
PCC_FUNCTION __pcc_bool __pcc_isnormal(_Tp __x) { return __builtin_isfinite(__x) && _Fn(fabs)(__x) >= __least_normal; } \
PCC_FUNCTION __pcc_bool __pcc_isgreater(_Tp __x, _Tp __y) { return __x > __y; } \
PCC_FUNCTION __pcc_bool __pcc_isgreaterequal(_Tp __x, _Tp __y) { return __x >= __y; } \
PCC_FUNCTION __pcc_bool __pcc_isless(_Tp __x, _Tp __y) { return __x < __y; } \
PCC_FUNCTION __pcc_bool __pcc_islessequal(_Tp __x, _Tp __y) { return __x <= __y; } \
PCC_FUNCTION __pcc_bool __pcc_islessgreater(_Tp __x, _Tp __y) { return __x < __y || __x > __y; } \
PCC_FUNCTION __pcc_bool __pcc_isunordered(_Tp __x, _Tp __y) { return __builtin_isnan(__x) || __builtin_isnan(__y); } \
PCC_FUNCTION int __pcc_isinf_sign(_Tp __x) { return !__builtin_isinf(__x) ? 0 : __x < 0 ? -1 : 1; } \
PCC_FUNCTION int __pcc_fpclassify(_Tp __x, int __nan, int __infinite, int __normal, int __subnormal, int __zero) { \
  return __builtin_isnan(__x) ? __nan : __builtin_isinf(__x) ? __infinite : __pcc_isnormal(__x) ? __normal \
       : __x == 0 ? __zero : __subnormal; \
} \
PCC_FUNCTION void __pcc_sincos(_Tp __x, _Tp* __s, _Tp* __c) { *__s = _Fn(sin)(__x), *__c = _Fn(cos)(__x); } \
PCC_FUNCTION _Tp __pcc_frexp(_Tp __x, int* __e) { return *__e = __pcc_frexp_exponent(__x), __pcc_frexp_fraction(__x); } \
PCC_FUNCTION _Tp __pcc_scalbln(_Tp __x, long __e) { return _Fn(ldexp)(__x, (int)(__e < -9999 ? -9999 : __e > 9999 ? 9999 : __e)); } \
PCC_FUNCTION _Tp __pcc_remquo(_Tp __x, _Tp __y, int* __q) { \
  const _Tp __r = _Fn(remainder)(__x, __y), __b = _Fn(fabs)(__y), __m = _Fn(fmod)(_Fn(fabs)(__x), 8 * __b); \
  const int __k = __builtin_isnan(__r) ? 0 : (int)(_Fn(rint)(__m / __b - (__builtin_signbit(__x) ? -__r : __r) / __b)); \
  return *__q = !__builtin_signbit(__x) == !__builtin_signbit(__y) ? __k : -__k, __r; \
} \
PCC_FUNCTION _Tp __pcc_modf(_Tp __x, _Tp* __whole) { \
  const _Tp __w = *__whole = _Fn(trunc)(__x); \
  return _Fn(copysign)(__builtin_isinf(__x) ? (_Tp)(0) : __x - __w, __x); \
} \
\
/* An infinite part as a signed one, and any other as a signed zero; and a NaN as zero. */ \
PCC_FUNCTION _Tp __pcc_unit(_Tp __x) { return _Fn(copysign)(__builtin_isinf(__x) ? (_Tp)(1) : (_Tp)(0), __x); } \
PCC_FUNCTION _Tp __pcc_number(_Tp __x) { return __builtin_isnan(__x) ? _Fn(copysign)((_Tp)(0), __x) : __x; } \
\
/* A complex infinity stays infinite where the textbook formulas give NaN twice. */ \
PCC_FUNCTION _Complex _Tp __pcc_multiply(_Tp __a, _Tp __b, _Tp __c, _Tp __d) { \
  _Tp __x = __a * __c - __b * __d, __y = __a * __d + __b * __c; \
  if (__builtin_isnan(__x) && __builtin_isnan(__y)) { \
    const __pcc_bool __left = __builtin_isinf(__a) || __builtin_isinf(__b), __right = __builtin_isinf(__c) || __builtin_isinf(__d); \
    const _Tp __p = __left ? __pcc_unit(__a) : __pcc_number(__a), __q = __left ? __pcc_unit(__b) : __pcc_number(__b); \
    const _Tp __r = __right ? __pcc_unit(__c) : __pcc_number(__c), __s = __right ? __pcc_unit(__d) : __pcc_number(__d); \
    if (__left || __right) __x = __huge * (__p * __r - __q * __s), __y = __huge * (__p * __s + __q * __r); \
  } \
  return __builtin_complex(__x, __y); \
} \
/* Dividing through by the larger part of the divisor avoids overflow. */ \
PCC_FUNCTION _Complex _Tp __pcc_divide(_Tp __a, _Tp __b, _Tp __c, _Tp __d) { \
  const __pcc_bool __flat = _Fn(fabs)(__c) >= _Fn(fabs)(__d); \
  const _Tp __t = __flat ? __d / __c : __c / __d, __m = __flat ? __c + __d * __t : __c * __t + __d; \
  _Tp __x = (__flat ? __a + __b * __t : __a * __t + __b) / __m, __y = (__flat ? __b - __a * __t : __b * __t - __a) / __m; \
  if (__builtin_isnan(__x) && __builtin_isnan(__y)) { \
    if (__c == 0 && __d == 0) __x = _Fn(copysign)(__huge, __c) * __a, __y = _Fn(copysign)(__huge, __c) * __b; \
    else if ((__builtin_isinf(__a) || __builtin_isinf(__b)) && __builtin_isfinite(__c) && __builtin_isfinite(__d)) \
      __x = __huge * (__pcc_unit(__a) * __c + __pcc_unit(__b) * __d), __y = __huge * (__pcc_unit(__b) * __c - __pcc_unit(__a) * __d); \
    else if ((__builtin_isinf(__c) || __builtin_isinf(__d)) && __builtin_isfinite(__a) && __builtin_isfinite(__b)) \
      __x = 0 * (__a * __pcc_unit(__c) + __b * __pcc_unit(__d)), __y = 0 * (__b * __pcc_unit(__c) - __a * __pcc_unit(__d)); \
  } \
  return __builtin_complex(__x, __y); \
} \
PCC_FUNCTION _Tp __pcc_creal(_Complex _Tp __z) { return __real__ __z; } \
PCC_FUNCTION _Tp __pcc_cimag(_Complex _Tp __z) { return __imag__ __z; } \
PCC_FUNCTION _Complex _Tp __pcc_conj(_Complex _Tp __z) { return ~__z; } \
PCC_FUNCTION _Tp __pcc_cabs(_Complex _Tp __z) { return _Fn(hypot)(__real__ __z, __imag__ __z); } \
PCC_FUNCTION _Tp __pcc_carg(_Complex _Tp __z) { return _Fn(atan2)(__imag__ __z, __real__ __z); } \
PCC_FUNCTION _Complex _Tp __pcc_cproj(_Complex _Tp __z) { \
  return __builtin_isinf(__real__ __z) || __builtin_isinf(__imag__ __z) ? __builtin_complex(__huge, _Fn(copysign)(0, __imag__ __z)) : __z; \
} \
PCC_FUNCTION _Complex _Tp __pcc_cexp(_Complex _Tp __z) { \
  const _Tp __r = _Fn(exp)(__real__ __z), __y = __imag__ __z; \
  return __builtin_complex(__r * _Fn(cos)(__y), __y == 0 ? __y : __r * _Fn(sin)(__y)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_clog(_Complex _Tp __z) { \
  const _Tp __r = __pcc_cabs(__z), __x = _Fn(fabs)(__real__ __z), __y = _Fn(fabs)(__imag__ __z); \
  const _Tp __big = _Fn(fmax)(__x, __y), __small = _Fn(fmin)(__x, __y); \
  const __pcc_bool __near_one = __r > (_Tp)(0.75) && __r < (_Tp)(1.5); \
  return __builtin_complex(__near_one ? _Fn(log1p)((__big - 1) * (__big + 1) + __small * __small) / 2 : _Fn(log)(__r), __pcc_carg(__z)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_csqrt(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  if (__builtin_isinf(__y)) return __builtin_complex(__huge, __y); \
  if (__x == 0 && __y == 0) return __builtin_complex((_Tp)(0), __y); \
  const _Tp __t = _Fn(sqrt)(_Fn(fabs)(__x) / 2 + __pcc_cabs(__z) / 2), __u = _Fn(fabs)(__y) / (2 * __t); \
  return __builtin_complex(__x < 0 ? __u : __t, _Fn(copysign)(__x < 0 ? __t : __u, __y)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_cpow(_Complex _Tp __z, _Complex _Tp __w) { return __pcc_cexp(__w * __pcc_clog(__z)); } \
PCC_FUNCTION _Complex _Tp __pcc_times_i(_Complex _Tp __z) { return __builtin_complex(-__imag__ __z, __real__ __z); } \
PCC_FUNCTION _Complex _Tp __pcc_csinh(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  return __builtin_complex(_Fn(sinh)(__x) * _Fn(cos)(__y), __y == 0 ? __y : _Fn(cosh)(__x) * _Fn(sin)(__y)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_ccosh(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  return __builtin_complex(_Fn(cosh)(__x) * _Fn(cos)(__y), __y == 0 ? __y : _Fn(sinh)(__x) * _Fn(sin)(__y)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_ctanh(_Complex _Tp __z) { \
  const _Tp __h = _Fn(tanh)(__real__ __z), __t = _Fn(tan)(__imag__ __z), __c = _Fn(cosh)(__real__ __z); \
  const _Tp __m = 1 + __h * __h * __t * __t; \
  return __builtin_complex(__h * (1 + __t * __t) / __m, __t / __c / __c / __m); \
} \
PCC_FUNCTION _Complex _Tp __pcc_casin(_Complex _Tp __z) { \
  const _Complex _Tp __p = __pcc_csqrt(__builtin_complex(1 - __real__ __z, -__imag__ __z)), __q = __pcc_csqrt((_Tp)(1) + __z); \
  return __builtin_complex(_Fn(atan2)(__real__ __z, __real__ __p * __real__ __q - __imag__ __p * __imag__ __q), \
                           _Fn(asinh)(__real__ __p * __imag__ __q - __imag__ __p * __real__ __q)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_cacos(_Complex _Tp __z) { \
  const _Complex _Tp __p = __pcc_csqrt(__builtin_complex(1 - __real__ __z, -__imag__ __z)), __q = __pcc_csqrt((_Tp)(1) + __z); \
  return __builtin_complex(2 * _Fn(atan2)(__real__ __p, __real__ __q), \
                           _Fn(asinh)(__real__ __q * __imag__ __p - __imag__ __q * __real__ __p)); \
} \
PCC_FUNCTION _Complex _Tp __pcc_catanh(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  return __builtin_complex(_Fn(log1p)(4 * __x / ((1 - __x) * (1 - __x) + __y * __y)) / 4, \
                           _Fn(atan2)(2 * __y, (1 - __x) * (1 + __x) - __y * __y) / 2); \
} \
PCC_FUNCTION _Complex _Tp __pcc_cacosh(_Complex _Tp __z) { \
  const _Complex _Tp __w = __pcc_times_i(__pcc_cacos(__z)); \
  return __builtin_signbit(__imag__ __z) ? -__w : __w; \
} \
PCC_FUNCTION _Complex _Tp __pcc_casinh(_Complex _Tp __z) { return -__pcc_times_i(__pcc_casin(__pcc_times_i(__z))); } \
PCC_FUNCTION _Complex _Tp __pcc_catan(_Complex _Tp __z) { return -__pcc_times_i(__pcc_catanh(__pcc_times_i(__z))); } \
PCC_FUNCTION _Complex _Tp __pcc_csin(_Complex _Tp __z) { return -__pcc_times_i(__pcc_csinh(__pcc_times_i(__z))); } \
PCC_FUNCTION _Complex _Tp __pcc_ccos(_Complex _Tp __z) { return __pcc_ccosh(__pcc_times_i(__z)); } \
PCC_FUNCTION _Complex _Tp __pcc_ctan(_Complex _Tp __z) { return -__pcc_times_i(__pcc_ctanh(__pcc_times_i(__z))); }

#define PCC_PRELUDE_FLOAT(__name) __builtin_##__name##f
#define PCC_PRELUDE_DOUBLE(__name) __builtin_##__name
PCC_PRELUDE(float, PCC_PRELUDE_FLOAT, __FLT_MIN__, __builtin_inff())
PCC_PRELUDE(double, PCC_PRELUDE_DOUBLE, __DBL_MIN__, __builtin_inf())
#undef PCC_PRELUDE
#undef PCC_PRELUDE_FLOAT
#undef PCC_PRELUDE_DOUBLE
#undef PCC_FUNCTION
#undef PCC_OVERLOADED
)prelude"
