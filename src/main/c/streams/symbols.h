/* What the driver calls in CUDA and in HIP, whose arguments and result codes agree. Every handle is
 * a pointer, and so is a device's address. */
#pragma once

#include <stddef.h>

#include "gpu_error.h"

/* X(field, CUDA's name, HIP's name, arguments). A name that only the other has is null. */
// clang-format off
#define DRIVER_FUNCTIONS(X) \
  X(init, "cuInit", "hipInit", (unsigned flags)) \
  X(version, "cuDriverGetVersion", nullptr, (int *version)) \
  X(error_name, "cuGetErrorName", "hipDrvGetErrorName", (int code, const char **name)) \
  X(device_count, "cuDeviceGetCount", "hipGetDeviceCount", (int *count)) \
  X(device_get, "cuDeviceGet", "hipDeviceGet", (int *device, int index)) \
  X(device_name, "cuDeviceGetName", "hipDeviceGetName", (char *name, int size, int device)) \
  X(device_memory, "cuDeviceTotalMem_v2", "hipDeviceTotalMem", (size_t *bytes, int device)) \
  X(device_attribute, "cuDeviceGetAttribute", "hipDeviceGetAttribute", (int *value, int attribute, int device)) \
  X(device_properties, nullptr, "hipGetDevicePropertiesR0600", (void *properties, int device)) \
  X(context_retain, "cuDevicePrimaryCtxRetain", "hipDevicePrimaryCtxRetain", (void **context, int device)) \
  X(context_release, "cuDevicePrimaryCtxRelease_v2", "hipDevicePrimaryCtxRelease", (int device)) \
  X(context_get, "cuCtxGetCurrent", "hipCtxGetCurrent", (void **context)) \
  X(context_set, "cuCtxSetCurrent", "hipCtxSetCurrent", (void *context)) \
  X(memory_allocate, "cuMemAlloc_v2", "hipMalloc", (void **address, size_t bytes)) \
  X(memory_free, "cuMemFree_v2", "hipFree", (void *address)) \
  X(host_allocate, "cuMemHostAlloc", "hipHostMalloc", (void **memory, size_t bytes, unsigned flags)) \
  X(host_free, "cuMemFreeHost", "hipHostFree", (void *memory)) \
  X(host_register, "cuMemHostRegister_v2", "hipHostRegister", (void *memory, size_t bytes, unsigned flags)) \
  X(host_unregister, "cuMemHostUnregister", "hipHostUnregister", (void *memory)) \
  X(host_address, "cuMemHostGetDevicePointer_v2", "hipHostGetDevicePointer", (void **address, void *memory, unsigned flags)) \
  X(copy, "cuMemcpyAsync", nullptr, (void *target, const void *source, size_t bytes, void *stream)) \
  X(copy_of_kind, nullptr, "hipMemcpyAsync", (void *target, const void *source, size_t bytes, int kind, void *stream)) \
  X(fill_8, "cuMemsetD8Async", "hipMemsetD8Async", (void *target, unsigned char value, size_t count, void *stream)) \
  X(fill_16, "cuMemsetD16Async", "hipMemsetD16Async", (void *target, unsigned short value, size_t count, void *stream)) \
  X(fill_32, "cuMemsetD32Async", "hipMemsetD32Async", (void *target, unsigned value, size_t count, void *stream)) \
  X(stream_create, "cuStreamCreate", "hipStreamCreateWithFlags", (void **stream, unsigned flags)) \
  X(stream_destroy, "cuStreamDestroy_v2", "hipStreamDestroy", (void *stream)) \
  X(stream_synchronize, "cuStreamSynchronize", "hipStreamSynchronize", (void *stream)) \
  X(stream_wait, "cuStreamWaitEvent", "hipStreamWaitEvent", (void *stream, void *event, unsigned flags)) \
  X(stream_call, "cuLaunchHostFunc", "hipLaunchHostFunc", (void *stream, void (*function)(void *), void *argument)) \
  X(event_create, "cuEventCreate", "hipEventCreateWithFlags", (void **event, unsigned flags)) \
  X(event_destroy, "cuEventDestroy_v2", "hipEventDestroy", (void *event)) \
  X(event_record, "cuEventRecord", "hipEventRecord", (void *event, void *stream)) \
  X(event_query, "cuEventQuery", "hipEventQuery", (void *event)) \
  X(event_elapsed, "cuEventElapsedTime", "hipEventElapsedTime", (float *milliseconds, void *start, void *end)) \
  X(module_load, "cuModuleLoadData", "hipModuleLoadData", (void **module, const void *code)) \
  X(module_unload, "cuModuleUnload", "hipModuleUnload", (void *module)) \
  X(module_function, "cuModuleGetFunction", "hipModuleGetFunction", (void **function, void *module, const char *name)) \
  X(function_attribute, "cuFuncGetAttribute", "hipFuncGetAttribute", (int *value, int attribute, void *function)) \
  X(launch, "cuLaunchKernel", "hipModuleLaunchKernel", (void *function, unsigned groups_x, unsigned groups_y, unsigned groups_z, unsigned size_x, unsigned size_y, unsigned size_z, unsigned shared_bytes, void *stream, void **parameters, void **extra)) \
  X(capture_begin, "cuStreamBeginCapture_v2", "hipStreamBeginCapture", (void *stream, int mode)) \
  X(capture_end, "cuStreamEndCapture", "hipStreamEndCapture", (void *stream, void **graph)) \
  X(graph_destroy, "cuGraphDestroy", "hipGraphDestroy", (void *graph)) \
  X(graph_instantiate, "cuGraphInstantiateWithFlags", "hipGraphInstantiateWithFlags", (void **executable, void *graph, unsigned long long flags)) \
  X(executable_launch, "cuGraphLaunch", "hipGraphLaunch", (void *executable, void *stream)) \
  X(executable_destroy, "cuGraphExecDestroy", "hipGraphExecDestroy", (void *executable))

#define COMPILER_FUNCTIONS(X) \
  X(version, "nvrtcVersion", nullptr, (int *major, int *minor)) \
  X(create, "nvrtcCreateProgram", "hiprtcCreateProgram", (void **program, const char *source, const char *name, int headers, const char **texts, const char **names)) \
  X(compile, "nvrtcCompileProgram", "hiprtcCompileProgram", (void *program, int count, const char **options)) \
  X(log_size, "nvrtcGetProgramLogSize", "hiprtcGetProgramLogSize", (void *program, size_t *bytes)) \
  X(log, "nvrtcGetProgramLog", "hiprtcGetProgramLog", (void *program, char *log)) \
  X(code_size, "nvrtcGetCUBINSize", "hiprtcGetCodeSize", (void *program, size_t *bytes)) \
  X(code, "nvrtcGetCUBIN", "hiprtcGetCode", (void *program, char *code)) \
  X(destroy, "nvrtcDestroyProgram", "hiprtcDestroyProgram", (void **program))
// clang-format on

#define FIELD(field, cuda, hip, arguments) \
  struct {                                 \
    int(*call) arguments;                  \
    const char *name;                      \
  } field;

typedef struct {
  DRIVER_FUNCTIONS(FIELD)
} driver_table;

typedef struct {
  COMPILER_FUNCTIONS(FIELD)
} compiler_table;

#undef FIELD

[[nodiscard]] gpu_error *load_driver_table(int32_t api, const char *library, driver_table *table);
[[nodiscard]] gpu_error *load_compiler_table(int32_t api, const char *library,
                                             compiler_table *table);
