#include <stdio.h>

#import "handles.h"

/* Metal is linked in, so there is nothing to remember. */
static struct gpu_driver {
  char unused;
} metal;

gpu_error *gpu_driver_load(int32_t api, const char *library, gpu_driver **driver) {
  if (api != GPU_METAL) return gpu_fail(GPU_NO_DEVICE, 0, "HIP and CUDA need Linux");
  *driver = &metal;
  return nullptr;
}

gpu_error *gpu_driver_load_compiler(gpu_driver *driver, const char *library) { return nullptr; }

gpu_error *gpu_driver_count(gpu_driver *driver, int32_t *devices) {
  return metal_guard(^gpu_error * {
    *devices = (int32_t)MTLCopyAllDevices().count;
    return nullptr;
  });
}

gpu_error *metal_device_at(int32_t index, __strong id<MTLDevice> *device) {
  NSArray<id<MTLDevice>> *all = MTLCopyAllDevices();
  if ((NSUInteger)index >= all.count) {
    return gpu_fail(GPU_NO_DEVICE, 0, "Metal has no device %d", index);
  }
  *device = all[index];
  return nullptr;
}

gpu_error *gpu_driver_describe(gpu_driver *driver, int32_t index, uint8_t *name, int64_t *facts) {
  return metal_guard(^gpu_error * {
    id<MTLDevice> device;
    GPU_TRY(metal_device_at(index, &device));
    snprintf((char *)name, GPU_NAME_BYTES, "%s", device.name.UTF8String ?: "");
    facts[GPU_MEMORY_BYTES] = (int64_t)device.recommendedMaxWorkingSetSize;
    facts[GPU_UNIFIED_MEMORY] = device.hasUnifiedMemory;
    facts[GPU_MAX_GROUP_SIZE] = (int64_t)device.maxThreadsPerThreadgroup.width;
    return nullptr;
  });
}

void gpu_driver_free(gpu_driver *driver) {}
