package io.github.coreml4j.device.opencl;

import static org.bytedeco.opencl.global.OpenCL.clCreateContext;
import static org.bytedeco.opencl.global.OpenCL.clReleaseContext;
import static org.bytedeco.opencl.global.OpenCL.clReleaseProgram;

import io.github.coreml4j.device.KernelSource;
import java.util.HashMap;
import java.util.Iterator;
import java.util.LinkedHashMap;
import java.util.Map;
import org.bytedeco.opencl._cl_context;
import org.bytedeco.opencl._cl_device_id;
import org.bytedeco.opencl._cl_program;

/**
 * A context with one device. Thread-safe.
 *
 * <p>A GPU gets one each time it is opened, since a context holds its memory and a faulty kernel
 * ruins it. Neither is so on a CPU, where PoCL takes tens of milliseconds even to find a program in
 * its cache. There one context serves the process, and keeps the programs that were used last.
 */
final class OpenClContext implements AutoCloseable {
  private static final int KEPT_PROGRAMS = 64;

  // By the device's address.
  private static final Map<Long, OpenClContext> SHARED = new HashMap<>();

  final _cl_context handle;
  private final _cl_device_id device;
  private final boolean shared;

  // By their text, the least recently used first. Guarded by this.
  private final Map<String, _cl_program> programs = new LinkedHashMap<>();

  private OpenClContext(_cl_device_id device, boolean shared) {
    this.device = device;
    this.shared = shared;
    this.handle =
        SignalGuard.around(() ->
            Calls.create(
                "clCreateContext", code -> clCreateContext(null, 1, device, null, null, code)));
  }

  static synchronized OpenClContext open(_cl_device_id device, boolean onCpu) {
    return onCpu
        ? SHARED.computeIfAbsent(device.address(), absent -> new OpenClContext(device, true))
        : new OpenClContext(device, false);
  }

  synchronized OpenClKernel compile(KernelSource source) {
    _cl_program program = programs.remove(source.text());
    if (program == null) {
      program = SignalGuard.around(() -> OpenClKernel.build(handle, device, source));
    }
    programs.put(source.text(), program);
    try {
      return OpenClKernel.find(program, device, source);
    } finally {
      // A kernel keeps its own program alive.
      if (programs.size() > (shared ? KEPT_PROGRAMS : 0)) {
        Iterator<_cl_program> oldest = programs.values().iterator();
        clReleaseProgram(oldest.next());
        oldest.remove();
      }
    }
  }

  @Override
  public void close() {
    if (!shared) {
      Calls.check("clReleaseContext", clReleaseContext(handle));
    }
  }
}
