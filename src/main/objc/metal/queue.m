#include "../../c/common/wake.h"
#import "encoder.h"

/* A submission past this many waits for a place. Metal's default is 64. */
constexpr int MAX_UNFINISHED = 1024;

struct gpu_queue {
  const gpu_device *device;
  id<MTLCommandQueue> metal;
  /* Counts the command buffers that the GPU has run. It is nil where a sandbox forbids it. */
  id<MTLSharedEvent> progress;
  MTLSharedEventListener *listener;
  uint64_t submitted;
};

struct gpu_work {
  const gpu_queue *queue;
  id<MTLCommandBuffer> commands;
  uint64_t number;
};

gpu_error *gpu_queue_new(gpu_device *device, gpu_queue **queue) {
  return METAL_CREATE(queue, ^gpu_error * {
    made->device = device;
    made->metal = [device->metal newCommandQueueWithMaxCommandBufferCount:MAX_UNFINISHED];
    if (!made->metal) return gpu_fail(GPU_OUT_OF_MEMORY, 0, "Metal made no command queue");
    made->progress = [device->metal newSharedEvent];
    made->listener = [[MTLSharedEventListener alloc] init];
    return nullptr;
  });
}

/* The event comes from the GPU itself, before Metal has retired the command buffer. One that fails
 * may never reach its event, but its handler always runs. */
static void arrange_wake(const gpu_work *work, int64_t token) {
  const gpu_queue *queue = work->queue;
  if (queue->progress) {
    [work->commands encodeSignalEvent:queue->progress value:work->number];
    [queue->progress notifyListener:queue->listener atValue:work->number
                              block:^(id<MTLSharedEvent> event, uint64_t value) {
                                gpu_wake_up(token);
                              }];
  }
  [work->commands addCompletedHandler:^(id<MTLCommandBuffer> completed) {
    gpu_wake_up(token);
  }];
}

gpu_error *gpu_queue_submit(gpu_queue *queue, const int64_t *words, int32_t word_count,
                            const uint8_t *data, int32_t data_bytes, int32_t timed, int64_t token,
                            gpu_work **work) {
  return METAL_CREATE(work, ^gpu_error * {
    id<MTLBuffer> staged;
    if (data_bytes > 0) {
      staged = [queue->device->metal newBufferWithBytes:data length:data_bytes
                                                options:MTLResourceStorageModeShared];
      if (!staged) return gpu_fail(GPU_OUT_OF_MEMORY, 0, "Metal made no buffer for the updates");
    }
    made->queue = queue;
    made->number = ++queue->submitted;
    /* It retains the buffers and pipelines that it names. */
    made->commands = [queue->metal commandBuffer];
    if (!made->commands) return gpu_fail(GPU_OUT_OF_MEMORY, 0, "Metal made no command buffer");
    GPU_TRY(metal_encode(queue->device, made->commands, words, word_count, staged));
    arrange_wake(made, token);
    [made->commands commit];
    return nullptr;
  });
}

gpu_error *gpu_queue_release(gpu_queue *queue) { return METAL_RELEASE(queue); }

static int32_t kind_of(NSError *error) {
  switch (error.code) {
    case MTLCommandBufferErrorOutOfMemory: return GPU_OUT_OF_MEMORY;
    case MTLCommandBufferErrorAccessRevoked:
    case MTLCommandBufferErrorDeviceRemoved: return GPU_DEVICE_LOST;
    default: return GPU_OTHER;
  }
}

gpu_error *gpu_work_poll(gpu_work *work, int32_t *done) {
  return metal_guard(^gpu_error * {
    /* The GPU is past it, but only its status says whether it succeeded. */
    if (work->queue->progress.signaledValue >= work->number) [work->commands waitUntilCompleted];
    MTLCommandBufferStatus status = work->commands.status;
    *done = status == MTLCommandBufferStatusCompleted;
    if (status != MTLCommandBufferStatusError) return nullptr;
    NSError *error = work->commands.error;
    return metal_reported(kind_of(error), error);
  });
}

gpu_error *gpu_work_nanoseconds(gpu_work *work, int64_t *nanoseconds) {
  return metal_guard(^gpu_error * {
    *nanoseconds = (int64_t)((work->commands.GPUEndTime - work->commands.GPUStartTime) * 1e9);
    return nullptr;
  });
}

gpu_error *gpu_work_release(gpu_work *work) { return METAL_RELEASE(work); }
