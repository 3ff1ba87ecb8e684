#include "kernel.h"

#include <stdlib.h>
#include <string.h>

enum { COMPILER_INVALID_OPTION = 5, COMPILER_REFUSED = 6, COMPILER_LACKS_BUILTINS = 7 };
enum { MAX_THREADS_ATTRIBUTE = 0, NOT_FOUND = 500 };

static gpu_error *refusal(const compiler_table *compiler, void *program, int code) {
  size_t bytes;
  GPU_TRY(COMPILER(compiler, log_size, program, &bytes));
  /* hipRTC's size leaves out the final zero. */
  char *log = calloc(bytes + 1, 1);
  if (!log) return gpu_out_of_memory();
  /* An invalid option is a device that the compiler does not know.
   */
  int32_t kind = code == COMPILER_REFUSED ? GPU_INVALID_ARGUMENT : GPU_UNSUPPORTED;
  gpu_error *error = COMPILER(compiler, log, program, log) ?: gpu_fail(kind, code, "%s", log);
  free(log);
  return error;
}

/* The caller frees the code, even after a failure. */
static gpu_error *translate(const gpu_device *device, void *program, char **code, size_t *bytes) {
  const compiler_table *compiler = &device->driver->compiler;
  /* NVRTC would otherwise change the limit on stacks for the whole process while it works. */
  const char *options[] = {device->target, "--modify-stack-limit=false"};
  int result = compiler->compile.call(program, device->driver->api == GPU_CUDA ? 2 : 1, options);
  if (result >= COMPILER_INVALID_OPTION && result <= COMPILER_LACKS_BUILTINS) {
    return refusal(compiler, program, result);
  }
  GPU_TRY(compiler_outcome(compiler->compile.name, result));
  GPU_TRY(COMPILER(compiler, code_size, program, bytes));
  *code = malloc(*bytes);
  return *code ? COMPILER(compiler, code, program, *code) : gpu_out_of_memory();
}

static gpu_error *find(gpu_kernel *kernel, const char *name) {
  const gpu_driver *driver = kernel->device->driver;
  gpu_error *error = CALL(driver, module_function, &kernel->function, kernel->module, name);
  if (error && gpu_error_code(error) == NOT_FOUND) {
    gpu_error_free(error);
    return gpu_fail(GPU_INVALID_ARGUMENT, NOT_FOUND,
                    "the source has no extern \"C\" __global__ function named %s", name);
  }
  return error
             ?: CALL(driver, function_attribute, &kernel->max_group_size, MAX_THREADS_ATTRIBUTE,
                     kernel->function);
}

static gpu_error *load(gpu_kernel *kernel, const char *code, const char *name) {
  const gpu_driver *driver = kernel->device->driver;
  GPU_TRY(CALL(driver, module_load, &kernel->module, code));
  gpu_error *error = find(kernel, name);
  return error ? gpu_first(error, CALL(driver, module_unload, kernel->module)) : nullptr;
}

gpu_error *gpu_kernel_load(gpu_device *device, const uint8_t *code, int64_t bytes, const char *name,
                           gpu_kernel **kernel) {
  gpu_kernel *made = calloc(1, sizeof *made);
  char *copy = made ? malloc((size_t)bytes) : nullptr;
  if (copy) {
    *made = (gpu_kernel){.device = device, .code = copy, .code_bytes = (size_t)bytes};
    memcpy(copy, code, made->code_bytes);
  }
  gpu_error *error = copy ? ON_DEVICE(device, load(made, copy, name)) : gpu_out_of_memory();
  if (error) {
    free(copy);
    free(made);
  } else {
    *kernel = made;
  }
  return error;
}

gpu_error *gpu_kernel_compile(gpu_device *device, const char *source, const char *name,
                              gpu_kernel **kernel) {
  const compiler_table *compiler = &device->driver->compiler;
  void *program;
  GPU_TRY(COMPILER(compiler, create, &program, source, name, 0, nullptr, nullptr));
  char *code = nullptr;
  size_t bytes = 0;
  gpu_error *error = translate(device, program, &code, &bytes);
  error = gpu_first(error, COMPILER(compiler, destroy, &program));
  if (!error) error = gpu_kernel_load(device, (uint8_t *)code, (int64_t)bytes, name, kernel);
  free(code);
  return error;
}

int64_t gpu_kernel_code(const gpu_kernel *kernel, uint8_t *code) {
  if (code) memcpy(code, kernel->code, kernel->code_bytes);
  return (int64_t)kernel->code_bytes;
}

int32_t gpu_kernel_max_group_size(const gpu_kernel *kernel) { return kernel->max_group_size; }

gpu_error *gpu_kernel_release(gpu_kernel *kernel) {
  const gpu_device *device = kernel->device;
  gpu_error *error = RELEASE_ON_DEVICE(device, CALL(device->driver, module_unload, kernel->module));
  free(kernel->code);
  free(kernel);
  return error;
}
