#import "handles.h"

/* Metal's validation layer would abort on a length above the limit. */
static gpu_error *create(gpu_device *device, int64_t bytes, gpu_buffer **buffer,
                         NS_NOESCAPE id<MTLBuffer> (^make)(void)) {
  return METAL_CREATE(buffer, ^gpu_error * {
    NSUInteger limit = device->metal.maxBufferLength;
    if ((NSUInteger)bytes > limit) {
      return gpu_fail(GPU_OUT_OF_MEMORY, 0, "this device's largest buffer has %lu bytes", limit);
    }
    made->metal = make();
    return made->metal ? nullptr : gpu_fail(GPU_OUT_OF_MEMORY, 0, "Metal made no buffer");
  });
}

gpu_error *gpu_buffer_allocate(gpu_device *device, int64_t bytes, gpu_buffer **buffer) {
  return create(device, bytes, buffer, ^{
    return [device->metal newBufferWithLength:bytes options:MTLResourceStorageModePrivate];
  });
}

gpu_error *gpu_buffer_share(gpu_device *device, void *pages, int64_t bytes, gpu_buffer **buffer) {
  return create(device, bytes, buffer, ^{
    return [device->metal newBufferWithBytesNoCopy:pages length:bytes
                                           options:MTLResourceStorageModeShared
                                       deallocator:nil];
  });
}

gpu_error *gpu_buffer_release(gpu_buffer *buffer) { return METAL_RELEASE(buffer); }
