// What GCC has and Clang lacks. The user's code sees GCC's macros, so it may use these.
R"prelude(
#define __pcc_CMPLX(x, y) __builtin_complex((double)(x), (double)(y))
#define __pcc_CMPLXF(x, y) __builtin_complex((float)(x), (float)(y))
#define __pcc_CMPLXL(x, y) __builtin_complex((long double)(x), (long double)(y))
)prelude"
