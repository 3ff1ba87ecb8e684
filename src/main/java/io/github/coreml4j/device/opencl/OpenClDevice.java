package io.github.coreml4j.device.opencl;

import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_TYPE;
import static org.bytedeco.opencl.global.OpenCL.CL_DEVICE_TYPE_CPU;
import static org.bytedeco.opencl.global.OpenCL.CL_MEM_READ_WRITE;
import static org.bytedeco.opencl.global.OpenCL.CL_MEM_USE_HOST_PTR;
import static org.bytedeco.opencl.global.OpenCL.CL_QUEUE_PROFILING_ENABLE;
import static org.bytedeco.opencl.global.OpenCL.clCreateBuffer;
import static org.bytedeco.opencl.global.OpenCL.clCreateCommandQueue;

import io.github.coreml4j.device.DeviceInfo;
import io.github.coreml4j.device.KernelSource;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.driver.DriverBuffer;
import io.github.coreml4j.device.driver.DriverDevice;
import io.github.coreml4j.device.driver.DriverKernel;
import io.github.coreml4j.device.driver.DriverQueue;
import java.nio.ByteBuffer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencl._cl_device_id;
import org.bytedeco.opencl._cl_mem;
import org.jspecify.annotations.Nullable;

/** An open device. */
final class OpenClDevice implements DriverDevice {
  private final _cl_device_id id;
  private final boolean worksInPlace;
  private final OpenClContext context;

  OpenClDevice(_cl_device_id id, DeviceInfo info) {
    this.id = id;
    // Any device may cache host memory, even one that shares it. A CPU has nowhere else to put it.
    this.worksInPlace =
        info.unifiedMemory()
            && (Platforms.number(id, CL_DEVICE_TYPE, Long.BYTES) & CL_DEVICE_TYPE_CPU) != 0;
    this.context = OpenClContext.open(id, worksInPlace);
  }

  @Override
  public DriverBuffer allocate(long bytes) {
    return new OpenClBuffer(create(CL_MEM_READ_WRITE, bytes, null), null);
  }

  @Override
  public DriverBuffer share(ByteBuffer pages, Memory memory) {
    Pointer host = new Pointer(pages);
    int bytes = pages.capacity();
    _cl_mem handle = create(CL_MEM_READ_WRITE | CL_MEM_USE_HOST_PTR, bytes, host);
    return new OpenClBuffer(handle, worksInPlace ? null : host);
  }

  private _cl_mem create(long flags, long bytes, @Nullable Pointer host) {
    return Calls.create(
        "clCreateBuffer", code -> clCreateBuffer(context.handle, flags, bytes, host, code));
  }

  @Override
  @SuppressWarnings("deprecation") // Its successor needs OpenCL 2.0, which macOS lacks.
  public DriverQueue newQueue() {
    return new OpenClQueue(
        Calls.create(
            "clCreateCommandQueue",
            code -> clCreateCommandQueue(context.handle, id, CL_QUEUE_PROFILING_ENABLE, code)));
  }

  @Override
  public DriverKernel compile(KernelSource source) {
    return context.compile(source);
  }

  @Override
  public void close() {
    context.close();
  }
}
