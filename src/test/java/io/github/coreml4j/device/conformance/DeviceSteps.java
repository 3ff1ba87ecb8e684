package io.github.coreml4j.device.conformance;

import static io.github.coreml4j.testing.Fixtures.await;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.catchThrowableOfType;

import io.github.coreml4j.device.BufferView;
import io.github.coreml4j.device.Commands;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.Grid;
import io.github.coreml4j.device.Kernel;
import io.github.coreml4j.device.Memory;
import io.github.coreml4j.device.Submission;
import io.github.coreml4j.testing.Fixtures;
import java.nio.ByteBuffer;
import java.nio.ByteOrder;
import java.util.concurrent.CompletableFuture;
import java.util.concurrent.ExecutionException;

/** What the device tests share. */
public final class DeviceSteps {
  public static final Grid ONE_GROUP = Grid.of(1, 64);

  private DeviceSteps() {}

  /** Returns a buffer of these integers. */
  public static DeviceBuffer ints(Device device, Memory memory, int... values) {
    ByteBuffer bytes = ByteBuffer.allocate(values.length * 4).order(ByteOrder.nativeOrder());
    bytes.asIntBuffer().put(values);
    return filled(device, memory, bytes.array());
  }

  public static DeviceBuffer filled(Device device, Memory memory, byte[] contents) {
    DeviceBuffer buffer = device.allocate(memory, contents.length);
    await(device.queue().submission().update(buffer, ByteBuffer.wrap(contents)).submit());
    return buffer;
  }

  /** Reads any buffer, after what queue 0 is running. */
  public static ByteBuffer read(Device device, BufferView view) {
    try (DeviceBuffer host = device.allocate(Memory.PINNED, view.size())) {
      await(device.queue().submission().copy(view, host).submit());
      return host.bytes();
    }
  }

  public static byte[] bytesOf(Device device, BufferView view) {
    byte[] bytes = new byte[(int) view.size()];
    read(device, view).get(bytes);
    return bytes;
  }

  public static int[] intsOf(Device device, BufferView view) {
    int[] values = new int[(int) view.size() / 4];
    read(device, view).asIntBuffer().get(values);
    return values;
  }

  /** Adds {@link TestKernels#AFFINE} over at most 64 integers. */
  public static <C extends Commands> C affine(
      Device device, C commands, BufferView x, int factor, int offset) {
    Kernel kernel = device.compile(TestKernels.AFFINE);
    commands.dispatch(kernel, ONE_GROUP, x, (int) x.size() / 4, factor, offset);
    return commands;
  }

  /** Submits work whose outcome the test sees through its signals. */
  public static void start(Submission submission) {
    var _ = submission.submit();
  }

  /** Waits for a future to fail, and returns the cause. */
  public static Throwable causeOf(CompletableFuture<?> future) {
    return assertThat(future)
        .failsWithin(Fixtures.PATIENCE)
        .withThrowableOfType(ExecutionException.class)
        .actual()
        .getCause();
  }

  public static DeviceException refused(DeviceException.Kind kind, String message, Runnable call) {
    DeviceException error = catchThrowableOfType(DeviceException.class, call::run);
    assertThat(error).isNotNull().hasMessageContaining(message);
    assertThat(error.kind()).isEqualTo(kind);
    return error;
  }

  public static DeviceException invalid(String message, Runnable call) {
    return refused(DeviceException.Kind.INVALID_ARGUMENT, message, call);
  }
}
