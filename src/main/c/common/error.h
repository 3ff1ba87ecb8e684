#pragma once

#include "gpu_error.h"

/* Neither returns NULL. */
[[nodiscard, gnu::format(printf, 3, 4)]] gpu_error *gpu_fail(int32_t kind, int64_t code,
                                                             const char *format, ...);
[[nodiscard]] gpu_error *gpu_out_of_memory(void);

/* Returns the earlier of two outcomes that is a failure, and frees the other. */
[[nodiscard]] gpu_error *gpu_first(gpu_error *earlier, gpu_error *later);

#define GPU_TRY(call)            \
  do {                           \
    gpu_error *failure = (call); \
    if (failure) return failure; \
  } while (0)
