/* Devices, contexts and memory. */
#include <stdatomic.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

#include "../worker.h"
#include "vendor.h"

constexpr size_t MEMORY_BYTES = 8ULL << 30;

static atomic_llong live;
static char the_context, applications_context;
static thread_local void *current = &applications_context;
static int driver_version = 13000;

void stand_in_start(const char *manner) {}

int64_t stand_in_live(void) {
  worker_drain();
  require(current == &applications_context, "the thread gets its context back");
  return live;
}

bool has_context(void) { return current == &the_context; }

void set_driver_version(int version) { driver_version = version; }

void *object_new(size_t bytes) {
  live++;
  return calloc(bytes, 1);
}

void object_free(void *object) {
  live--;
  free(object);
}

BOTH(cuInit, hipInit, unsigned flags) { return OUTCOME; }

int cuDriverGetVersion(int *version) {
  *version = driver_version;
  return OUTCOME;
}

BOTH(cuGetErrorName, hipDrvGetErrorName, int code, const char **name) {
  if (code == INJECTED) *name = "INJECTED";
  return code == INJECTED ? 0 : INVALID_VALUE;
}

BOTH(cuDeviceGetCount, hipGetDeviceCount, int *count) {
  *count = 1;
  return OUTCOME;
}

BOTH(cuDeviceGet, hipDeviceGet, int *device, int index) {
  *device = index;
  return OUTCOME;
}

BOTH(cuDeviceGetName, hipDeviceGetName, char *name, int size, int device) {
  snprintf(name, size, "Stand-in");
  return OUTCOME;
}

BOTH(cuDeviceTotalMem_v2, hipDeviceTotalMem, size_t *bytes, int device) {
  *bytes = MEMORY_BYTES;
  return OUTCOME;
}

/* An integrated device of capability 9.0. */
int cuDeviceGetAttribute(int *value, int attribute, int device) {
  static const int attributes[256] = {[1] = 1024, [18] = 1, [75] = 9};
  *value = attributes[attribute];
  return OUTCOME;
}

int hipDeviceGetAttribute(int *value, int attribute, int device) {
  *value = attribute == 56 ? 1024 : attribute == 16;
  return OUTCOME;
}

int hipGetDevicePropertiesR0600(char *properties, int device) {
  memset(properties, 0, 1472);
  strcpy(properties + 1160, "gfx942:sramecc+:xnack-");
  return OUTCOME;
}

BOTH(cuDevicePrimaryCtxRetain, hipDevicePrimaryCtxRetain, void **context, int device) {
  MAY_FAIL;
  live++;
  *context = &the_context;
  return 0;
}

BOTH(cuDevicePrimaryCtxRelease_v2, hipDevicePrimaryCtxRelease, int device) {
  live--;
  return OUTCOME;
}

BOTH(cuCtxGetCurrent, hipCtxGetCurrent, void **context) {
  *context = current;
  return OUTCOME;
}

BOTH(cuCtxSetCurrent, hipCtxSetCurrent, void *context) {
  if (context != &applications_context) {
    MAY_FAIL;
    require(context == &the_context, "a context is one that was retained");
  }
  current = context;
  return 0;
}

BOTH(cuMemAlloc_v2, hipMalloc, void **address, size_t bytes) {
  NEEDS_CONTEXT;
  if (bytes > MEMORY_BYTES) return OUT_OF_MEMORY;
  *address = object_new(bytes);
  return 0;
}

BOTH(cuMemFree_v2, hipFree, void *address) {
  object_free(address);
  return OUTCOME;
}

BOTH(cuMemHostAlloc, hipHostMalloc, void **memory, size_t bytes, unsigned flags) {
  NEEDS_CONTEXT;
  *memory = object_new(bytes);
  return 0;
}

BOTH(cuMemFreeHost, hipHostFree, void *memory) {
  object_free(memory);
  return OUTCOME;
}

BOTH(cuMemHostRegister_v2, hipHostRegister, void *memory, size_t bytes, unsigned flags) {
  NEEDS_CONTEXT;
  require(((uintptr_t)memory | bytes) % 4096 == 0, "registered memory is whole pages");
  live++;
  return 0;
}

BOTH(cuMemHostUnregister, hipHostUnregister, void *memory) {
  live--;
  return OUTCOME;
}

BOTH(cuMemHostGetDevicePointer_v2, hipHostGetDevicePointer, void **address, void *memory,
     unsigned flags) {
  NEEDS_CONTEXT;
  *address = memory;
  return 0;
}
