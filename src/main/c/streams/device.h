#pragma once

#include "driver.h"
#include "gpu_device.h"

struct gpu_device {
  const gpu_driver *driver;
  int handle;
  void *context;
  char target[TARGET_BYTES];
};

/* Evaluates an expression that yields NULL or an error, with the device's context as the thread's.
 * The one before comes back afterwards, since the thread may use other GPU libraries too. */
#define ON_DEVICE(device, outcome)                                          \
  ({                                                                        \
    void *before;                                                           \
    device_enter(device, &before) ?: device_leave(device, before, outcome); \
  })

/* As ON_DEVICE, for a release, which goes ahead whatever else fails. */
#define RELEASE_ON_DEVICE(device, outcome)                                         \
  ({                                                                               \
    void *before;                                                                  \
    gpu_error *refusal = device_enter(device, &before);                            \
    refusal ? gpu_first(refusal, outcome) : device_leave(device, before, outcome); \
  })

[[nodiscard]] gpu_error *device_enter(const gpu_device *device, void **before);
[[nodiscard]] gpu_error *device_leave(const gpu_device *device, void *before, gpu_error *outcome);

/* Destroys a handle that may be NULL, and keeps in `error` the first failure. */
#define DESTROY(error, driver, field, handle) \
  if (handle) error = gpu_first(error, CALL(driver, field, handle))
