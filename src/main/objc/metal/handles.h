#pragma once

#import <Metal/Metal.h>
#include <stdlib.h>

#include "gpu_buffer.h"
#include "gpu_kernel.h"
#import "guard.h"

struct gpu_device {
  id<MTLDevice> metal;
  /* The kernels of transfers.h. */
  id<MTLComputePipelineState> fill;
  id<MTLComputePipelineState> copy;
};

struct gpu_buffer {
  id<MTLBuffer> metal;
};

struct gpu_kernel {
  id<MTLComputePipelineState> pipeline;
  int32_t max_group_size;
};

/* Both are called under metal_guard. */
[[nodiscard]] gpu_error *metal_device_at(int32_t index, __strong id<MTLDevice> *device);
[[nodiscard]] gpu_error *metal_compile(id<MTLDevice> device, const char *source, const char *name,
                                       __strong id<MTLComputePipelineState> *pipeline);
