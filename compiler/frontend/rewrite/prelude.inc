R"prelude(
// Library functions that devices lack, in terms of those that they have. The translator parses this before the user's
// file and inlines from it; the host compiler never sees it. Its names are reserved, to be safe from macros.
# 1 "<pcc prelude>" 3
namespace pcc_prelude {

inline int abs(int __x) { return __x < 0 ? -__x : __x; }
inline long labs(long __x) { return __x < 0 ? -__x : __x; }
inline long long llabs(long long __x) { return __x < 0 ? -__x : __x; }

inline unsigned short bswap16(unsigned short __x) { return (unsigned short)(__x << 8 | __x >> 8); }
inline unsigned bswap32(unsigned __x) { return unsigned(bswap16((unsigned short)__x)) << 16 | bswap16((unsigned short)(__x >> 16)); }
inline unsigned long bswap64(unsigned long __x) { return (unsigned long)bswap32(unsigned(__x)) << 32 | bswap32(unsigned(__x >> 32)); }
inline int parity(unsigned __x) { return __builtin_popcount(__x) & 1; }
inline int parityl(unsigned long __x) { return __builtin_popcountl(__x) & 1; }
inline int parityll(unsigned long long __x) { return __builtin_popcountll(__x) & 1; }
inline int ffs(int __x) { return __x ? __builtin_ctz(unsigned(__x)) + 1 : 0; }

#define PCC_PRELUDE(_Tp, _Up, __divide) \
struct __divide##_result { _Tp quot, rem; }; \
inline __divide##_result __divide(_Tp __a, _Tp __b) { return {__a / __b, __a % __b}; } \
inline bool add_overflow(_Up __a, _Up __b, _Up* __r) { return (*__r = __a + __b) < __a; } \
inline bool sub_overflow(_Up __a, _Up __b, _Up* __r) { return *__r = __a - __b, __a < __b; } \
inline bool mul_overflow(_Up __a, _Up __b, _Up* __r) { return *__r = __a * __b, __a != 0 && __a * __b / __a != __b; } \
inline bool add_overflow(_Tp __a, _Tp __b, _Tp* __r) { return ((*__r = (_Tp)((_Up)__a + (_Up)__b)) < __a) != (__b < 0); } \
inline bool sub_overflow(_Tp __a, _Tp __b, _Tp* __r) { return ((*__r = (_Tp)((_Up)__a - (_Up)__b)) > __a) != (__b < 0); } \
inline bool mul_overflow(_Tp __a, _Tp __b, _Tp* __r) { \
  const _Tp __p = *__r = (_Tp)((_Up)__a * (_Up)__b); \
  return __a == -1 ? __b < 0 && __p < 0 : __a != 0 && __p / __a != __b; \
}
PCC_PRELUDE(int, unsigned, div)
PCC_PRELUDE(long, unsigned long, ldiv)
PCC_PRELUDE(long long, unsigned long long, lldiv)
#undef PCC_PRELUDE

inline int memcmp(const void* __a, const void* __b, unsigned long __n) {
  for (unsigned long __k = 0; __k < __n; ++__k)
    if (int __d = ((const unsigned char*)__a)[__k] - ((const unsigned char*)__b)[__k]) return __d;
  return 0;
}

inline void* memchr(const void* __p, int __c, unsigned long __n) {
  for (unsigned long __k = 0; __k < __n; ++__k)
    if (((const unsigned char*)__p)[__k] == (unsigned char)__c) return (unsigned char*)__p + __k;
  return 0;
}

inline unsigned long strlen(const char* __s) {
  unsigned long __n = 0;
  while (__s[__n]) ++__n;
  return __n;
}

// Unsigned numbers of 128 bits, in halves. __out gets the quotient and then the remainder, each with its low half first.
inline void wide_divide(unsigned long __low, unsigned long __high, unsigned long __by_low, unsigned long __by_high, unsigned long* __out) {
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

double frexp_fraction(double);
float frexp_fraction(float);
int frexp_exponent(double);
int frexp_exponent(float);

#define PCC_PRELUDE(_Tp, _Fn, __least_normal, __huge) \
inline long lround(_Tp __x) { return long(_Fn(round)(__x)); } \
inline long long llround(_Tp __x) { return (long long)_Fn(round)(__x); } \
inline long lrint(_Tp __x) { return long(_Fn(rint)(__x)); } \
inline long long llrint(_Tp __x) { return (long long)_Fn(rint)(__x); } \
inline bool isnormal(_Tp __x) { return __builtin_isfinite(__x) && _Fn(fabs)(__x) >= __least_normal; } \
inline bool isgreater(_Tp __x, _Tp __y) { return __x > __y; } \
inline bool isgreaterequal(_Tp __x, _Tp __y) { return __x >= __y; } \
inline bool isless(_Tp __x, _Tp __y) { return __x < __y; } \
inline bool islessequal(_Tp __x, _Tp __y) { return __x <= __y; } \
inline bool islessgreater(_Tp __x, _Tp __y) { return __x < __y || __x > __y; } \
inline bool isunordered(_Tp __x, _Tp __y) { return __builtin_isnan(__x) || __builtin_isnan(__y); } \
inline int isinf_sign(_Tp __x) { return !__builtin_isinf(__x) ? 0 : __x < 0 ? -1 : 1; } \
inline int fpclassify(_Tp __x, int __nan, int __infinite, int __normal, int __subnormal, int __zero) { \
  return __builtin_isnan(__x) ? __nan : __builtin_isinf(__x) ? __infinite : isnormal(__x) ? __normal \
       : __x == 0 ? __zero : __subnormal; \
} \
inline void sincos(_Tp __x, _Tp* __s, _Tp* __c) { *__s = _Fn(sin)(__x), *__c = _Fn(cos)(__x); } \
inline _Tp frexp(_Tp __x, int* __e) { return *__e = frexp_exponent(__x), frexp_fraction(__x); } \
inline _Tp scalbln(_Tp __x, long __e) { return _Fn(ldexp)(__x, int(__e < -9999 ? -9999 : __e > 9999 ? 9999 : __e)); } \
inline _Tp remquo(_Tp __x, _Tp __y, int* __q) { \
  const _Tp __r = _Fn(remainder)(__x, __y), __b = _Fn(fabs)(__y), __m = _Fn(fmod)(_Fn(fabs)(__x), 8 * __b); \
  const int __k = __builtin_isnan(__r) ? 0 : int(_Fn(rint)(__m / __b - (__builtin_signbit(__x) ? -__r : __r) / __b)); \
  return *__q = !__builtin_signbit(__x) == !__builtin_signbit(__y) ? __k : -__k, __r; \
} \
inline _Tp modf(_Tp __x, _Tp* __whole) { \
  const _Tp __w = *__whole = _Fn(trunc)(__x); \
  return _Fn(copysign)(__builtin_isinf(__x) ? _Tp(0) : __x - __w, __x); \
} \
\
/* An infinite part as a signed one, and any other as a signed zero; and a NaN as zero. */ \
inline _Tp __unit(_Tp __x) { return _Fn(copysign)(__builtin_isinf(__x) ? _Tp(1) : _Tp(0), __x); } \
inline _Tp __number(_Tp __x) { return __builtin_isnan(__x) ? _Fn(copysign)(_Tp(0), __x) : __x; } \
\
/* A complex infinity stays infinite where the textbook formulas give NaN twice. */ \
inline _Complex _Tp multiply(_Tp __a, _Tp __b, _Tp __c, _Tp __d) { \
  _Tp __x = __a * __c - __b * __d, __y = __a * __d + __b * __c; \
  if (__builtin_isnan(__x) && __builtin_isnan(__y)) { \
    const bool __left = __builtin_isinf(__a) || __builtin_isinf(__b), __right = __builtin_isinf(__c) || __builtin_isinf(__d); \
    const _Tp __p = __left ? __unit(__a) : __number(__a), __q = __left ? __unit(__b) : __number(__b); \
    const _Tp __r = __right ? __unit(__c) : __number(__c), __s = __right ? __unit(__d) : __number(__d); \
    if (__left || __right) __x = __huge * (__p * __r - __q * __s), __y = __huge * (__p * __s + __q * __r); \
  } \
  return __builtin_complex(__x, __y); \
} \
/* Dividing through by the larger part of the divisor avoids overflow. */ \
inline _Complex _Tp divide(_Tp __a, _Tp __b, _Tp __c, _Tp __d) { \
  const bool __flat = _Fn(fabs)(__c) >= _Fn(fabs)(__d); \
  const _Tp __t = __flat ? __d / __c : __c / __d, __m = __flat ? __c + __d * __t : __c * __t + __d; \
  _Tp __x = (__flat ? __a + __b * __t : __a * __t + __b) / __m, __y = (__flat ? __b - __a * __t : __b * __t - __a) / __m; \
  if (__builtin_isnan(__x) && __builtin_isnan(__y)) { \
    if (__c == 0 && __d == 0) __x = _Fn(copysign)(__huge, __c) * __a, __y = _Fn(copysign)(__huge, __c) * __b; \
    else if ((__builtin_isinf(__a) || __builtin_isinf(__b)) && __builtin_isfinite(__c) && __builtin_isfinite(__d)) \
      __x = __huge * (__unit(__a) * __c + __unit(__b) * __d), __y = __huge * (__unit(__b) * __c - __unit(__a) * __d); \
    else if ((__builtin_isinf(__c) || __builtin_isinf(__d)) && __builtin_isfinite(__a) && __builtin_isfinite(__b)) \
      __x = 0 * (__a * __unit(__c) + __b * __unit(__d)), __y = 0 * (__b * __unit(__c) - __a * __unit(__d)); \
  } \
  return __builtin_complex(__x, __y); \
} \
inline _Tp cabs(_Complex _Tp __z) { return _Fn(hypot)(__real__ __z, __imag__ __z); } \
inline _Tp carg(_Complex _Tp __z) { return _Fn(atan2)(__imag__ __z, __real__ __z); } \
inline _Complex _Tp cproj(_Complex _Tp __z) { \
  return __builtin_isinf(__real__ __z) || __builtin_isinf(__imag__ __z) ? __builtin_complex(__huge, _Fn(copysign)(0, __imag__ __z)) : __z; \
} \
inline _Complex _Tp cexp(_Complex _Tp __z) { \
  const _Tp __r = _Fn(exp)(__real__ __z), __y = __imag__ __z; \
  return __builtin_complex(__r * _Fn(cos)(__y), __y == 0 ? __y : __r * _Fn(sin)(__y)); \
} \
inline _Complex _Tp clog(_Complex _Tp __z) { \
  const _Tp __r = cabs(__z), __x = _Fn(fabs)(__real__ __z), __y = _Fn(fabs)(__imag__ __z); \
  const _Tp __big = _Fn(fmax)(__x, __y), __small = _Fn(fmin)(__x, __y); \
  const bool __near_one = __r > _Tp(0.75) && __r < _Tp(1.5); \
  return __builtin_complex(__near_one ? _Fn(log1p)((__big - 1) * (__big + 1) + __small * __small) / 2 : _Fn(log)(__r), carg(__z)); \
} \
inline _Complex _Tp csqrt(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  if (__builtin_isinf(__y)) return __builtin_complex(__huge, __y); \
  if (__x == 0 && __y == 0) return __builtin_complex(_Tp(0), __y); \
  const _Tp __t = _Fn(sqrt)(_Fn(fabs)(__x) / 2 + cabs(__z) / 2), __u = _Fn(fabs)(__y) / (2 * __t); \
  return __builtin_complex(__x < 0 ? __u : __t, _Fn(copysign)(__x < 0 ? __t : __u, __y)); \
} \
inline _Complex _Tp cpow(_Complex _Tp __z, _Complex _Tp __w) { return cexp(__w * clog(__z)); } \
inline _Complex _Tp __times_i(_Complex _Tp __z) { return __builtin_complex(-__imag__ __z, __real__ __z); } \
inline _Complex _Tp csinh(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  return __builtin_complex(_Fn(sinh)(__x) * _Fn(cos)(__y), __y == 0 ? __y : _Fn(cosh)(__x) * _Fn(sin)(__y)); \
} \
inline _Complex _Tp ccosh(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  return __builtin_complex(_Fn(cosh)(__x) * _Fn(cos)(__y), __y == 0 ? __y : _Fn(sinh)(__x) * _Fn(sin)(__y)); \
} \
inline _Complex _Tp ctanh(_Complex _Tp __z) { \
  const _Tp __h = _Fn(tanh)(__real__ __z), __t = _Fn(tan)(__imag__ __z), __c = _Fn(cosh)(__real__ __z); \
  const _Tp __m = 1 + __h * __h * __t * __t; \
  return __builtin_complex(__h * (1 + __t * __t) / __m, __t / __c / __c / __m); \
} \
inline _Complex _Tp casin(_Complex _Tp __z) { \
  const _Complex _Tp __p = csqrt(__builtin_complex(1 - __real__ __z, -__imag__ __z)), __q = csqrt(_Tp(1) + __z); \
  return __builtin_complex(_Fn(atan2)(__real__ __z, __real__ __p * __real__ __q - __imag__ __p * __imag__ __q), \
                           _Fn(asinh)(__real__ __p * __imag__ __q - __imag__ __p * __real__ __q)); \
} \
inline _Complex _Tp cacos(_Complex _Tp __z) { \
  const _Complex _Tp __p = csqrt(__builtin_complex(1 - __real__ __z, -__imag__ __z)), __q = csqrt(_Tp(1) + __z); \
  return __builtin_complex(2 * _Fn(atan2)(__real__ __p, __real__ __q), \
                           _Fn(asinh)(__real__ __q * __imag__ __p - __imag__ __q * __real__ __p)); \
} \
inline _Complex _Tp catanh(_Complex _Tp __z) { \
  const _Tp __x = __real__ __z, __y = __imag__ __z; \
  return __builtin_complex(_Fn(log1p)(4 * __x / ((1 - __x) * (1 - __x) + __y * __y)) / 4, \
                           _Fn(atan2)(2 * __y, (1 - __x) * (1 + __x) - __y * __y) / 2); \
} \
inline _Complex _Tp cacosh(_Complex _Tp __z) { \
  const _Complex _Tp __w = __times_i(cacos(__z)); \
  return __builtin_signbit(__imag__ __z) ? -__w : __w; \
} \
inline _Complex _Tp casinh(_Complex _Tp __z) { return -__times_i(casin(__times_i(__z))); } \
inline _Complex _Tp catan(_Complex _Tp __z) { return -__times_i(catanh(__times_i(__z))); } \
inline _Complex _Tp csin(_Complex _Tp __z) { return -__times_i(csinh(__times_i(__z))); } \
inline _Complex _Tp ccos(_Complex _Tp __z) { return ccosh(__times_i(__z)); } \
inline _Complex _Tp ctan(_Complex _Tp __z) { return -__times_i(ctanh(__times_i(__z))); }

#define PCC_PRELUDE_FLOAT(__name) __builtin_##__name##f
#define PCC_PRELUDE_DOUBLE(__name) __builtin_##__name
PCC_PRELUDE(float, PCC_PRELUDE_FLOAT, __FLT_MIN__, __builtin_inff())
PCC_PRELUDE(double, PCC_PRELUDE_DOUBLE, __DBL_MIN__, __builtin_inf())
#undef PCC_PRELUDE
#undef PCC_PRELUDE_FLOAT
#undef PCC_PRELUDE_DOUBLE

} // namespace pcc_prelude
)prelude"
