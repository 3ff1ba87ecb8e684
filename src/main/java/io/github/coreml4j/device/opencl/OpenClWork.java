package io.github.coreml4j.device.opencl;

import static org.bytedeco.opencl.global.OpenCL.CL_COMPLETE;
import static org.bytedeco.opencl.global.OpenCL.CL_EVENT_COMMAND_EXECUTION_STATUS;
import static org.bytedeco.opencl.global.OpenCL.CL_PROFILING_COMMAND_END;
import static org.bytedeco.opencl.global.OpenCL.CL_PROFILING_COMMAND_START;
import static org.bytedeco.opencl.global.OpenCL.clGetEventInfo;
import static org.bytedeco.opencl.global.OpenCL.clGetEventProfilingInfo;
import static org.bytedeco.opencl.global.OpenCL.clSetEventCallback;

import io.github.coreml4j.device.driver.DriverWork;
import io.github.coreml4j.memory.NativeMemory;
import java.util.ArrayList;
import java.util.List;
import java.util.Map;
import java.util.concurrent.ConcurrentHashMap;
import org.bytedeco.javacpp.IntPointer;
import org.bytedeco.javacpp.Pointer;
import org.bytedeco.opencl.Pfn_notify__cl_event_int_Pointer;
import org.bytedeco.opencl._cl_event;
import org.bytedeco.opencl._cl_mem;
import org.bytedeco.opencl.global.OpenCL;

/** The events of one submission, and what must outlive its commands. */
final class OpenClWork implements DriverWork {
  /** What to run for each event, by its address. */
  private static final Map<Long, Runnable> WAKES = new ConcurrentHashMap<>();

  /** JavaCPP has few slots for callbacks, so all events share this one. */
  private static final Pfn_notify__cl_event_int_Pointer CALLBACK =
      new Pfn_notify__cl_event_int_Pointer() {
        // Never freed, so neither a PointerScope nor JavaCPP's memory limit may see it.
        @Override
        @SuppressWarnings({"unchecked", "TypeParameterUnusedInFormals"})
        protected <P extends Pointer> P deallocator(Deallocator ignored) {
          return (P) this;
        }

        @Override
        public void call(_cl_event event, int status, Pointer unused) {
          Runnable wake = WAKES.remove(event.address());
          if (wake != null) {
            wake.run();
          }
        }
      };

  private final List<_cl_event> events = new ArrayList<>();
  private final List<_cl_mem> subBuffers = new ArrayList<>();
  private final NativeMemory staged = new NativeMemory();
  private final IntPointer answer = new IntPointer(Calls.words(staged, 1));

  void add(_cl_event event) {
    events.add(event);
  }

  _cl_mem keep(_cl_mem subBuffer) {
    subBuffers.add(subBuffer);
    return subBuffer;
  }

  Pointer stage(byte[] bytes) {
    return new Pointer(staged.allocate(bytes.length).put(0, bytes));
  }

  void whenDone(Runnable wake) {
    WAKES.put(last().address(), wake);
    Calls.check("clSetEventCallback", clSetEventCallback(last(), CL_COMPLETE, CALLBACK, null));
  }

  @Override
  public boolean isDone() {
    if (status(last()) > CL_COMPLETE) {
      return false;
    }
    for (_cl_event event : events) {
      Calls.check("A command", Math.min(status(event), CL_COMPLETE));
    }
    return true;
  }

  @Override
  public long deviceNanos() {
    return time(last(), CL_PROFILING_COMMAND_END) - time(events.get(0), CL_PROFILING_COMMAND_START);
  }

  @Override
  public void close() {
    if (!events.isEmpty()) {
      WAKES.remove(last().address());
    }
    events.forEach(OpenCL::clReleaseEvent);
    subBuffers.forEach(OpenCL::clReleaseMemObject);
    staged.close();
  }

  private _cl_event last() {
    return events.getLast();
  }

  private int status(_cl_event event) {
    int code =
        clGetEventInfo(event, CL_EVENT_COMMAND_EXECUTION_STATUS, Integer.BYTES, answer, null);
    Calls.check("clGetEventInfo", code);
    return answer.get();
  }

  private static long time(_cl_event event, int moment) {
    return Calls.number(
        "clGetEventProfilingInfo",
        Long.BYTES,
        (bytes, value, needed) -> clGetEventProfilingInfo(event, moment, bytes, value, needed));
  }
}
