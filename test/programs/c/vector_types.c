// GCC's vector types, and the intrinsics of SSE2 that are built on them.
#include <emmintrin.h>
#include <math.h>
#include <stdio.h>

typedef float float4 __attribute__((vector_size(16)));
typedef int int4 __attribute__((vector_size(16)));
typedef unsigned char byte16 __attribute__((vector_size(16)));
typedef int loose_int4 __attribute__((vector_size(16), aligned(1)));

enum { count = 64, results = 12 };
static float4 x[count], y[count];
static int4 out[count][results];
static unsigned char bytes[count + 16];
static double reals[count + 2];

static float4 axpy(float a, float4 u, float4 v) { return a * u + v; }

int main(void) {
  for (int i = 0; i < count; i++)
    x[i] = (float4){i, -0.5F * i - 1, 3, i % 5 ? 1.25F : NAN}, bytes[i] = 37 * i, reals[i] = i * i;

  [[parallel]] for (int i = 0; i < count; i++) {
    float4 v = {1, 2};
    v[i % 4] += 8;
    v *= 2;
    y[i] = -axpy(2, v, __builtin_shuffle(x[i], v, (int4){0, 5, 2, 1}));
    out[i][0] = (x[i] < v) & ~(int4){i} ^ (__builtin_convertvector(v, int4) << 2);
    const byte16 narrow = (byte16)(*(loose_int4*)(bytes + i));
    out[i][1] = (int4)(narrow * narrow + (narrow >> 1) - 200);
  }

  [[parallel]] for (int i = 0; i < count; i++) {
    const __m128 a = x[i], b = y[i], clean = _mm_and_ps(a, _mm_cmpord_ps(a, a));
    const __m128d d = _mm_loadu_pd(reals + i);
    const __m128i n = _mm_loadu_si128((const __m128i*)(bytes + i));
    out[i][2] = (int4)_mm_max_ps(_mm_min_ps(a, b), _mm_min_ss(b, a));
    out[i][3] = (int4)_mm_shuffle_ps(_mm_movehl_ps(clean, b), _mm_unpacklo_ps(a, b), _MM_SHUFFLE(3, 0, 2, 1));
    out[i][4] = (int4)_mm_xor_ps(_mm_cmpnlt_ps(a, b), _mm_cmple_ss(b, a));
    out[i][5] = (int4)_mm_add_epi32(_mm_cvttps_epi32(a), _mm_cvtps_epi32(clean));
    out[i][6] = (int4)_mm_add_pd(_mm_sqrt_pd(d), _mm_shuffle_pd(d, _mm_cvtps_pd(b), 1));
    out[i][7] = (int4)_mm_xor_si128(_mm_srai_epi16(n, i % 20), _mm_slli_epi64(n, i));
    out[i][8] = (int4)_mm_or_si128(_mm_slli_si128(n, 3), _mm_srli_si128(n, 14));
    out[i][9] = (int4)_mm_mul_epu32(_mm_shuffle_epi32(n, 0x1b), _mm_shufflehi_epi16(n, 0x4e));
    out[i][10] = (int4)_mm_max_epu8(n, _mm_set1_epi8((char)i));
    out[i][11] = (int4){_mm_movemask_ps(b), _mm_movemask_epi8(n), _mm_extract_epi16(n, 5), _mm_cvtsd_si32(d)};
  }

  for (int i = 0; i < count; i++) {
    printf("%g %g %g %g", y[i][0], y[i][1], y[i][2], y[i][3]);
    for (int k = 0; k < 4 * results; k++) printf(" %d", out[i][k / 4][k % 4]);
    printf("\n");
  }
}
