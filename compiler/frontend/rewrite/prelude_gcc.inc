// What GCC has and Clang lacks. The user's code sees GCC's macros, so it may use these.
R"prelude(
#define __pcc_zero 0
#define __pcc_CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define __pcc_CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define __pcc_CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))

#define __builtin_assoc_barrier(x) (x)
#define __builtin_speculation_safe_value(x, ...) (x)

int __builtin_va_arg_pack(void);
int __builtin_va_arg_pack_len(void);
void __builtin_clear_padding(void*);

#define PCC_VECTOR(_Tp, __size) _Tp __attribute__((__vector_size__(__size)))
#define PCC_SHUFFLE(_Tp, __size) \
  __attribute__((__overloadable__)) __typeof__(PCC_VECTOR(_Tp, __size)) __builtin_shuffle(PCC_VECTOR(_Tp, __size), ...);
#define PCC_SHUFFLES(_Tp) PCC_SHUFFLE(_Tp, 8) PCC_SHUFFLE(_Tp, 16) PCC_SHUFFLE(_Tp, 32) PCC_SHUFFLE(_Tp, 64)
PCC_SHUFFLES(float) PCC_SHUFFLES(double) PCC_SHUFFLES(char) PCC_SHUFFLES(signed char) PCC_SHUFFLES(unsigned char)
PCC_SHUFFLES(short) PCC_SHUFFLES(unsigned short) PCC_SHUFFLES(int) PCC_SHUFFLES(unsigned) PCC_SHUFFLES(long)
PCC_SHUFFLES(unsigned long) PCC_SHUFFLES(long long) PCC_SHUFFLES(unsigned long long)
#undef PCC_SHUFFLES
#undef PCC_SHUFFLE
#undef PCC_VECTOR

#ifdef __x86_64__
#define PCC_ARITHMETIC(_Vec, __suffix) \
static __inline__ _Vec __builtin_ia32_add##__suffix(_Vec __a, _Vec __b) { return __a + __b; } \
static __inline__ _Vec __builtin_ia32_sub##__suffix(_Vec __a, _Vec __b) { return __a - __b; } \
static __inline__ _Vec __builtin_ia32_mul##__suffix(_Vec __a, _Vec __b) { return __a * __b; } \
static __inline__ _Vec __builtin_ia32_div##__suffix(_Vec __a, _Vec __b) { return __a / __b; } \
static __inline__ _Vec __builtin_ia32_sqrt##__suffix(_Vec __a) { return __builtin_elementwise_sqrt(__a); }
typedef float __pcc_v4sf __attribute__((__vector_size__(16)));
typedef float __pcc_v8sf __attribute__((__vector_size__(32)));
typedef double __pcc_v2df __attribute__((__vector_size__(16)));
typedef double __pcc_v4df __attribute__((__vector_size__(32)));
PCC_ARITHMETIC(__pcc_v4sf, ps)
PCC_ARITHMETIC(__pcc_v8sf, ps256)
PCC_ARITHMETIC(__pcc_v2df, pd)
PCC_ARITHMETIC(__pcc_v4df, pd256)
#undef PCC_ARITHMETIC
static __inline__ __pcc_v4sf __builtin_ia32_sqrtss(__pcc_v4sf __a) { return __a[0] = __builtin_sqrtf(__a[0]), __a; }
static __inline__ __pcc_v2df __builtin_ia32_sqrtsd(__pcc_v2df __a) { return __a[0] = __builtin_sqrt(__a[0]), __a; }
#endif
)prelude"
