/* What the stand-ins for Metal, HIP and CUDA have in common. */
#pragma once

#include <stddef.h>
#include <stdint.h>

/* Makes the nth fallible call from now fail, or none if n is 0. */
void fault_arm(int32_t n);

/* Counts a fallible call, and returns whether it must fail. */
bool fault_due(const char *call);

/* The call that has failed since fault_arm, or NULL. */
const char *fault_fired(void);

/* Ends the process unless a rule of the vendor's has been kept. */
void require(bool kept, const char *rule);

/* What every kernel does in a stand-in, which has no compiler: out[i] = a + b + i for each thread.
 */
void run_test_kernel(int64_t *out, int32_t a, int64_t b, size_t threads);

/* Each stand-in defines these. The second counts what it has handed out, once it is idle. */
void stand_in_start(const char *manner);
int64_t stand_in_live(void);
