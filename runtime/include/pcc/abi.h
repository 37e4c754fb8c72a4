/* The interface between generated code and libpcc. Programs do not use it directly.
 *
 * It is C, and it includes nothing: it comes first in a translated file, ahead of the user's feature macros.
 */
#ifndef PCC_ABI_H
#define PCC_ABI_H

/* NOLINTBEGIN(modernize-*,performance-enum-size): this header is C. */

#ifdef __cplusplus
extern "C" {
#endif

#define PCC_API __attribute__((visibility("default")))

enum { PCC_ABI_VERSION = 5, PCC_MAX_RANK = 6, PCC_MAX_DEFINES = 8, PCC_MAX_STEPS = 8, PCC_SPECIALISED_ID = 64 };

typedef long long pcc_i64;
typedef unsigned long long pcc_u64;

/* So many variables may be declared between loops that are fused. */
enum { PCC_MAX_EARLY_VALUES = 8 };

/* One scalar of any type, in the first bytes of the slot. The other bytes are zero. */
typedef pcc_u64 pcc_slot;

/* ---- What a launch touches ------------------------------------------------------------------------------------- */

enum pcc_array_flags {
  /* The inspector reads this array. */
  PCC_ARRAY_INSPECTED = 1,
  /* It came from pcc_open_output. */
  PCC_ARRAY_OUTPUT = 2,
  /* Iterations may update the same element of it, which the kernel's dependence test shows. */
  PCC_ARRAY_SUSPECT = 4,
  /* A dependence test that is not exact reads this array. */
  PCC_ARRAY_TESTED = 8,
  /* The `gather` of pcc_launch_gathered reads this array. */
  PCC_ARRAY_GATHERING = 16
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

enum pcc_access_flags {
  PCC_READS = 1,
  PCC_WRITES = 2,
  /* `offset` and `dimensions` describe a box that holds every address. Without it only `low` and `high` are known. */
  PCC_STRIDED = 4,
  /* Every point of that box is touched. An access that only writes, and is dense, needs no upload. */
  PCC_DENSE = 8,
  /* A condition on data guards the access, so the serial loop may stop short of `low` and `high`. Without this flag
   * and the next, it is sure to touch both ends. */
  PCC_GUARDED = 16,
  /* The address depends on data: `low` and `high` mean nothing. */
  PCC_UNBOUNDED = 32,
  /* The kernel's inspector finds the true `low` and `high`. */
  PCC_INSPECTABLE = 64
};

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
  pcc_dimension dimensions[PCC_MAX_RANK];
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

/* ---- How a kernel runs ----------------------------------------------------------------------------------------- */

enum pcc_language { PCC_LANGUAGE_HOST, PCC_LANGUAGE_OPENCL, PCC_LANGUAGE_CUDA };

/* The device, and what the runtime has found out about this launch. */
typedef struct pcc_target {
  int language;
  int is_gpu;
  int compute_units; /* multiprocessors, or threads on the host */
  int max_group_size;
  pcc_i64 local_memory;
  int aliased;           /* a written array overlaps another array, harmlessly */
  int independent_loops; /* this many of the collapsed loops, from the outermost, are independent: at least 1 */
  int narrow;            /* every byte offset from an array's base fits in 31 bits */
  int reproducible;      /* PCC_REPRODUCIBLE=1 */
  int packed;            /* the base of each of the kernel's packable arrays points at a pcc_packing */
} pcc_target;

/* The head of a copy that has only some windows of columns of an array, whose rows start `origin` bytes from its base.
 * A byte's place, from the start of this, is row * width + column + the shift of its window. The windows follow. */
typedef struct pcc_packing {
  pcc_i64 origin, pitch, width, window_count;
} pcc_packing;
typedef struct pcc_columns {
  pcc_i64 first_column, shift;
} pcc_columns;
enum { PCC_SHORTEST_PITCH = 64 };

/* The arguments of a launch, as host code sees them. */
typedef struct pcc_frame {
  const pcc_slot* scalars;
  void* const* arrays; /* each array's base */
  void* scratch;
  pcc_slot* partials;
} pcc_frame;

/* A kernel has these programs in each language. Each entry of one takes, in order: every array, the scratch memory, the
 * partial results, and every scalar at its own size. In CUDA an array is a pointer to its base. In OpenCL it is a
 * buffer and a `long` byte offset from there to its base, which may be negative. Unused scratch and partials are null.
 */
enum pcc_variant {
  PCC_NO_VARIANT,
  PCC_VARIANT_NARROW,  /* the tuned entries, with 32-bit indices */
  PCC_VARIANT_WIDE,    /* the same source, with 64-bit indices: it is compiled with -DPCC_WIDE_INDICES=1 */
  PCC_VARIANT_FALLBACK /* the entries that suit any launch */
};

/* All device code of a translation unit, as one zstd frame. It holds programs, each after a pcc_program_header. */
typedef struct pcc_blob {
  pcc_u64 id; /* a hash of the bytes */
  const char* bytes;
  pcc_i64 size;
} pcc_blob;

typedef struct pcc_program_header {
  pcc_u64 id; /* as in the kernel's pcc_device_code */
  unsigned size;
  unsigned char language;
  /* It is a module that was made of the source. That takes no defines: PCC_SCALAR_k is the 64-bit specialisation
   * constant k, and PCC_SPECIALISED is number PCC_SPECIALISED_ID. */
  unsigned char is_spirv;
  unsigned short variants; /* bit k: it serves pcc_variant k */
} pcc_program_header;

/* Where a kernel's programs are. All zeros if it has none. */
typedef struct pcc_device_code {
  const pcc_blob* blob;
  pcc_u64 id; /* a hash of their sources */
  /* Bit k: integer scalar k is a trip count or a pitch. With -DPCC_SPECIALISED=1, a source takes each of these from
   * -DPCC_SCALAR_k=value. */
  pcc_u64 specialisable;
} pcc_device_code;

/* Passed to the device's compiler as -Dname=value. */
typedef struct pcc_define {
  const char* name;
  pcc_i64 value;
} pcc_define;

/* On a device: `groups` work-groups of `local` work-items run `entry`.
 * On the host: `task` is called once for each number below groups[0], from any threads. */
typedef struct pcc_step {
  const char* entry;
  void (*task)(const pcc_frame* frame, pcc_i64 number, pcc_i64 tasks);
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

typedef struct pcc_range {
  pcc_i64 low, high;
} pcc_range;

struct pcc_checker;
typedef struct pcc_touches pcc_touches;

enum pcc_kernel_flags {
  PCC_STRICT_FP = 1, /* the device's compiler must not fuse multiply-adds */
  PCC_USES_DOUBLE = 2,
  PCC_HOST_ONLY = 4, /* [[parallel("cpu")]] */
  PCC_FUSED = 8,     /* it stands for several loops: where it cannot run, pcc_launch does nothing and returns 0 */
  PCC_PROVEN = 16,   /* its accesses describe it exactly, so `check` finds nothing that the tests of those do not */
  PCC_RACE_FREE = 32 /* an OpenMP directive says so, for any team of several threads */
};

/* What is the same in every launch of a loop. */
typedef struct pcc_kernel {
  int version; /* PCC_ABI_VERSION */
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
  int (*plan)(const pcc_frame* frame, const pcc_target* target, int candidate, pcc_plan* plan);
  /* Folds partial results into `results`. Calls for parts of one loop must come in the order of their iterations. */
  void (*combine)(const pcc_slot* scalars, const pcc_slot* partials, pcc_i64 count, pcc_slot* results);
  /* Widens ranges[k] to hold what inspectable access k touches in iterations [first, end). May be null. */
  void (*inspect)(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, pcc_range* ranges);
  /* Runs the whole loop on one thread, with every access through <pcc/checked.hpp>. May be null. */
  void (*check)(const pcc_frame* frame, struct pcc_checker* checker);
  /* Bit k: an iteration may touch far places of array k, and on a device the kernel can run on a packed copy. */
  pcc_u64 packable;
  /* Calls pcc_touch for the offsets in a suspect array that iterations [first, end) would reach if each ran first.
   * Unless it is `exact`, it may take a read for the write that can follow it. */
  void (*test_dependences)(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, pcc_touches* touches, int array,
                           int exact);
  /* Unless it is 0: the number of a call's scalars. What `inspect` and `test_dependences` find then depends only on the
   * first two, on those after the kernel's own, and on the arrays that are flagged for them. */
  int slot_count;
  const struct pcc_inspector* inspector; /* may be null */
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

enum pcc_grid_flags {
  PCC_GRID = 1,
  PCC_GRID_PLACED = 2,     /* the program chose the size of the groups */
  PCC_GRID_COOPERATES = 4, /* the kernel has barriers, local arrays or shuffles, and so cannot run in order */
  PCC_GRID_SHUFFLES = 8
};
enum { PCC_SUB_GROUP_SIZE = 32 };

/* The work-items of a pcc::launch. All zeros for a loop. */
typedef struct pcc_grid {
  pcc_i64 global[3], local[3];
  pcc_i64 flags;
  pcc_i64 local_bytes;
  /* A call leaves out the dimensions that its kernel never asks about. It takes this many calls to cover them. */
  pcc_i64 repeats;
} pcc_grid;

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
PCC_API int pcc_launch(pcc_call* call);

/* `constant` plus the sum of factor * iteration is at least zero, or with `excludes_zero` is not zero. */
typedef struct pcc_constraint {
  int excludes_zero;
  pcc_i64 constant;
  pcc_i64 factors[PCC_MAX_RANK];
} pcc_constraint;

#define PCC_NO_LIMIT (1LL << 62)

/* Narrows the dimensions of a strided access to the iterations that meet the constraints, and sets `low` and `high`.
 * Changes the flags where the access turns out not to be dense, or not sure to touch both ends. */
PCC_API void pcc_measure(pcc_access* access, const pcc_constraint* constraints, int count);

/* For a loop that loads pointers and follows them. `gather` calls pcc_touch for the addresses that iterations
 * [first, end) reach that way. The call's last two arrays and accesses are then filled in: a packed copy of that
 * memory, and a table of pcc_i64 with the number of its segments and, for each in order, its first address and what to
 * add to an address to get an offset. With `test`, iterations that depend on each other there run in order.
 * `slot_count` is the number of the call's scalars.
 * Touches that are at most PCC_SEGMENT_GAP bytes apart, in one allocation, share a segment. On the host the copy may be
 * null, and each address is then its own offset. */
enum { PCC_SEGMENT_GAP = 64 };
enum {
  PCC_UPDATES = PCC_READS | PCC_WRITES, /* atomically */
  PCC_STEERS = 4                        /* a read from which `gather` has addresses, so that nothing may write there */
};
PCC_API void pcc_touch(pcc_touches* touches, pcc_i64 iteration, pcc_i64 low, pcc_i64 high, int kind);
/* Whether a write that has been noted meets a read that steers. `gather` may then stop. */
PCC_API int pcc_moves_addresses(pcc_touches* touches);
PCC_API int pcc_launch_gathered(pcc_call* call, void (*gather)(const pcc_frame*, pcc_i64, pcc_i64, pcc_touches*),
                                int slot_count, int test);

/* Memory in which a kernel leaves something for the runtime, or for a later launch. It starts as zeros. */
PCC_API void* pcc_open_record(pcc_i64 bytes);
PCC_API void pcc_close_record(void* record, pcc_i64 bytes);

/* The record of a scratch array that iterations fill in part. For each of its words of `size` bytes, at most 4,
 * it has a pcc_last_private, whose members the kernel only raises. An iteration's ticket is its number plus 1.
 */
typedef struct pcc_last_private {
  pcc_u64 last;  /* a writer's ticket in the upper half, and what it left in the lower */
  pcc_u64 first; /* the complement of a writer's ticket */
  pcc_u64 stale; /* the ticket of an iteration that read the word before it wrote it */
} pcc_last_private;
/* Stores the last values from `to` on. Throws pcc::error if an iteration needed what an earlier one left. */
PCC_API void pcc_copy_out_last_private(const void* record, pcc_i64 bytes, int size, void* to, const char* name,
                                       const pcc_kernel* kernel);

/* A loop whose bins each keep one candidate runs in passes. In all but the last, the kernel only raises words in one
 * record, and reads those that the pass before has left in another. Both have a slot for each bin, after one that the
 * second pass raises if no single iteration decides a bin after all. */
enum { PCC_FIRST_PASS = 1, PCC_SECOND_PASS, PCC_LAST_PASS };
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
  int number;         /* the call for pass 0 is the loop as it was written, and only shows what that touches */
  int has_no_winners; /* then the last pass is the loop as it was written */
} pcc_passes;
/* These go before and after the launch. If one returns 0, the caller describes the call again, for the next pass. */
PCC_API int pcc_begin_pass(pcc_passes* passes, pcc_call* call);
PCC_API int pcc_end_pass(pcc_passes* passes, int launched);
/* Frees the records of the passes, if they have not come to their end. */
PCC_API void pcc_end_passes(pcc_passes* passes);

/* Whether checking mode is on. Then, a run of just the kernel's `check`, for a call that has only scalars and arrays.
 */
PCC_API int pcc_is_checking(void);
PCC_API void pcc_check_rows(const pcc_call* call);

/* A loop whose body stays C++. Each of the host's threads calls `run` once. That takes batches of iterations, which
 * come in increasing order, and then calls pcc_finish_iterations, after which no other thread's `run` goes on from
 * there until this one returns. Throws what the earliest failing iteration threw. */
typedef struct pcc_host_loop {
  int version;
  int waits; /* the body may call pcc_wait_ordered, which returns once all earlier iterations are over */
  int sums;
} pcc_host_loop;
PCC_API void pcc_run_on_threads(const pcc_host_loop* site, void (*run)(const void* state), const void* state);
PCC_API pcc_range pcc_take_iterations(void);
PCC_API void pcc_wait_ordered(void);
PCC_API void pcc_finish_iterations(void);

/* A translated OpenMP region. The first call says how many threads to start, and each of those joins. Thread 0 returns
 * at once, and the others run the tasks of its launches until it dismisses them. The last call follows their end. */
typedef struct pcc_team pcc_team;
PCC_API pcc_team* pcc_open_team(int is_parallel, int* threads);
PCC_API void pcc_join_team(pcc_team* team, int thread, int threads);
PCC_API void pcc_dismiss_team(pcc_team* team);
PCC_API void pcc_close_team(pcc_team* team);
/* In place of the first call, for threads that have started already. */
PCC_API pcc_team* pcc_adopt_team(int threads);

/* Throws pcc::error for an access that every iteration makes, `offset` bytes from the base and outside the array. */
PCC_API void pcc_throw_outside(const pcc_array* array, pcc_i64 offset, const char* file, int line);

/* Throws pcc::error, with the place of the loop before the message. */
PCC_API void pcc_throw(const pcc_kernel* kernel, const char* message);

/* Copies a scalar that may live on a device. With `guarded`, the serial
 * loop might never read it: an address that cannot be read then gives zeros. */
PCC_API void pcc_read(void* to, const void* from, int size, int guarded);
PCC_API void pcc_write(void* to, const void* from, int size);

/* Memory in which a kernel records calls for the host to make, such as those of printf. It starts with two slots: the
 * bytes of the records so far, and the complement of the first position at which the program ends, if any. A record is
 * its position in the serial order, its size in bytes, and what else `replay` needs. The first call gives the address
 * for the calling thread's next launch. The second follows that launch, and replays the records up to `last`. */
enum { PCC_OUTPUT_HEAD = 16, PCC_LARGEST_RECORD = 4096 };
PCC_API pcc_i64 pcc_open_output(pcc_i64 bytes);
PCC_API void pcc_replay_output(const pcc_kernel* kernel, void (*replay)(const pcc_slot* record), pcc_i64 last);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
