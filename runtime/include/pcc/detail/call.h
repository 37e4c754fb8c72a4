/* One execution of a loop, as the runtime sees it once it has read the loop's table. Programs do not use it directly.
 */
#ifndef PCC_DETAIL_CALL_H
#define PCC_DETAIL_CALL_H

#include <pcc/abi.h>

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C. */

enum { PCC_MAX_DEFINES = 8, PCC_MAX_STEPS = 8 };

/* ---- What a launch touches ------------------------------------------------------------------------------------- */

enum pcc_array_flags {
  /* The inspector reads this array. */
  PCC_ARRAY_INSPECTED = 1,
  /* It came from pcc_open_output. */
  PCC_ARRAY_OUTPUT = 2,
  /* Iterations may depend on each other through it, which the kernel's dependence test shows. */
  PCC_ARRAY_SUSPECT = 4,
  /* The quick form of that test reads this array. */
  PCC_ARRAY_TESTED = 8,
  /* The `gather` of pcc_loop reads this array. */
  PCC_ARRAY_GATHERING = 16,
  /* The exact form of the dependence test reads this array. */
  PCC_ARRAY_TESTED_EXACTLY = 32,
  /* What the inspector reads here decides what else it reads, or how long it runs. */
  PCC_ARRAY_STEERS = 64,
  /* It is suspect in those very reads. */
  PCC_ARRAY_MAY_MISLEAD = 128,
  /* The kernel counts on no other array's stores to reach it, even those of the same iteration. */
  PCC_ARRAY_APART = 4096
};

/* The extent of an array with a null base, whose offsets are the host's addresses. */
enum { PCC_ANYWHERE = -2 };

/* Memory that a kernel reaches through one pointer. On a device, its address keeps the host's remainder modulo 16. */
typedef struct pcc_array {
  const char* name;
  void* base;
  pcc_i64 extent; /* bytes from base to the end of its container, or -1 for a bare pointer */
  int element;    /* bytes in an element, for messages */
  int flags;
} pcc_array;

/* The iterations first..last, both included, of one loop around an access. */
typedef struct pcc_dimension {
  pcc_i64 stride; /* in bytes; may be zero or negative */
  pcc_i64 first, last;
} pcc_dimension;

/* Touches `width` bytes at base + offset + the sum of stride * iteration. Dimension 0 is the marked loop, and the
 * kernel's other collapsed loops follow it in order. */
typedef struct pcc_access {
  int array;
  int flags;
  int line;
  int rank;
  pcc_i64 low, high; /* all of it lies in [base + low, base + high); nothing is touched if low >= high */
  pcc_i64 offset, width;
  pcc_dimension dimensions[PCC_MAX_RANK]; /* only the first `rank` have values */
} pcc_access;

/* A scalar in host memory that the launch copies in, or whose result it stores. A write to it through an array, or
 * any touch of a written one, is a harmful overlap. */
typedef struct pcc_uniform {
  const char* name;
  const void* address;
  int size;
  int written;
} pcc_uniform;

/* Two accesses to one array that the compiler could not tell apart. Accesses to different arrays are always tested. */
typedef struct pcc_pair {
  int first, second;
} pcc_pair;

/* `constant` plus the sum of factor * iteration is at least zero, or with `excludes_zero` is not zero. */
typedef struct pcc_constraint {
  int excludes_zero;
  pcc_i64 constant;
  pcc_i64 factors[PCC_MAX_RANK];
} pcc_constraint;

/* ---- How a kernel runs ----------------------------------------------------------------------------------------- */

/* The device, and what the runtime has found out about this launch. */
typedef struct pcc_target {
  int language;
  int is_gpu;
  int compute_units; /* multiprocessors, or threads on the host */
  int max_group_size;
  pcc_i64 local_memory;
  pcc_i64 scratch_bytes; /* the most that a plan for a device should ask for */
  int aliased;           /* a written array overlaps another array, harmlessly */
  int independent_loops; /* this many of the collapsed loops, from the outermost, are independent: at least 1 */
  int narrow;            /* every byte offset from an array's base fits in 31 bits */
  int reproducible;      /* PCC_REPRODUCIBLE=1 */
  int packed;            /* the base of each of the kernel's packable arrays points at a pcc_packing */
  int has_matrix_units;
} pcc_target;

/* Passed to the device's compiler as -Dname=value. */
typedef struct pcc_define {
  const char* name;
  pcc_i64 value;
} pcc_define;

/* On a device: `groups` work-groups of `local` work-items run `entry`.
 * On the host: `task` is called once for each number below groups[0], from any threads. */
typedef struct pcc_step {
  const char* entry;
  pcc_task task;
  pcc_i64 groups[3];
  int local[3];
  int local_bytes; /* unless it is 0: local memory, which in OpenCL is one more argument of the entry */
} pcc_step;

/* Steps run one after another. */
typedef struct pcc_plan {
  int variant; /* PCC_NO_VARIANT on the host */
  int define_count;
  pcc_define defines[PCC_MAX_DEFINES];
  int step_count;
  pcc_step steps[PCC_MAX_STEPS];
  pcc_i64 scratch_bytes; /* uninitialised, aligned to 64 bytes */
  pcc_i64 partial_count; /* records of `result_count` slots that the steps write */
} pcc_plan;

struct pcc_call;
struct pcc_checker;
struct pcc_dependence_test;

enum pcc_kernel_flags {
  PCC_STRICT_FP = 1, /* the device's compiler must not fuse multiply-adds */
  PCC_USES_DOUBLE = 2,
  PCC_HOST_ONLY = 4,     /* [[parallel("cpu")]] */
  PCC_FUSED = 8,         /* it stands for several loops: where it cannot run, pcc_launch does nothing and returns 0 */
  PCC_PROVEN = 16,       /* its accesses describe it exactly, so `check` finds nothing that the tests of those do not */
  PCC_RACE_FREE = 32,    /* an OpenMP directive says so, for any team of several threads */
  PCC_HAS_UNSOLVED = 64, /* some of its accesses are PCC_UNSOLVED */
  /* On the host, sizes decide only how many tasks its plan has, and any number is right. It needs no scratch memory. */
  PCC_SIZE_FREE_PLAN = 128,
  /* Nobody has vouched for it, so iterations that meet are no race: they run in order. */
  PCC_ASSERTS_NOTHING = 256
};

/* What is the same in every launch of a loop. */
typedef struct pcc_kernel {
  int flags;
  pcc_u64 id; /* a hash of the kernel */
  const char* name;
  const char* file;
  int line;
  int collapsed_loops; /* the marked loop and the independent loops that are perfectly nested in it */
  int scalar_count;
  const unsigned char* scalar_sizes;
  int result_count;
  pcc_device_code device_code;

  /* Fills a zeroed plan. Candidate 0 always exists and is the best guess; returns 0 past the last candidate. */
  int (*plan)(const void* state, const pcc_frame* frame, const pcc_target* target, int candidate, pcc_plan* plan);
  const void* plan_state;
  /* As in pcc_code and pcc_loop. */
  void (*combine)(const pcc_slot* scalars, const pcc_slot* partials, pcc_i64 count, pcc_slot* results);
  void (*inspect)(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, pcc_range* ranges);
  /* Runs the whole loop on one thread, with every access through the checker. May be null. */
  void (*check)(const void* state, const struct pcc_call* call, struct pcc_checker* checker);
  const void* check_state;
  /* Bit k: an iteration may touch far places of array k, and on a device the kernel can run on a packed copy. */
  pcc_u64 packable;
  /* Unless it is 0: the number of a call's scalars. What `inspect` and the dependence test find then depends only on
   * the first two, on those after the kernel's own, and on the arrays that are flagged for them. */
  int slot_count;
  const struct pcc_inspector* inspector;             /* may be null */
  const struct pcc_dependence_test* dependence_test; /* likewise */
  /* Null unless it has a scan. Then a part of the loop must wait for the one before it, and take that one's result k as
   * its scalar scan_starts[k], unless this is 0. */
  const int* scan_starts;
} pcc_kernel;

/* An inspector for devices. It takes the loop's arrays, and scalar k from the call's slot slots[k], but bit k of scalar
 * 2 asks for array k. For each target it has two results, between which lie the offsets of its inspectable accesses. */
typedef struct pcc_inspected {
  int array;
  pcc_u64 sources; /* bit k: finding its range makes access k */
} pcc_inspected;
typedef struct pcc_inspector {
  const pcc_kernel* kernel;
  const int* slots;
  const pcc_inspected* targets;
} pcc_inspector;

/* ---- Launches -------------------------------------------------------------------------------------------------- */

/* One execution of a loop. The runtime may change what `scalars` and `accesses` point at. */
typedef struct pcc_call {
  const pcc_kernel* kernel;
  /* Slots 0 and 1 hold the first iteration of the marked loop and the one past its last, as pcc_i64: 0 and a positive
   * count. The runtime narrows them to run a part of the loop. */
  pcc_slot* scalars;
  pcc_slot* results; /* the starting values of the reductions, and their results afterwards */
  int array_count;
  const pcc_array* arrays;
  int access_count;
  pcc_access* accesses;
  int uniform_count;
  const pcc_uniform* uniforms;
  int pair_count;
  const pcc_pair* pairs;
  /* At most this many collapsed loops are independent. At 0 the loop must run in order, and `obstacle` says why. */
  int independent_loops;
  const char* obstacle;
  double operations; /* an estimate of the arithmetic in the whole loop */
  pcc_grid grid;
} pcc_call;

/* Runs a loop and returns 1. Returns 0 when the caller must run the loop itself, in order: the host then has the
 * current data. Throws pcc::error. */
int pcc_launch(pcc_call* call);

/* Memory in which a kernel leaves something for the runtime, or for a later launch. It starts as zeros. */
void* pcc_open_record(pcc_i64 bytes);
void pcc_close_record(void* record);

/* For a loop that runs in passes. */
typedef struct pcc_bins {
  int array;
  pcc_i64 period; /* the bin at an offset in that array has the number (offset - low) / period */
  pcc_i64 low, bytes;
  void *raised, *earlier;
} pcc_bins;
typedef struct pcc_passes {
  pcc_bins* bins;
  int count;
  int needs_first, may_be_spoilt;
  int number;          /* the call for pass 0 is the loop as it was written, and only shows what that touches */
  int selects_nothing; /* then the last pass is the loop as it was written */
} pcc_passes;
/* These go before and after the launch. If one returns 0, the caller describes the call again, for the next pass. */
int pcc_begin_pass(pcc_passes* passes, pcc_call* call);
int pcc_end_pass(pcc_passes* passes, int launched);
/* Frees the records of the passes, if they have not come to their end. */
void pcc_end_passes(pcc_passes* passes);

/* Copies a scalar that may live on a device. With `guarded`, the serial
 * loop might never read it: an address that cannot be read then gives zeros. */
void pcc_read(void* to, const void* from, int size, int guarded);
void pcc_write(void* to, const void* from, int size);

/* The first gives the address at which the calling thread's next launch records its output. The second follows that
 * launch, and replays the records up to the position `last`. */
pcc_i64 pcc_open_output(pcc_i64 bytes);
void pcc_replay_output(const pcc_kernel* kernel, void (*replay)(const pcc_slot* record), pcc_i64 last);

/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
