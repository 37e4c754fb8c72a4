#include "sample_loop.hpp"

#include "memory/access_region.hpp"

#include <algorithm>
#include <array>
#include <cstdlib>
#include <filesystem>
#include <fstream>
#include <list>
#include <unistd.h>
#include <zstd.h>

namespace pcc::test {
namespace {

// The device's compilers and the host's all take this text.
#define PCC_SAMPLE_PARAMETERS                                                                                          \
  long first, long end, long columns, long in_pitch, long out_pitch, long out_step, unsigned keep, unsigned add,       \
      unsigned mask, unsigned scatters
#define PCC_SAMPLE_BODY                                                                                                \
  unsigned total = 0;                                                                                                  \
  for (long i = first + worker; i < end; i += workers)                                                                 \
    for (long j = 0; j < columns; ++j) {                                                                               \
      const unsigned value = in[i * in_pitch + j];                                                                     \
      if (mask != 0 && (value & mask) == 0) continue;                                                                  \
      const long index = scatters != 0 ? (long)value : i * out_pitch + j * out_step;                                   \
      out[index] = (keep != 0 ? keep * out[index] : 0) + value + add;                                                  \
      total += out[index];                                                                                             \
    }                                                                                                                  \
  if (partials != 0) partials[worker] = total;
#define PCC_QUOTE(...) #__VA_ARGS__
#define PCC_TEXT(...) PCC_QUOTE(__VA_ARGS__)

constexpr int scalar_count = 10, device_workers = 64, host_workers = 3;
constexpr std::array<unsigned char, scalar_count> scalar_sizes{8, 8, 8, 8, 8, 8, 4, 4, 4, 4};

// clang-format off
#define PCC_SAMPLE_REST(worker, workers)                                                        \
  PCC_TEXT(PCC_SAMPLE_PARAMETERS) ") {\n#ifdef PCC_SCALAR_2\ncolumns = PCC_SCALAR_2;\n#endif\n" \
  "const long worker = " worker ", workers = " workers ";"
#define PCC_OPENCL_ENTRY(name)                                                                                    \
  "kernel void " name "(global char* a, long a_at, global char* b, long b_at, global char* scratch, "             \
  "global ulong* partials, " PCC_SAMPLE_REST("get_global_id(0)", "get_global_size(0)")                            \
  "global unsigned *in = (global unsigned*)(a + a_at), *out = (global unsigned*)(b + b_at);" PCC_TEXT(PCC_SAMPLE_BODY) "}"
#define PCC_CUDA_ENTRY(name)                                                                                      \
  "extern \"C\" __global__ void " name "(unsigned* in, unsigned* out, char* scratch, unsigned long* partials, "   \
  PCC_SAMPLE_REST("threadIdx.x", "blockDim.x") PCC_TEXT(PCC_SAMPLE_BODY) "}"
constexpr std::string_view opencl_source = PCC_OPENCL_ENTRY("sample") PCC_OPENCL_ENTRY("other");
constexpr std::string_view cuda_source = PCC_CUDA_ENTRY("sample") PCC_CUDA_ENTRY("other");
// clang-format on

constexpr pcc_u64 programs_id = 11;

/// The blob's bytes are never freed, since launches may outlive any test.
pcc_blob blob_with(std::string_view spirv) {
  std::string content;
  const auto add = [&](std::string_view program, unsigned char language, unsigned char is_spirv) {
    const pcc_program_header header{programs_id, unsigned(program.size()), language, is_spirv,
                                    1 << PCC_VARIANT_FALLBACK};
    content.append(reinterpret_cast<const char*>(&header), sizeof header).append(program);
  };
  add(opencl_source, PCC_LANGUAGE_OPENCL, 0);
  add(cuda_source, PCC_LANGUAGE_CUDA, 0);
  add(spirv, PCC_LANGUAGE_OPENCL, 1);
  static std::list<std::string>& kept = *new std::list<std::string>;
  std::string& bytes = kept.emplace_back(ZSTD_compressBound(content.size()), '\0');
  const std::size_t size = ZSTD_compress(bytes.data(), bytes.size(), content.data(), content.size(), 1);
  return {content.size(), bytes.data(), pcc_i64(size)};
}

pcc_blob sample_blob = blob_with("");

void body(const unsigned* in, unsigned* out, pcc_slot* partials, long worker, long workers, PCC_SAMPLE_PARAMETERS) {
  PCC_SAMPLE_BODY // NOLINT(modernize-use-nullptr)
}

void work(void* const* arrays, const pcc_slot* s, pcc_slot* partials, long worker, long workers) {
  body(static_cast<unsigned*>(arrays[0]), static_cast<unsigned*>(arrays[1]), partials, worker, workers, s[0], s[1],
       s[2], s[3], s[4], s[5], s[6], s[7], s[8], s[9]);
}

template <bool Sums>
int plan(const void* /*state*/, const pcc_frame* /*frame*/, const pcc_target* target, int candidate, pcc_plan* made) {
  if (candidate > 1) return 0;
  made->step_count = 1;
  if (target->language == PCC_LANGUAGE_HOST) {
    const auto task = [](const pcc_frame* frame, pcc_i64 number, pcc_i64 tasks) {
      work(frame->arrays, frame->scalars, Sums ? frame->partials : nullptr, number, tasks);
    };
    made->steps[0] = {.task = task, .groups = {host_workers, 1, 1}};
    made->partial_count = Sums ? host_workers : 0;
    return 1;
  }
  made->variant = PCC_VARIANT_FALLBACK;
  made->steps[0] = {.entry = candidate == 0 ? "sample" : "other", .groups = {1, 1, 1}, .local = {device_workers, 1, 1}};
  made->partial_count = Sums ? device_workers : 0;
  made->scratch_bytes = candidate * 64;
  return 1;
}

void combine(const pcc_slot* /*scalars*/, const pcc_slot* partials, pcc_i64 count, pcc_slot* results) {
  for (pcc_i64 k = 0; k < count; ++k) results[0] = static_cast<unsigned>(results[0] + partials[k]);
}

void inspect(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, pcc_range* ranges) {
  const pcc_slot* s = frame->scalars;
  for (pcc_i64 i = first; i < end; ++i)
    for (pcc_slot j = 0; j < s[2]; ++j) {
      const unsigned value = static_cast<unsigned*>(frame->arrays[0])[i * s[3] + j];
      const auto at = static_cast<pcc_i64>(4 * (s[9] != 0 ? value : i * s[4] + j * s[5]));
      if (s[8] == 0 || (value & s[8]) != 0) ranges[1] = {std::min(ranges[1].low, at), std::max(ranges[1].high, at + 4)};
    }
}

std::array<pcc_slot, scalar_count> scalars_of(const sample_loop& l) {
  return {0,
          pcc_slot(l.rows),
          pcc_slot(l.columns),
          pcc_slot(l.in_pitch),
          pcc_slot(l.out_pitch),
          pcc_slot(l.out_step),
          l.keep,
          l.add,
          l.mask,
          l.scatters ? 1U : 0U};
}

pcc_access strided(int array, int flags, const sample_loop& loop, std::int64_t pitch, std::int64_t step) {
  pcc_access made{.array = array, .flags = flags | PCC_STRIDED, .line = 11 + array, .rank = 2, .width = 4};
  made.dimensions[0] = {4 * pitch, 0, loop.rows - 1};
  made.dimensions[1] = {4 * step, 0, loop.columns - 1};
  made.low = runtime::box_of(made).low;
  made.high = runtime::box_of(made).high;
  return made;
}

} // namespace

void compile_sample_to_spirv() {
  static const pcc_blob with_module = blob_with([] {
    const std::string file = std::filesystem::temp_directory_path() / ("pcc-sample-" + std::to_string(getpid()));
    std::ofstream(file) << opencl_source;
    setenv("SAMPLE", file.c_str(), 1);
    // NOLINTNEXTLINE(bugprone-command-processor)
    if (std::system(PCC_TEST_CLANG R"( --target=spirv64 -O2 -c -x cl - -o "$SAMPLE.spv" < "$SAMPLE")") != 0)
      std::abort();
    std::ifstream compiled(file + ".spv", std::ios::binary);
    for (const std::string& each : {file, file + ".spv"}) std::filesystem::remove(each);
    return std::string(std::istreambuf_iterator<char>(compiled), {});
  }());
  sample_blob = with_module;
}

void run_sample_kernel(void* const* memory, const pcc_slot* scalars) {
  for (int worker = device_workers; worker-- > 0;)
    work(memory, scalars, static_cast<pcc_slot*>(memory[3]), worker, device_workers);
}

void sample_loop::run_serially() const {
  const std::array<void*, 2> arrays{const_cast<unsigned*>(in), out};
  pcc_slot sum = 0;
  work(arrays.data(), scalars_of(*this).data(), &sum, 0, 1);
  if (total != nullptr) *total += sum;
}

bool sample_loop::launch() const {
  const bool sums = total != nullptr;
  // A launch that waits for a task keeps the kernel's address, as it may for the static ones of generated code.
  static const auto kernels = [] {
    std::array<pcc_kernel, 2> both{};
    for (const int results : {0, 1})
      both[results] = {0,
                       1,
                       "sample",
                       "sample.cpp",
                       10,
                       2,
                       scalar_count,
                       scalar_sizes.data(),
                       results,
                       {&sample_blob, programs_id, 1 << 2},
                       results != 0 ? plan<true> : plan<false>,
                       nullptr,
                       combine,
                       inspect};
    return both;
  }();
  pcc_kernel own = kernels[sums ? 1 : 0];
  own.id = id;

  const std::array arrays{pcc_array{"in", const_cast<unsigned*>(in), -1, 4, inspectable ? PCC_ARRAY_INSPECTED : 0},
                          pcc_array{"out", out, out_elements < 0 ? -1 : 4 * out_elements, 4, 0}};
  const int certainty = mask != 0 ? PCC_GUARDED : PCC_DENSE;
  const int mode = PCC_WRITES | (keep != 0 ? PCC_READS : 0) | (inspectable ? PCC_INSPECTABLE : 0);
  std::array accesses{strided(0, PCC_READS | PCC_DENSE, *this, in_pitch, 1),
                      scatters ? pcc_access{1, mode | PCC_UNBOUNDED, 12}
                               : strided(1, mode | certainty, *this, out_pitch, out_step)};
  const pcc_uniform uniform{"total", total, 4, 1};
  const pcc_pair self{1, 1};
  auto scalars = scalars_of(*this);
  pcc_slot result = 0;
  if (sums) pcc_read(&result, total, 4, 0);
  pcc_call call{.kernel = id == 1 && !adjust ? &kernels[sums ? 1 : 0] : &own,
                .scalars = scalars.data(),
                .results = &result,
                .array_count = 2,
                .arrays = arrays.data(),
                .access_count = 2,
                .accesses = accesses.data(),
                .uniform_count = sums ? 1 : 0,
                .uniforms = &uniform,
                .pair_count = scatters ? 0 : 1,
                .pairs = &self,
                .independent_loops = 2,
                .operations = operations};
  if (adjust) adjust(call, own);
  if (pcc_launch(&call) == 0) {
    run_serially();
    return false;
  }
  if (sums) pcc_write(total, &result, 4);
  return true;
}

} // namespace pcc::test
