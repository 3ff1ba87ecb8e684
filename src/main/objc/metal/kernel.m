#import "handles.h"

gpu_error *metal_compile(id<MTLDevice> device, const char *source, const char *name,
                         __strong id<MTLComputePipelineState> *pipeline) {
  /* By default Metal assumes that nothing is infinite or NaN, which the other drivers do not. */
  MTLCompileOptions *options = [[MTLCompileOptions alloc] init];
  options.mathMode = MTLMathModeSafe;
  options.mathFloatingPointFunctions = MTLMathFloatingPointFunctionsPrecise;
  NSError *error;
  id<MTLLibrary> library = [device newLibraryWithSource:@(source) options:options error:&error];
  if (!library) return metal_reported(GPU_INVALID_ARGUMENT, error);
  id<MTLFunction> function = [library newFunctionWithName:@(name)];
  if (!function)
    return gpu_fail(GPU_INVALID_ARGUMENT, 0, "the source has no kernel named %s", name);
  *pipeline = [device newComputePipelineStateWithFunction:function error:&error];
  return *pipeline ? nullptr : metal_reported(GPU_INVALID_ARGUMENT, error);
}

gpu_error *gpu_kernel_compile(gpu_device *device, const char *source, const char *name,
                              gpu_kernel **kernel) {
  return METAL_CREATE(kernel, ^gpu_error * {
    GPU_TRY(metal_compile(device->metal, source, name, &made->pipeline));
    made->max_group_size = (int32_t)made->pipeline.maxTotalThreadsPerThreadgroup;
    return nullptr;
  });
}

int64_t gpu_kernel_code(const gpu_kernel *kernel, uint8_t *code) { return 0; }

gpu_error *gpu_kernel_load(gpu_device *device, const uint8_t *code, int64_t bytes, const char *name,
                           gpu_kernel **kernel) {
  return gpu_fail(GPU_UNSUPPORTED, 0, "Metal keeps its compiled kernels itself");
}

int32_t gpu_kernel_max_group_size(const gpu_kernel *kernel) { return kernel->max_group_size; }

gpu_error *gpu_kernel_release(gpu_kernel *kernel) { return METAL_RELEASE(kernel); }
