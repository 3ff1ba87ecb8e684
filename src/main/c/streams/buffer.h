#pragma once

#include "device.h"
#include "gpu_buffer.h"

struct gpu_buffer {
  const gpu_device *device;
  /* As the device sees it. */
  void *address;
  /* NULL unless the memory is the caller's. */
  void *pages;
};

/* Pinned memory that holds the data of commands, so that a copy from it waits for nothing. Both
 * calls need the device's context. */
typedef struct {
  void *bytes;
  size_t capacity;
} staging;

[[nodiscard]] gpu_error *staging_fill(const gpu_driver *driver, staging *area, const uint8_t *data,
                                      size_t bytes);
[[nodiscard]] gpu_error *staging_empty(const gpu_driver *driver, staging *area);
