#include "error.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

struct gpu_error {
  int32_t kind;
  int64_t code;
  const char *text;
};

static gpu_error out_of_memory = {GPU_OUT_OF_MEMORY, 0, "native memory has run out"};

gpu_error *gpu_out_of_memory(void) { return &out_of_memory; }

gpu_error *gpu_fail(int32_t kind, int64_t code, const char *format, ...) {
  va_list arguments;
  va_start(arguments, format);
  size_t size = (size_t)vsnprintf(nullptr, 0, format, arguments) + 1;
  va_end(arguments);
  gpu_error *error = malloc(sizeof *error + size);
  if (!error) return &out_of_memory;
  char *text = (char *)(error + 1);
  va_start(arguments, format);
  vsnprintf(text, size, format, arguments);
  va_end(arguments);
  *error = (gpu_error){kind, code, text};
  return error;
}

gpu_error *gpu_first(gpu_error *earlier, gpu_error *later) {
  if (!earlier) return later;
  gpu_error_free(later);
  return earlier;
}

int32_t gpu_error_kind(const gpu_error *error) { return error->kind; }

int64_t gpu_error_code(const gpu_error *error) { return error->code; }

const char *gpu_error_text(const gpu_error *error) { return error->text; }

void gpu_error_free(gpu_error *error) {
  if (error != &out_of_memory) free(error);
}
