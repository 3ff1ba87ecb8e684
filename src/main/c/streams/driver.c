#include "driver.h"

#include <stdio.h>
#include <stdlib.h>

/* The numbers of device attributes differ. */
enum { CUDA_MAX_THREADS = 1, CUDA_INTEGRATED = 18, CUDA_MAJOR = 75, CUDA_MINOR = 76 };
enum { HIP_INTEGRATED = 16, HIP_MAX_THREADS = 56 };

constexpr int COMPILER_OUT_OF_MEMORY = 1;

/* hipDeviceProp_tR0600, whose name fixes its layout. */
typedef struct {
  alignas(8) char before[1160];
  char architecture[256];
  char after[56];
} hip_properties;

static int32_t kind_of(int code) {
  switch (code) {
    case 1:   /* An invalid value. */
    case 101: /* An invalid device. */
    case 500: /* A name that is not found. */
    case 701: /* A launch with too many threads, or the wrong arguments. */
      return GPU_INVALID_ARGUMENT;
    case 2: return GPU_OUT_OF_MEMORY;
    case 34:          /* A stub library. */
    case 35:          /* A driver that is too old. */
    case 46:          /* A device that another process has to itself. */
    case 100:         /* No device. */
    case 802 ... 804: /* A system that is not ready, or a library that does not match it. */
      return GPU_NO_DEVICE;
    case 200: /* Code that the driver cannot read. */
    case 209: /* No code for this device. */
    case 801: /* Not supported. */ return GPU_UNSUPPORTED;
    case 214:         /* Memory that is beyond correction. */
    case 226:         /* A fault that the device has contained. */
    case 700:         /* An illegal address. */
    case 702:         /* A timeout. */
    case 709 ... 710: /* A destroyed context, or an assertion. */
    case 714 ... 719: /* Other faults in a kernel. */
    case 721:         /* Tensor memory that a kernel did not free. */
    case 810:         /* A client that its server has ended. */
    case 911: /* A fault in a device that shares memory with this one. */ return GPU_DEVICE_LOST;
    default: return GPU_OTHER;
  }
}

gpu_error *driver_outcome(const gpu_driver *driver, const char *function, int code) {
  if (code == 0) return nullptr;
  const char *name = nullptr;
  driver->functions.error_name.call(code, &name);
  return gpu_fail(kind_of(code), code, "%s failed with %s (%d)", function, name ?: "an error",
                  code);
}

gpu_error *compiler_outcome(const char *function, int code) {
  if (code == 0) return nullptr;
  return gpu_fail(code == COMPILER_OUT_OF_MEMORY ? GPU_OUT_OF_MEMORY : GPU_OTHER, code,
                  "%s failed with %d", function, code);
}

gpu_error *gpu_driver_load(int32_t api, const char *library, gpu_driver **driver) {
  if (api != GPU_HIP && api != GPU_CUDA) return gpu_fail(GPU_NO_DEVICE, 0, "Metal needs macOS");
  gpu_driver loaded = {.api = api};
  GPU_TRY(load_driver_table(api, library, &loaded.functions));
  gpu_driver *made = malloc(sizeof *made);
  if (!made) return gpu_out_of_memory();
  *made = loaded;
  *driver = made;
  return nullptr;
}

/* A driver takes the code of every compiler up to its own major version. */
static gpu_error *require_no_newer(const gpu_driver *driver, const char *library) {
  int version, major, minor;
  GPU_TRY(CALL(driver, version, &version));
  GPU_TRY(COMPILER(&driver->compiler, version, &major, &minor));
  if (major <= version / 1000) return nullptr;
  return gpu_fail(GPU_UNSUPPORTED, 0, "%s is of CUDA %d, but the driver goes up to CUDA %d",
                  library, major, version / 1000);
}

gpu_error *gpu_driver_load_compiler(gpu_driver *driver, const char *library) {
  GPU_TRY(load_compiler_table(driver->api, library, &driver->compiler));
  return driver->api == GPU_CUDA ? require_no_newer(driver, library) : nullptr;
}

gpu_error *gpu_driver_count(gpu_driver *driver, int32_t *devices) {
  GPU_TRY(CALL(driver, init, 0));
  return CALL(driver, device_count, devices);
}

gpu_error *gpu_driver_describe(gpu_driver *driver, int32_t index, uint8_t *name, int64_t *facts) {
  bool cuda = driver->api == GPU_CUDA;
  int device, integrated, threads;
  size_t memory;
  GPU_TRY(CALL(driver, device_get, &device, index));
  GPU_TRY(CALL(driver, device_name, (char *)name, GPU_NAME_BYTES, device));
  GPU_TRY(CALL(driver, device_memory, &memory, device));
  GPU_TRY(
      CALL(driver, device_attribute, &integrated, cuda ? CUDA_INTEGRATED : HIP_INTEGRATED, device));
  GPU_TRY(
      CALL(driver, device_attribute, &threads, cuda ? CUDA_MAX_THREADS : HIP_MAX_THREADS, device));
  name[GPU_NAME_BYTES - 1] = 0;
  facts[GPU_MEMORY_BYTES] = (int64_t)memory;
  facts[GPU_UNIFIED_MEMORY] = integrated;
  facts[GPU_MAX_GROUP_SIZE] = threads;
  return nullptr;
}

gpu_error *driver_target(const gpu_driver *driver, int device, char option[TARGET_BYTES]) {
  if (driver->api == GPU_HIP) {
    hip_properties properties;
    GPU_TRY(CALL(driver, device_properties, &properties, device));
    snprintf(option, TARGET_BYTES, "--offload-arch=%.255s", properties.architecture);
  } else {
    int major, minor;
    GPU_TRY(CALL(driver, device_attribute, &major, CUDA_MAJOR, device));
    GPU_TRY(CALL(driver, device_attribute, &minor, CUDA_MINOR, device));
    snprintf(option, TARGET_BYTES, "--gpu-architecture=sm_%d%d", major, minor);
  }
  return nullptr;
}

void gpu_driver_free(gpu_driver *driver) { free(driver); }
