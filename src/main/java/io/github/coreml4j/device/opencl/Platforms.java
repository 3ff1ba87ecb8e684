package io.github.coreml4j.device.opencl;

import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_GLOBAL_MEM_SIZE;
import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_HOST_UNIFIED_MEMORY;
import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_MAX_WORK_GROUP_SIZE;
import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_MEM_BASE_ADDR_ALIGN;
import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_NAME;
import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_TYPE_ALL;
import static org.bytedeco.opencl.global.OpenCL.CL_SUCCESS;
import static org.bytedeco.opencl.global.OpenCL.clGetDeviceIDs;
import static org.bytedeco.opencl.global.OpenCL.clGetDeviceInfo;
import static org.bytedeco.opencl.global.OpenCL.clGetPlatformIDs;

import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.DeviceException.Kind;
import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.KernelFormat;
import io.github.coreml4j.device.driver.DriverDevice;
import io.github.coreml4j.memory.JavaCpp;
import io.github.coreml4j.memory.NativeMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.stream.IntStream;
import org.bytedeco.javacpp.Loader;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.opencl._cl_device_id;
import org.bytedeco.opencl._cl_platform_id;
import org.bytedeco.opencl.global.OpenCL;

/** Finds the devices of every installed OpenCL platform, once. */
final class Platforms {
  private static final int MOST = 64;

  private static List<_cl_device_id> found = List.of();

  private Platforms() {}

  static synchronized List<DeviceInfo> devices() {
    if (found.isEmpty()) {
      found = SignalGuard.around(Platforms::find);
    }
    return IntStream.range(0, found.size()).mapToObj(i -> describe(i, found.get(i))).toList();
  }

  static synchronized DriverDevice open(DeviceInfo info) {
    return new OpenClDevice(found.get(info.index()), info);
  }

  private static List<_cl_device_id> find() {
    JavaCpp.load();
    Loader.load(OpenCL.class);
    List<_cl_device_id> devices = new ArrayList<>();
    int[] count = new int[1];
    try (NativeMemory memory = new NativeMemory()) {
      PointerPointer<Pointer> platforms = new PointerPointer<>(Calls.words(memory, MOST));
      int code = clGetPlatformIDs(MOST, platforms, count);
      for (int i = 0; code == CL_SUCCESS && i < Math.min(count[0], MOST); i++) {
        devices.addAll(devicesOf(new _cl_platform_id(platforms.get(i))));
      }
      if (devices.isEmpty()) {
        throw new DeviceException(
            Kind.NO_DEVICE,
            code,
            "No OpenCL platform has a device. Install your GPU's driver, or PoCL for the CPU"
                + " (pocl-opencl-icd on Debian)."
                + PoclCache.advice());
      }
    }
    return devices;
  }

  /** A platform whose hardware is absent answers with an error, and must not hide the others. */
  private static List<_cl_device_id> devicesOf(_cl_platform_id platform) {
    int[] count = new int[1];
    try (NativeMemory memory = new NativeMemory()) {
      PointerPointer<Pointer> ids = new PointerPointer<>(Calls.words(memory, MOST));
      int code = clGetDeviceIDs(platform, CL_DEVICE_TYPE_ALL, MOST, ids, count);
      return IntStream.range(0, code == CL_SUCCESS ? Math.min(count[0], MOST) : 0)
          .mapToObj(i -> new _cl_device_id(ids.get(i)))
          .toList();
    }
  }

  private static DeviceInfo describe(int index, _cl_device_id id) {
    return new DeviceInfo(
        "opencl",
        index,
        Calls.text("clGetDeviceInfo", property(id, CL_DEVICE_NAME)),
        number(id, CL_DEVICE_GLOBAL_MEM_SIZE, Long.BYTES),
        number(id, CL_DEVICE_HOST_UNIFIED_MEMORY, Integer.BYTES) != 0,
        KernelFormat.OPENCL,
        (int) number(id, CL_DEVICE_MAX_WORK_GROUP_SIZE, Long.BYTES),
        (int) number(id, CL_DEVICE_MEM_BASE_ADDR_ALIGN, Integer.BYTES) / Byte.SIZE,
        false);
  }

  static long number(_cl_device_id id, int name, int bytes) {
    return Calls.number("clGetDeviceInfo", bytes, property(id, name));
  }

  private static Calls.Query property(_cl_device_id id, int name) {
    return (bytes, value, needed) -> clGetDeviceInfo(id, name, bytes, value, needed);
  }
}
