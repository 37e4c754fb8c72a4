#include "emit/dialect.hpp"

namespace pcc::emit {
namespace {

using ir::intrinsic;
using enum ir::type;

constexpr std::array<std::string_view, 12> c_types(std::string_view boolean) {
  return {boolean,    "signed char", "unsigned char",      "short",          "unsigned short", "int",
          "unsigned", "long long",   "unsigned long long", "unsigned short", "float",          "double"};
}

constexpr std::array<std::string_view, 4> device_hints{"", "#pragma unroll", "#pragma unroll 1", ""};

/// Where an offset lies in an array of which the device has only some columns (runtime/execute/packed_columns.hpp).
std::string packed_offset(const std::string& qualifiers, const std::string& i64, const std::string& global) {
  return fill(R"($0$1 pcc_packed($2const char* packing, $1 offset) {
  $2const $1* head = ($2const $1*)packing;
  offset -= head[0];
  $1 window = head[3] - 1;
  const $1 row = offset / head[1], column = offset - row * head[1];
  while (window > 0 && column < head[4 + 2 * window]) --window;
  return row * head[2] + column + head[5 + 2 * window];
})",
              {qualifiers, i64, global});
}

/// OpenCL C 1.2.
dialect opencl_dialect() {
  return {
      .language = PCC_LANGUAGE_OPENCL,
      .name = "opencl",
      .types = {"bool", "char", "uchar", "short", "ushort", "int", "uint", "long", "ulong", "ushort", "float",
                "double"},
      .long_suffix = "L",
      .restrict_keyword = "restrict",
      .entry = "__kernel __attribute__((reqd_work_group_size($1, 1, 1))) void $0",
      .free_entry = "__kernel void $0",
      .sized_local = {", __local ulong* $0", ""},
      .offset_arguments = true,
      .joins_tables = true,
      .no_fusing = "#pragma OPENCL FP_CONTRACT OFF\n",
      .pointer_spaces = {"__global ", "__global ", "__global ", "__local ", "", "__constant "},
      .array_spaces = {"", "", "", "__attribute__((aligned(16))) __local ", "__attribute__((aligned(8))) ",
                       "__attribute__((aligned(16))) static __constant "},
      .loop_hints = device_hints,
      .any_alias = "pcc_any_$1",
      .bit_cast = "as_$0($1)",
      .math = "$0",
      .math_f32 = "$0",
      .vector_literal = "($0)($1)",
      .vector_elements = {"", "", "", "", "", "int", "uint", "long", "ulong", "", "float", "double"},
      .calls =
          {
              {{intrinsic::barrier}, "barrier(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)"},
              {{intrinsic::fence}, "pcc_fence()"},
              {{intrinsic::shuffle, u32}, "pcc_take($0, $1)"},
              {{intrinsic::shuffle, u64}, "pcc_take_long($0, $1)"},
              {{intrinsic::local_id}, "(int)get_local_id(0)"},
              {{intrinsic::group_x}, "(int)get_group_id(0)"},
              {{intrinsic::local_size}, "(int)get_local_size(0)"},
              {{intrinsic::groups_x}, "(int)get_num_groups(0)"},
              {{intrinsic::shuffle_levels}, "PCC_SHUFFLE_LEVELS"},
              {{intrinsic::shuffle_xor, u32}, "pcc_shuffle_xor($0, $1)"},
              {{intrinsic::shuffle_xor, u64}, "pcc_shuffle_long($0, $1)"},
              {{intrinsic::minimum}, "min($0, $1)"},
              {{intrinsic::maximum}, "max($0, $1)"},
              {{intrinsic::isnan}, "(isnan($0) != 0)"},
              {{intrinsic::isinf}, "(isinf($0) != 0)"},
              {{intrinsic::isfinite}, "(isfinite($0) != 0)"},
              {{intrinsic::signbit}, "(signbit($0) != 0)"},
              {{intrinsic::sincos}, "sincos($0, &$1)"},
              {{intrinsic::popcount}, "(int)popcount($0)"},
              {{intrinsic::countl_zero}, "(int)clz($0)"},
              {{intrinsic::from_half}, "pcc_from_half($0)"},
              {{intrinsic::to_half, f32}, "pcc_f32_to_half($0)"},
              {{intrinsic::to_half, f64}, "pcc_f64_to_half($0)"},
              {{intrinsic::compare_exchange, u32}, "atomic_cmpxchg($0, $1, $2)"},
              {{intrinsic::compare_exchange, u64}, "atom_cmpxchg($0, $1, $2)"},
              {{intrinsic::atomic_load, u32}, "atomic_or($0, 0U)"},
              {{intrinsic::atomic_load, u64}, "atom_add($0, 0UL)"},
              {{intrinsic::atomic_add, u32}, "atomic_add($0, $1)"},
              {{intrinsic::atomic_add, u64}, "atom_add($0, $1)"},
              {{intrinsic::atomic_min, i32}, "atomic_min($0, $1)"},
              {{intrinsic::atomic_min, u32}, "atomic_min($0, $1)"},
              {{intrinsic::atomic_max, i32}, "atomic_max($0, $1)"},
              {{intrinsic::atomic_max, u32}, "atomic_max($0, $1)"},
              {{intrinsic::atomic_and, u32}, "atomic_and($0, $1)"},
              {{intrinsic::atomic_or, u32}, "atomic_or($0, $1)"},
              {{intrinsic::atomic_xor, u32}, "atomic_xor($0, $1)"},
          },
      .support = {
          {"pcc_groups_progress", R"(// OpenCL does not promise that a work-group goes on while another waits for it.
#ifndef PCC_GROUPS_PROGRESS
#define PCC_GROUPS_PROGRESS 0
#endif
#define pcc_groups_progress() PCC_GROUPS_PROGRESS)"},
          {"PCC_SHUFFLE_LEVELS", R"(// OpenCL C 1.2 has no shuffles, but NVIDIA's compiler takes PTX.
#if defined(cl_nv_pragma_unroll)
#define PCC_SHUFFLE_LEVELS 5
uint pcc_shuffle_xor(uint x, int mask) {
  asm volatile("shfl.sync.bfly.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(mask));
  return x;
}
#else
#define PCC_SHUFFLE_LEVELS 0
#define pcc_shuffle_xor(x, mask) (x)
#endif
#define pcc_shuffle_long(x, mask) upsample(pcc_shuffle_xor((uint)((x) >> 32), mask), pcc_shuffle_xor((uint)(x), mask)))"},
          {"pcc_take", R"(#if defined(cl_nv_pragma_unroll)
uint pcc_take(uint x, int lane) {
  asm volatile("shfl.sync.idx.b32 %0, %0, %1, 31, -1;" : "+r"(x) : "r"(lane));
  return x;
}
#else
#define pcc_take(x, lane) (x)
#endif
#define pcc_take_long(x, lane) upsample(pcc_take((uint)((x) >> 32), lane), pcc_take((uint)(x), lane)))"},
          {"pcc_fence", R"(// mem_fence reaches no further than the work-group, but OpenCL C 1.2 has nothing else.
#if defined(cl_nv_pragma_unroll)
#define pcc_fence() asm volatile("membar.gl;" ::: "memory")
#elif __OPENCL_C_VERSION__ >= 200
#define pcc_fence() \
  atomic_work_item_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE, memory_order_seq_cst, memory_scope_device)
#else
#define pcc_fence() mem_fence(CLK_LOCAL_MEM_FENCE | CLK_GLOBAL_MEM_FENCE)
#endif)"},
          {"pcc_packed(", packed_offset("", "long", "__global ")},
          // Every 64-bit update either adds, or loads by adding zero.
          {"atom_add(", "#pragma OPENCL EXTENSION cl_khr_int64_base_atomics : enable"},
          {"pcc_from_half", "float pcc_from_half(ushort bits) { return vload_half(0, (const half*)&bits); }"},
          {"pcc_f32_to_half",
           "ushort pcc_f32_to_half(float x) { ushort bits; vstore_half_rte(x, 0, (half*)&bits); return bits; }"},
          {"pcc_f64_to_half",
           "ushort pcc_f64_to_half(double x) { ushort bits; vstore_half_rte(x, 0, (half*)&bits); return bits; }"},
      }};
}

// schedule/gpu/matrix_units.cpp says what these do. No plan picks it for a GPU before sm_80.
std::string mma_of_words(const std::string& name, const std::string& sum, const std::string& shape) {
  return fill(R"ptx(__device__ __forceinline__ int pcc_mma_$0($1* c, int at, unsigned a0, unsigned a1, unsigned a2,
    unsigned a3, unsigned b0, unsigned b1) {
#if __CUDA_ARCH__ >= 800
  asm volatile("mma.sync.aligned.$2 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9}, {%0, %1, %2, %3};"
      : "+$3"(c[at]), "+$3"(c[at + 1]), "+$3"(c[at + 2]), "+$3"(c[at + 3])
      : "r"(a0), "r"(a1), "r"(a2), "r"(a3), "r"(b0), "r"(b1));
#endif
  return 0;
})ptx",
              {name, sum, shape, sum == "float" ? "f" : "r"});
}

constexpr std::string_view mma_of_doubles =
    R"ptx(__device__ __forceinline__ int pcc_mma_f64_f64(double* c, int at, double a0, double a1, double a2,
    double a3, double b0, double b1) {
#if __CUDA_ARCH__ >= 900
  asm volatile("mma.sync.aligned.m16n8k8.row.col.f64.f64.f64.f64 {%0, %1, %2, %3}, {%4, %5, %6, %7}, {%8, %9},"
      "{%0, %1, %2, %3};"
      : "+d"(c[at]), "+d"(c[at + 1]), "+d"(c[at + 2]), "+d"(c[at + 3])
      : "d"(a0), "d"(a1), "d"(a2), "d"(a3), "d"(b0), "d"(b1));
#elif __CUDA_ARCH__ >= 800
  const double a[] = {a0, a1, a2, a3}, b[] = {b0, b1};
  #pragma unroll
  for (int k = 0; k < 4; ++k)
    asm volatile("mma.sync.aligned.m8n8k4.row.col.f64.f64.f64.f64 {%0, %1}, {%2}, {%3}, {%0, %1};"
        : "+d"(c[at + k % 2 * 2]), "+d"(c[at + k % 2 * 2 + 1]) : "d"(a[k]), "d"(b[k / 2]));
#endif
  return 0;
})ptx";

/// CUDA as NVRTC takes it, with no headers.
dialect cuda_dialect() {
  return {.language = PCC_LANGUAGE_CUDA,
          .name = "cuda",
          .types = c_types("bool"),
          .long_suffix = "LL",
          .restrict_keyword = "__restrict__",
          .entry = "extern \"C\" __global__ void __launch_bounds__($1$2) $0",
          .free_entry = "#ifndef PCC_GROUP_LIMIT\n#define PCC_GROUP_LIMIT 256\n#endif\n"
                        "extern \"C\" __global__ void __launch_bounds__(PCC_GROUP_LIMIT) $0",
          .sized_local = {"", "  extern __shared__ __align__(16) char $0[];\n"},
          .has_matrix_units = true,
          .array_spaces = {"", "", "", "__shared__ __align__(16) ", "__align__(8) ", "static const __align__(16) "},
          .loop_hints = device_hints,
          .any_alias = "pcc_any_$1",
          .bit_cast = "pcc_bit_cast<$0>($1)",
          .math = "$0",
          .math_f32 = "$0f",
          .vector_literal = "make_$0($1)",
          .vector_elements = {"", "", "", "", "", "int", "uint", "longlong", "ulonglong", "", "float", "double"},
          .calls =
              {
                  {{intrinsic::barrier}, "__syncthreads()"},
                  {{intrinsic::fence}, "__threadfence()"},
                  {{intrinsic::shuffle}, "__shfl_sync(~0U, $0, $1)"},
                  {{intrinsic::local_id}, "(int)threadIdx.x"},
                  {{intrinsic::group_x}, "(int)blockIdx.x"},
                  {{intrinsic::local_size}, "(int)blockDim.x"},
                  {{intrinsic::groups_x}, "(int)gridDim.x"},
                  {{intrinsic::shuffle_levels}, "5"},
                  {{intrinsic::shuffle_xor}, "__shfl_xor_sync(~0U, $0, $1)"},
                  {{intrinsic::minimum}, "min($0, $1)"},
                  {{intrinsic::maximum}, "max($0, $1)"},
                  {{intrinsic::isnan}, "(isnan($0) != 0)"},
                  {{intrinsic::isinf}, "(isinf($0) != 0)"},
                  {{intrinsic::isfinite}, "(isfinite($0) != 0)"},
                  {{intrinsic::signbit}, "(signbit($0) != 0)"},
                  {{intrinsic::sincos}, "pcc_sincos($0, &$1)"},
                  {{intrinsic::popcount, u32}, "__popc($0)"},
                  {{intrinsic::popcount, u64}, "__popcll($0)"},
                  {{intrinsic::countl_zero, u32}, "__clz((int)($0))"},
                  {{intrinsic::countl_zero, u64}, "__clzll((long long)($0))"},
                  {{intrinsic::from_half}, "pcc_from_half($0)"},
                  {{intrinsic::to_half, f32}, "pcc_f32_to_half($0)"},
                  {{intrinsic::to_half, f64}, "pcc_f64_to_half($0)"},
                  {{intrinsic::compare_exchange, u32}, "atomicCAS($0, $1, $2)"},
                  {{intrinsic::compare_exchange, u64}, "atomicCAS($0, $1, $2)"},
                  {{intrinsic::atomic_load, u32}, "*(volatile unsigned*)$0"},
                  {{intrinsic::atomic_load, u64}, "*(volatile unsigned long long*)$0"},
                  {{intrinsic::atomic_add}, "atomicAdd($0, $1)"},
                  {{intrinsic::atomic_add, f32}, "pcc_atomic_add($0, $1)"},
                  {{intrinsic::atomic_min}, "atomicMin($0, $1)"},
                  {{intrinsic::atomic_max}, "atomicMax($0, $1)"},
                  {{intrinsic::atomic_and}, "atomicAnd($0, $1)"},
                  {{intrinsic::atomic_or}, "atomicOr($0, $1)"},
                  {{intrinsic::atomic_xor}, "atomicXor($0, $1)"},
              },
          .support = {
              {"pcc_groups_progress", "#define pcc_groups_progress() 1"},
              {"pcc_bit_cast", R"(template <class To, class From> __device__ inline To pcc_bit_cast(From from) {
  union { From from; To to; } both = {from};
  return both.to;
})"},
              {"pcc_mma_f64_f64", std::string(mma_of_doubles)},
              {"pcc_mma_f16_f16", mma_of_words("f16_f16", "float", "m16n8k16.row.col.f32.f16.f16.f32")},
              {"pcc_mma_i8_i8", mma_of_words("i8_i8", "int", "m16n8k32.row.col.s32.s8.s8.s32")},
              {"pcc_mma_i8_u8", mma_of_words("i8_u8", "int", "m16n8k32.row.col.s32.s8.u8.s32")},
              {"pcc_mma_u8_i8", mma_of_words("u8_i8", "int", "m16n8k32.row.col.s32.u8.s8.s32")},
              {"pcc_mma_u8_u8", mma_of_words("u8_u8", "int", "m16n8k32.row.col.s32.u8.u8.s32")},
              {"pcc_packed(", packed_offset("__device__ inline ", "long long", "")},
              {"pcc_sincos",
               R"(__device__ inline float pcc_sincos(float x, float* c) { float s; sincosf(x, &s, c); return s; }
__device__ inline double pcc_sincos(double x, double* c) { double s; sincos(x, &s, c); return s; })"},
              {"pcc_from_half", R"(__device__ inline float pcc_from_half(unsigned short bits) {
  float x;
  asm("cvt.f32.f16 %0, %1;" : "=f"(x) : "h"(bits));
  return x;
})"},
              {"pcc_f32_to_half", R"(__device__ inline unsigned short pcc_f32_to_half(float x) {
  unsigned short bits;
  asm("cvt.rn.f16.f32 %0, %1;" : "=h"(bits) : "f"(x));
  return bits;
})"},
              {"pcc_f64_to_half", R"(__device__ inline unsigned short pcc_f64_to_half(double x) {
  unsigned short bits;
  asm("cvt.rn.f16.f64 %0, %1;" : "=h"(bits) : "d"(x));
  return bits;
})"},
              {"pcc_atomic_add", R"(// The hardware's addition flushes subnormals, which only a tiny addend can show.
__device__ inline float pcc_atomic_add(float* at, float x) {
  if (!(fabsf(x) < 1e-30f)) return atomicAdd(at, x);
  unsigned seen = *(volatile unsigned*)at;
  for (unsigned old = ~seen; seen != old;) {
    old = seen;
    const unsigned sum = __float_as_uint(__uint_as_float(old) + x);
    if (sum != old) seen = atomicCAS((unsigned*)at, old, sum);
  }
  return __uint_as_float(seen);
})"},
          }};
}

} // namespace

const dialect& host_dialect() {
  static const dialect table{
      .types = c_types("pcc_bool"),
      .truth_values = {"0", "1"},
      .long_suffix = "LL",
      .restrict_keyword = "__restrict",
      .unused = "__attribute__((unused)) ",
      .line_directives = true,
      .declares_in_for = false,
      .array_spaces = {"", "", "", "", "__attribute__((aligned(64))) ", "__attribute__((aligned(16))) static const "},
      .loop_hints = {"", "PCC_UNROLL", "PCC_KEEP_ROLLED", "PCC_VECTORISE"},
      .any_alias = "pcc_any_$1",
      .bit_cast = "PCC_BIT_CAST($0, $1)",
      .math = "__builtin_$0",
      .math_f32 = "__builtin_$0f",
      .calls = {
          {{intrinsic::fence}, "__sync_synchronize()"},
          {{intrinsic::group_x}, "number"},
          {{intrinsic::groups_x}, "tasks"},
          {{intrinsic::minimum}, "pcc_minimum_$2($0, $1)"},
          {{intrinsic::maximum}, "pcc_maximum_$2($0, $1)"},
          {{intrinsic::fmin}, "pcc_fmin_$2($0, $1)"},
          {{intrinsic::fmax}, "pcc_fmax_$2($0, $1)"},
          {{intrinsic::exp10, f32}, "__builtin_powf(10.0f, $0)"},
          {{intrinsic::exp10, f64}, "__builtin_pow(10.0, $0)"},
          {{intrinsic::isnan}, "(__builtin_isnan($0) != 0)"},
          {{intrinsic::isinf}, "(__builtin_isinf($0) != 0)"},
          {{intrinsic::isfinite}, "(__builtin_isfinite($0) != 0)"},
          {{intrinsic::signbit}, "(__builtin_signbit($0) != 0)"},
          {{intrinsic::popcount, u32}, "__builtin_popcount($0)"},
          {{intrinsic::popcount, u64}, "__builtin_popcountll($0)"},
          {{intrinsic::countl_zero}, "pcc_leading_zeros_$1($0)"},
          {{intrinsic::from_half}, "pcc_from_half($0)"},
          {{intrinsic::to_half}, "pcc_to_half_$1($0)"},
          {{intrinsic::text_at}, "pcc_text_at(record, $0)"},
          {{intrinsic::compare_exchange}, "__sync_val_compare_and_swap($0, $1, $2)"},
          {{intrinsic::atomic_load}, "__atomic_load_n($0, __ATOMIC_RELAXED)"},
          {{intrinsic::atomic_add, u32}, "__atomic_fetch_add($0, $1, __ATOMIC_RELAXED)"},
          {{intrinsic::atomic_add, u64}, "__atomic_fetch_add($0, $1, __ATOMIC_RELAXED)"},
          {{intrinsic::atomic_and}, "__atomic_fetch_and($0, $1, __ATOMIC_RELAXED)"},
          {{intrinsic::atomic_or}, "__atomic_fetch_or($0, $1, __ATOMIC_RELAXED)"},
          {{intrinsic::atomic_xor}, "__atomic_fetch_xor($0, $1, __ATOMIC_RELAXED)"},
      }};
  return table;
}

std::span<const dialect> device_dialects() {
  static const std::array table{opencl_dialect(), cuda_dialect()};
  return table;
}

std::string fill(std::string_view pattern, const std::vector<std::string>& operands) {
  std::string text;
  for (std::size_t k = 0; k < pattern.size(); ++k) {
    if (pattern[k] == '$') text += operands.at(pattern[++k] - '0');
    else text += pattern[k];
  }
  return text;
}

} // namespace pcc::emit
