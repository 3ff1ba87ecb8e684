#define _GNU_SOURCE
#include "device.h"

#include <dlfcn.h>
#include <stdlib.h>

/* Not a push and a pop: HIP's pop leaves the thread on the device that was pushed. */
gpu_error *device_enter(const gpu_device *device, void **before) {
  GPU_TRY(CALL(device->driver, context_get, before));
  return CALL(device->driver, context_set, device->context);
}

gpu_error *device_leave(const gpu_device *device, void *before, gpu_error *outcome) {
  /* This fails only once the process is ending or the context is lost, which the next call reports.
   * Reporting it here would orphan what the call has made. */
  device->driver->functions.context_set.call(before);
  return outcome;
}

static gpu_error *start(gpu_device *device, int32_t index) {
  GPU_TRY(CALL(device->driver, device_get, &device->handle, index));
  GPU_TRY(driver_target(device->driver, device->handle, device->target));
  return CALL(device->driver, context_retain, &device->context, device->handle);
}

gpu_error *gpu_device_open(gpu_driver *driver, int32_t index, gpu_device **device) {
  gpu_device *made = calloc(1, sizeof *made);
  if (!made) return gpu_out_of_memory();
  made->driver = driver;
  gpu_error *error = start(made, index);
  if (error) {
    free(made);
  } else {
    *device = made;
  }
  return error;
}

gpu_error *gpu_device_close(gpu_device *device) {
  gpu_error *error = CALL(device->driver, context_release, device->handle);
  free(device);
  return error;
}

const char *gpu_device_target(const gpu_device *device) { return device->target; }

/* The version that a compiler reports stays the same across its releases' patches. */
const char *gpu_device_compiler(const gpu_device *device) {
  Dl_info found;
  return dladdr((void *)device->driver->compiler.compile.call, &found) ? found.dli_fname : "";
}

static gpu_error *no_captures(void) { return gpu_fail(GPU_UNSUPPORTED, 0, "only Metal captures"); }

gpu_error *gpu_device_start_capture(gpu_device *, const char *) { return no_captures(); }

gpu_error *gpu_device_stop_capture(gpu_device *) { return no_captures(); }
