#pragma once

#include "buffer.h"
#include "gpu_queue.h"

/* Work on such a stream does not wait for the default stream, which other libraries may use. */
constexpr int NON_BLOCKING = 1;

/* Puts commands on a stream, in the device's context. Their data is in the staging area. */
[[nodiscard]] gpu_error *stream_encode(const gpu_driver *driver, void *stream, const staging *data,
                                       const int64_t *words, int32_t word_count);
