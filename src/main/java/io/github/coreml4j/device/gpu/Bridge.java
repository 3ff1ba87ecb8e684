package io.github.coreml4j.device.gpu;

import static io.github.coreml4j.device.bridge.GpuBridge.*;

import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.bridge.GpuBridge;
import io.github.coreml4j.memory.JavaCpp;
import io.github.coreml4j.memory.LinkFailures;
import org.bytedeco.javacpp.Loader;
import org.jspecify.annotations.Nullable;

/** Loads the drivers' native library, and turns its errors into exceptions. */
final class Bridge {
  private static boolean loaded;
  // Kept, because a class that failed to initialise does not say why a second time.
  private static @Nullable String failure;

  private Bridge() {}

  /** Call this before anything else in the bridge. */
  static synchronized void require(Api api) {
    String platform = Loader.getPlatform();
    if (!platform.startsWith(api.system + "-")) {
      throw new DeviceException(
          Kind.NO_DEVICE,
          "The %s driver does not run on %s.".formatted(api.driverName(), platform));
    }
    if (!loaded && failure == null) {
      try {
        JavaCpp.load();
        Loader.load(GpuBridge.class);
        Wakes.install();
        loaded = true;
      } catch (LinkageError e) {
        failure = LinkFailures.explain(e);
      }
    }
    if (failure != null) {
      throw new DeviceException(
          Kind.NO_DEVICE,
          ("The GPU drivers' native library for %s did not load: %s\nIt comes with the dependency"
                  + " io.github.coreml4j:coreml4j-platform or, in a clone, is built if GCC is"
                  + " installed.")
              .formatted(platform, failure));
    }
  }

  /** Frees the outcome of a call, and throws if it is an error. */
  static void check(@Nullable gpu_error error, String attempt) {
    if (error == null) {
      return;
    }
    try {
      Kind kind = kindOf(gpu_error_kind(error));
      long code = gpu_error_code(error);
      String message = "Could not " + attempt + ": " + gpu_error_text(error);
      throw code == 0
          ? new DeviceException(kind, message)
          : new DeviceException(kind, code, message);
    } finally {
      gpu_error_free(error);
    }
  }

  private static Kind kindOf(int code) {
    return switch (code) {
      case GPU_INVALID_ARGUMENT -> Kind.INVALID_ARGUMENT;
      case GPU_OUT_OF_MEMORY -> Kind.OUT_OF_MEMORY;
      case GPU_NO_DEVICE -> Kind.NO_DEVICE;
      case GPU_UNSUPPORTED -> Kind.UNSUPPORTED;
      case GPU_DEVICE_LOST -> Kind.DEVICE_LOST;
      default -> Kind.OTHER;
    };
  }
}
