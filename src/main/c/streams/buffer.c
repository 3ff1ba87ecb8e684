#include "buffer.h"

#include <stdlib.h>
#include <string.h>

enum { PORTABLE_AND_MAPPED = 1 | 2, LEAST_STAGING_BYTES = 4096 };

static gpu_error *destroy(gpu_buffer *buffer) {
  const gpu_driver *driver = buffer->device->driver;
  if (buffer->pages) return CALL(driver, host_unregister, buffer->pages);
  return buffer->address ? CALL(driver, memory_free, buffer->address) : nullptr;
}

static gpu_error *back(gpu_buffer *buffer, void *pages, size_t bytes) {
  const gpu_driver *driver = buffer->device->driver;
  if (!pages) return CALL(driver, memory_allocate, &buffer->address, bytes);
  GPU_TRY(CALL(driver, host_register, pages, bytes, PORTABLE_AND_MAPPED));
  buffer->pages = pages;
  gpu_error *error = CALL(driver, host_address, &buffer->address, pages, 0);
  return error ? gpu_first(error, destroy(buffer)) : nullptr;
}

static gpu_error *create(gpu_device *device, void *pages, int64_t bytes, gpu_buffer **buffer) {
  gpu_buffer *made = calloc(1, sizeof *made);
  if (!made) return gpu_out_of_memory();
  made->device = device;
  gpu_error *error = ON_DEVICE(device, back(made, pages, (size_t)bytes));
  if (error) {
    free(made);
  } else {
    *buffer = made;
  }
  return error;
}

gpu_error *gpu_buffer_allocate(gpu_device *device, int64_t bytes, gpu_buffer **buffer) {
  return create(device, nullptr, bytes, buffer);
}

gpu_error *gpu_buffer_share(gpu_device *device, void *pages, int64_t bytes, gpu_buffer **buffer) {
  return create(device, pages, bytes, buffer);
}

gpu_error *gpu_buffer_release(gpu_buffer *buffer) {
  gpu_error *error = RELEASE_ON_DEVICE(buffer->device, destroy(buffer));
  free(buffer);
  return error;
}

gpu_error *staging_fill(const gpu_driver *driver, staging *area, const uint8_t *data,
                        size_t bytes) {
  if (bytes == 0) return nullptr;
  if (bytes > area->capacity) {
    GPU_TRY(staging_empty(driver, area));
    /* Powers of two, because freeing pinned memory waits for the whole device. */
    size_t capacity = LEAST_STAGING_BYTES;
    while (capacity < bytes) capacity *= 2;
    void *memory;
    GPU_TRY(CALL(driver, host_allocate, &memory, capacity, PORTABLE_AND_MAPPED));
    *area = (staging){memory, capacity};
  }
  memcpy(area->bytes, data, bytes);
  return nullptr;
}

gpu_error *staging_empty(const gpu_driver *driver, staging *area) {
  gpu_error *error = nullptr;
  DESTROY(error, driver, host_free, area->bytes);
  *area = (staging){};
  return error;
}
