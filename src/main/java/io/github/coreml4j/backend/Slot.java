package io.github.coreml4j.backend;

import static java.util.Objects.requireNonNull;

import io.github.coreml4j.DataType;
import io.github.coreml4j.Tensor;
import io.github.coreml4j.TensorBuffer;
import io.github.coreml4j.memory.NativeMemory;
import java.nio.ByteBuffer;
import java.util.Arrays;
import org.jspecify.annotations.Nullable;

/**
 * Native memory for one tensor after another, which grows to the largest. A tensor is valid until
 * the next is opened, and no user may ever see one. Not thread-safe.
 */
public final class Slot implements AutoCloseable {
  private final NativeMemory memory = new NativeMemory();
  private @Nullable ByteBuffer block;

  /** Returns the memory, zeroed if it is new. */
  private ByteBuffer atLeast(int bytes) {
    if (block == null || block.capacity() < bytes) {
      // Room to spare keeps a tensor that grows at every step from moving at every step.
      long wanted = block == null ? bytes : Math.max(bytes, block.capacity() * 5L / 4);
      close();
      block = memory.allocate((int) Math.min(wanted, Integer.MAX_VALUE));
    }
    return block;
  }

  /** Leaves this empty and usable. */
  @Override
  public void close() {
    block = null;
    memory.close();
  }

  /** One value's turn in a slot. It gives the same buffer for as long as its shape stays. */
  public static final class Tenant implements Destination {
    private final Slot slot;
    private @Nullable ByteBuffer block;
    private @Nullable TensorBuffer buffer;
    private int[] shape = {};

    public Tenant(Slot slot) {
      this.slot = slot;
    }

    @Override
    public @Nullable TensorBuffer settled() {
      return null;
    }

    @Override
    @SuppressWarnings("ReferenceEquality")
    public TensorBuffer open(DataType type, int[] wanted) {
      if (buffer == null || block != slot.block || !Arrays.equals(shape, wanted)) {
        int bytes = Tensor.byteSize(type, wanted);
        block = slot.atLeast(bytes);
        shape = wanted.clone();
        buffer = TensorBuffer.wrap(block.slice(0, bytes).order(block.order()), type, wanted);
      }
      return buffer;
    }

    /** Returns what was opened last. */
    public TensorBuffer buffer() {
      return requireNonNull(buffer);
    }
  }
}
