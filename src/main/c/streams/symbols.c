#include "symbols.h"

#include <dlfcn.h>

#include "../common/error.h"
#include "gpu_driver.h"

/* The library is never closed: either vendor's starts threads and registers exit handlers. */
static gpu_error *open_library(const char *library, void **handle) {
  *handle = dlopen(library, RTLD_LAZY | RTLD_LOCAL);
  return *handle ? nullptr : gpu_fail(GPU_NO_DEVICE, 0, "%s", dlerror());
}

static gpu_error *lacks(const char *library, const char *name) {
  return gpu_fail(GPU_UNSUPPORTED, 0, "%s lacks %s, so it is too old", library, name);
}

#define RESOLVE(field, cuda, hip, arguments)                          \
  table->field.name = api == GPU_CUDA ? cuda : hip;                   \
  if (table->field.name) {                                            \
    table->field.call = dlsym(handle, table->field.name);             \
    if (!table->field.call) return lacks(library, table->field.name); \
  }

gpu_error *load_driver_table(int32_t api, const char *library, driver_table *table) {
  void *handle;
  GPU_TRY(open_library(library, &handle));
  DRIVER_FUNCTIONS(RESOLVE)
  return nullptr;
}

gpu_error *load_compiler_table(int32_t api, const char *library, compiler_table *table) {
  void *handle;
  GPU_TRY(open_library(library, &handle));
  COMPILER_FUNCTIONS(RESOLVE)
  return nullptr;
}
