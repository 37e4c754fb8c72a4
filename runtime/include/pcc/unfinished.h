/* For a loop that needs other files, until the link step replaces its object. Programs do not use it directly. */
#ifndef PCC_UNFINISHED_H
#define PCC_UNFINISHED_H

#include <pcc/abi.h>

#ifdef __cplusplus
extern "C" {
#endif

/* Warns, and returns 0 as pcc_run_loop does when the caller must run the loop itself. */
PCC_API int pcc_decline_unfinished(const char* file, int line);

#ifdef __cplusplus
}
#endif

#endif
