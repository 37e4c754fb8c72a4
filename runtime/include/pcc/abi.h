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

enum { PCC_ABI_VERSION = 9, PCC_MAX_RANK = 6, PCC_SPECIALISED_ID = 64 };

typedef long long pcc_i64;
typedef unsigned long long pcc_u64;

/* So many variables may be declared between loops that are fused. */
enum { PCC_MAX_EARLY_VALUES = 8 };

/* One scalar of any type, in the first bytes of the slot. The other bytes are zero. */
typedef pcc_u64 pcc_slot;

/* ---- What a launch touches ------------------------------------------------------------------------------------- */

/* Those of a pcc_access. */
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
  PCC_INSPECTABLE = 64,
  /* The translator has not compared it with the others of its array that have this flag. */
  PCC_UNSOLVED = 128
};

/* ---- How a kernel runs ----------------------------------------------------------------------------------------- */

enum pcc_language { PCC_LANGUAGE_HOST, PCC_LANGUAGE_OPENCL, PCC_LANGUAGE_CUDA };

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

/* On the host, this is called once for each number below `tasks`, from any threads. */
typedef void (*pcc_task)(const pcc_frame* frame, pcc_i64 number, pcc_i64 tasks);

typedef struct pcc_range {
  pcc_i64 low, high;
} pcc_range;

typedef struct pcc_touches pcc_touches;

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

#define PCC_NO_LIMIT (1LL << 62)

/* Inspectors report what iterations touch through pcc_touch. Where those are addresses that a loop reaches through
 * pointers which it loads, touches that are at most PCC_SEGMENT_GAP bytes apart, in one allocation, share a segment of
 * the packed copy. */
enum { PCC_SEGMENT_GAP = 64 };
enum {
  PCC_UPDATES = PCC_READS | PCC_WRITES, /* atomically */
  PCC_STEERS = 4                        /* a read from which `gather` has addresses, so that nothing may write there */
};
PCC_API void pcc_touch(pcc_touches* touches, pcc_i64 iteration, pcc_i64 low, pcc_i64 high, int kind);
/* Whether a write that has been noted meets a read that steers. `gather` may then stop. */
PCC_API int pcc_moves_addresses(pcc_touches* touches);

/* ---- Records that kernels leave in memory ---------------------------------------------------------------------- */

/* The record of a scratch array that iterations fill in part. For each of its words of `size` bytes, at most 4,
 * it has a pcc_last_private, whose members the kernel only raises. An iteration's ticket is its number plus 1.
 */
typedef struct pcc_last_private {
  pcc_u64 last;  /* a writer's ticket in the upper half, and what it left in the lower */
  pcc_u64 first; /* the complement of a writer's ticket */
  pcc_u64 stale; /* the ticket of an iteration that read the word before it wrote it */
} pcc_last_private;

/* A loop whose bins each keep one candidate runs in passes. In all but the last, the kernel only raises words in one
 * record, and reads those that the pass before has left in another. Both have a slot for each bin, after one that the
 * second pass raises if no single iteration decides a bin after all. */
enum { PCC_FIRST_PASS = 1, PCC_SECOND_PASS, PCC_LAST_PASS };

/* Memory in which a kernel records calls for the host to make, such as those of printf. It starts with two slots: the
 * bytes of the records so far, and the complement of the first position at which the program ends, if any. A record is
 * its position in the serial order, its size in bytes, and what else `replay` needs. */
enum { PCC_OUTPUT_HEAD = 16, PCC_LARGEST_RECORD = 4096 };

/* ---- What a program calls -------------------------------------------------------------------------------------- */

/* The way in for one access of a checked variant. The `count` offsets from `low` on can be read in place. */
typedef struct pcc_window {
  const char* base;
  pcc_i64 low;
  pcc_u64 count;
  int size;
  void* state;
  pcc_slot (*load)(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot unused);
  pcc_slot (*store)(void* state, pcc_i64 offset, pcc_i64 who, pcc_slot value);
} pcc_window;

/* A checked variant that is compiled. It asks for the services of <pcc/detail/bytecode.hpp> by their numbers. */
typedef struct pcc_checked_run pcc_checked_run;
typedef void (*pcc_check)(const pcc_slot* scalars, pcc_checked_run* run, const pcc_window* windows);
PCC_API pcc_i64 pcc_serve_check(pcc_checked_run* run, int service, const pcc_i64* arguments);

/* The parts of a kernel that are compiled. */
typedef struct pcc_code {
  pcc_device_code device;
  const pcc_task* tasks;
  /* Folds partial results into `results`. Calls for parts of one loop must come in the order of their iterations. */
  void (*combine)(const pcc_slot* scalars, const pcc_slot* partials, pcc_i64 count, pcc_slot* results);
} pcc_code;

/* A translated loop. Whatever it does not need is null. */
typedef struct pcc_loop {
  int version;    /* PCC_ABI_VERSION */
  int work_scale; /* 1, unless a test wants small loops to get as many tasks as larger ones */
  pcc_u64 id;     /* a hash of all the rest */
  /* All that is not compiled, as <pcc/detail/loop_table.hpp> has it; and the same for the variant that tests rows. */
  const char *table, *row_table;
  pcc_check check, check_rows; /* in place of the programs of those tables' checked variants */
  pcc_code code, inspector_code, test_code;
  /* Widens ranges[k] to hold what inspectable access k touches in iterations [first, end). */
  void (*inspect)(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, pcc_range* ranges);
  /* Calls pcc_touch for the addresses that those iterations reach through pointers which they load. */
  void (*gather)(const pcc_frame* frame, pcc_i64 first, pcc_i64 end, pcc_touches* touches);
  /* These make the calls of one record: of output, and of an error path. */
  void (*replay)(const pcc_slot* record);
  void (*fail)(const pcc_slot* record);
  struct pcc_loop* prepass; /* a loop that changes none of the program's data, and finds what this one must know */
  const void* loaded;       /* the runtime's */
} pcc_loop;

/* Runs a loop and returns 1. The other arguments are the addresses of the variables that it uses, each as a pcc_i64.
 * Returns 0 when the caller must run the loop itself, in order: the host then has the current data. Throws pcc::error.
 */
PCC_API int pcc_run_loop(pcc_loop* loop, ...);
/* For a loop that may end early, that always returns 0. It has run the iterations before the one that ends the loop,
 * and has stepped the loop's variables, so the caller's loop goes on from there. This then gives their number. */
PCC_API pcc_i64 pcc_iterations_done(void);

/* A loop whose body stays C++. Each of the host's threads calls `run` once. That takes batches of iterations, which
 * come in increasing order, and then calls pcc_finish_iterations, after which no other thread's `run` goes on from
 * there until this one returns. Throws what the earliest failing iteration threw. */
typedef struct pcc_host_loop {
  int version;
  int sums;
  int may_overlap; /* a test has found that iterations may use the same memory, so one thread runs them all */
  const char* file;
  int line;
} pcc_host_loop;
PCC_API void pcc_run_on_threads(const pcc_host_loop* site, void (*run)(const void* state), const void* state);
PCC_API pcc_range pcc_take_iterations(void);
PCC_API void pcc_wait_ordered(void); /* returns once all earlier iterations are over */
PCC_API void pcc_finish_iterations(void);
/* For such a loop that runs as it is written. */
PCC_API void pcc_count_loop_in_order(void);

#ifdef __cplusplus
}
#endif

/* NOLINTEND(modernize-*,performance-enum-size) */

#endif
