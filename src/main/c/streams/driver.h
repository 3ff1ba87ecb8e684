#pragma once

#include "../common/error.h"
#include "gpu_driver.h"
#include "symbols.h"

struct gpu_driver {
  int32_t api;
  driver_table functions;
  compiler_table compiler;
};

constexpr size_t TARGET_BYTES = 320;

/* Calls a function of the driver's table, and yields NULL or an error. */
#define CALL(driver, field, ...)                         \
  driver_outcome(driver, (driver)->functions.field.name, \
                 (driver)->functions.field.call(__VA_ARGS__))

[[nodiscard]] gpu_error *driver_outcome(const gpu_driver *driver, const char *function, int code);

/* Likewise for a compiler's table. */
#define COMPILER(table, field, ...) \
  compiler_outcome((table)->field.name, (table)->field.call(__VA_ARGS__))

[[nodiscard]] gpu_error *compiler_outcome(const char *function, int code);

/* Writes the option that makes the compiler target a device. */
[[nodiscard]] gpu_error *driver_target(const gpu_driver *driver, int device,
                                       char option[TARGET_BYTES]);
