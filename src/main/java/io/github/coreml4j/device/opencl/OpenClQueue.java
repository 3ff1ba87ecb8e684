package io.github.coreml4j.device.opencl;

import static org.bytedeco.opencl.global.OpenCL.CL_FALSE;
import static org.bytedeco.opencl.global.OpenCL.clEnqueueCopyBuffer;
import static org.bytedeco.opencl.global.OpenCL.clEnqueueFillBuffer;
import static org.bytedeco.opencl.global.OpenCL.clEnqueueNDRangeKernel;
import static org.bytedeco.opencl.global.OpenCL.clEnqueueReadBuffer;
import static org.bytedeco.opencl.global.OpenCL.clEnqueueWriteBuffer;
import static org.bytedeco.opencl.global.OpenCL.clFinish;
import static org.bytedeco.opencl.global.OpenCL.clFlush;
import static org.bytedeco.opencl.global.OpenCL.clReleaseCommandQueue;
import static org.bytedeco.opencl.global.OpenCL.clSetKernelArg;

import io.github.coreml4j.device.Grid;
import io.github.coreml4j.device.driver.Command;
import io.github.coreml4j.device.driver.DriverBuffer;
import io.github.coreml4j.device.driver.DriverQueue;
import io.github.coreml4j.device.driver.DriverWork;
import io.github.coreml4j.memory.NativeMemory;
import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;
import org.bytedeco.javacpp.BytePointer;
import org.bytedeco.javacpp.LongPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.javacpp.PointerPointer;
import org.bytedeco.javacpp.SizeTPointer;
import org.bytedeco.opencl._cl_command_queue;
import org.bytedeco.opencl._cl_event;
import org.bytedeco.opencl._cl_kernel;
import org.bytedeco.opencl._cl_mem;
import org.jspecify.annotations.Nullable;

/** A command queue that runs its commands in order. */
final class OpenClQueue implements DriverQueue {
  private static final PointerPointer<?> NO_EVENTS = new PointerPointer<>((Pointer) null);

  private final _cl_command_queue handle;

  // Arguments that OpenCL copies during a call.
  private final NativeMemory scratch = new NativeMemory();
  private final LongPointer word = new LongPointer(Calls.words(scratch, 1));
  private final SizeTPointer threads = new SizeTPointer(Calls.words(scratch, 3));
  private final SizeTPointer groupSize = new SizeTPointer(Calls.words(scratch, 3));
  private final PointerPointer<Pointer> event = new PointerPointer<>(Calls.words(scratch, 1));

  OpenClQueue(_cl_command_queue handle) {
    this.handle = handle;
  }

  @Override
  public DriverWork submit(List<Command> commands, boolean timed, Runnable wake) {
    OpenClWork work = new OpenClWork();
    try {
      for (Command command : commands) {
        enqueue(command, work);
      }
      Calls.check("clFlush", clFlush(handle));
      work.whenDone(wake);
      return work;
    } catch (RuntimeException | Error e) {
      clFinish(handle);
      work.close();
      throw e;
    }
  }

  private void enqueue(Command command, OpenClWork work) {
    switch (command) {
      case Command.Fill fill -> fill(fill, work);
      case Command.Copy copy -> copy(copy, work);
      case Command.Update(var buffer, long offset, byte[] bytes) -> {
        Range target = new Range(buffer, offset, bytes.length);
        write(target, work.stage(bytes), work);
        toHost(target, work);
      }
      case Command.Dispatch dispatch -> dispatch(dispatch, work);
      // The queue runs commands in order, and the device makes no recordings.
      case Command.Barrier _, Command.Replay _ -> {}
    }
  }

  private void fill(Command.Fill fill, OpenClWork work) {
    Range target = new Range(fill.target(), fill.offset(), fill.bytes());
    word.put(fill.pattern());
    int code =
        clEnqueueFillBuffer(
            handle,
            target.memory(),
            word,
            fill.width(),
            target.offset,
            target.bytes,
            0,
            NO_EVENTS,
            event);
    track("clEnqueueFillBuffer", code, work);
    toHost(target, work);
  }

  private void copy(Command.Copy copy, OpenClWork work) {
    Range source = new Range(copy.source(), copy.sourceOffset(), copy.bytes());
    Range target = new Range(copy.target(), copy.targetOffset(), copy.bytes());
    toDevice(source, work);
    int code =
        clEnqueueCopyBuffer(
            handle,
            source.memory(),
            target.memory(),
            source.offset,
            target.offset,
            copy.bytes(),
            0,
            NO_EVENTS,
            event);
    track("clEnqueueCopyBuffer", code, work);
    toHost(target, work);
  }

  private void dispatch(Command.Dispatch dispatch, OpenClWork work) {
    List<Range> ranges = new ArrayList<>();
    for (Command.Argument argument : dispatch.arguments()) {
      if (argument instanceof Command.Address address && address.bytes() > 0) {
        ranges.add(new Range(address.buffer(), address.offset(), address.bytes()));
      }
    }
    ranges.forEach(range -> toDevice(range, work));
    Map<Range, _cl_mem> parts = parts(ranges, work);
    Grid grid = dispatch.grid();
    groupSize.put(0, grid.sizeX()).put(1, grid.sizeY()).put(2, grid.sizeZ());
    threads.put(0, (long) grid.groupsX() * grid.sizeX());
    threads.put(1, (long) grid.groupsY() * grid.sizeY());
    threads.put(2, (long) grid.groupsZ() * grid.sizeZ());
    _cl_kernel kernel = ((OpenClKernel) dispatch.kernel()).handle();
    synchronized (kernel) {
      for (int i = 0; i < dispatch.arguments().size(); i++) {
        int width = putArgument(dispatch.arguments().get(i), parts);
        Calls.check("clSetKernelArg", clSetKernelArg(kernel, i, width, word));
      }
      int code =
          clEnqueueNDRangeKernel(handle, kernel, 3, null, threads, groupSize, 0, NO_EVENTS, event);
      track("clEnqueueNDRangeKernel", code, work);
    }
    ranges.forEach(range -> toHost(range, work));
  }

  /**
   * Makes an object for each range of the buffers that a kernel takes at an offset. OpenCL does not
   * define a write to objects that overlap, or to a part beside its whole.
   */
  private static Map<Range, _cl_mem> parts(List<Range> ranges, OpenClWork work) {
    Map<Range, _cl_mem> parts = new HashMap<>();
    for (Range range : ranges) {
      if (ranges.stream()
          .anyMatch(other -> other.offset > 0 && other.buffer.equals(range.buffer))) {
        parts.computeIfAbsent(
            range, _ -> work.keep(((OpenClBuffer) range.buffer).part(range.offset, range.bytes)));
      }
    }
    return parts;
  }

  /** Puts an argument in {@link #word}, and returns its width. */
  private int putArgument(Command.Argument argument, Map<Range, _cl_mem> parts) {
    return switch (argument) {
      case Command.Scalar(long bits, int width) -> {
        word.put(bits);
        yield width;
      }
      case Command.Address(var buffer, long offset, long bytes) -> {
        Range range = new Range(buffer, offset, bytes);
        word.put(parts.getOrDefault(range, range.memory()).address());
        yield Long.BYTES;
      }
    };
  }

  /** A device with memory of its own sees the host's writes only when told to fetch them. */
  private void toDevice(Range range, OpenClWork work) {
    Pointer host = range.mirrored();
    if (host != null) {
      write(range, host, work);
    }
  }

  private void toHost(Range range, OpenClWork work) {
    Pointer host = range.mirrored();
    if (host != null) {
      int code =
          clEnqueueReadBuffer(
              handle,
              range.memory(),
              CL_FALSE,
              range.offset,
              range.bytes,
              host,
              0,
              NO_EVENTS,
              event);
      track("clEnqueueReadBuffer", code, work);
    }
  }

  private void write(Range range, Pointer host, OpenClWork work) {
    int code =
        clEnqueueWriteBuffer(
            handle, range.memory(), CL_FALSE, range.offset, range.bytes, host, 0, NO_EVENTS, event);
    track("clEnqueueWriteBuffer", code, work);
  }

  private void track(String call, int code, OpenClWork work) {
    Calls.check(call, code);
    work.add(new _cl_event(event.get(0)));
  }

  @Override
  public void close() {
    scratch.close();
    Calls.check("clReleaseCommandQueue", clReleaseCommandQueue(handle));
  }

  private record Range(DriverBuffer buffer, long offset, long bytes) {
    _cl_mem memory() {
      return ((OpenClBuffer) buffer).handle();
    }

    @Nullable Pointer mirrored() {
      Pointer start = ((OpenClBuffer) buffer).mirrored();
      return start == null ? null : new BytePointer(start).position(offset);
    }
  }
}
