#pragma once

#import "handles.h"

/* Both are called under metal_guard. */

/* Gives a device its kernels for filling and copying. */
[[nodiscard]] gpu_error *metal_compile_transfers(gpu_device *device);

/* Leaves no encoder open, whatever fails. */
[[nodiscard]] gpu_error *metal_encode(const gpu_device *device, id<MTLCommandBuffer> commands,
                                      const int64_t *words, int32_t word_count, id<MTLBuffer> data);
