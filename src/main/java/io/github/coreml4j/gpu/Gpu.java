package io.github.coreml4j.gpu;

import io.github.coreml4j.ModelException;
import io.github.coreml4j.device.BufferView;
import io.github.coreml4j.device.Device;
import io.github.coreml4j.device.DeviceBuffer;
import io.github.coreml4j.device.DeviceException;
import io.github.coreml4j.device.Submission;
import io.github.coreml4j.device.runtime.ManagedDevice;
import java.nio.ByteBuffer;
import java.util.Deque;
import java.util.OptionalLong;
import java.util.concurrent.CompletionException;
import java.util.concurrent.ConcurrentLinkedDeque;
import java.util.function.Consumer;
import java.util.function.Supplier;
import java.util.stream.IntStream;

/**
 * A device as the back end uses it: work that is waited for, on a queue that is free. Thread-safe.
 */
final class Gpu implements AutoCloseable {
  /** Enough for copies in both directions to overlap with kernels. */
  static final int QUEUES = 4;

  /** A multiple of every element's size. */
  private static final int CHUNK_BYTES = 4 << 20;

  /** Reads or writes the part of a buffer that starts at an offset. */
  interface Chunks {
    void accept(long offset, ByteBuffer chunk);
  }

  final ManagedDevice device;

  // The last one used comes first, so that a lone caller needs only one.
  private final Deque<Integer> freeQueues = new ConcurrentLinkedDeque<>();

  Gpu(Device device) {
    this.device = (ManagedDevice) device;
    IntStream.range(0, QUEUES).forEach(freeQueues::add);
  }

  /** Submits work and waits for it. Callers beyond the number of queues share the first. */
  void run(Consumer<Submission> work) {
    Integer free = freeQueues.pollFirst();
    try {
      Submission submission = device.queue(free == null ? 0 : free).submission();
      work.accept(submission);
      submission.submit().join();
    } catch (CompletionException e) {
      throw e.getCause() instanceof DeviceException cause ? cause : e;
    } finally {
      if (free != null) {
        freeQueues.addFirst(free);
      }
    }
  }

  /** Returns pinned memory that suits transfers of up to this size. */
  DeviceBuffer newStaging(long bytes) {
    return device.allocateStaging(Math.min(bytes, CHUNK_BYTES));
  }

  void upload(BufferView target, BufferView staging, Chunks source) {
    for (long offset = 0; offset < target.size(); offset += staging.size()) {
      BufferView to = chunk(target, offset, staging);
      BufferView from = staging.slice(0, to.size());
      source.accept(offset, from.bytes());
      run(work -> work.copy(from, to));
    }
  }

  void download(BufferView source, BufferView staging, Chunks target) {
    for (long offset = 0; offset < source.size(); offset += staging.size()) {
      BufferView from = chunk(source, offset, staging);
      BufferView to = staging.slice(0, from.size());
      run(work -> work.copy(from, to));
      target.accept(offset, to.bytes());
    }
  }

  private static BufferView chunk(BufferView whole, long offset, BufferView staging) {
    return whole.slice(offset, Math.min(staging.size(), whole.size() - offset));
  }

  /** Turns the device's errors into the library's. */
  <T> T attempt(ModelException.Stage stage, Supplier<T> work) {
    try {
      return work.get();
    } catch (DeviceException e) {
      throw failure(stage, device.info().id(), e);
    }
  }

  void attempt(ModelException.Stage stage, Runnable work) {
    attempt(
        stage,
        () -> {
          work.run();
          return this;
        });
  }

  static ModelException failure(ModelException.Stage stage, String id, DeviceException cause) {
    String text = String.valueOf(cause.getMessage());
    String format =
        switch (cause.kind()) {
          case OUT_OF_MEMORY ->
              "the device %s is out of memory: %s\n"
                  + "Use smaller inputs or fewer states, close other models, or name the device cpu.";
          case DEVICE_LOST ->
              "the device %s was lost: %s\n"
                  + "Close the model and load it again. CUDA needs a new process for that.";
          case NO_DEVICE ->
              "the device %s cannot be opened: %s\n`coreml4j devices` lists those that can.";
          default -> "the device %s failed: %s";
        };
    OptionalLong code = cause.driverCode();
    return new ModelException(
        stage,
        format.formatted(id, text),
        cause,
        code.isEmpty()
            ? null
            : new ModelException.NativeError(id.replaceFirst(":.*", ""), code.getAsLong(), text));
  }

  @Override
  public void close() {
    device.close();
  }
}
