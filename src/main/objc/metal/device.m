#import "encoder.h"

gpu_error *gpu_device_open(gpu_driver *driver, int32_t index, gpu_device **device) {
  return METAL_CREATE(device, ^{
    GPU_TRY(metal_device_at(index, &made->metal));
    return metal_compile_transfers(made);
  });
}

gpu_error *gpu_device_close(gpu_device *device) { return METAL_RELEASE(device); }

const char *gpu_device_target(const gpu_device *device) { return ""; }

const char *gpu_device_compiler(const gpu_device *device) { return ""; }

gpu_error *gpu_device_start_capture(gpu_device *device, const char *file) {
  return metal_guard(^gpu_error * {
    MTLCaptureManager *manager = [MTLCaptureManager sharedCaptureManager];
    if (manager.isCapturing) {
      return gpu_fail(GPU_INVALID_ARGUMENT, 0, "another is in progress, and captures do not nest");
    }
    MTLCaptureDestination destination =
        file ? MTLCaptureDestinationGPUTraceDocument : MTLCaptureDestinationDeveloperTools;
    if (![manager supportsDestination:destination]) {
      return gpu_fail(GPU_UNSUPPORTED, 0,
                      "Metal refuses. Set MTL_CAPTURE_ENABLED=1 in the environment, or "
                      "MetalCaptureEnabled in the application's Info.plist%s",
                      file ? "" : ", and attach Xcode");
    }
    MTLCaptureDescriptor *descriptor = [[MTLCaptureDescriptor alloc] init];
    descriptor.captureObject = device->metal;
    descriptor.destination = destination;
    if (file) descriptor.outputURL = [NSURL fileURLWithPath:@(file)];
    NSError *error;
    if ([manager startCaptureWithDescriptor:descriptor error:&error]) return nullptr;
    return metal_reported(GPU_INVALID_ARGUMENT, error);
  });
}

gpu_error *gpu_device_stop_capture(gpu_device *device) {
  return metal_guard(^gpu_error * {
    [[MTLCaptureManager sharedCaptureManager] stopCapture];
    return nullptr;
  });
}
